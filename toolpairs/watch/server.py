"""Serves the proxy on loopback, from a thread of its own."""

import asyncio
import logging
import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from threading import Thread

import uvicorn

from toolpairs.core.errors import UsageError
from toolpairs.core.loopback import LOOPBACK

from .analyst import Analyst
from .log import Log
from .proxy import Proxy
from .routes import Route


def listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(f"Port {port} can't be used: {os.strerror(error.errno or 0)}.") from None
    # Connections inherit it. Without it, every small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(routes: Iterable[Route], log: Log, listener: socket.socket, *, fix: bool = False) -> Iterator[Proxy]:
    """On leaving, what is still under way is cut off, and the log has heard of everything."""
    with listener, closing(Analyst(log)) as analyst:
        proxy = Proxy(routes, analyst, listener.getsockname()[1], fix=fix)
        server = uvicorn.Server(_config(proxy))
        thread = Thread(target=lambda: asyncio.run(_serve(server, listener, proxy)), name="proxy", daemon=True)
        thread.start()
        try:
            yield proxy
        finally:
            server.should_exit = True
            thread.join()


def _config(proxy: Proxy) -> uvicorn.Config:
    logging.getLogger("uvicorn.error").disabled = True  # its lines and tracebacks may quote a request
    return uvicorn.Config(
        proxy,
        interface="asgi3",
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=3600,  # so that it is the client that closes, and never just as it sends
        timeout_graceful_shutdown=1,
    )


async def _serve(server: uvicorn.Server, listener: socket.socket, proxy: Proxy) -> None:
    asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)  # as for uvicorn's log
    await server.serve([listener])
    await asyncio.gather(*server.server_state.tasks, return_exceptions=True)
    await proxy.upstreams.close()
