"""The usual way to put an engine on the web: Starlette, with each request in its pool of threads.

It gives the same answers as our server, by the same code.
"""

import threading

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.routing import Route

from unbeatable.web.addresses import listen, own_address
from unbeatable.web.answers.desk import Desk
from unbeatable.web.limits import Settings
from unbeatable.web.query import read_body

SETTINGS = Settings()
own = threading.local()


def answer(query):
    own.desk = getattr(own, "desk", None) or Desk(SETTINGS)
    return own.desk.answer(query)


async def api(request):
    query = read_body(request.path_params["route"], await request.body(), SETTINGS)
    reply = await run_in_threadpool(answer, query)
    return Response(reply.body, reply.status, media_type=reply.media_type)


if __name__ == "__main__":
    app = Starlette(routes=[Route("/api/{route}", api, methods=["POST"])])
    listener = listen("127.0.0.1", 0)
    print(own_address(listener), flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False)).run([listener])
