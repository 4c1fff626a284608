"""Pydantic AI's message history."""

from collections.abc import Mapping
from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, JsonPath, Node, objects
from toolpairs.core.pieces import (
    ASSISTANT,
    CALL,
    MALFORMED,
    REASONING,
    RESULT,
    SERVER_CALL,
    SERVER_RESULT,
    SPOKEN,
    SYSTEM,
    USER,
    Field,
    Partner,
)

from .base import Fields, Part, batches
from .content import Content, Media
from .parts import PartsFormat
from .structure import ARGUMENTS, ID, MIME_TYPES, MODEL, NAME, SIGNATURE, Shape, Tag, Words, bookkeeping

_KINDS = {
    "tool-call": CALL,
    "tool-return": RESULT,
    "builtin-tool-call": SERVER_CALL,
    "builtin-tool-return": SERVER_RESULT,
    "thinking": REASONING,
    "system-prompt": SYSTEM,
}
_TEXT_KINDS = {SYSTEM: "system-prompt", USER: "user-prompt", ASSISTANT: "text"}
_MEDIA = ("binary", "image-url", "document-url")
_OTHER_CONTENT = "audio-url video-url uploaded-file cache-point text-content structured-content"
_PART = bookkeeping("id timestamp provider_name dynamic_ref tool_kind answered_by context_id") | Shape(
    "metadata provider_details citations content_file_digests retry scope ui_visibility",
    part_kind=Tag(
        *_KINDS,
        *_TEXT_KINDS.values(),
        "retry-prompt retry-feedback compaction file speech capability instruction instruction-delta",
        "instruction-digest instruction-baseline tool-availability-delta capability-load-delta model-settings-delta",
    ),
    content=Shape("data url", kind=Tag(*_MEDIA, _OTHER_CONTENT), media_type=MIME_TYPES),
    tool_name=NAME,
    tool_call_id=ID,
    args=ARGUMENTS,
    signature=SIGNATURE,
    outcome=Words("success failed denied interrupted skipped retried"),
)


class PydanticAI(PartsFormat):
    name = "pydantic-ai"
    title = "Pydantic AI"
    sort_keys = ("part_kind", "kind")
    is_store = True
    arguments_type = None
    parts_key = "parts"
    role_key = "kind"
    sorts_results_first = True  # `Agent` merges neighbouring requests so, but `direct.model_request` doesn't
    batch = batches(passing=USER + SYSTEM + MALFORMED)
    sides: ClassVar[Mapping[str, str]] = {"request": USER, "response": ASSISTANT}
    roles: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys((SYSTEM, USER, RESULT), "request"),
        **dict.fromkeys(SPOKEN, "response"),
    }
    fields: ClassVar[Fields] = {
        kind: {"id": ("tool_call_id",), "name": ("tool_name",), "arguments": ("args",), "content": ("content",)}
        for kind in (CALL, RESULT, SERVER_CALL, SERVER_RESULT)
    }

    message_shape = bookkeeping(
        "timestamp usage state run_id conversation_id finish_reason provider_name provider_url"
    ) | Shape(
        "instructions metadata provider_details provider_response_id",
        kind=Words(*sides),
        parts=_PART,
        model_name=MODEL,
    )
    request_shape = Shape()
    content_keys = frozenset({"parts", "content"})
    payload_keys = frozenset({"args"})

    def claims(self, message: Node) -> bool:
        return message.get("kind") in ("request", "response") and "parts" in message

    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        name = part.get("part_kind")
        # A retry prompt without a tool name is plain feedback, although it has a call id.
        kind = RESULT if name == "retry-prompt" and part.get("tool_name") else _KINDS.get(as_text(name), side)
        return kind, part.get("tool_call_id") if kind in self.fields else None

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if field in ("content", "text") and "part_kind" in node and "content" in node:
            return ("content",)
        return super().path(kind, node, field)

    def content(self, kind: str, node: Json) -> list[Content]:
        return [as_text(node.get("content"))] if kind in (RESULT, SERVER_RESULT) else super().content(kind, node)

    def read_part(self, part: Node) -> Content | None:
        if part.get("kind") in _MEDIA:
            source = part.get("data") or part.get("url")
            return Media.of(source, image=part["kind"] == "image-url", mime=part.get("media_type"))
        return None

    def prompt(self, body: Node, messages: list[Json]) -> list[Content]:
        """Only the newest request's instructions are sent."""
        return self.read_parts([text for message in objects(messages) if (text := message.get("instructions"))][-1:])

    def failed(self, result: Node) -> bool:
        return result.get("part_kind") == "retry-prompt" or result.get("outcome", "success") != "success"

    def class_of(self, message: Node) -> str:
        return f"pydantic_ai.messages.Model{'Request' if message.get('kind') == 'request' else 'Response'}"

    def text_part(self, kind: str, text: str) -> Node:
        return {"content": text, "part_kind": _TEXT_KINDS[kind]}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        part = {"tool_name": result.name, "args": arguments, "tool_call_id": result.id, "part_kind": "tool-call"}
        return Part(CALL, part, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        part = {"tool_name": call.name, "content": text, "tool_call_id": call.id or "", "part_kind": "tool-return"}
        return Part(RESULT, part | {"outcome": "failed"} if failed else part, False)


FORMAT = PydanticAI()
