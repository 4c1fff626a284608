"""Reads the fields of events and answers, whatever a server has put in them."""

from collections import defaultdict
from collections.abc import Iterable

from toolpairs.core.nodes import Json, Node, objects, walk, word

# Keys whose text names a thing. A stream may repeat it, where other texts continue.
LABELS = frozenset({"role", "type", "id", "name", "format"})


def whole_number(value: Json) -> int:
    return value if type(value) is int else 0


def as_object(value: Json) -> Node:
    return value if isinstance(value, dict) else {}


def latest(nodes: Iterable[Node]) -> Node:
    """Return the last value of each key. An empty value doesn't replace an earlier one."""
    merged: Node = {}
    for node in nodes:
        merged |= {key: value for key, value in node.items() if value or key not in merged}
    return merged


def by_index(nodes: Iterable[Node]) -> list[list[Node]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[whole_number(node.get("index"))].append(node)
    return [groups[index] for index in sorted(groups)]


def first_of(alternatives: Json) -> Node:
    """Return the first choice or candidate. An event may hold only a later one."""
    return next((node for node in objects(alternatives) if not node.get("index")), {})


def says_something(delta: Json) -> bool:
    """Say whether a delta has any text but labels and whitespace."""
    return any(word(value).strip() for path, value in walk(delta, 6) if LABELS.isdisjoint(path[-1:]))
