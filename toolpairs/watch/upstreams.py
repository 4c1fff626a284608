"""The connections to upstreams. Bare transports keep no cookies, follow no redirects and log no URLs."""

from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx2

from toolpairs.core.loopback import LOOPBACK_NAMES

# A model may think for minutes, and only the client knows how long it wants to wait.
_TIMEOUTS = httpx2.Timeout(None).as_dict()


class Upstreams:
    def __init__(self) -> None:
        self._transports: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def send(self, request: httpx2.Request) -> httpx2.Response:
        request.extensions["timeout"] = _TIMEOUTS
        proxy = _http_proxy_for(request.url.scheme, request.url.host)
        if proxy not in self._transports:
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
            self._transports[proxy] = httpx2.AsyncHTTPTransport(proxy=proxy, limits=limits)
        return await self._transports[proxy].handle_async_request(request)

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


@cache
def _http_proxy_for(scheme: str, host: str) -> str | None:
    if host in LOOPBACK_NAMES or proxy_bypass(host):
        return None
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
