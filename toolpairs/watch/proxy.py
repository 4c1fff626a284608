"""The proxy as an ASGI application: who may ask, and what is answered here and what upstream."""

import secrets
from collections.abc import Iterable

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from toolpairs.core.loopback import LOOPBACK

from .analyst import Analyst
from .exchange import Exchange, refusal
from .routes import Route
from .upstreams import Upstreams


class Proxy:
    def __init__(self, routes: Iterable[Route], analyst: Analyst, port: int, *, fix: bool) -> None:
        self._routes = {route.name: route for route in routes}
        self._analyst, self._fix = analyst, fix
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
        # The command gets only the first, so that it can't read what other commands have sent.
        self._token, self._feed_token = secrets.token_hex(16), secrets.token_hex(16)
        self.url, self.feed_url = (f"http://{self._hosts[0]}/{token}" for token in (self._token, self._feed_token))
        self.upstreams = Upstreams()
        self.examined = self.unexamined = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if own_answer := await self._serve(Request(scope, receive), send):
            await own_answer(scope, receive, send)

    async def _serve(self, request: Request, send: Send) -> Response | None:
        headers = request.headers
        if "origin" in headers or "sec-fetch-site" in headers or headers.get("host", "").lower() not in self._hosts:
            return refusal(403, "requests from browsers and for other hosts are refused.")
        token, _, rest = request.scope["raw_path"].removeprefix(b"/").partition(b"/")
        name, slash, path = rest.decode("latin-1").partition("/")
        if secrets.compare_digest(token, self._feed_token.encode()):
            return await self._feed(name, request.query_params.get("request", ""))
        route = self._routes.get(name) if secrets.compare_digest(token, self._token.encode()) else None
        if not route or not (url := route.url(slash + path, headers)):
            return refusal(404, "nothing is here. The base URL is a new one each time that watch starts.")
        if "websocket" in headers.get("upgrade", "").lower():
            return refusal(426, "WebSockets are not served. Use HTTP.")  # at which Codex does so at once
        if headers.get("authorization", "").startswith("AWS4-") or "X-Amz-Signature" in request.query_params:
            return refusal(400, "a SigV4 signature covers the host, so a signed request can't pass through a proxy.")
        exchange = Exchange(request, send, url, self._analyst, fix=self._fix)
        if exchange.api:
            self.examined += 1
        else:
            self.unexamined += 1
        await exchange.run(self.upstreams)
        return None

    async def _feed(self, name: str, number: str) -> Response:
        log, found = self._analyst.log, None
        if name == "summary":
            found = await self._analyst.ask(log.summary)
        elif name == "recording" and number.isdecimal() and len(number) < 20:
            found = await self._analyst.ask(lambda: log.recording_of(int(number)))
        return refusal(404, "nothing is here.") if found is None else Response(found, media_type="application/json")
