"""Gemini generateContent. Its keys come in camelCase or snake_case, even within one part."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import ClassVar

from toolpairs.core.json_text import as_text
from toolpairs.core.marks import SKIP_SIGNATURE
from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, word
from toolpairs.core.pieces import ASSISTANT, CALL, MALFORMED, REASONING, RESULT, SPOKEN, SYSTEM, USER, Field, Partner

from .base import Fields, Part, Reshaped, Settings, batches
from .content import Content, Media, Tool, ToolChoice
from .parts import PartsFormat
from .structure import ARGUMENTS, COUNT, FLAG, ID, MIME_TYPES, MODEL, NAME, SIGNATURE, Leaf, Shape, Words

_HOLDERS = {CALL: ("functionCall", "function_call"), RESULT: ("functionResponse", "function_response")}
_KINDS = [(key, kind) for kind, keys in _HOLDERS.items() for key in keys]


def _snake(key: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key)


def _spellings(*keys: str) -> list[JsonPath]:
    return list(product(*(dict.fromkeys([key, _snake(key)]) for key in keys)))


def either(node: Json, key: str) -> Json:
    return dig(node, key) or dig(node, _snake(key))


def _shape(content: str = "", /, **fields: Shape | Leaf) -> Shape:
    camel = Shape(content, **fields).fields
    return Shape(**camel | {_snake(key): own for key, own in camel.items()})


_MEDIUM = _shape("data fileUri displayName", mimeType=MIME_TYPES)
_PLAIN = _shape("text", inlineData=_MEDIUM, fileData=_MEDIUM)
_PART = _PLAIN | _shape(
    "executableCode codeExecutionResult toolCall toolResponse mediaResolution mediaProcessing audioTranscription "
    "partMetadata videoMetadata speechMetadata documentMetadata spreadsheetMetadata audioMetadata imageMetadata",
    functionCall=_shape(id=ID, name=NAME, args=ARGUMENTS),
    functionResponse=_shape(id=ID, name=NAME, response=Shape("output error"), parts=_PLAIN),
    thought=FLAG,
    thoughtSignature=SIGNATURE,
)
_BESIDE_TEXT = ("text", "thought", "thoughtSignature", "thought_signature")


class Gemini(PartsFormat):
    name = "gemini"
    title = "Gemini"
    provider = "gemini"
    history = "contents"
    takes_one_for_a_list = True
    parts_key = "parts"
    sides: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("model", "MODEL"), ASSISTANT),
        "system": SYSTEM,
        **dict.fromkeys(("user", "USER", "function", "tool"), USER),
    }
    roles: ClassVar[Mapping[str, str]] = {
        SYSTEM: "user",
        USER: "user",
        RESULT: "user",
        **dict.fromkeys(SPOKEN, "model"),
    }
    fields: ClassVar[Fields] = {
        CALL: {"id": ("id",), "name": ("name",), "arguments": ("args",)},
        RESULT: {"id": ("id",), "name": ("name",), "content": ("response",)},
    }
    settings: ClassVar[Settings] = {
        "model": [("model",)],
        "prompt": _spellings("systemInstruction"),
        "tools": [("tools",)],
        "tool_choice": _spellings("toolConfig", "functionCallingConfig"),
        "max_tokens": _spellings("generationConfig", "maxOutputTokens"),
        "temperature": _spellings("generationConfig", "temperature"),
        "top_p": _spellings("generationConfig", "topP"),
        "seed": _spellings("generationConfig", "seed"),
        "stop": _spellings("generationConfig", "stopSequences"),
    }
    request_keys = ("model", "generationConfig")
    model_in_url = r"/models/(.+?):\w+Content"

    message_shape = Shape(role=Words(*sides), parts=_PART)
    request_shape = _shape(
        "safetySettings cachedContent",
        model=MODEL,
        systemInstruction=message_shape,
        tools=_shape(functionDeclarations=_shape("description parameters parametersJsonSchema", name=NAME)),
        toolConfig=_shape(
            functionCallingConfig=_shape(mode=Words("AUTO ANY NONE VALIDATED"), allowedFunctionNames=NAME)
        ),
        generationConfig=_shape("temperature topP seed stopSequences thinkingConfig", maxOutputTokens=COUNT),
    )
    content_keys = frozenset({"role", "parts", "text", "function_call"})
    payload_keys = frozenset({"args", "response"})

    batch = batches(run=RESULT + USER + MALFORMED)
    run_ends_with_message = True
    ids_optional = True
    checks_result_names = True
    plain_result_type = dict
    stand_in_signature = SKIP_SIGNATURE
    example_settings: ClassVar[Node] = {"model": "gemini-2.5-flash"}

    def claims(self, message: Node) -> bool:
        parts = [own] if isinstance(own := message.get("parts"), dict) else objects(own)
        return any(part.get(key) for part in parts for keys in _HOLDERS.values() for key in keys)

    def resembles(self, body: Node, message: Node) -> bool:
        return "parts" in message

    def side(self, message: Node) -> str | None:
        role = message.get("role")
        return self.sides.get(word(role)) if role else USER if "parts" in message else None

    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        for key, kind in _KINDS:
            if key in part and (holder := part[key]) is not None:
                return (kind, holder.get("id")) if isinstance(holder, dict) else (MALFORMED, None)
        return REASONING if part.get("thought") and side == ASSISTANT else side, None

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if field == "signature":
            snake = node.get("thought_signature") or (_is_snake(node) and not node.get("thoughtSignature"))
            return ("thought_signature" if snake else "thoughtSignature",)
        path = super().path(kind, node, field)
        return (_HOLDERS[kind][_is_snake(node)], *path) if path and kind in _HOLDERS else path

    def content(self, kind: str, node: Json) -> list[Content]:
        if kind != RESULT:
            return super().content(kind, node)
        response = self.get(kind, node, "content")
        if isinstance(response, dict) and response.keys() in ({"output"}, {"error"}):
            (response,) = response.values()
        media = self.read_parts(dig(node, _HOLDERS[RESULT][_is_snake(node)], "parts"))
        return media if response is None else [as_text(response), *media]

    def read_part(self, part: Node) -> Content | None:
        # An object that has more than text is a tool's own data.
        if isinstance(text := part.get("text"), str) and all(k in _BESIDE_TEXT or v is None for k, v in part.items()):
            return text
        if isinstance(medium := either(part, "inlineData") or either(part, "fileData"), dict):
            source = medium.get("data") or either(medium, "fileUri")
            return Media.of(source, mime=either(medium, "mimeType"), name=either(medium, "displayName"))
        return super().read_part(part)

    def prompt(self, body: Node, messages: list[Json]) -> list[Content]:
        prompt = self.setting(body, "prompt") or None
        return self.read_parts(prompt.get("parts", prompt) if isinstance(prompt, dict) else prompt)

    def is_stateful(self, body: Node, kinds: str, nodes: list[Json]) -> bool:
        return bool(either(body, "cachedContent")) and kinds.startswith(RESULT)  # its call may end the cache

    def tool_specs(self, entry: Node) -> list[Node]:
        return objects(either(entry, "functionDeclarations"))

    def tool_schema(self, spec: Node) -> Json:
        schema = spec.get("parameters")
        if dig(schema, "type") == "OBJECT":
            return _with_lower_types(schema)
        return either(spec, "parametersJsonSchema")

    def read_tool_choice(self, choice: Node) -> ToolChoice:
        allowed = either(choice, "allowedFunctionNames")
        return ToolChoice.of(choice.get("mode"), *(allowed if isinstance(allowed, list) else []))

    def new_tools(self, tools: Sequence[Tool]) -> list[Node]:
        return [{"functionDeclarations": super().new_tools(tools)}]

    def new_prompt(self, text: str) -> Json:
        return {"parts": [{"text": text}]}

    def reshaped_result(self, result: Node) -> Reshaped | None:
        response = self.get(RESULT, result, "content")
        if isinstance(response, dict) or (response is None and self.content(RESULT, result)):
            return None
        return Reshaped(
            "This result's response is not an object.",
            self.put(RESULT, result, "content", {"output": response}),
            'Wrapped the value in {"output": …}.',
        )

    def failed(self, result: Node) -> bool:
        response = (result.get("functionResponse") or result.get("function_response") or {}).get("response")
        return isinstance(response, dict) and bool(response.get("error"))

    def text_part(self, kind: str, text: str) -> Node:
        return {"text": text}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        return _new(CALL, result, {"args": arguments})

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        return _new(RESULT, call, {"response": {"error" if failed else "output": text}})

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        if part.kind == RESULT:  # responses keep a turn to themselves
            return neighbour == RESULT and self.fits(RESULT, message)
        return super().joins(part, neighbour, message)


def _is_snake(part: Node) -> bool:
    if "function_call" not in part and "function_response" not in part:
        return False
    return part.get("functionCall") is None and part.get("functionResponse") is None


def _new(kind: str, partner: Partner, fields: Node) -> Part:
    holder = ({"id": partner.id} if partner.id else {}) | {"name": partner.name} | fields
    return Part(kind, {_HOLDERS[kind][_is_snake(partner.node)]: holder}, False)


def _with_lower_types(schema: Json) -> Json:
    """Gemini's own schemas spell types in capitals."""
    if isinstance(schema, dict):
        return {k: v.lower() if k == "type" and isinstance(v, str) else _with_lower_types(v) for k, v in schema.items()}
    return [_with_lower_types(item) for item in schema] if isinstance(schema, list) else schema


FORMAT = Gemini()
