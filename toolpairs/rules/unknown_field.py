"""A field that the provider's schema refuses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from toolpairs.core.nodes import ABSENT, JsonPath, dig, objects, replaced, spell
from toolpairs.core.pieces import ASSISTANT, MALFORMED, RESULT, SYSTEM, MessageIndex, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats.any_format import CONTENT_KEYS
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Fix, LocalCheck, Reach, Rule
from .shared.calls import unflag
from .shared.examples import ASK, FORECAST, LOOK_UP, NEXT, REPLY, bedrock, chat, claude, gemini, put, responses

UNKNOWN_FIELD = Rule(
    id="unknown-field",
    noun="unknown field",
    means=(
        "unknown field",
        "unknown message + field",
        "unknown content + field",
        "unknown assistant + field",
        "unknown signature + field",
    ),
    sentence="A provider with a closed schema refuses fields that it doesn't know.",
    default_fix="Deletes the field, for that provider only.",
    example=Example(
        "groq",
        put(chat(ASK, REPLY, NEXT, model="llama-3.3-70b-versatile"), "messages", 1, "reasoning_content", to="Easy."),
    ),
    other_examples=(
        Example(
            "openai-responses",
            put(responses(ASK, REPLY, NEXT), "input", 1, "trace", to="t-1"),
            "Unknown parameter: 'input[1].trace'.",
        ),
        Example(
            "other",
            put(chat(ASK, REPLY, NEXT), "messages", 1, "trace", to="t-1"),
            "Unknown parameter: 'messages[1].trace'.",
        ),
        Example("xai", put(chat(ASK, REPLY, NEXT), "messages", 1, "name", to="forecaster"), strict=True),
        Example("anthropic", put(claude(ASK, REPLY, NEXT), "messages", 1, "trace", to="t-1")),
        Example("gemini", put(gemini(ASK, REPLY, NEXT), "contents", 1, "trace", to="t-1")),
        Example(
            "bedrock",
            put(
                bedrock(ASK, LOOK_UP, FORECAST, modelId="us.writer.palmyra-x5-v1:0"),
                "messages",
                2,
                "content",
                0,
                "toolResult",
                "status",
                to="error",
            ),
        ),
    ),
)
RULES = [UNKNOWN_FIELD]

Keys = Mapping[str, frozenset[str]]


def keys(common: str, **own: str) -> Keys:
    """List the keys that each sort of message or part may have."""
    return {sort: frozenset(f"{common} {names}".split()) for sort, names in own.items()}


def _fault(t: Transcript, piece: PieceIndex, paths: list[JsonPath], *, in_message: bool) -> Fault:
    names = ", ".join(quoted(spell(path)) for path in paths)
    holder = t.message(piece) if in_message else t.nodes[piece]
    if any(path[-1] in CONTENT_KEYS and dig(holder, *path) for path in paths):
        return Fault(piece, f"The provider takes no {names} here. That is content, so move it by hand.")

    def delete(draft: Draft, piece: PieceIndex) -> None:
        node = draft.message(t.owners[piece]) if in_message else draft.node(piece)
        for path in paths:
            node = replaced(node, path, ABSENT)
        (draft.rewrite if in_message else draft.replace)(piece, node, f"Deleted the field {names}.")

    cause = "A response was probably sent back whole, or comes from another provider."
    fixes = [Fix("delete", "Delete the field", delete)]
    return Fault(piece, f"The provider does not know the field {names}.", fixes, cause)


@dataclass(frozen=True)
class ClosedSchema(LocalCheck):
    rule = UNKNOWN_FIELD

    messages: Keys = field(hash=False)
    parts: Keys = field(default_factory=dict, hash=False)

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        sort_of = t.format.sort_of
        common = frozenset.intersection(*self.messages.values())
        for index, message in enumerate(t.messages):
            if not isinstance(message, dict) or common.issuperset(message):
                continue
            if (known := self.messages.get(sort_of(message))) and not known.issuperset(message):
                first = t.pieces_of(MessageIndex(index)).start
                yield _fault(t, first, [(key,) for key in message if key not in known], in_message=True)
        if not self.parts:
            return
        for piece, node in zip(t.pieces, t.nodes, strict=True):
            known = self.parts.get(sort_of(node)) if isinstance(node, dict) else None
            if known and not known.issuperset(node) and not t.is_whole(piece):
                yield _fault(t, piece, [(key,) for key in node if key not in known], in_message=False)


class ResultStatus(LocalCheck):
    rule = UNKNOWN_FIELD

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for result, status in zip(t.where(RESULT), t.column(RESULT, "failed"), strict=True):
            if status is not None:
                yield Fault(
                    result,
                    "This model takes no `status` on a result.",
                    [unflag("Deleted the result's status; a failure is said in words.")],
                )


class NamesOutsideUser(LocalCheck):
    rule = UNKNOWN_FIELD

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for piece in t.where(SYSTEM + ASSISTANT + RESULT):
            if (node := t.nodes[piece]).get("name") and not t.format.pairs_by_name(node):
                yield _fault(t, piece, [("name",)], in_message=True)


class _Occurrence(NamedTuple):
    piece: PieceIndex
    path: JsonPath
    route: JsonPath  # the kind of piece and the keys that lead to the field; empty for a field of the message

    def is_empty(self, t: Transcript) -> bool:
        return not dig(t.nodes[self.piece] if self.route else t.message(self.piece), *self.path)


class NamedField(Check):
    """The field that the error names, and the same field in every message of that sort."""

    rule = UNKNOWN_FIELD
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error = context.transcript, context.error
        if not error or not (key := error.key):
            return
        found = [own for piece in t.pieces if t.kinds[piece] != MALFORMED for own in _occurrences(t, piece, key)]
        if indexes := {index for index in error.indexes if index < len(t.messages)}:
            sorts = {t.format.sort_of(message) for message in objects([t.messages[index] for index in indexes])}
            routes = {own.route for own in found if t.owners[own.piece] in indexes}
            if not routes and (key in CONTENT_KEYS or t.format.reads(key)):
                return  # too common a key to delete on a guess
            found = [own for own in found if t.format.sort_of(t.message(own.piece)) in sorts]
            found = [own for own in found if own.route in routes or not routes]
        for own in found:
            # The key of a text is also the content of the blocks beside the refused one, so it is meant where empty.
            if key not in t.format.text_keys.values() or own.is_empty(t):
                yield _fault(t, own.piece, [own.path], in_message=not own.route)


def _occurrences(t: Transcript, piece: PieceIndex, key: str) -> Iterator[_Occurrence]:
    if t.opens_message(piece) and key in t.message(piece):
        yield _Occurrence(piece, (key,), ())
    kind, node = t.kinds[piece], t.nodes[piece]
    for path in t.format.field_paths(kind, node, is_whole=t.is_whole(piece)):
        if path[-1] == key and path != t.format.path(kind, node, "id"):
            yield _Occurrence(piece, path, (kind, *(step for step in path if isinstance(step, str))))
