"""Which headers pass, and which values must never be shown."""

import re
from base64 import b64decode
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from toolpairs.core.secrets import is_credential_name
from toolpairs.documents.captures.credentials import KEY_HEADERS, sender_of

from .encodings import readable_only

RawHeaders = list[tuple[bytes, bytes]]

_OF_ONE_HOP = b"connection keep-alive proxy-authenticate proxy-authorization te trailer transfer-encoding upgrade"
_OF_THE_PROTOCOL = (b"accept", b"content-", b"connection", b"host", b"user-agent", b"x-stainless-")


def passed_on(headers: RawHeaders, *dropped: bytes) -> RawHeaders:
    named = b",".join(value for name, value in headers if name.lower() == b"connection").lower().split(b",")
    left_out = {*_OF_ONE_HOP.split(), b"proxy-connection", *dropped, *map(bytes.strip, named)}
    return [(name, value) for name, value in headers if name.lower() not in left_out]


def asking_for_readable(headers: RawHeaders) -> RawHeaders:
    return [
        (name, readable_only(value.decode("latin-1")).encode("latin-1") if name == b"accept-encoding" else value)
        for name, value in headers
    ]


class Secrets(NamedTuple):
    """What a request carried beside its body. It is held only until the request is answered."""

    values: list[str]  # any of which an upstream may echo
    keys: list[str]  # those that are credentials for certain
    sender: int | None


def secrets_in(headers: RawHeaders, query: bytes) -> Secrets:
    own = [(name, value) for name, value in headers if not name.startswith(_OF_THE_PROTOCOL)]
    pairs = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in own]
    pairs += (pair.partition("=")[::2] if "=" in pair else ("", pair) for pair in query.decode("latin-1").split("&"))
    keys = [form for name, value in pairs if name in KEY_HEADERS or is_credential_name(name) for form in _forms(value)]
    return Secrets([form for _, value in pairs for form in _forms(value)], keys, sender_of(dict(pairs)))


def _forms(value: str) -> set[str]:
    """A value may come back escaped, or only a word of it: after `Bearer`, in a cookie or in JSON."""
    with suppress(ValueError):
        value += f" {b64decode(value[6:], validate=True).decode()}" if value.startswith("Basic ") else ""
    words = {word for text in (value, unquote(value)) for word in (text, *re.split(r"[\s;]+", text))}
    words.update(re.findall(r"[\w./+-]+=*(?![\w=])|[\w./+-]+", value))
    return {form for word in words - {"", "Bearer"} for form in (word, quote(word, safe=""), word.replace("/", "\\/"))}
