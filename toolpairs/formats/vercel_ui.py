"""The Vercel AI SDK's UI messages."""

from collections.abc import Sequence
from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, without, word
from toolpairs.core.pieces import CALL, NEUTRAL, REASONING, RESULT, SERVER_CALL, SERVER_RESULT, Field, Partner

from .base import Fields, Part
from .content import Content
from .one_part import OnePartFormat
from .structure import ARGUMENTS, COUNT, FLAG, ID, MODEL, NAME, Shape, Tag, Words, bookkeeping
from .vercel_model import PLAIN_SHAPE, VercelModel, read_medium

_ANSWERED = ("output-available", "output-error", "output-denied", "result")
_INVOCATION = Shape(
    "output result errorText rawInput callProviderMetadata",
    toolCallId=ID,
    toolName=NAME,
    state=Words(
        *_ANSWERED,
        "streaming done input-streaming input-available approval-requested approval-responded partial-call call",
    ),
    input=ARGUMENTS,
    args=ARGUMENTS,
    providerExecuted=FLAG,
    approval=Shape("id reason", approved=FLAG),
    step=COUNT,
)
_PART = (
    PLAIN_SHAPE
    | _INVOCATION
    | Shape(
        "id reasoning details title source sourceId",
        type=Tag("reasoning step-start dynamic-tool source source-url source-document", like=r"tool-[\w.-]+"),
        toolInvocation=_INVOCATION,
    )
)


class VercelUI(OnePartFormat):
    name = "vercel-ui"
    title = "AI SDK UI messages"
    parts_key = "parts"
    is_store = True
    arguments_type = None
    fields: ClassVar[Fields] = {}
    text_keys = VercelModel.text_keys

    message_shape = bookkeeping("id createdAt") | Shape(
        "content metadata", role=Words(*OnePartFormat.sides), parts=_PART, toolInvocations=_INVOCATION
    )
    request_shape = Shape("id trigger messageId", model=MODEL)
    content_keys = frozenset({"role", "parts", "text"})
    payload_keys = frozenset({"input", "args", "output"})

    def claims(self, message: Node) -> bool:
        return any(_is_tool(part) or self.is_divider(part) for part in objects(message.get("parts")))

    def resembles(self, body: Node, message: Node) -> bool:
        return any("type" in part for part in objects(message.get("parts")))

    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        if _is_tool(part):
            return SERVER_CALL if part.get("providerExecuted") else CALL, _invocation(part).get("toolCallId")
        return {"reasoning": REASONING, "step-start": NEUTRAL}.get(word(part.get("type")), side), None

    def is_answered(self, part: Node) -> bool:
        return _invocation(part).get("state") in _ANSWERED

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if not _is_tool(node):
            return super().path(kind, node, field)
        legacy = _invocation(node) is not node
        key = {"id": "toolCallId", "arguments": "args" if legacy else "input"}.get(field)
        return None if key is None else ("toolInvocation", key) if legacy else (key,)

    def get(self, kind: str, node: Json, field: Field) -> Json:
        if field == "name" and _is_tool(node):
            return _invocation(node).get("toolName") or node["type"].removeprefix("tool-")
        return super().get(kind, node, field)

    def content(self, kind: str, node: Json) -> list[Content]:
        if kind not in (RESULT, SERVER_RESULT):
            return super().content(kind, node)
        tool = _invocation(node)
        return [as_text(next((tool[key] for key in ("errorText", "output", "result") if key in tool), tool["state"]))]

    def read_part(self, part: Node) -> Content | None:
        return read_medium(part) or super().read_part(part)

    def is_divider(self, node: Json) -> bool:
        return bool(dig(node, "type") == "step-start")

    def about_to_run(self, messages: list[Json]) -> set[str]:
        parts = objects(dig(messages, -1, "parts"))
        return {word(part.get("toolCallId")) for part in parts if part.get("state") == "approval-responded"}

    def failed(self, result: Node) -> bool:
        return result.get("state") in ("output-error", "output-denied")

    def new_text(self, kind: str, text: str, like: Node) -> Node:
        return {"id": f"{like.get('id', '')}-{kind}", **super().new_text(kind, text, like)}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        part = {"type": f"tool-{result.name}", "toolCallId": result.id, "state": "input-available", "input": arguments}
        return Part(CALL, part, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        part = call.node
        if (tool := _invocation(part)) is not part:
            return Part(RESULT, part | {"toolInvocation": tool | {"state": "result", "result": text}}, False)
        if dig(part, "approval", "approved") is False:
            return Part(RESULT, part | {"state": "output-denied"}, False)
        if dig(part, "approval", "approved") is None:  # the SDK refuses an undecided approval beside an outcome
            part = without(part, "approval")
        outcome = (
            {"state": "output-error", "errorText": text} if failed else {"state": "output-available", "output": text}
        )
        return Part(RESULT, part | {"input": part.get("input", {})} | outcome, False)

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        built = super().build(message, parts)
        if "toolInvocations" in built:  # version 4 repeats them
            built["toolInvocations"] = [_invocation(part) for part in objects(built.get("parts")) if _is_tool(part)]
        return built


def _is_tool(part: Json) -> bool:
    kind = word(dig(part, "type"))
    return kind.startswith("tool-") or kind == "dynamic-tool"


def _invocation(part: Node) -> Node:
    inner = part.get("toolInvocation")
    return inner if isinstance(inner, dict) else part


FORMAT = VercelUI()
