"""opencode's messages."""

from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, Node, dig, word
from toolpairs.core.pieces import CALL, NEUTRAL, REASONING, RESULT, Partner

from .base import Fields, Part
from .content import Content, Media
from .one_part import OnePartFormat
from .structure import ARGUMENTS, FLAG, ID, MIME_TYPES, MODEL, NAME, Shape, Tag, Words, bookkeeping

_ANSWERED = ("completed", "error")
_STEP_MARKS = ("step-start", "step-finish")
_KINDS = {"tool": CALL, "reasoning": REASONING, **dict.fromkeys((*_STEP_MARKS, "snapshot", "patch", "retry"), NEUTRAL)}


class Opencode(OnePartFormat):
    name = "opencode"
    title = "opencode messages"
    parts_key = "parts"
    is_store = True
    arguments_type = None
    fields: ClassVar[Fields] = {
        CALL: {"id": ("callID",), "name": ("tool",), "arguments": ("state", "input")},
        RESULT: {"id": ("callID",), "name": ("tool",)},
    }

    message_shape = Shape(
        info=bookkeeping("id sessionID parentID time mode agent model providerID path cost tokens finish variant")
        | Shape("summary error system tools", role=Words(*OnePartFormat.sides), modelID=MODEL),
        parts=bookkeeping("id sessionID messageID time reason cost tokens snapshot hash model attempt tail_start_id")
        | Shape(
            "text metadata url filename source files name prompt description agent command error",
            type=Tag(*_KINDS, "text file agent subtask compaction"),
            callID=ID,
            tool=NAME,
            mime=MIME_TYPES,
            synthetic=FLAG,
            ignored=FLAG,
            auto=FLAG,
            overflow=FLAG,
            state=bookkeeping("time")
            | Shape(
                "output error raw title metadata attachments",
                status=Words(*_ANSWERED, "pending running"),
                input=ARGUMENTS,
            ),
        ),
    )
    request_shape = Shape()
    payload_keys = frozenset({"input", "output"})

    def claims(self, message: Node) -> bool:
        return "parts" in message and self.role(message) is not None

    def role(self, message: Node) -> Json:
        return dig(message, "info", "role")

    def side(self, message: Node) -> str | None:
        return self.sides.get(word(self.role(message)))

    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        kind = _KINDS.get(word(part.get("type")), side)
        return kind, part.get("callID") if kind == CALL else None

    def is_answered(self, part: Node) -> bool:
        return dig(part, "state", "status") in _ANSWERED

    def content(self, kind: str, node: Json) -> list[Content]:
        if kind == RESULT:
            state = node["state"]
            text = as_text(state.get("error" if self.failed(node) else "output", ""))
            return [text, *self.read_parts(state.get("attachments"))]
        return [word(node.get("text"))] if kind == REASONING else super().content(kind, node)

    def read_part(self, part: Node) -> Content | None:
        if part.get("type") == "file" and "mime" in part:
            return Media.of(part.get("url"), mime=part["mime"], name=part.get("filename"))
        return super().read_part(part)

    def is_divider(self, node: Json) -> bool:
        return dig(node, "type") in _STEP_MARKS

    def failed(self, result: Node) -> bool:
        return bool(dig(result, "state", "status") == "error")

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        state = {"status": "running", "input": arguments}
        return Part(CALL, {"type": "tool", "callID": result.id, "tool": result.name, "state": state}, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        state = call.node["state"] if isinstance(call.node.get("state"), dict) else {}
        start = dig(state, "time", "start") or 0
        outcome = {"status": "error", "error": text} if failed else {"status": "completed", "output": text}
        return Part(RESULT, call.node | {"state": state | outcome | {"time": {"start": start, "end": start}}}, False)

    def envelope(self, kind: str, like: Node) -> Node:
        return {"info": {"role": self.roles[kind]}}


FORMAT = Opencode()
