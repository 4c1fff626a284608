"""One request on its way to an upstream, and the answer on its way back."""

from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from urllib.parse import urlsplit

import anyio
import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Send

from toolpairs.apis import APIS

from .analyst import Analyst, Body, Passage
from .headers import asking_for_readable, passed_on, secrets_in
from .upstreams import Upstreams

_OF_THE_BYTES = b"content-length content-encoding content-md5 content-digest repr-digest digest".split()


def refusal(status: int, text: str) -> Response:
    """An error in the shape that all the SDKs print."""
    return JSONResponse({"error": {"type": "toolpairs_watch", "message": f"toolpairs watch: {text}"}}, status)


class Exchange:
    def __init__(self, request: Request, send: Send, url: str, analyst: Analyst, *, fix: bool) -> None:
        self._request, self._send, self._url, self._analyst, self._fix = request, send, url, analyst, fix
        serving = (api for api in APIS.values() if api.serves(urlsplit(url).path))
        self.api = next(serving, None) if request.method == "POST" else None
        self._body = Body(request.headers.get("content-encoding", ""))
        self._passage: Passage | None = None
        self._is_uploaded = anyio.Event()

    async def run(self, upstreams: Upstreams) -> None:
        """Relay until the answer ends or either side leaves. The log hears of it in every passage."""
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._cancel_when_client_leaves, tasks.cancel_scope)
                with suppress(ClientDisconnect):
                    await self._relay(upstreams)
                tasks.cancel_scope.cancel()
        finally:
            if self._passage:
                self._analyst.ended(self._passage)

    async def _cancel_when_client_leaves(self, scope: anyio.CancelScope) -> None:
        await self._is_uploaded.wait()
        await self._request.receive()
        scope.cancel()

    async def _relay(self, upstreams: Upstreams) -> None:
        await self._analyst.has_room()
        try:
            response = await upstreams.send(await self._outgoing())
        except ClientDisconnect:
            raise
        except Exception as error:
            # Once there is a connection, an error's text may quote a header.
            reason = str(error) if isinstance(error, httpx2.ConnectError) else type(error).__name__
            await self._finish_upload()
            text = f"{urlsplit(self._url).netloc} gave no answer ({reason})."
            await refusal(502, text)(self._request.scope, self._request.receive, self._send)
            return
        async with aclosing(response):
            await self._finish_upload()
            # An answer that is left unfinished makes the server drop the connection, as the upstream did.
            with suppress(httpx2.TransportError):
                await self._pass_back(response)

    async def _outgoing(self) -> httpx2.Request:
        headers = passed_on(self._request.headers.raw, b"host", b"expect")
        content: bytes | AsyncIterator[bytes] = self._upload()
        if not any(name in self._request.headers for name in ("content-length", "transfer-encoding")):
            content = b""
        elif self.api and self._fix:
            content = await self._read_ahead()
            passage = None if self._body.is_too_large else self._passage
            if passage and (repaired := await self._analyst.repaired(passage, self._body)):
                content, headers = repaired, passed_on(headers, *_OF_THE_BYTES)
        query = self._request.scope["query_string"].decode("latin-1")
        return httpx2.Request(
            self._request.method,
            f"{self._url}?{query}" if query else self._url,
            headers=asking_for_readable(headers) if self.api else headers,
            content=content,
        )

    async def _read_ahead(self) -> AsyncIterator[bytes]:
        """Read the request, unless it is too large to look into, and return all of it for sending."""
        ahead = []
        async for chunk in (rest := self._upload()):
            ahead.append(chunk)
            if self._body.is_too_large:
                break

        async def whole() -> AsyncIterator[bytes]:
            for chunk in ahead:
                yield chunk
            async for chunk in rest:
                yield chunk

        return whole()

    async def _upload(self) -> AsyncIterator[bytes]:
        """Yield what is left of the request."""
        while not self._is_uploaded.is_set():
            message = await self._request.receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            if self.api:
                self._body.add(message["body"])
            if not message["more_body"]:
                self._is_uploaded.set()
                self._open_passage()
            yield message["body"]

    async def _finish_upload(self) -> None:
        """An upstream may answer, or fail, before it has read the request."""
        async for _ in self._upload():
            pass

    def _open_passage(self) -> None:
        if self.api:
            secrets = secrets_in(self._request.headers.raw, self._request.scope["query_string"])
            self._passage = Passage(self.api, self._analyst.log.arrived(self._url), secrets)
            if not self._fix or self._body.is_too_large:
                self._analyst.examine_soon(self._passage, self._body)

    async def _pass_back(self, response: httpx2.Response) -> None:
        if passage := self._passage:
            passage.status = response.status_code
            passage.answer.encoding = response.headers.get("content-encoding", "")
        # A client would follow a redirect by itself, and take its key to a host that nobody configured.
        dropped = [b"location"] if 300 <= response.status_code < 400 else []
        if "transfer-encoding" in response.headers:
            dropped.append(b"content-length")
        headers = passed_on(response.headers.raw, b"alt-svc", *dropped)
        await self._send({"type": "http.response.start", "status": response.status_code, "headers": headers})
        async for chunk in response.aiter_raw():
            if passage:
                passage.answer.add(chunk)
            await self._send({"type": "http.response.body", "body": chunk, "more_body": True})
            self._analyst.catch_up()
        await self._send({"type": "http.response.body"})
