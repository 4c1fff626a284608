"""The app beside `watch`: a process of its own, so that a busy page can't slow the proxy."""

import os
import socket
import subprocess
import sys
import time
import webbrowser
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from toolpairs.core.app_files import FEED_VARIABLE
from toolpairs.core.errors import UsageError
from toolpairs.core.loopback import LOOPBACK

_PORTS = range(8501, 8601)
_MOST_LAST_WORDS = 5  # lines


def app_port(wanted: int | None) -> int:
    for port in [wanted] if wanted else _PORTS:
        with suppress(OSError), socket.create_server((LOOPBACK, port)):
            return port
    raise UsageError(f"Port {wanted or _PORTS[0]} can't be used for the app. Give another with --port.")


def live_url(port: int) -> str:
    return f"http://{LOOPBACK}:{port}/live"


@contextmanager
def running_app(feed_url: str, port: int, tell: Callable[[list[str]], None]) -> Iterator[Event]:
    """The event is set once the app has ended by itself, of which `tell` hears."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(port)],
        env=os.environ | {FEED_VARIABLE: feed_url, "STREAMLIT_SERVER_ADDRESS": LOOPBACK},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the watched command
    ) as process:
        has_ended = Event()

        def listen() -> None:
            last_words = deque((line for line in process.stderr or () if line.strip()), _MOST_LAST_WORDS)
            status = process.wait()
            if not has_ended.is_set():
                lines = [f"  {line.decode(errors='replace').rstrip()}" for line in last_words]
                tell([f"The app has ended with status {status}, so Live is gone. Requests go on passing.", *lines])
                has_ended.set()

        (listener := Thread(target=listen, daemon=True)).start()
        try:
            yield has_ended
        finally:
            has_ended.set()
            process.kill()
            listener.join()


def _end_with_parent() -> None:
    """The pipe closes however the parent ends, even by SIGKILL."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _open_browser(port: int) -> None:
    while True:
        with suppress(OSError), socket.create_connection((LOOPBACK, port)):
            break
        time.sleep(0.1)
    webbrowser.open(live_url(port))


if __name__ == "__main__":
    from . import main

    # A browser inherits descriptor 2, and would hold the parent's pipe open long after this process.
    sys.stderr = os.fdopen(os.dup(2), "w", 1, "utf-8", "backslashreplace")
    os.dup2(1, 2)
    Thread(target=_end_with_parent, daemon=True).start()
    Thread(target=_open_browser, args=[int(sys.argv[1])], daemon=True).start()
    sys.exit(main(["--no-browser", "--port", sys.argv[1]]))
