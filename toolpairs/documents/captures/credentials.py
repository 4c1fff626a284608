"""Takes the credentials out of whatever leaves a capture, and says where they were."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolpairs.core.json_text import dump
from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, JsonPath, Node, objects, replaced_all, without
from toolpairs.core.secrets import MASK, is_credential_name, masked, secrets_in, without_secrets, without_words
from toolpairs.formats.recognition import is_request
from toolpairs.transcript.transcript import Transcript

# The arguments of an SDK call, or a proxy's notes, that say how to send a request and are no part of it.
_TRANSPORT = re.compile(
    r"(?i)(extra|default)?.?(headers|query)|api.?base|base.?url|url|proxy_server_request|litellm_params|secret_fields"
)
_HEADERS = re.compile(r"(?i).*headers")
_SECRET_HEADER = re.compile(r"(?i)auth|key|token|secret|cookie|session|signature|password|credential")
_EVERYDAY_NAME = re.compile(r"(?i)secret|token|password|cookies?|credentials?")
KEY_LIKE = re.compile(r"(?=\S*[\d=])\S{12}")
# These hold the caller's own names: a tool may well take a parameter called `api_key`.
_SCHEMA_KEYS = ("properties", "$defs", "definitions")
_HEADER_DUMP = r"(?is)\b\w{0,20}(?:headers|cookies?)['\"]?\s?[:=(].*"
SHORTEST_ECHO = 8  # a shorter secret could stand in a message by chance
KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key", "key")  # the last is a query's


class Cleaned(NamedTuple):
    body: Json
    dropped: list[JsonPath]
    masked: list[JsonPath]


def _has_secret_header(key: str, value: Json) -> bool:
    if not _HEADERS.fullmatch(key):
        return False
    names = value if isinstance(value, dict) else [own.value for own in values_in(value)]
    return any(_SECRET_HEADER.search(str(name).partition(":")[0]) for name in names)


def has_credentials(holders: list[Node], transcripts: list[Transcript]) -> bool:
    """Say whether the means to send these stand beside them. An agent's state may hold keys for its own tools."""
    sendable = [t for t in transcripts if not t.format.is_store]
    has_request = any(is_request(t.body) or t.format.history != "messages" for t in sendable)
    return bool(sendable) and any(
        _has_secret_header(key, value) or (has_request and _is_a_key(key, value))
        for node in holders
        for key, value in _fields(node)
    )


def _fields(node: Node, depth: int = 3) -> Iterator[tuple[str, Json]]:
    """Those in a request's own lists are its own."""
    for key, value in node.items():
        if not key.endswith("_credit_token"):
            yield key, value
            if isinstance(value, dict) and depth and key not in _SCHEMA_KEYS:
                yield from _fields(value, depth - 1)


def _is_a_key(name: str, value: Json) -> bool:
    if isinstance(value, str) and value.startswith("http") and "?" in value and _has_key_in_query(value):
        return True
    return is_credential_name(name) and _is_like_a_key(name, value)


def _has_key_in_query(url: str) -> bool:
    return any(secret.end - secret.start >= SHORTEST_ECHO for secret in secrets_in(url))


def _is_like_a_key(name: str, value: Json) -> bool:
    """A dataset may well have a column called `secret` or `token`, with a word in it."""
    texts = [own for own in (value if isinstance(value, list) else [value]) if isinstance(own, str) and len(own) > 3]
    return any(not _EVERYDAY_NAME.fullmatch(name) or KEY_LIKE.search(text) for text in texts)


def cleaned(body: Json, home: JsonPath, *, in_history: bool, harmless: set[bytes] | None = None) -> Cleaned:
    """Within the history only what has the shape of a key is masked, since there any name may be a tool's own.

    `harmless` gathers the settings that had no credential, so that the same tools are searched only once in a file.
    """
    dropped = [key for key in body if _TRANSPORT.fullmatch(key) or is_credential_name(key)] if home else []
    found = _in_settings(without(body, str(home[0])), set() if harmless is None else harmless) if home else {}
    echoes = {own.value for path in found for own in values_in(_at(body, path)) if len(str(own.value)) >= SHORTEST_ECHO}
    masks = {path: value for path, value in found.items() if path[0] not in dropped}
    if in_history:
        masks |= _in_history(_at(body, home), home, {echo for echo in echoes if isinstance(echo, str)})
    if dropped:
        body = without(body, *dropped)
    return Cleaned(replaced_all(body, masks), [(key,) for key in dropped], list(masks))


