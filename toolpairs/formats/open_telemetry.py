"""Messages as OpenTelemetry's GenAI conventions record them, whichever provider they were sent to."""

from collections.abc import Mapping
from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, JsonPath, Node, objects, word
from toolpairs.core.pieces import CALL, REASONING, RESULT, SERVER_CALL, SERVER_RESULT, SYSTEM, USER, Field, Partner

from .base import Fields, Part, Settings
from .content import Content, Media
from .parts import PartsFormat
from .structure import ARGUMENTS, FLAG, ID, MIME_TYPES, MODEL, NAME, Shape, Tag, Words, bookkeeping

_HALVES = {
    "tool_call": CALL,
    "tool_call_response": RESULT,
    "server_tool_call": SERVER_CALL,
    "server_tool_call_response": SERVER_RESULT,
}
_ON_THE_SERVER = {CALL: SERVER_CALL, RESULT: SERVER_RESULT}
_PART = Shape(
    "content response result uri file_id modality server_tool_call server_tool_call_response",
    type=Tag(*_HALVES, "text reasoning thinking compaction blob file uri"),
    id=ID,
    name=NAME,
    arguments=ARGUMENTS,
    mime_type=MIME_TYPES,
    builtin=FLAG,
)


class OpenTelemetry(PartsFormat):
    name = "open-telemetry"
    title = "OpenTelemetry GenAI"
    parts_key = "parts"
    is_store = True
    ids_optional = True
    arguments_type = None
    plain_result_type = None
    sides: ClassVar[Mapping[str, str]] = {**PartsFormat.sides, "developer": SYSTEM, "tool": USER}
    roles: ClassVar[Mapping[str, str]] = {**PartsFormat.roles, RESULT: "tool"}
    text_keys: ClassVar[Mapping[str, str]] = {"text": "content"}
    fields: ClassVar[Fields] = {
        **{kind: {"id": ("id",), "name": ("name",), "arguments": ("arguments",)} for kind in (CALL, SERVER_CALL)},
        RESULT: {"id": ("id",), "name": ("name",), "content": ("response",)},
        REASONING: {"content": ("content",)},
    }
    settings: ClassVar[Settings] = {"model": [("model",)], "prompt": [("system_instructions",)], "tools": [("tools",)]}

    message_shape = bookkeeping("finish_reason") | Shape("name", role=Words(*sides), parts=_PART)
    request_shape = Shape(
        "previous_response_id",
        model=MODEL,
        system_instructions=_PART,
        tools=Shape("description parameters", type=Words("function"), name=NAME),
    )
    payload_keys = frozenset({"arguments", "response", "result"})

    def claims(self, message: Node) -> bool:
        return any(word(part.get("type")) in _HALVES for part in objects(message.get("parts")))

    def resembles(self, body: Node, message: Node) -> bool:
        return any(part.get("type") == "text" and "content" in part for part in objects(message.get("parts")))

    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        if kind := _HALVES.get(word(part.get("type"))):
            return _ON_THE_SERVER.get(kind, kind) if part.get("builtin") else kind, part.get("id")
        return REASONING if part.get("type") in ("reasoning", "thinking") else side, None

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        path = super().path(kind, node, field)
        if path == ("response",) and "result" in node:  # as Pydantic AI spells it
            return ("result",)
        return ("content",) if path == ("text",) else path

    def content(self, kind: str, node: Json) -> list[Content]:
        return [as_text(self.get(kind, node, "content"))] if kind == RESULT else super().content(kind, node)

    def read_part(self, part: Node) -> Content | None:
        if part.get("type") in ("blob", "uri") and "modality" in part:
            source = part.get("uri") or part.get("content")
            return Media.of(source, image=part["modality"] == "image", mime=part.get("mime_type"))
        return super().read_part(part)

    def is_stateful(self, body: Node, kinds: str, nodes: list[Json]) -> bool:
        return bool(body.get("previous_response_id"))

    def text_part(self, kind: str, text: str) -> Node:
        return {"type": "text", "content": text}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        return Part(CALL, {"type": "tool_call", "id": result.id, "name": result.name, "arguments": arguments}, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        named = {} if call.id else {"name": call.name}
        return Part(RESULT, {"type": "tool_call_response", "id": call.id, **named, "response": text}, False)


FORMAT = OpenTelemetry()
