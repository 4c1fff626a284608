"""LlamaIndex's chat messages. A call is a block, with a copy in `additional_kwargs`, or in older files only that."""

from collections.abc import Iterator, Sequence

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, refilled, replaced, word
from toolpairs.core.pieces import ASSISTANT, CALL, MALFORMED, RESULT, ROLES, SYSTEM, USER, Field, Partner, Piece

from .base import Format, Part, batches
from .content import Content, Media
from .openai_chat import CALL_SHAPE, OpenAIChat
from .structure import ARGUMENTS, ID, MIME_TYPES, NAME, Shape, Tag, Words, bookkeeping

_SIDES = {
    **dict.fromkeys(("system", "developer"), SYSTEM),
    **dict.fromkeys(("assistant", "chatbot", "model"), ASSISTANT),
    "user": USER,
    "tool": RESULT,
}
_COPIES = ("additional_kwargs", "tool_calls")
_RESULT_ID = ("additional_kwargs", "tool_call_id")
_IN_BLOCK: dict[Field, JsonPath] = {"id": ("tool_call_id",), "name": ("tool_name",), "arguments": ("tool_kwargs",)}


class LlamaIndex(Format):
    name = "llama-index"
    title = "LlamaIndex"
    sort_keys = ("role", "block_type")
    is_store = True
    arguments_type = None
    plain_result_type = None
    parts_key = "blocks"
    repeats_calls = True
    merges_turns = False
    batch = batches(turn=CALL, run=RESULT + MALFORMED)

    message_shape = Shape(
        "content",
        role=Words(*_SIDES),
        additional_kwargs=OpenAIChat.message_shape | Shape(tool_calls=CALL_SHAPE | Shape(input=ARGUMENTS)),
        blocks=bookkeeping("cache_control num_tokens")
        | Shape(
            "text content image audio video data path url title source detail cited_content additional_information",
            block_type=Tag("text image audio video document cache citable citation thinking tool_call"),
            image_mimetype=MIME_TYPES,
            document_mimetype=MIME_TYPES,
            tool_call_id=ID,
            tool_name=NAME,
            tool_kwargs=ARGUMENTS,
        ),
    )
    request_shape = Shape()
    content_keys = frozenset({"role", "blocks", "text", "tool_calls", "tool_call_id"})
    payload_keys = frozenset({"tool_kwargs", "arguments"})

    def claims(self, message: Node) -> bool:
        has_blocks = any("block_type" in block for block in objects(message.get("blocks")))
        return "role" in message and (has_blocks or bool(dig(message, *_COPIES) or dig(message, *_RESULT_ID)))

    def when_local(self, messages: list[Json]) -> Format:
        """The Ollama integration gives a call no id, and its result the tool's name for one."""
        halves = [(kind, node, own) for kind, _, node, own in FORMAT.read(messages) if kind in (CALL, RESULT)]
        without_id = (node for kind, node, own in halves if kind == CALL and own is None)
        names = {word(self.get(CALL, call, "name")) for call in without_id} - {""}
        answered = {word(own) for kind, _, own in halves if kind == RESULT}
        if not names or (answered and names.isdisjoint(answered)):
            return self
        has_ids = any(own for kind, _, own in halves if kind == CALL)
        return _PairedByName(names if has_ids else names | answered)

    def read(self, messages: list[Json]) -> Iterator[Piece]:
        for index, message in enumerate(messages):
            side = _SIDES.get(word(dig(message, "role")))
            if side is None or not isinstance(message.get("blocks", []), list):
                yield MALFORMED, index, message, None
                continue
            yield side, index, message, self.get(RESULT, message, "id") if side == RESULT else None
            calls = list(filter(_is_call, message.get("blocks", []))) or objects(dig(message, *_COPIES))
            yield from ((CALL, index, call, _call_id(call)) for call in calls)

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if kind != CALL:
            paths: dict[Field, JsonPath] = {"content": ("content" if "content" in node else "blocks",)}
            return (paths | {"id": _RESULT_ID} if kind == RESULT else paths).get(field)
        if _is_call(node) or field not in _IN_BLOCK:
            return _IN_BLOCK.get(field)
        if field == "id" or "function" not in node:
            return ("input" if field == "arguments" else field,)
        return ("function", field)

    def content(self, kind: str, node: Json) -> list[Content]:
        return self.read_parts(
            [block for block in node.get("blocks", []) if not _is_call(block)] or node.get("content")
        )

    def read_part(self, part: Node) -> Content | None:
        sort = part.get("block_type")
        if sort in ("image", "document") and (source := part.get("image") or part.get("data") or part.get("url")):
            return Media.of(source, image=sort == "image", mime=part.get(f"{sort}_mimetype"), name=part.get("title"))
        return part["text"] if sort == "text" and isinstance(part.get("text"), str) else None

    def text_part(self, kind: str, text: str) -> Node:
        return {"block_type": "text", "text": text}

    def new_content(self, text: str) -> Json:
        return [self.text_part(USER, text)]

    def new_text(self, kind: str, text: str, like: Node) -> Node:
        content = {"content": text} if _has_no_blocks(like) else {"blocks": self.new_content(text)}
        return {"role": ROLES[kind], "additional_kwargs": {}, **content}

    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        block = {"tool_call_id": result.id, "tool_name": result.name, "tool_kwargs": arguments}
        return Part(CALL, {"block_type": "tool_call", **block}, False)

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        return Part(RESULT, replaced(self.new_text(RESULT, text, call.message), _RESULT_ID, call.id or ""), True)

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        return part.kind == CALL and neighbour in (ASSISTANT, CALL)

    def envelope(self, kind: str, like: Node) -> Node:
        content: Node = {"content": ""} if _has_no_blocks(like) else {"blocks": []}
        return {"role": "assistant", "additional_kwargs": {}, **content}

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        calls, blocks = [part.node for part in parts if not part.whole], message.get("blocks", [])
        copies = objects(dig(message, *_COPIES))
        if _has_no_blocks(message) or (copies and not any(map(_is_call, blocks))):
            return dict(replaced(message, _COPIES, list(map(_as_copy, calls))))
        message = message | {"blocks": refilled(blocks, _is_call, calls)}
        known = {word(copy.get("id")): copy for copy in copies}
        in_step = [known.get(word(_call_id(call))) or _as_copy(call) for call in calls]
        return dict(replaced(message, _COPIES, in_step)) if copies else message


class _PairedByName(LlamaIndex):
    """`names` are those that stand in the place of a result's id."""

    ids_optional = True

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if kind == RESULT and field in ("id", "name") and word(dig(node, *_RESULT_ID)) in self._names:
            return _RESULT_ID if field == "name" else None
        return super().path(kind, node, field)

    def column(self, kind: str, nodes: list[Json], field: Field) -> list[Json]:
        return [self.get(kind, node, field) for node in nodes]

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        return super().new_result(call._replace(id=call.id or call.name), text, failed=failed)


def _is_call(block: Json) -> bool:
    return bool(dig(block, "block_type") == "tool_call")


def _has_no_blocks(message: Node) -> bool:
    return "content" in message and "blocks" not in message


def _call_id(call: Node) -> Json:
    return call.get("tool_call_id" if _is_call(call) else "id")


def _as_copy(call: Node) -> Node:
    if not _is_call(call):
        return call
    function = {"name": call.get("tool_name"), "arguments": as_text(call.get("tool_kwargs"))}
    return {"id": call.get("tool_call_id"), "type": "function", "function": function}


FORMAT = LlamaIndex()
