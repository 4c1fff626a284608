"""`toolpairs watch`."""

import gc
import os
import shlex
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import SplitResult

import click

from toolpairs.core.errors import UsageError
from toolpairs.core.words import counted
from toolpairs.watch.entry import Entry
from toolpairs.watch.log import Log
from toolpairs.watch.proxy import Proxy
from toolpairs.watch.routes import Route, address
from toolpairs.watch.server import listening, serving
from toolpairs.watch.wiring import Wiring

from .child import Child, Notices
from .live_app import app_port, live_url, running_app
from .terminal import say

_PORT = click.IntRange(0, 65535)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[-- COMMAND…]")
@click.option("--fix", is_flag=True, help="repair requests on their way")
@click.option("--record", type=click.Path(dir_okay=False, path_type=Path), help="keep the requests in this file")
@click.option("--upstream", metavar="URL", help="default: wherever each base-URL variable points")
@click.option("--proxy-port", type=_PORT, default=0, metavar="N", help="default: any free one")
@click.option("--port", type=_PORT, metavar="N", help="the app's; default: 8501, or the next free one")
@click.option("--no-app", is_flag=True, help="print faults as they pass, and end with the command")
def command(
    words: tuple[str, ...],
    fix: bool,
    record: Path | None,
    upstream: str | None,
    proxy_port: int,
    port: int | None,
    no_app: bool,
) -> int:
    """Run a command through a local proxy, and check each request that it sends to a model.

    Without a command, print the base URL to give a client.
    """
    gc.set_threshold(100_000)  # unlike the other commands this one runs for hours, and connections have cycles
    target = _upstream(upstream)
    wiring = Wiring(words, os.environ, target)
    lone_route = Route("upstream", target) if target and not words else None
    notices = Notices()
    child = Child(notices)
    with child.taking_signals(), ExitStack() as stack:
        listener = stack.enter_context(listening(proxy_port))
        port = None if no_app else app_port(port)
        stack.callback(notices.show)  # once the proxy has stopped, and the log has had its last word
        log = stack.enter_context(closing(Log(fix=fix, record=record, tell=_Teller(notices))))
        proxy = stack.enter_context(serving([lone_route] if lone_route else wiring.routes, log, listener, fix=fix))
        if lone_route:
            _note(f"Forwarding to {lone_route.shown} from this base URL:")
            say(lone_route.base_url(proxy.url))
        else:
            _show_routes(wiring)
            if not words:
                _show_variables(wiring, proxy)
        sys.stdout.flush()
        if port:
            app_has_ended = stack.enter_context(running_app(proxy.feed_url, port, notices.add))
            say(f"Live: {live_url(port)}", err=True)
        if not words:
            child.wait_for_signal()
            _say_if_idle(proxy)
            return 0
        status = child.run(wiring.command(proxy.url), os.environ | wiring.variables(proxy.url))
        if child.has_run:
            notices.show()
            _say_if_idle(proxy)
            if port and not (child.is_told_to_end or app_has_ended.is_set()):
                _note(f"The command ended with status {status}. {live_url(port)} stays open until Ctrl-C.")
                child.wait_for_signal(unless=app_has_ended)
        return status


class _Teller:
    """Tells each line of an entry once, though it hears of the entry twice."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._told: dict[int, list[str]] = {}

    def __call__(self, entry: Entry) -> None:
        told, lines = self._told.pop(entry.number, []), entry.lines()
        self._notices.add(line for line in lines if line not in told)
        if not entry.is_answered:
            self._told[entry.number] = lines


def _upstream(url: str | None) -> SplitResult | None:
    if url is None:
        return None
    if not (parts := address(url)) or "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("--upstream must look like https://host/v1 or http://host:8000/v1, with no password or query.")
    return parts


def _show_routes(wiring: Wiring) -> None:
    for route in wiring.routes:
        _note(f"{route.name} → {route.shown}{f' (from {route.source})' if route.source else ''}")
        if route.for_chatgpt:
            _note(f"{route.name}, if signed in with ChatGPT → {route.for_chatgpt}")
    for name, reason in wiring.unwatched:
        say((f"{name} is not watched: {reason}.", "warning"), err=True)


def _show_variables(wiring: Wiring, proxy: Proxy) -> None:
    _note("Set these where the client runs:")
    for route in wiring.routes:
        say(f"export {route.name}={shlex.quote(route.public().base_url(proxy.url))}")


def _say_if_idle(proxy: Proxy) -> None:
    if proxy.examined:
        return
    if proxy.unexamined:
        text = f"{counted(proxy.unexamined, 'request')} passed, but none to Chat, Responses, Anthropic or Gemini."
    else:
        text = "No request passed through the proxy. A base URL in the program's code or settings beats the variables."
    say((text, "warning"), err=True)


def _note(text: str) -> None:
    say((text, "soft"), err=True)
