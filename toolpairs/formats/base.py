"""What every format provides. A format knows one JSON shape, and nothing about rules or repair."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from typing import ClassVar, Literal, NamedTuple

from toolpairs.core.json_text import as_text
from toolpairs.core.marks import SKIP_SIGNATURE_TEXT
from toolpairs.core.nodes import Json, JsonPath, Node, dig, objects, replaced, walk, word
from toolpairs.core.pieces import CALL, MALFORMED, NEUTRAL, RESULT, SPOKEN, TEXTS, Blank, Field, Partner, Piece

from .call_ids import signature_in
from .content import Content, Tool, ToolChoice, UnknownPart
from .structure import Shape

Fields = Mapping[str, Mapping[Field, JsonPath]]

Setting = Literal[
    "model",
    "prompt",  # the system prompt, where it is kept outside the history
    "tools",
    "tool_choice",
    "parallel_calls",
    "serial_calls",
    "max_tokens",
    "temperature",
    "top_p",
    "seed",
    "stop",
    "stream",
    "store",
    "thinking",
    "thinking_mode",
    "on_stale_thinking",
]
# Where a request may keep each setting. What is written goes to the first place.
Settings = Mapping[Setting, Sequence[JsonPath]]


class Part(NamedTuple):
    """A piece on its way into a message. `whole` marks the piece that is the message itself."""

    kind: str
    node: Json
    whole: bool


class Reshaped(NamedTuple):
    """A call or a result that can be read but is not what the wire wants: its flaw, its right shape, and the edit."""

    flaw: str
    node: Node
    how: str


def batches(*, turn: str = SPOKEN, run: str = RESULT + NEUTRAL + MALFORMED, passing: str = "") -> re.Pattern[str]:
    """Match one assistant turn from its first call on, then the run that may answer it, or else a lone result.

    `turn` and `run` are the kinds that each may hold, and `passing` those that a run has only before a result.
    """
    answers = f"(?:[{passing}]*+{RESULT})*+" if passing else f"[{run}]*+"
    return re.compile(f"({CALL}[{turn}]*+)({answers})|{RESULT}")


class Format(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    provider: ClassVar[str] = "other"  # whose own format it is
    wire: ClassVar[str] = ""  # the request format that a store's messages are in, if it has one
    is_store: ClassVar = False  # an agent's own record, which may end on calls that are still running

    # Where things are
    history: ClassVar[str] = "messages"
    history_may_be_text: ClassVar = False  # that stands for one user message
    takes_one_for_a_list: ClassVar = False  # a single object may stand for the messages, or for a message's parts
    saved_histories: ClassVar[tuple[JsonPath, ...]] = ()  # in a saved answer or state, which is not a request
    parts_key: ClassVar = "content"
    sort_keys: ClassVar = ("type", "role")  # the first that is there says what a message or a part is
    wrapper_keys: ClassVar[tuple[str, ...]] = ()  # under which a message may have all its fields
    fields: ClassVar[Fields]
    settings: ClassVar[Settings] = {
        "model": [("model",)],
        "tools": [("tools",)],
        "tool_choice": [("tool_choice",)],
        "max_tokens": [("max_tokens",)],
        "temperature": [("temperature",)],
        "top_p": [("top_p",)],
        "stream": [("stream",)],
    }
    request_keys: ClassVar[tuple[str, ...]] = ("model", "max_tokens")  # that training data lacks
    repeats_calls: ClassVar = False  # a message may hold copies of its calls
    has_calls_in_text: ClassVar = False  # so some may be in a syntax that it doesn't know
    model_in_url: ClassVar = ""  # a pattern whose group is the model
    text_keys: ClassVar[Mapping[str, str]] = {"text": "text"}  # of each type of part that is only a text

    # What is structure
    message_shape: ClassVar[Shape]
    request_shape: ClassVar[Shape]  # without its history
    content_keys: ClassVar[frozenset[str]] = frozenset()  # that hold a message's role, texts, calls and results
    payload_keys: ClassVar[frozenset[str]] = frozenset()  # that hold a tool's own data

    # How calls and results pair
    batch: ClassVar = batches()
    run_ends_with_message: ClassVar = False
    answers_anywhere: ClassVar = False  # a result may stand anywhere after its call
    results_open_the_turn: ClassVar = False  # the user's whole turn answers a batch, with its results first
    sorts_results_first: ClassVar = False  # its framework usually does, so a result may stand behind the user's text
    takes_later_results: ClassVar = False  # a call that has its result may get another in a later turn
    has_approvals: ClassVar = False  # as pieces beside the calls and results
    reads_alone: ClassVar = True  # a message's pieces don't depend on the messages before it
    ids_optional: ClassVar = False
    checks_result_names: ClassVar = False  # so a name that no tool has is a fault of its own, and no other pair's
    merges_turns: ClassVar = True  # neighbouring messages of one role are one turn

    # How they are written
    arguments_type: ClassVar[type | None] = dict  # None where both text and objects are stored
    plain_result_type: ClassVar[type | None] = str  # content of this type is always right
    stand_in_signature: ClassVar = SKIP_SIGNATURE_TEXT
    example_settings: ClassVar[Node] = {}  # the least that a request has beside its history, if this is a request

    # Recognising

    @abstractmethod
    def claims(self, message: Node) -> bool:
        """Say whether only this format has such a message."""

    def when_saved(self, messages: list[Json]) -> "Format":
        """Return the format to read these messages in, if they are training data and not a request."""
        return self

    def when_local(self, messages: list[Json]) -> "Format":
        """Return the format to read these messages in, if they may be going to a local server's own API."""
        return self

    def resembles(self, body: Node, message: Node) -> bool:
        """Say whether a history that no format claims looks like this one."""
        return False

    # Reading a history

    @abstractmethod
    def read(self, messages: list[Json]) -> Iterator[Piece]:
        """Yield at least one piece for every message, in order."""

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        """Say where a piece keeps a field, if it has a place for it."""
        paths = self.fields.get(kind)
        return paths.get(field) if paths else None

    def get(self, kind: str, node: Json, field: Field) -> Json:
        path = self.path(kind, node, field)
        return dig(node, *path) if path else None

    def column(self, kind: str, nodes: list[Json], field: Field) -> list[Json]:
        """Return `get` of many nodes. Nearly always all are shaped like the first, which spares a call for each."""
        if nodes and (path := self.path(kind, nodes[0], field)):
            with suppress(LookupError, TypeError):
                values: Iterable[Json] = nodes
                for key in path:
                    values = map(itemgetter(key), values)
                return list(values)
        return [self.get(kind, node, field) for node in nodes]

    def field_paths(self, kind: str, node: Node, *, is_whole: bool) -> Iterator[JsonPath]:
        """Yield the fields of a part, or of a message's parts, apart from a tool's name and its own data."""
        name = self.path(kind, node, "name")
        fields = walk(node.get("content"), 2, ("content",)) if is_whole else walk(node, 3)
        for path, _ in islice(fields, 1, None):
            if path != name and self.payload_keys.isdisjoint(path[:-1]):
                yield path

    def reads(self, key: str) -> bool:
        """Say whether pieces are told apart or paired by this key."""
        return key in ("type", "id", "name")

    def role(self, message: Node) -> Json:
        return message.get("role")

    def sort_of(self, node: Node) -> str:
        """Return the word that says what a message or a part is."""
        first, second = self.sort_keys
        sort = node.get(first) or node.get(second)
        return sort if isinstance(sort, str) else ""

    def content(self, kind: str, node: Json) -> list[Content]:
        """Return what a piece other than a call says."""
        path = self.path(kind, node, "content")
        value = dig(node, *path) if path else node
        return [value] if isinstance(value, str) else self.read_parts(value)

    def read_parts(self, value: Json) -> list[Content]:
        """Flatten a text, a part or a list of parts."""
        if value is None:
            return []
        parts = value if isinstance(value, list) else [value]
        return [self._known_or_not(part) if isinstance(part, dict) else as_text(part) for part in parts]

    def _known_or_not(self, part: Node) -> Content:
        if (known := self.read_part(part)) is not None:
            return known
        first_key = next((key for key, value in part.items() if value is not None), "empty part")
        return UnknownPart(word(part.get("type") or part.get("kind")) or first_key, part)

    def read_part(self, part: Node) -> Content | None:
        """Return the text or the medium that a part is, if it is one of this format's."""
        text = part.get(self.text_keys.get(word(part.get("type")), ""))
        return text if isinstance(text, str) else None

    def unfolded(self, value: Json) -> Iterable[Json]:
        """Return the values that can be lost one by one, where a single text holds several."""
        return (value,)

    def failed(self, result: Node) -> bool:
        return self.get(RESULT, result, "failed") in (True, "error")

    def blanks(self, kinds: str, nodes: list[Json]) -> Iterator[tuple[int, Blank]]:
        """Yield the pieces that are empty in some way."""
        for piece, (kind, node) in enumerate(zip(kinds, nodes, strict=True)):
            if kind in TEXTS:
                text = node.get("text") or node.get("content")
                if text and isinstance(text, str) and not text.isspace():
                    continue
                is_text = isinstance(node.get("text"), str) and node.keys() <= {"type", "text"}  # of any format
                content = [node["text"]] if is_text else self.content(kind, node)
                if self.get(kind, node, "signature"):
                    continue  # Gemini signs empty text, and wants it back
                if not content:
                    yield piece, "empty message"
                elif isinstance(text := content[0], str) and len(content) == 1 and not text.strip():
                    yield piece, "blank text" if text else "empty text"
            elif kind == RESULT:
                if self.failed(node) and not any(self.content(kind, node)):
                    yield piece, "empty error"
                elif isinstance(parts := node.get("content"), list) and any(map(self.is_empty_text, objects(parts))):
                    yield piece, "empty output"

    def item_ids(self, kinds: str, nodes: list[Json]) -> Iterable[tuple[int, Json]]:
        """Yield the pieces that have an id of their own at the provider, each with that id."""
        return ()

    def is_empty_text(self, part: Json) -> bool:
        return bool(dig(part, "text") == "")

    def is_divider(self, node: Json) -> bool:
        """Say whether a piece only marks the start of a step."""
        return False

    def is_copy_of_call(self, part: Node) -> bool:
        """Say whether a part of a message's content repeats one of its calls."""
        return False

    def pairs_by_name(self, node: Node) -> bool:
        """Say whether this call or result needs no id."""
        return self.ids_optional

    def takes_json(self, call: Node) -> bool:
        """Say whether this call or result is an ordinary function's, unlike a custom or a built-in tool's."""
        return True

    def stays_open(self, node: Node) -> bool:
        """Say whether this call may wait for its result, or this result be followed by another."""
        return False

    def excuse_for(self, call: Node, answers: Iterable[Node]) -> str:
        """Say why a call that is written into a text may need no result, beside those that its batch has."""
        return ""

    def about_to_run(self, messages: list[Json]) -> set[str]:
        """Return the ids of the calls that the framework will answer itself before it sends the history."""
        return set()

    def can_answer(self, result: Node, call: Node) -> bool:
        """Say whether a result is of the kind that this call takes."""
        return True

    def is_one_reply(self, first: Node, second: Node) -> bool:
        """Say whether two assistant messages came from the model together."""
        return False

    def resumes(self, body: Node, last: Json) -> bool:
        """Say whether a request asks for something for which it has to end on the assistant."""
        return False

    def needs_no_call(self, result: Node) -> bool:
        return False

    def needs_definition(self, server_call: Node) -> bool:
        """Say whether the provider can run this call only if the request's tools have its tool."""
        return False

    def is_signed(self, call: Node, message: Node) -> bool:
        return bool(self.get(CALL, call, "signature") or signature_in(word(self.get(CALL, call, "id"))))

    def is_stateful(self, body: Node, kinds: str, nodes: list[Json]) -> bool:
        """Say whether part of the history lives on the provider's server."""
        return False

    # Reading the rest of a request

    def setting_path(self, body: Node, name: Setting) -> JsonPath | None:
        return next((path for path in self.settings.get(name, ()) if dig(body, *path) is not None), None)

    def setting(self, body: Node, name: Setting) -> Json:
        path = self.setting_path(body, name)
        return dig(body, *path) if path else None

    def model(self, body: Node, messages: list[Json]) -> str:
        return word(self.setting(body, "model"))

    def prompt(self, body: Node, messages: list[Json]) -> list[Content]:
        """Return the system prompt that is kept outside the pieces."""
        return self.read_parts(self.setting(body, "prompt") or None)

    def tool_specs(self, entry: Node) -> list[Node]:
        """Return the definitions that an entry of a request's tools wraps, if it wraps them as this format does."""
        return []

    def tool_schema(self, spec: Node) -> Json:
        return None

    def read_tool_choice(self, choice: Node) -> ToolChoice:
        return ToolChoice.of(choice.get("type"), choice.get("name"))

    # Writing a history

    def put(self, kind: str, node: Json, field: Field, value: Json) -> Json:
        path = self.path(kind, node, field)
        return replaced(node, path, value) if path else node

    def text_part(self, kind: str, text: str) -> Node:
        return {"type": "text", "text": text}

    def new_content(self, text: str) -> Json:
        """Return the content of a message that says only this."""
        return text

    @abstractmethod
    def new_text(self, kind: str, text: str, like: Node) -> Node:
        """Return a whole message."""

    @abstractmethod
    def new_call(self, result: Partner, arguments: Node) -> Part | None:
        """Return a call for this result, unless its type can't be made up."""

    @abstractmethod
    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        """Return a result for this call, unless its type can't be made up."""

    def takes_text_for(self, call: Partner) -> bool:
        """Say whether the result of this call can be a plain text."""
        return self.new_result(call, "", failed=False) is not None

    def waiting_tool(self, result: Node) -> Node | None:
        """Return the tool that a request must declare in order to send this result, if there is one."""
        return None

    def reshaped_call(self, call: Node) -> Reshaped | None:
        return None

    def reshaped_result(self, result: Node) -> Reshaped | None:
        content = self.get(RESULT, result, "content")
        is_parts = isinstance(content, list) and all(dig(part, "type") for part in content)
        if is_parts or isinstance(content, str | None) or not self.takes_json(result):
            return None
        return Reshaped(
            "This result's content is neither text nor a list of parts.",
            self.put(RESULT, result, "content", as_text(content)),
            "Wrote the value as JSON text.",
        )

    def without_calls(self, message: Node) -> Node:
        return message

    def as_user(self, message: Node) -> Node:
        return message | {"role": "user"}

    def in_usual_role(self, message: Node, call_id: str) -> Node:
        """Return a message of a rarer role in one that every host has. `call_id` is given for a result."""
        return self.as_user(message)

    def with_call_id(self, message: Node, call_id: str) -> Node | None:
        """Return a message whose call is of an older form, with no place for an id, in the form that has one."""
        return None

    def defaults(self, kind: str, node: Node) -> Node:
        """Return the fields that a piece may have left out, with the values that they can only have had."""
        return {}

    def summarised(self, reasoning: Node) -> Node | None:
        """Return reasoning with its full text as its summary, if it has such a text."""
        return None

    def fits(self, kind: str, message: Node) -> bool:
        """Say whether a message of this role may hold a piece of this kind."""
        return True

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        """Say whether a part that is put beside a message's piece goes into that message."""
        return False

    def class_of(self, message: Node) -> str:
        """Name the class of a message, where a framework has one for each kind."""
        return ""

    def envelope(self, kind: str, like: Node) -> Node:
        """Return a new message that has no parts yet."""
        return {}

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        """Return a copy of a message that holds exactly these parts."""
        return message

    def merged(self, first: Node, second: Node) -> Node | None:
        """Return two messages of one role as one, unless a field would be lost."""
        return None

    def own_fields(self, message: Node) -> list[str]:
        """Name what a message holds beside its role and its parts."""
        return []

    # Writing the rest of a request

    def with_setting(self, body: Node, name: Setting, value: Json) -> Node:
        return dict(replaced(body, self.setting_path(body, name) or self.settings[name][0], value))

    def new_prompt(self, text: str) -> Json:
        return text

    def with_prompt_parts(self, body: Node, parts: list[Node]) -> Node | None:
        """Return the request with the parts of a system message added to its prompt, if that takes them."""
        return None

    def new_tools(self, tools: Sequence[Tool]) -> list[Node]:
        return [tool.spec("parameters") for tool in tools]

    def without_thinking(self, body: Node) -> Node:
        return self.with_setting(body, "thinking", {"type": "disabled"})
