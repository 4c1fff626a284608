"""Says whether something of no known shape looks like a call, a result or a text, by its keys or else by its values."""

import re
from collections.abc import Iterator

from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, Node, parsed, walk

_DEPTH = 4
_TOOL_WORDS = re.compile(r"(?i)tool|func|call(?!er|back|out)|invo[ck]|(?<![a-z])action|observation|ipython")
_RESULT_WORDS = re.compile(r"(?i)result|output|respon|return")
_MEDIA_WORDS = re.compile(r"(?i)image|audio|video|file|document|media|citation|source")
_TEXT_KEYS = re.compile(r"(?i)text|content|body|value|message|msg|prompt|answer|output|result|respon")
_ID_KEYS = re.compile(r"(?i)(.*[_-])?id|.*[a-z](?-i:I)d")
_NAME_KEYS = re.compile(r"(?i)((tool|function|fn|action)_?)?name|tool|function|fn|action")
_ARGUMENT_KEYS = re.compile(r"(?i)(\w*_)?(kw)?(args|arguments|inputs?|params|parameters)|tool(Args|Input)")
_IDENTIFIER = re.compile(r"(?!redacted-\d)[A-Za-z][\w.:|-]{0,99}")
_CALL_IN_TEXT = re.compile(
    r"""(?ix) <\|?/?(?:tool|function|invoke|python_tag) | \[tool_calls?\] | ^action:
    | ["']name["']\s*:[^\n]{0,200}\s*["'](?:arguments|parameters|args)["'] | ^\W{0,3}[\w.]+\(\w+=""",
    re.MULTILINE,
)
_RESULT_IN_TEXT = re.compile(
    r"""(?ix) <\|?(?:tool|function) | \A\s*+(?:\[\s*+)?\{
    | \A\W*+(?:(?:tool|function)[\w\ -]{0,20})?(?:observation|result|response|output)s?[^\n]{0,60}?[>:\]]"""
)


def speaks_of_tools(word: str) -> bool:
    return bool(_TOOL_WORDS.search(word))


def is_call_in_text(text: str) -> bool:
    return bool(_CALL_IN_TEXT.search(text))


def is_result_in_text(text: str) -> bool:
    return bool(_RESULT_IN_TEXT.search(text))


def holds_text(key: str, value: Json) -> bool:
    if isinstance(value, dict):
        return any(holds_text(str(name), own) for name, own in value.items())
    if isinstance(value, list):
        return any(holds_text("", own) for own in value)
    if not isinstance(value, str) or not (words := value.split(maxsplit=2)):
        return False
    return len(words) > 2 or value.endswith((".", "?", "!")) or bool(_TEXT_KEYS.search(key))


def field_is_like_a_pair(key: str, value: Json) -> bool:
    """Apps keep much beside a message, so a field has to look the part."""
    if isinstance(value, str) and speaks_of_tools(key) and is_call_in_text(value):
        return True
    value = _opened(value)
    if not isinstance(value, dict | list) or not any(values_in(value)):
        return False
    nodes = list(_objects_in(value))
    if any(_has(node, _NAME_KEYS) and _has(node, _ARGUMENT_KEYS) for node in nodes):
        return True
    if speaks_of_tools(key) and any(_has(node, _NAME_KEYS) or _has(node, _ID_KEYS) for node in nodes):
        return True
    halves = (own for node in nodes for name, own in node.items() if speaks_of_tools(name) and isinstance(own, dict))
    if any(_has(half, _ID_KEYS) for half in halves):
        return True
    if any(_identifiers(node) and any(map(_is_object_text, node.values())) for node in nodes):
        return True
    items = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    return any(_has_id(item) and len(_identifiers(item)) > 1 and _has_object(item) for item in items)


def is_like_a_history(items: list[Json]) -> bool:
    messages = [item for item in items if isinstance(item, dict) and not item.keys().isdisjoint(("content", "parts"))]
    return 2 * len(messages) > len(items) and any(field_is_like_a_pair("", own.get("content")) for own in messages)


def is_like_an_id(word: str) -> bool:
    return len(word) > 5 and bool(_IDENTIFIER.fullmatch(word) and re.search(r"\d|^call", word))


def is_id_key(key: str) -> bool:
    return bool(_ID_KEYS.fullmatch(key))


def part_is_like_a_pair(part: Node, sort: str) -> bool:
    """A part of an unknown sort is suspect unless it is plainly a text or a medium."""
    if speaks_of_tools(sort) or _RESULT_WORDS.search(sort):
        return True
    nodes = list(_objects_in(part))
    if any(speaks_of_tools(key) and own for node in nodes for key, own in node.items()):
        return True
    if _MEDIA_WORDS.search(sort):
        return False
    return any(
        _has_id(node, but=sort) or (_identifiers(node, but=sort) and (_has_object(node) or _has(node, _ID_KEYS)))
        for node in nodes
    )


def _opened(value: Json) -> Json:
    return parsed(value) if isinstance(value, str) and value.lstrip().startswith(("{", "[")) else value


def _objects_in(value: Json) -> Iterator[Node]:
    return (node for _, node in walk(value, _DEPTH) if isinstance(node, dict))


def _has(node: Node, keys: re.Pattern[str]) -> bool:
    return any(keys.fullmatch(str(key)) and own is not None for key, own in node.items())


def _identifiers(node: Node, but: str = "") -> list[str]:
    words = (own for key, own in node.items() if key not in ("type", "role") and isinstance(own, str))
    return [word for word in words if word != but and _IDENTIFIER.fullmatch(word)]


def _has_id(node: Node, but: str = "") -> bool:
    return any(map(is_like_an_id, _identifiers(node, but)))


def _is_object_text(value: Json) -> bool:
    return isinstance(value, str) and isinstance(_opened(value), dict)


def _has_object(node: Node) -> bool:
    return any(isinstance(_opened(own), dict) for own in node.values())
