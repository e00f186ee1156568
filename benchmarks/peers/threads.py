"""The usual way to put an engine on the web: Starlette, with each request in its pool of threads.

It gives the same answers as our server, by the same code.
"""

import threading

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from unbeatable import Solver
from unbeatable.web.api import routes
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Settings, read_body
from unbeatable.web.server.addresses import listen, own_address

SETTINGS = Settings()
CATALOGUE = Catalogue(SETTINGS.games)
own = threading.local()


def answer(query):
    own.solver = getattr(own, "solver", None) or Solver()
    return routes.answer(query, CATALOGUE, own.solver)


async def api(request):
    query = read_body(request.path_params["route"], await request.body(), SETTINGS)
    reply = await run_in_threadpool(answer, query)
    return Response(reply.body, reply.status, media_type=reply.media_type)


if __name__ == "__main__":
    app = Starlette(routes=[Route("/api/{route}", api, methods=["POST"])])
    listener = listen("127.0.0.1", 0)
    print(own_address(listener), flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])
