"""These functions open the server's socket, and find the addresses at which it is reached."""

import errno
import os
import socket
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted

_LIKELIEST = ("192.168.", "10.", "")
"""Addresses are offered in the order of these prefixes.

A home network's comes first, then an office's, and then any other, such as a container's.
"""


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (OSError, UnicodeError):
        raise InputError(
            f"there is no address {quoted(host)}; --host alone listens on all of this machine's"
        ) from None
    family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    # asyncio turns off Nagle's delay only on a socket whose protocol is given as TCP.
    listener = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":  # On Windows, this would take a port that is in use.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        causes = {
            errno.EADDRINUSE: f"port {port} is in use; choose another with --port, or any free "
            "one with --port 0",
            errno.EACCES: f"you may not use port {port}; choose one above 1023 with --port",
            errno.EADDRNOTAVAIL: f"{quoted(host)} is not an address of this machine",
        }
        raise InputError(causes.get(error.errno or 0, f"can't listen there: {error}")) from None
    return listener


def names_of(host: str | None) -> set[str]:
    """Return the names by which others may ask for a server that was started with this --host."""
    machine = socket.gethostname().lower()
    short = machine.partition(".")[0]
    return {host.lower(), machine, short, f"{short}.local"} if host else set()


def is_own_name(header: str, names: Collection[str]) -> bool:
    """Say whether a Host header names this machine. No other site can own a bare address."""
    try:
        name = (urlsplit(f"//{header}").hostname or "").removesuffix(".")
        if name not in names and name.rpartition(".")[2] != "localhost":
            ip_address(name)
    except ValueError:
        return False
    return True


def own_address(listener: socket.socket) -> str:
    """Return the server's URL for a browser on this machine."""
    host, port, *_ = listener.getsockname()
    return _url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def network_addresses(listener: socket.socket) -> list[str]:
    """Return the server's URLs for other machines, the likeliest first.

    A server that listens only on the loopback address has none.
    """
    host, port, *_ = listener.getsockname()
    hosts = [host]
    if ip_address(host).is_unspecified:
        states = psutil.net_if_stats()
        hosts = [
            address.address
            for name, addresses in psutil.net_if_addrs().items()
            for address in addresses
            if address.family == listener.family and name in states and states[name].isup
        ]
    hosts = [h for h in hosts if not (ip_address(h).is_loopback or ip_address(h).is_link_local)]
    hosts.sort(key=lambda host: [host.startswith(start) for start in _LIKELIEST].index(True))
    return [_url(host, port) for host in hosts]


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
