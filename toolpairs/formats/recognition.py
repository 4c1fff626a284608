"""Tells which format a history is in, and where a request keeps it."""

from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, word
from toolpairs.core.pieces import MALFORMED, USER

from . import FORMATS, Format
from .any_format import KNOWN_ROLES
from .structure import Shape

_ALL = list(FORMATS.values())
_PLAINEST = _ALL[-1]
SAVED_HOMES = [home for fmt in _ALL for home in fmt.saved_histories]
USUAL_HOMES: list[JsonPath] = [(), *dict.fromkeys((fmt.history,) for fmt in reversed(_ALL)), *SAVED_HOMES]
_SAMPLE = 50  # messages that are enough to tell a history from some other list, and to see its style


def recognise(data: Json) -> tuple[Format, JsonPath] | None:
    """Return the format of a message list or request body, and the path of its history."""
    for home in USUAL_HOMES:
        messages = dig(data, *home)
        if isinstance(messages, list) and (fmt := format_of(messages, data if home else {}, home)):
            return fmt, home
    for fmt in _ALL:
        if fmt.history_may_be_text and isinstance(dig(data, fmt.history), str) and fmt.setting_path(data, "model"):
            return fmt, (fmt.history,)
        if fmt.takes_one_for_a_list and isinstance(dig(data, fmt.history, fmt.parts_key), dict | list):
            return fmt, (fmt.history,)
    return None


def is_transcript(data: Json) -> bool:
    """An empty list inside other JSON could be anything."""
    found = recognise(data)
    return found is not None and bool(dig(data, *found[1]))


def is_request(body: Node) -> bool:
    """A line of training data has none of the settings that make a request."""
    return not all(body.keys().isdisjoint(fmt.request_keys) for fmt in FORMATS.values())


def could_be(other: Format, recognised: Format, body: Node, messages: list[Json]) -> bool:
    """Say whether a history that was taken for the plainest format has nothing that rules another one out."""
    if recognised is not _PLAINEST or (body and other.history not in body):
        return False
    if any(map(recognised.tool_specs, objects(recognised.setting(body, "tools")))):
        return False
    return all(isinstance(m, dict) and not recognised.claims(m) and _fits(other, m) for m in messages)


def _fits(fmt: Format, message: Node) -> bool:
    if isinstance(message.get("tool_calls"), list):  # even an empty one comes from Chat
        return False
    if isinstance(message.get("content"), str):
        return isinstance(fmt.new_text(USER, "", {}).get("content"), str) and next(fmt.read([message]))[0] != MALFORMED
    parts = fmt.message_shape.fields.get("content")
    return all(isinstance(parts, Shape) and parts.tag and parts.owns(part) for part in objects(message.get("content")))


def format_of(messages: list[Json], body: Node, home: JsonPath) -> Format | None:
    sample = objects(messages[:_SAMPLE])
    owners = [fmt for fmt in reversed(_ALL) if home == (fmt.history,) != (_PLAINEST.history,)]
    if not messages:
        return None if home in SAVED_HOMES and home[-1] != _PLAINEST.history else (owners or [_PLAINEST])[0]
    if not any(map(_is_message, sample)):
        return None
    for message in messages:
        if isinstance(message, dict) and not _is_plain(message):
            for fmt in _ALL:
                if fmt.claims(message):
                    return fmt
    if owners:
        return owners[0]
    return next((fmt for fmt in _ALL if any(fmt.resembles(body, message) for message in sample)), None)


def _is_message(node: Node) -> bool:
    has_parts = bool(objects(node.get("parts")) or dig(node, "parts", "text"))
    return word(node.get("role")) in KNOWN_ROLES or has_parts or any(f.claims(node) for f in _ALL)


def _is_plain(message: Node) -> bool:
    return (
        len(message) == 2
        and message.get("role") in ("system", "user", "assistant")
        and isinstance(message.get("content"), str)
    )
