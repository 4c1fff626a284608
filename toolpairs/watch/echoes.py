"""Masks a request's keys where its body or its response repeats them."""

from collections.abc import Iterable

from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, JsonPath, replaced_all
from toolpairs.core.secrets import without_words
from toolpairs.documents.captures.credentials import KEY_LIKE, SHORTEST_ECHO, public_text

_LONGEST_ERROR = 20_000
_SHORTEST_KEY = 4


def public_error(text: str, secrets: Iterable[str], keys: Iterable[str] = ()) -> str:
    """A key counts however short it is, unless it is a plain word such as `EMPTY`."""
    short = [key for key in keys if _SHORTEST_KEY <= len(key) < SHORTEST_ECHO and not key.isalpha()]
    return public_text(without_words(text, [*_long_enough(secrets), *short])[:_LONGEST_ERROR])


def without_echoes(messages: list[Json], secrets: Iterable[str]) -> list[Json]:
    return list(replaced_all(messages, masks_in(messages, secrets)))


def masks_in(value: Json, secrets: Iterable[str]) -> dict[JsonPath, str]:
    """A model may well say `application/json` by itself, so here only what looks like a key counts."""
    keys = [word for word in _long_enough(secrets) if KEY_LIKE.search(word)]
    texts = (own for own in values_in(value) if isinstance(own.value, str)) if keys else ()
    return {path: safe for path, text in texts if (safe := without_words(text, keys)) != text}


def _long_enough(secrets: Iterable[str]) -> list[str]:
    """The longest come first, since one may hold another."""
    return sorted({secret for secret in secrets if len(secret) >= SHORTEST_ECHO}, key=len, reverse=True)
