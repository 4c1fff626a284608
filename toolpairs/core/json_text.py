"""JSON text to values and back, without changing any value or its spelling on the way."""

import json
import math
import os
import re
from collections.abc import Iterator
from typing import Any

import orjson


class _Spelt(float):
    """A number that Python would not spell the same way, such as NaN, 1e999, 1.10 or -0."""

    __slots__ = ("text",)
    text: str

    def __eq__(self, other: object) -> bool:
        return self.text == other.text if isinstance(other, _Spelt) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return self.text

    __hash__ = float.__hash__


class Collapsed(dict[str, Any]):
    """An object that repeated some keys. It has their last values, and `overwritten` has the others."""

    __slots__ = ("overwritten",)
    overwritten: list[tuple[str, Any]]


def number(text: str) -> float:
    value = float(text)
    if repr(value) != text:
        value = _Spelt(value)
        value.text = text
    return value


def is_non_finite(value: Any) -> bool:
    """1e999 is too large for a float, but it is JSON."""
    return isinstance(value, float) and not math.isfinite(value) and as_text(value)[-1].isalpha()


def _integer(text: str) -> float:
    return number(text) if text == "-0" else int(text)


def noting_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(node := dict(pairs)) == len(pairs):
        return node
    collapsed = Collapsed(node)
    collapsed.overwritten = [(key, value) for key, value in pairs if value != node[key]]
    return collapsed


_ROOM = 4096  # bytes that orjson keeps for what it returns, however short that is
_VALUE_START = re.compile(r"\S")
_DECODER = json.JSONDecoder(parse_float=number, parse_int=_integer, parse_constant=number)
_NOTING = json.JSONDecoder(
    parse_float=number, parse_int=_integer, parse_constant=number, object_pairs_hook=noting_repeats
)


def decode(data: bytes, errors: str = "surrogatepass") -> str:
    return data.decode(json.detect_encoding(data), errors)


def load(data: bytes) -> Any:
    """Unlike orjson, the standard parser takes BOMs, UTF-16, big integers and lone surrogates."""
    return _DECODER.decode(decode(data))


def value_at(text: str, position: int) -> tuple[Any, int]:
    """Return the value that starts right here, and where it ends."""
    return _DECODER.raw_decode(text, position)


def load_text(text: str) -> Any:
    """As `load`, but slower, since an object that repeats a key comes back as `Collapsed`."""
    return _NOTING.decode(text)


def as_lines(data: bytes) -> Iterator[bytes]:
    """Put each of the values that follow one another on a line of its own, in its own spelling."""
    text, position = decode(data), 0
    while start := _VALUE_START.search(text, position):
        _, position = value_at(text, start.start())
        yield re.sub(r"[\r\n]\s*", "", text[start.start() : position]).encode(errors="backslashreplace") + b"\n"


def dump(value: Any, *, indent: bool = False) -> bytes:
    """Return UTF-8 that ends in a newline."""
    try:
        options = orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 if indent else 0)
        data = orjson.dumps(value, default=lambda spelt: orjson.Fragment(spelt.text), option=options)
        return data if len(data) > _ROOM else bytes(memoryview(data))
    except TypeError:  # a big integer, a lone surrogate or deep nesting
        text = _with_spellings(value, indent=2) if indent else _with_spellings(value, separators=(",", ":"))
        return f"{text}\n".encode(errors="backslashreplace")


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=repr)


def as_text(value: Any) -> str:
    """Return a text as it is, and any other value as JSON."""
    if isinstance(value, str):
        return value
    try:
        orjson.dumps(value)  # the quickest way to learn that no number in it has a spelling of its own
    except TypeError:
        return _with_spellings(value)
    return _ENCODER.encode(value)


def _with_spellings(value: Any, **layout: Any) -> str:
    """The standard encoder spells every float itself, so these pass through it as marked strings."""
    mark = os.urandom(16).hex()

    def marked(node: Any) -> Any:
        if isinstance(node, dict):
            return dict(zip(node, map(marked, node.values()), strict=True))
        if isinstance(node, list):
            return list(map(marked, node))
        return mark + node.text if isinstance(node, _Spelt) else node

    return re.sub(f'"{mark}([^"]+)"', r"\1", json.dumps(marked(value), ensure_ascii=False, default=repr, **layout))
