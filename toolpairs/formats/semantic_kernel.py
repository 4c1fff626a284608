"""Semantic Kernel's chat history, as its Python package serialises it."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, refilled, word
from toolpairs.core.pieces import ASSISTANT, CALL, MALFORMED, RESULT, ROLES, SYSTEM, TEXTS, USER, Field, Partner, Piece

from .base import Fields, Format, Part, batches
from .content import Content, Media
from .structure import ARGUMENTS, COUNT, ID, MIME_TYPES, MODEL, NAME, Shape, Tag, Words, bookkeeping

_SIDES = {"system": SYSTEM, "developer": SYSTEM, "user": USER, "assistant": ASSISTANT, "tool": RESULT}
_HALVES = {"function_call": CALL, "function_result": RESULT}
_MEDIA = ("image", "binary")
_OF_ANY_CONTENT = bookkeeping("metadata encoding") | Shape(ai_model_id=MODEL)


class SemanticKernel(Format):
    name = "semantic-kernel"
    title = "Semantic Kernel"
    sort_keys = ("role", "content_type")
    is_store = True
    arguments_type = None
    plain_result_type = None
    parts_key = "items"
    merges_turns = False
    reads_alone = False
    batch = batches(turn=CALL, run=RESULT + MALFORMED)
    fields: ClassVar[Fields] = {
        **{kind: {"content": ("items",)} for kind in TEXTS},
        CALL: {"id": ("id",), "name": ("name",), "arguments": ("arguments",)},
        RESULT: {"id": ("id",), "name": ("name",), "content": ("result",)},
    }

    message_shape = (
        _OF_ANY_CONTENT
        | bookkeeping("finish_reason status")
        | Shape(
            "name",
            content_type=Words("message"),
            role=Words(*_SIDES),
            items=_OF_ANY_CONTENT
            | Shape(
                "text result uri data_uri file_id function_name plugin_name",
                content_type=Tag(*_HALVES, *_MEDIA, "text reasoning audio annotation file_reference"),
                id=ID,
                call_id=ID,
                index=COUNT,
                name=NAME,
                arguments=ARGUMENTS,
                mime_type=MIME_TYPES,
            ),
        )
    )
    request_shape = Shape("system_message")
    content_keys = frozenset({"role", "items", "text"})
    payload_keys = frozenset({"arguments", "result"})

    def claims(self, message: Node) -> bool:
        return message.get("content_type") == "message" and "items" in message

    def read(self, messages: list[Json]) -> Iterator[Piece]:
        calls = [item for own in messages for item in objects(dig(own, "items")) if _half(item) == CALL]
        # The Responses API pairs by `call_id`, and the others by `id`. A result may go by either.
        ids = {word(_id(call)) for call in calls} - {""}
        by_call_id = {key: _id(call) for call in calls if (key := word(call.get("call_id")))}

        def id_of(half: Node) -> Json:
            return _id(half) if word(_id(half)) in ids else by_call_id.get(word(half.get("call_id")), _id(half))

        for index, message in enumerate(messages):
            side, items = _SIDES.get(word(dig(message, "role"))), dig(message, "items")
            if side is None or not isinstance(items, list) or (side == RESULT and not all(map(_half, items or [{}]))):
                yield MALFORMED, index, message, None
                continue
            if side != RESULT:
                yield side, index, message, None
            yield from ((kind, index, item, id_of(item)) for item in items if (kind := _half(item)))

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if field == "name" and kind in (CALL, RESULT) and not node.get("name"):
            return ("function_name",)
        if field == "id" and kind in (CALL, RESULT):
            return (_id_key(node),)
        return super().path(kind, node, field)

    def content(self, kind: str, node: Json) -> list[Content]:
        if kind == RESULT:
            return [as_text(node.get("result"))]
        return self.read_parts([item for item in node["items"] if not _half(item)])

    def read_part(self, part: Node) -> Content | None:
        if part.get("content_type") in _MEDIA and (source := part.get("data_uri") or part.get("uri")):
            return Media.of(source, image=part["content_type"] == "image", mime=part.get("mime_type"))
        return part["text"] if part.get("content_type") == "text" and isinstance(part.get("text"), str) else None

    def text_part(self, kind: str, text: str) -> Node:
        return {"content_type": "text", "text": text}

    def new_content(self, text: str) -> Json:
        return [self.text_part(USER, text)]

    def new_text(self, kind: str, text: str, like: Node) -> Node:
        return self.envelope(kind, like) | {"items": self.new_content(text)}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        return Part(CALL, _new("function_call", result) | {"arguments": as_text(arguments)}, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        return Part(RESULT, _new("function_result", call) | {"result": text}, False)

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        return part.kind == CALL and neighbour in (ASSISTANT, CALL)  # of a tool message, only the first item is sent

    def envelope(self, kind: str, like: Node) -> Node:
        return {"content_type": "message", "role": ROLES[kind]}

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        halves = [part.node for part in parts if not part.whole]
        return message | {"items": refilled(message.get("items", []), _half, halves)}


def _half(item: Json) -> str | None:
    return _HALVES.get(word(dig(item, "content_type")))


def _id_key(half: Node) -> str:
    return "call_id" if half.get("call_id") and not half.get("id") else "id"


def _id(half: Node) -> Json:
    return half.get(_id_key(half))


def _new(sort: str, partner: Partner) -> Node:
    plugin, _, function = partner.name.rpartition("-")
    names = {"name": partner.name, "function_name": function} | ({"plugin_name": plugin} if plugin else {})
    shared = {"call_id": partner.node["call_id"]} if partner.node.get("call_id") else {}
    return {"content_type": sort, "id": partner.id or "", **shared, **names}


FORMAT = SemanticKernel()
