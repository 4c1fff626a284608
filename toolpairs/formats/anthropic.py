"""Anthropic Messages, also as sent to Vertex and to Bedrock's InvokeModel."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, without, word
from toolpairs.core.pieces import CALL, NEUTRAL, REASONING, RESULT, SERVER_CALL, SERVER_RESULT, SYSTEM, Field, Partner

from .base import Fields, Format, Part, Reshaped, Settings
from .content import Content, Media, Tool
from .parts import PartsFormat
from .structure import ARGUMENTS, COUNT, FLAG, ID, MIME_TYPES, MODEL, NAME, SIGNATURE, Shape, Tag, Words, bookkeeping

_PLAIN = bookkeeping("cache_control") | Shape(
    "text title context citations",
    type=Tag("text image document search_result tool_reference browser_state"),
    source=Shape("data url file_id content", type=Words("base64 url file text content"), media_type=MIME_TYPES),
    tool_name=NAME,
)
BLOCK = (
    _PLAIN
    | bookkeeping("caller")
    | Shape(
        "thinking server_name toolset_name tool",
        type=Tag(
            "thinking redacted_thinking tool_use tool_result server_tool_use mcp_tool_use",
            "compaction container_upload fallback mcp_tool_listing tool_addition tool_removal",
            like=r"\w+_tool_result",
        ),
        signature=SIGNATURE,
        data=SIGNATURE,
        id=ID,
        name=NAME,
        input=ARGUMENTS,
        tool_use_id=ID,
        content=_PLAIN,
        is_error=FLAG,
        status=Words("running completed failed"),
    )
)
THINKING_SHAPE = Shape(
    type=Words("enabled disabled adaptive"),
    budget_tokens=COUNT,
    block_binding=Shape(prefix_mismatch_behavior=Words("drop_block error")),
)


def thinking_settings(*places: JsonPath) -> Settings:
    return {
        "thinking": places,
        "thinking_mode": [(*place, "type") for place in places],
        "on_stale_thinking": [(*place, "block_binding", "prefix_mismatch_behavior") for place in places],
    }


class Anthropic(PartsFormat):
    name = "anthropic"
    title = "Anthropic Messages"
    provider = "anthropic"
    fields: ClassVar[Fields] = {
        CALL: {"id": ("id",), "name": ("name",), "arguments": ("input",)},
        RESULT: {"id": ("tool_use_id",), "content": ("content",), "failed": ("is_error",)},
        SERVER_CALL: {"id": ("id",), "name": ("name",), "arguments": ("input",)},
        SERVER_RESULT: {"id": ("tool_use_id",), "content": ("content",)},
    }
    settings: ClassVar[Settings] = {
        **Format.settings,
        **thinking_settings(("thinking",)),
        "prompt": [("system",)],
        "serial_calls": [("tool_choice", "disable_parallel_tool_use")],
        "stop": [("stop_sequences",)],
    }
    request_keys = ("model", "max_tokens", "anthropic_version")
    model_in_url = r"/models?/(.+?)(?:/invoke|:\w+Predict)"  # at Bedrock and at Vertex
    text_keys: ClassVar[Mapping[str, str]] = {"text": "text", "thinking": "thinking"}

    # An answer may be sent back whole.
    message_shape = bookkeeping("id stop_reason stop_sequence stop_details usage") | Shape(
        "output_config",
        role=Words("system user assistant"),
        content=BLOCK,
        type=Words("message"),
        model=MODEL,
    )
    request_shape = Shape(
        "anthropic_version temperature top_p top_k stop_sequences metadata output_config mcp_servers "
        "fallback_credit_token compaction",
        thread=Shape("previous_message_id", type=Words("create continue")),
        resumption=Shape("token", type=Words("enabled disabled")),
        model=MODEL,
        system=_PLAIN,
        tools=Shape("description input_schema cache_control", name=NAME, type=Words("custom", like=r"[a-z_]+_20\d{6}")),
        tool_choice=Shape(type=Words("auto any tool none"), name=NAME, disable_parallel_tool_use=FLAG),
        max_tokens=COUNT,
        stream=FLAG,
        thinking=THINKING_SHAPE,
    )
    content_keys = frozenset({"role", "content", "text"})
    payload_keys = frozenset({"input"})

    results_open_the_turn = True
    plain_result_type = None
    example_settings: ClassVar[Node] = {"model": "claude-sonnet-4-5", "max_tokens": 1024}

    def claims(self, message: Node) -> bool:
        return any(
            word(block.get("type")).endswith(("tool_use", "tool_result")) for block in objects(message.get("content"))
        )

    def resembles(self, body: Node, message: Node) -> bool:
        return (
            "anthropic_version" in body
            or "system" in body
            or ("max_tokens" in body and word(body.get("model")).startswith("claude"))
            or any("input_schema" in tool for tool in objects(body.get("tools")))
            or any(
                "source" in block or "signature" in block or block.get("type") == "redacted_thinking"
                for block in objects(message.get("content"))
            )
        )

    def side(self, message: Node) -> str | None:
        if "output_config" in message and not message.get("content"):  # a setting, which may stand anywhere
            return NEUTRAL
        return self.sides.get(word(message.get("role")))

    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        kind = part.get("type")
        if kind == "text":
            return side, None
        if kind == "tool_use":
            return CALL, part.get("id")
        if kind == "tool_result":
            return RESULT, part.get("tool_use_id")
        if kind in ("thinking", "redacted_thinking"):
            return REASONING, None
        if kind in ("server_tool_use", "mcp_tool_use"):
            return SERVER_CALL, part.get("id")
        return (SERVER_RESULT, part.get("tool_use_id")) if word(kind).endswith("_tool_result") else (side, None)

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if kind == REASONING and field == "signature":
            return ("data",) if node["type"] == "redacted_thinking" else ("signature",)
        return super().path(kind, node, field)

    def read_part(self, part: Node) -> Content | None:
        if part.get("type") not in ("image", "document") or not isinstance(source := part.get("source"), dict):
            return super().read_part(part)
        if source.get("type") == "text":
            return word(source.get("data"))
        data, is_image = source.get("data") or source.get("url"), part["type"] == "image"
        return Media.of(data, image=is_image, mime=source.get("media_type"), name=part.get("title"))

    def failed(self, result: Node) -> bool:
        return result.get("is_error") is True or result.get("status") == "failed"

    def stays_open(self, node: Node) -> bool:
        return node.get("status") == "running"

    def waiting_tool(self, result: Node) -> Node | None:
        return {"type": "wait_20261101", "name": "wait"} if self.stays_open(result) else None

    def is_stateful(self, body: Node, kinds: str, nodes: list[Json]) -> bool:
        return bool(dig(body, "thread", "previous_message_id"))

    def resumes(self, body: Node, last: Json) -> bool:
        asks = dig(body, "resumption", "token") or body.get("fallback_credit_token") or body.get("compaction")
        return bool(asks) or dig(last, "type") == "compaction"

    def reshaped_result(self, result: Node) -> Reshaped | None:
        if "status" not in result and isinstance(result.get("content"), str):  # nearly every result
            return None
        if result.get("status") is None or result.get("is_error") is None:
            return super().reshaped_result(result)
        key = "status" if result["is_error"] else "is_error"
        return Reshaped("This result has both `status` and `is_error`.", without(result, key), f"Deleted `{key}`.")

    def needs_definition(self, server_call: Node) -> bool:
        return server_call.get("type") == "server_tool_use"

    def tool_schema(self, spec: Node) -> Json:
        return spec.get("input_schema")

    def new_tools(self, tools: Sequence[Tool]) -> list[Node]:
        return [tool.spec("input_schema") for tool in tools]

    def with_prompt_parts(self, body: Node, parts: list[Node]) -> Node | None:
        old = body.get("system") or []
        return body | {"system": ([self.text_part(SYSTEM, old)] if isinstance(old, str) else objects(old)) + parts}

    def new_text(self, kind: str, text: str, like: Node) -> Node:
        return {"role": self.roles[kind], "content": text}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        return Part(CALL, {"type": "tool_use", "id": result.id, "name": result.name, "input": arguments}, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        block: Node = {"type": "tool_result", "tool_use_id": call.id or "", "content": text}
        if "toolset_name" in call.node:
            block["toolset_name"] = call.node["toolset_name"]
        return Part(RESULT, block | {"is_error": True} if failed else block, False)


FORMAT = Anthropic()
