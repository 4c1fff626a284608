"""Read and copy-on-write JSON nodes. Nothing here changes the node that it is given."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

import orjson

from .json_text import as_text, load_text

Json = Any
Node = dict[str, Any]
JsonPath = tuple[str | int, ...]

ABSENT: Final = object()
IN_TEXT: Final = "\0"  # a step of a path, from a string into the JSON that it spells


def dig(node: Json, *path: str | int) -> Json:
    """Return the value at a path, or None where the path leads nowhere."""
    try:
        for key in path:
            node = node[key]
    except (LookupError, TypeError):
        return None
    return node


def replaced(node: Json, path: JsonPath, value: Json) -> Json:
    """Return a copy with a value at a path, or without that key if the value is ABSENT. Siblings are shared."""
    if not path:
        return value
    key, rest = path[0], path[1:]
    copy: Json = node.copy() if isinstance(node, list if isinstance(key, int) else dict) else {}
    if value is ABSENT and not rest:
        copy.pop(key, None)
    else:
        copy[key] = replaced(dig(node, key), rest, value)
    return copy


def replaced_all(node: Json, values: Mapping[JsonPath, Json]) -> Json:
    """As `replaced`, for many paths, with each node on the way copied once."""
    if not values:
        return node
    node = values.get((), node)
    by_key: dict[str | int, dict[JsonPath, Json]] = {}
    for path, value in values.items():
        if path:
            by_key.setdefault(path[0], {})[path[1:]] = value
    if IN_TEXT in by_key:
        return as_text(replaced_all(parsed(node), by_key[IN_TEXT]))
    copy = node.copy() if by_key else node
    for key, inner in by_key.items():
        copy[key] = replaced_all(dig(node, key), inner)
        if copy[key] is ABSENT:
            del copy[key]
    return copy


def refilled(items: list[Json], is_slot: Callable[[Json], object], new: list[Json]) -> list[Json]:
    """Put new items in the places of some, in order. Places that are left over go, and items that are come last."""
    waiting = deque(new)
    kept = [waiting.popleft() if is_slot(item) else item for item in items if waiting or not is_slot(item)]
    return [*kept, *waiting]


def objects(value: Json) -> list[Node]:
    """Return the objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(value: Json) -> str:
    """Return what should be a string, in a form that is safe to compare and to look up."""
    return value if isinstance(value, str) else ""


def without(node: Node, *keys: str) -> Node:
    return {key: value for key, value in node.items() if key not in keys}


def walk(node: Json, depth: int, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Json]]:
    """Yield a node and what is below it, each with its path."""
    yield path, node
    if depth and isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from walk(child, depth - 1, (*path, key))


def spell(path: JsonPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")


def clean(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can hold but UTF-8 can't."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def parsed(text: str) -> Json:
    """Return the value that a string spells as JSON, or ABSENT."""
    try:
        return load_text(text)
    except (ValueError, RecursionError):
        return ABSENT


def is_json(text: str) -> bool:
    return are_json([text])


def are_json(texts: list[Json]) -> bool:
    """Say whether a strict parser would take every one of these."""
    try:
        deque(map(orjson.loads, texts), maxlen=0)
    except orjson.JSONDecodeError:
        return False
    return True
