"""An empty message, text, result or list of calls."""

from collections.abc import Iterator
from dataclasses import dataclass

from toolpairs.core.marks import NO_OUTPUT, NO_TEXT
from toolpairs.core.nodes import Json
from toolpairs.core.pieces import ASSISTANT, RESULT, Blank, PieceIndex
from toolpairs.formats.conversation import assistant
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Context, Example, Fault, LocalCheck, Reach, Rule, named_fix
from .shared.examples import ASK, NEXT, REPLY, chat, claude, put

EMPTY_TOOL_CALLS = Rule(
    id="empty-tool-calls",
    noun="empty call list",
    means=("empty call",),
    sentence="`tool_calls` must be left out rather than empty.",
    default_fix="Deletes the key.",
    example=Example("openai", put(chat(ASK, REPLY, NEXT), "messages", 1, "tool_calls", to=[])),
)
EMPTY_CONTENT = Rule(
    id="empty-content",
    noun="empty message",
    means=(
        "empty content",
        "empty message",
        "empty call + content + both",
        "missing call + content + both",
        "empty assistant",
        "empty user",
        "empty result",
        "missing content",
        "missing message + content",
    ),
    sentence="Messages, texts and error results must not be empty.",
    default_fix="Drops what is empty, and gives an empty result a text that says so.",
    example=Example("anthropic", claude(ASK, assistant(""), NEXT)),
    other_examples=(Example("openai", put(chat(ASK, REPLY, NEXT), "messages", 1, "content", to=None)),),
)
RULES = [EMPTY_TOOL_CALLS, EMPTY_CONTENT]

_TEXTS: dict[Blank, str] = {
    "null": "This message's content is null or absent.",
    "empty message": "This message is empty.",
    "empty text": "This message holds an empty text.",
    "blank text": "This message holds a text that is only whitespace.",
    "empty error": "This result is marked as an error but has no content.",
    "empty output": "This result holds an empty text.",
    "no parts": "This message's content is an empty list.",
}


@named_fix("delete", "Delete the empty list")
def delete_calls(draft: Draft, piece: PieceIndex) -> None:
    draft.replace(piece, draft.transcript.format.without_calls(draft.node(piece)), "Deleted the empty list of calls.")


def _filled_parts(t: Transcript, piece: PieceIndex) -> list[Json]:
    content = t.get(piece, "content")
    return [part for part in content if not t.format.is_empty_text(part)] if isinstance(content, list) else []


@named_fix("fill", "Say that the tool returned nothing")
def fill(draft: Draft, result: PieceIndex) -> None:
    if parts := _filled_parts(draft.transcript, result):
        draft.set(result, "content", parts, "Dropped an empty text.")
    else:
        draft.set(result, "content", NO_OUTPUT, "Gave the empty result a text that says so.")


@named_fix("drop", "Drop what is empty")
def drop(draft: Draft, piece: PieceIndex) -> None:
    t = draft.transcript
    parts = _filled_parts(t, piece)
    if parts or (t.is_whole(piece) and len(t.siblings(piece)) > 1):
        nothing = "" if "no parts" in t.blanks[piece] else None
        draft.set(piece, "content", parts or nothing, "Dropped an empty text.")
    elif t.is_whole(piece) and any(t.content_in(t.message(piece))):
        draft.set(
            piece, "content", t.format.new_content(NO_TEXT), "Gave the message a text, so that its fields can stay."
        )
    elif t.is_whole(piece) and (others := t.format.own_fields(t.message(piece))):
        draft.drop(piece, f"Dropped empty content, and with it the fields {', '.join(others)}.")
    else:
        draft.drop(piece, "Dropped empty content.")


class EmptyCallLists(LocalCheck):
    rule = EMPTY_TOOL_CALLS
    reach = Reach.ANY_FORMAT

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        cause = "The message was probably serialised with all its default fields."
        for piece, blanks in t.blanks.items():
            if "no calls" in blanks:
                yield Fault(piece, "This message has an empty list of calls.", [delete_calls], cause)


@dataclass(frozen=True)
class Blanks(LocalCheck):
    rule = EMPTY_CONTENT
    reach = Reach.ANY_FORMAT

    refused: tuple[Blank, ...]

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for piece, blanks in t.blanks.items():
            blank = next((own for own in blanks if own in self.refused), None)
            if blank and t.kinds[piece] == RESULT:
                yield Fault(piece, _TEXTS[blank], [fill], "The tool probably returned nothing.")
            elif blank:
                cause = "A reply was probably aborted or filtered, and stored all the same."
                yield Fault(piece, _TEXTS[blank], [drop], cause)


class BlanksButPrefill(Blanks):
    """A final assistant message may be empty, and whitespace beside other blocks was seen to be accepted."""

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for fault in super().faults(context):
            piece = fault.piece
            if not (piece == len(t.kinds) - 1 and t.kinds[piece] == ASSISTANT and t.is_whole(piece)):
                fault.tolerated = "blank text" in t.blanks[piece] and any(p not in t.blanks for p in t.siblings(piece))
                yield fault


class BlankReplies(Blanks):
    def faults(self, context: Context) -> Iterator[Fault]:
        return (fault for fault in super().faults(context) if context.transcript.kinds[fault.piece] == ASSISTANT)
