"""Finds the fields and parts of a history that its format does not declare."""

from collections.abc import Iterator
from itertools import chain, repeat
from types import NoneType
from typing import NamedTuple

from toolpairs.core.nodes import Json, JsonPath, Node
from toolpairs.core.pieces import MessageIndex
from toolpairs.formats import Format
from toolpairs.formats.structure import Shape, Words

JSON_TYPES = (dict, list, str, int, float, NoneType)
_AT_ONCE = 256  # so that one odd message doesn't cost a search of all


class Stranger(NamedTuple):
    """A whole part or item if it has no `key`, and otherwise a field of one that is known."""

    path: JsonPath
    value: Json
    key: str | None = None


def strangers_among(fmt: Format, messages: list[Json]) -> Iterator[tuple[MessageIndex, Stranger]]:
    shape = fmt.message_shape
    for start in range(0, len(messages), _AT_ONCE):
        if _may_have_strangers(fmt, some := messages[start : start + _AT_ONCE], shape):
            for index, message in enumerate(some, start):
                yield from zip(repeat(MessageIndex(index)), _strangers_in(fmt, message, shape))


def _may_have_strangers(fmt: Format, nodes: list[Json], shape: Shape, is_part: bool = False) -> bool:
    """Rule them out a whole level at a time, with no Python step for each message."""
    try:
        keys = set().union(*nodes)
        if not keys <= shape.fields.keys():
            return True
        if (sort := _sort_key(shape)) and (sort[0] in keys or shape.tag):
            sorts = set(map(dict.get, nodes, repeat(sort[0]))) - (set() if shape.tag else {None})
            if not all(map(sort[1].__contains__, sorts)):
                return True
        if is_part:
            return False
        for key in keys.intersection((*fmt.wrapper_keys, fmt.parts_key)):
            inner = shape.fields[key]
            types = set(map(type, map(dict.get, nodes, repeat(key))))
            if not isinstance(inner, Shape) or types <= {str, NoneType}:
                continue
            values = [value for node in nodes if not isinstance(value := node.get(key), str | NoneType)]
            is_parts = key == fmt.parts_key
            if _may_have_strangers(fmt, list(chain.from_iterable(values)) if is_parts else values, inner, is_parts):
                return True
    except TypeError:  # something is no object, or no list of objects
        return True
    return False


def _strangers_in(
    fmt: Format, node: Json, shape: Shape, path: JsonPath = (), is_part: bool = False
) -> Iterator[Stranger]:
    if not isinstance(node, dict):
        if not isinstance(node, JSON_TYPES):
            yield Stranger(path, node)
    elif _is_unknown(node, shape):
        yield Stranger(path, node)
    else:
        for key, value in node.items():
            inner = shape.fields.get(key)
            if inner is None and value is not None:
                yield Stranger((*path, key), value, str(key))
            elif isinstance(inner, Shape) and not is_part and key in fmt.wrapper_keys:
                yield from _strangers_in(fmt, value, inner, (*path, key))
            elif isinstance(inner, Shape) and not is_part and key == fmt.parts_key:
                parts = enumerate(value) if isinstance(value, list) else [(None, value)]
                for at, part in parts:
                    yield from _strangers_in(fmt, part, inner, (*path, key) if at is None else (*path, key, at), True)


def _sort_key(shape: Shape) -> tuple[str, Words] | None:
    """Return the key that says what an object of this shape is, with its words."""
    return shape.tag or (("type", own) if isinstance(own := shape.fields.get("type"), Words) else None)


def _is_unknown(node: Node, shape: Shape) -> bool:
    if sort := _sort_key(shape):
        return node.get(sort[0]) not in sort[1] and bool(shape.tag or (node.get(sort[0]) and "role" not in node))
    return bool(node) and all(key not in shape.fields or value is None for key, value in node.items())
