"""A route leads from one path of the proxy to one upstream, and nowhere else."""

import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import SplitResult, unquote, urlsplit

VERSION = r"/v\d+(?:alpha|beta)?"

# Clients decide what to append by how a base URL ends, so the proxy's must end alike.
_ENDING = re.compile(rf"(?:{VERSION})?(?:/messages|/chat/completions)?/?$")
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+")


@dataclass(frozen=True)
class Route:
    name: str
    upstream: SplitResult
    source: str = ""  # where the upstream was named, unless in the environment
    version: str = ""  # for clients that leave it to the base URL, where others of the same variable add it
    for_chatgpt: str = ""  # where Codex goes instead when it is signed in with ChatGPT

    @property
    def shown(self) -> str:
        return f"{self._origin}{self.upstream.path}"

    def public(self) -> "Route":
        """The same without a password or a query, so that its base URL can be printed."""
        return replace(self, upstream=urlsplit(self.shown))

    @property
    def _origin(self) -> str:
        return f"{self.upstream.scheme}://{self.upstream.netloc.rpartition('@')[2]}"

    @property
    def _stem(self) -> str:
        return _ENDING.sub("", self.upstream.path, count=1)

    def base_url(self, proxy_url: str) -> str:
        """What to give a client. A password or a query stays in it, for the client to send as it did before."""
        proxy = urlsplit(proxy_url)
        user, at, _ = self.upstream.netloc.rpartition("@")
        path = f"{proxy.path}/{self.name}{self.upstream.path.removeprefix(self._stem)}"
        return self.upstream._replace(scheme=proxy.scheme, netloc=f"{user}{at}{proxy.netloc}", path=path).geturl()

    def url(self, path: str, headers: Container[str] = ()) -> str | None:
        """Where a request for this path goes, or None if it would lead out of the base URL."""
        if ".." in re.split(r"[/\\;]", unquote(path)):
            return None
        if self.for_chatgpt and "chatgpt-account-id" in headers:
            return f"{self.for_chatgpt}{re.sub(f'^{VERSION}(?=/)', '', path)}"
        lacks_version = re.match("/(messages|models|tunedModels|cachedContents)(/|$)", path)
        return f"{self._origin}{self._stem}{self.version if lacks_version else ''}{path}"


def address(url: str) -> SplitResult | None:
    """Return the parts of a URL, if it is one that can be forwarded to."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and _HOST.fullmatch(parts.hostname or "") and parts.port != 0:
            return parts
    return None