def _at(node: Json, path: JsonPath) -> Json:
    for key in path:
        node = node[key]
    return node


def _in_settings(settings: Node, harmless: set[bytes]) -> dict[JsonPath, str]:
    names = {key: dump([key, value]) for key, value in settings.items() if key not in ("name", "value")}
    found = dict(_credentials({key: own for key, own in settings.items() if names.get(key) not in harmless}, ()))
    holders = {path[0] for path in found}
    harmless.update(name for key, name in names.items() if key not in holders)
    return found


def _credentials(node: Json, path: JsonPath, is_secret: bool = False) -> Iterator[tuple[JsonPath, str]]:
    """Yield each text that is or holds a credential, masked."""
    if isinstance(node, str):
        if (safe := MASK if is_secret and node else without_secrets(node)) != node:
            yield path, safe
    elif isinstance(node, list):
        for at, (before, item) in enumerate(zip([None, *node], node, strict=False)):
            yield from _credentials(item, (*path, at), is_secret or _names_the_next(before, path, at))
    elif isinstance(node, dict):
        is_schema = bool(path) and path[-1] in _SCHEMA_KEYS
        named = node.get("name") if "value" in node else None
        is_named = isinstance(named, str) and (is_credential_name(named) or _is_secret_header(path[:-1], named))
        for key, value in node.items():
            is_own = is_credential_name(key) or _is_secret_header(path, key) or (is_named and key == "value")
            yield from _credentials(value, (*path, key), (is_secret and key != "type") or (is_own and not is_schema))


def _names_the_next(before: Json, path: JsonPath, at: int) -> bool:
    """A list may have a name and then its value: a header, or an option of a command."""
    if not isinstance(before, str):
        return False
    is_header = at % 2 == 1 and (_is_secret_header(path, before) or _is_secret_header(path[:-1], before))
    return is_header or (before.startswith("-") and is_credential_name(before))


def _is_secret_header(path: JsonPath, name: str) -> bool:
    return bool(path and _HEADERS.fullmatch(str(path[-1])) and _SECRET_HEADER.search(name))


def _in_history(history: Json, home: JsonPath, echoes: set[str]) -> dict[JsonPath, str]:
    whole = dump(history).decode()
    # The longest come first, since one may hold another.
    present = sorted((echo for echo in echoes if dump(echo).decode()[1:-2] in whole), key=len, reverse=True)
    if not present and not secrets_in(whole, by_name=False):
        return {}
    masks = {}
    for path, text in values_in(history, home):
        if isinstance(text, str):
            safe = without_words(text, present)
            if (safe := masked(safe, secrets_in(safe, by_name=False))) != text:
                masks[path] = safe
    return masks


def public_url(url: Json) -> str | None:
    """The scheme, host and path of `url`, or None if it is neither a web address nor a path."""
    match = isinstance(url, str) and re.match(r"(?:(https?://)(?:[^/?#]*@)?|(?=/))([^\s?#]+)", url)
    return (match[1] or "") + match[2] if match else None


def public_text(error: str) -> str:
    """An error's text, up to any headers printed with it, and with what looks like a key masked."""
    return without_secrets(re.sub(_HEADER_DUMP, "", error)).strip()


def sender_of(headers: Json) -> int | None:
    """Tell apart the requests that carry different keys, by a number that means nothing outside this process."""
    pairs = (
        headers.items() if isinstance(headers, dict) else ((h.get("name"), h.get("value")) for h in objects(headers))
    )
    keys = sorted(str(value) for name, value in pairs if str(name).lower() in KEY_HEADERS)
    return hash(tuple(keys)) if keys else None
