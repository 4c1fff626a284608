"""Sends one request to one endpoint. It is never retried or redirected, and tools are never run."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from toolpairs.apis import CHAT, Api
from toolpairs.core.json_text import dump
from toolpairs.core.loopback import LOOPBACK_NAMES
from toolpairs.core.nodes import Node, without

from .answer import Answer
from .endpoints import OpenAIConfig, host_of
from .failures import NoAnswer, failure
from .receiving import receive

_HEADERS = {
    "Accept": "application/json",
    "Accept-Encoding": "identity",  # a decompressor could swallow keep-alives, out of the timeout's sight
    "Content-Type": "application/json",
    "User-Agent": "toolpairs",
}


def send(
    api: Api, config: OpenAIConfig, model: str, body: Node, *, stream: bool, answer_tokens: int | None = None
) -> Iterator[str | Answer]:
    """Send a body in the API's format, faults and all. Yield the pieces of text if `stream`, and then the answer.

    `config` is one that `endpoint` has settled. Nothing is sent until the first item is asked for.
    """
    import httpx2

    url = api.url(config.base_url or "", model, stream=stream)
    body = api.body(body, model, stream=stream)
    if answer_tokens is not None:
        body = api.capped(body, answer_tokens)
    if api is CHAT:
        body = _in_dialect(body, config, is_capped=answer_tokens is not None)
    headers = httpx2.Headers(_HEADERS | api.headers(config.api_key))
    headers.update(config.headers or {})
    # A proxy named in the environment has no business seeing a request to this machine.
    is_local = urlsplit(url).hostname in LOOPBACK_NAMES
    status = None
    try:
        with (
            httpx2.Client(timeout=config.timeout, follow_redirects=False, trust_env=not is_local) as client,
            client.stream("POST", url, content=dump(body), headers=headers) as response,
        ):
            status = response.status_code
            yield from (item for item in receive(api, response, config.timeout) if stream or isinstance(item, Answer))
            return
    except httpx2.TimeoutException:
        refusal = failure(config, f"sent nothing for {config.timeout:g} seconds, so it timed out.", status)
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        sentence = "broke off its answer" if status else "could not be reached"
        refusal = failure(config, f"{sentence} ({str(error).rstrip('.')}).", status)
    except NoAnswer as error:
        refusal = failure(config, error.sentence, status, error.body)
    # Raised out here so that it has no context: the errors above hold the key.
    raise refusal


def _in_dialect(body: Node, config: OpenAIConfig, *, is_capped: bool) -> Node:
    """The many hosts of Chat differ in what they take."""
    host = host_of(config.base_url)
    if is_capped:
        body = without(body, "max_completion_tokens") | {host.token_limit_field: body["max_completion_tokens"]}
    return body if host.takes_stream_options else without(body, "stream_options")
