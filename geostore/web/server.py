"""Listens, warms up and serves."""

import gc
import socket

import uvicorn
from starlette.types import ASGIApp

from geostore.client import Client
from geostore.errors import InputError
from geostore.methods.warm_up import warm_up


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port} ({cause}): choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def prepare(client: Client) -> None:
    """Reach the store and load the kernels now, so that no request waits for them or learns first of a fault."""
    client.ping()
    warm_up()
    client.locate("Lisbon", explain=True, in_process=True)
    client.session.close()  # the routes' threads take theirs from the pool
    # A full collection over all that the imports made would stall a request for a tenth of a second.
    gc.collect()
    gc.freeze()


def serve(app: ASGIApp, listener: socket.socket) -> None:
    settings = uvicorn.Config(
        app,
        interface="asgi3",
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(settings).run([listener])
