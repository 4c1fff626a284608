"""OpenAI Chat Completions, which Mistral, DeepSeek, Kimi, Groq and most gateways speak too."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, without
from toolpairs.core.pieces import (
    ASSISTANT,
    CALL,
    MALFORMED,
    RESULT,
    ROLES,
    SYSTEM,
    TEXTS,
    USER,
    Blank,
    Field,
    Partner,
    Piece,
)

from .base import Fields, Format, Part, Reshaped, Settings, batches
from .content import Content, Media, Tool, ToolChoice
from .structure import ARGUMENTS, COUNT, FLAG, ID, MODEL, NAME, SIGNATURE, Shape, Tag, Words, bookkeeping

PART = bookkeeping("cache_control prompt_cache_breakpoint") | Shape(
    "text refusal thinking input_audio document_url",
    type=Tag("text image_url input_audio file refusal thinking document_url reference image audio_url"),
    image_url=Shape("url", detail=Words("auto low high")),
    file=Shape("file_data file_id filename"),
)
_FUNCTION = Shape(name=NAME, arguments=ARGUMENTS)
CALL_SHAPE = (
    _FUNCTION
    | bookkeeping("cache_control")
    | Shape(
        "provider_specific_fields",
        id=ID,
        type=Words("function custom"),
        index=COUNT,
        function=_FUNCTION,
        custom=Shape("input", name=NAME),
        extra_content=Shape(google=Shape(thought_signature=SIGNATURE)),
    )
)
_TOOL = Shape("description parameters", name=NAME, strict=FLAG)


def _type_of(call: Node) -> str:
    """What a call holds tells its type, which may itself be missing or wrong."""
    if "custom" in call and bool(call["custom"]) != bool(call.get("function")):
        return "custom" if call["custom"] else "function"
    return "custom" if call.get("type") == "custom" and not call.get("function") else "function"


class OpenAIChat(Format):
    name = "openai-chat"
    title = "OpenAI Chat"
    provider = "openai"
    calls_key: ClassVar = "tool_calls"
    result_id_key: ClassVar = "tool_call_id"
    fields: ClassVar[Fields] = {
        **{kind: {"content": ("content",), "text": ("content",)} for kind in (SYSTEM, USER)},
        ASSISTANT: {
            "content": ("content",),
            "text": ("content",),
            "reasoning": ("reasoning_content",),
            "other_reasoning": ("reasoning",),
            "is_prefill": ("prefix",),
        },
        CALL: {"id": ("id",), "signature": ("extra_content", "google", "thought_signature")},
        RESULT: {"id": ("tool_call_id",), "name": ("name",), "content": ("content",)},
    }
    settings: ClassVar[Settings] = {
        **Format.settings,
        "tools": [("tools",), ("functions",)],
        "parallel_calls": [("parallel_tool_calls",)],
        "max_tokens": [("max_completion_tokens",), ("max_tokens",)],
        "seed": [("seed",)],
        "stop": [("stop",)],
        "thinking": [("thinking",)],
        "thinking_mode": [("thinking", "type")],
    }
    text_keys: ClassVar[Mapping[str, str]] = {"text": "text", "refusal": "refusal"}

    message_shape = bookkeeping("cache_control") | Shape(
        "refusal audio annotations reasoning reasoning_content reasoning_details thinking_blocks "
        "extra_content provider_specific_fields executed_tools",
        role=Words("system developer user assistant tool function"),
        name=NAME,
        tool_name=NAME,
        content=PART,
        tool_calls=CALL_SHAPE,
        function_call=_FUNCTION,
        tool_call_id=ID,
        prefix=FLAG,
        weight=COUNT,
    )
    request_shape = Shape(
        "temperature top_p seed stop n response_format reasoning_effort stream_options metadata user",
        model=MODEL,
        tools=_TOOL | Shape(type=Words("function custom"), function=_TOOL, custom=_TOOL),
        functions=_TOOL,
        tool_choice=Shape(type=Words("function"), function=Shape(name=NAME)).or_just(Words("auto none required")),
        parallel_tool_calls=FLAG,
        max_tokens=COUNT,
        max_completion_tokens=COUNT,
        stream=FLAG,
        store=FLAG,
        thinking=Shape(type=Words("enabled disabled")),
    )
    content_keys = frozenset({"role", "content", "text", "tool_calls", "tool_call_id", "function_call"})
    payload_keys = frozenset({"arguments", "input"})

    batch = batches(turn=CALL, run=RESULT + MALFORMED)
    merges_turns = False
    arguments_type: ClassVar[type | None] = str
    example_settings: ClassVar[Node] = {"model": "gpt-4.1"}

    def claims(self, message: Node) -> bool:
        if message == {"role": "tool", "content": []}:  # what is left of an AI SDK message that lost its results
            return False
        return bool(message.get("tool_calls") or message.get("function_call")) or (
            message.get("role") in ("tool", "function") and "parts" not in message
        )

    def resembles(self, body: Node, message: Node) -> bool:
        return isinstance(message.get("role"), str)

    def when_saved(self, messages: list[Json]) -> Format:
        calls = (call for message in objects(messages) for call in objects(message.get("tool_calls")))
        return _FOR_TEMPLATES if self is FORMAT and "id" not in next(calls, {"id": ""}) else self

    def when_local(self, messages: list[Json]) -> Format:
        """Ollama's calls have no id and no type, and their arguments are an object."""
        calls = (call for message in objects(messages) for call in objects(message.get("tool_calls")))
        first = next(calls, {})
        is_ollamas = first.keys() == {"function"} and isinstance(dig(first, "function", "arguments"), dict)
        return self.when_saved(messages) if is_ollamas else self

    def read(self, messages: list[Json]) -> Iterator[Piece]:
        calls_key, result_id_key = self.calls_key, self.result_id_key
        for index, message in enumerate(messages):
            try:
                role = message["role"]
            except (KeyError, TypeError):
                role = None
            if role == "assistant":
                calls = message.get(calls_key)
                if not calls:
                    yield ASSISTANT, index, message, None
                    if "function_call" in message and isinstance(message["function_call"], dict):
                        yield CALL, index, message["function_call"], None
                elif isinstance(calls, list):
                    yield ASSISTANT, index, message, None
                    for call in calls:
                        if isinstance(call, dict):
                            yield CALL, index, call, call.get("id")
                        else:
                            yield MALFORMED, index, call, None
                else:
                    yield MALFORMED, index, message, None
            elif role == "tool":
                yield RESULT, index, message, message.get(result_id_key)
            elif role == "user":
                yield USER, index, message, None
            elif role == "function":
                yield RESULT, index, message, None
            else:
                yield SYSTEM if role in ("system", "developer") else MALFORMED, index, message, None

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if kind == CALL and field in ("name", "arguments"):
            if _type_of(node) == "custom":
                return ("custom", "name" if field == "name" else "input")
            return (field,) if "name" in node and "function" not in node else ("function", field)
        if (kind, field) == (RESULT, "name") and "tool_name" in node:
            return ("tool_name",)
        return super().path(kind, node, field)

    def read_part(self, part: Node) -> Content | None:
        if part.get("type") == "image_url":
            image = part.get("image_url")
            return Media.of(dig(image, "url") or image, image=True, detail=dig(image, "detail"))
        if part.get("type") == "file" and isinstance(file := part.get("file"), dict):
            return Media.of(file.get("file_data"), mime=file.get("format"), name=file.get("filename"))
        return super().read_part(part)

    def blanks(self, kinds: str, nodes: list[Json]) -> Iterator[tuple[int, Blank]]:
        calls_key = self.calls_key
        for piece, kind, node in zip(count(), kinds, nodes):
            if kind == RESULT:
                if node.get("content") is None and node["role"] == "tool":
                    yield piece, "null"
            elif kind in TEXTS:
                content, calls = node.get("content"), node.get(calls_key)
                if not content:
                    if content is not None and content == []:
                        yield piece, "no parts"
                    if not (calls or node.get("function_call") or node.get("refusal") or node.get("audio")):
                        yield piece, "null" if content is None else "empty message"
                elif isinstance(content, str):
                    if content.isspace():
                        yield piece, "blank text"
                elif any(map(self.is_empty_text, objects(content))):
                    yield piece, "empty text"
                if calls is not None and calls == []:
                    yield piece, "no calls"

    def pairs_by_name(self, node: Node) -> bool:
        return self.is_legacy(node)

    def is_legacy(self, node: Node) -> bool:
        return node.get("role") == "function" or ("name" in node and node.keys() <= {"name", "arguments"})

    def takes_json(self, call: Node) -> bool:
        return _type_of(call) != "custom"

    def is_signed(self, call: Node, message: Node) -> bool:
        """LiteLLM and OpenRouter each keep a signature in a field of their own."""
        elsewhere = call.get("provider_specific_fields") or message.get("reasoning_details")
        return bool(elsewhere) or super().is_signed(call, message)

    def tool_specs(self, entry: Node) -> list[Node]:
        return objects([entry.get("function") or entry.get("custom")])

    def tool_schema(self, spec: Node) -> Json:
        return spec.get("parameters")

    def read_tool_choice(self, choice: Node) -> ToolChoice:
        return ToolChoice.of(choice.get("type"), dig(choice, "function", "name"))

    def new_tools(self, tools: Sequence[Tool]) -> list[Node]:
        return [{"type": "function", "function": tool.spec("parameters")} for tool in tools]

    def new_tool_choice(self, choice: ToolChoice) -> Json:
        if len(choice.names) == 1 and choice.mode != "auto":
            return {"type": "function", "function": {"name": choice.names[0]}}
        return choice.mode or None

    def media_part(self, media: Media) -> Node | None:
        data = media.data.replace("-", "+").replace("_", "/")  # Google's SDK writes URL-safe base64
        default = "image/png" if media.kind == "image" else "application/pdf"
        url = f"data:{media.mime or default};base64,{data}" if data else media.url
        if media.kind == "image":
            image = {"url": url, "detail": media.detail} if media.detail else {"url": url}
            return {"type": "image_url", "image_url": image} if url.startswith(("data:", "http")) else None
        return {"type": "file", "file": {"filename": media.name or "document", "file_data": url}} if data else None

    def reshaped_call(self, call: Node) -> Reshaped | None:
        if "function" in call and "custom" not in call and call.get("type") != "custom":  # nearly every call
            return None
        if call.get("type") == ("function" if (sort := _type_of(call)) == "custom" else "custom") and call.get(sort):
            flaw = f"are inside `{sort}`, which is not its `type`"
            return Reshaped(flaw, call | {"type": sort}, f'Changed the type to "{sort}".')
        if "function" in call or "name" not in call or self.is_legacy(call):
            return None
        function = {key: call[key] for key in ("name", "arguments") if key in call}
        return Reshaped(
            "are not inside `function`",
            without(without(call, "name"), "arguments") | {"type": "function", "function": function},
            "Put the name and the arguments inside `function`.",
        )

    def without_calls(self, message: Node) -> Node:
        return without(message, self.calls_key)

    def in_usual_role(self, message: Node, call_id: str) -> Node:
        return message | ({"role": "tool", self.result_id_key: call_id} if call_id else {"role": "system"})

    def with_call_id(self, message: Node, call_id: str) -> Node | None:
        if message.get(self.calls_key):
            return None
        call = {"id": call_id, "type": "function", "function": message["function_call"]}
        return without(message, "function_call") | {self.calls_key: [call]}

    def defaults(self, kind: str, node: Node) -> Node:
        if kind == ASSISTANT:
            return {"content": ""}
        return {"type": sort} if kind == CALL and not self.ids_optional and (sort := _type_of(node)) in node else {}

    def own_fields(self, message: Node) -> list[str]:
        return [key for key, value in message.items() if key not in ("role", "content") and value]

    def new_text(self, kind: str, text: str, like: Node) -> Node:
        return {"role": ROLES[kind], "content": text}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        function = {"name": result.name, "arguments": as_text(arguments)}
        legacy = self.is_legacy(result.node)
        return Part(CALL, function if legacy else {"id": result.id, "type": "function", "function": function}, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        if call.node is call.message.get("function_call"):
            return Part(RESULT, {"role": "function", "name": call.name, "content": text}, True)
        return Part(RESULT, {"role": "tool", self.result_id_key: call.id or "", "content": text}, True)

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        if part.kind != CALL:
            return False
        return neighbour == ASSISTANT or (
            neighbour == CALL and not message.get("function_call") and not self.is_legacy(part.node)
        )

    def envelope(self, kind: str, like: Node) -> Node:
        return {"role": "assistant", "content": None}

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        calls = [part.node for part in parts if not part.whole]
        if not calls:
            return {key: own for key, own in message.items() if not (own and key in (self.calls_key, "function_call"))}
        legacy = not message.get(self.calls_key) and (message.get("function_call") or self.is_legacy(calls[0]))
        return message | ({"function_call": calls[0]} if legacy else {self.calls_key: calls})

    def merged(self, first: Node, second: Node) -> Node | None:
        if any(first.get(key, value) != value for key, value in second.items() if key != "content"):
            return None
        contents = [content for message in (first, second) if (content := message.get("content"))]
        if all(isinstance(content, str) for content in contents):
            return first | second | {"content": "\n\n".join(contents)}
        lists = [c if isinstance(c, list) else [self.text_part(USER, as_text(c))] for c in contents]
        return first | second | {"content": [part for parts in lists for part in parts]}


class ForChatTemplates(OpenAIChat):
    """Training rows for chat templates, in which calls have no ids."""

    ids_optional = True
    arguments_type = None

    def pairs_by_name(self, node: Node) -> bool:
        return True

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        call = {"type": "function", "function": {"name": result.name, "arguments": arguments}}
        return Part(CALL, {"id": result.id, **call} if result.id else call, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        if call.id:
            return super().new_result(call, text, failed=failed)
        return Part(RESULT, {"role": "tool", "name": call.name, "content": text}, True)


FORMAT = OpenAIChat()
_FOR_TEMPLATES = ForChatTemplates()
