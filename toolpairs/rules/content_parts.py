"""Parts that a message can't hold: media in the wrong role, or any list where a string is wanted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from toolpairs.core import marks
from toolpairs.core.nodes import Json
from toolpairs.core.pieces import ASSISTANT, CALL, RESULT, ROLES, SYSTEM, TEXTS, USER, PieceIndex
from toolpairs.formats.content import Media
from toolpairs.formats.conversation import system
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, LocalCheck, Rule, Stage, named_fix
from .shared.examples import ASK, FORECAST, LOOK_UP, TEXT, chat, put

_IMAGE = {"type": "image_url", "image_url": {"url": "https://example.com/radar.png"}}
_PROMPTED = chat(system(""), ASK)
MISPLACED_MEDIA = Rule(
    id="misplaced-media",
    noun="misplaced attachment",
    means=tuple(f"unknown media + {holder}" for holder in ("system", "assistant", "result", "role")),
    sentence="In Chat, only a user message may hold an image or a file.",
    default_fix="Moves it to a new user message, behind a label that says whose it is.",
    example=Example("openai", put(chat(ASK, LOOK_UP, FORECAST), "messages", 2, "content", to=[_IMAGE]), strict=True),
    other_examples=(Example("local", put(_PROMPTED, "messages", 0, "content", to=[TEXT, _IMAGE])),),
    stage=Stage.RESULT_TURNS,
)
CONTENT_NOT_STRING = Rule(
    id="content-not-string",
    noun="list of parts",
    means=("mistyped content",),
    sentence="Some hosts want a message's content as one string, and not as a list of parts.",
    default_fix="Joins the texts. A message with anything else in it is kept as it is.",
    example=Example("groq", put(_PROMPTED, "messages", 0, "content", to=[TEXT]), strict=True),
    stage=Stage.ENDING,  # since merging messages can make a list
)
RULES = [MISPLACED_MEDIA, CONTENT_NOT_STRING]

# Nothing may come between calls and their results, or between the leading system messages.
_UNBROKEN = re.compile(f"{SYSTEM}+|{ASSISTANT}?{CALL}*{RESULT}*")


def _with_parts(t: Transcript, kinds: str) -> Iterator[tuple[PieceIndex, list[Json]]]:
    for kind in kinds:
        if list in set(map(type, contents := t.column(kind, "content"))):
            yield from (own for own in zip(t.where(kind), contents, strict=True) if isinstance(own[1], list))


def _is_media(t: Transcript, part: Json) -> bool:
    return isinstance(part, dict) and isinstance(t.format.read_part(part), Media)


def _end_of_run(t: Transcript, piece: PieceIndex) -> PieceIndex:
    run = _UNBROKEN.match(t.kinds, piece)
    assert run, "the pattern may be empty"
    return PieceIndex(run.end() - 1)


@named_fix("move", "Move it to a user message")
def move_media(draft: Draft, piece: PieceIndex) -> None:
    t, kind = draft.transcript, draft.transcript.kinds[piece]
    parts = t.get(piece, "content")
    rest = [part for part in parts if not _is_media(t, part)]
    draft.set(piece, "content", rest or marks.MEDIA_MOVED, "Moved the media to a user message.")
    label = marks.output_of(t.ids[piece] or t.name(piece)) if kind == RESULT else marks.media_of(ROLES[kind])
    content = [t.format.text_part(USER, label), *(part for part in parts if _is_media(t, part))]
    draft.after[_end_of_run(t, piece)].append(
        draft.new_message(USER, content, piece, "Added a user message to hold the media.")
    )


@dataclass(frozen=True)
class MediaOutsideUser(LocalCheck):
    rule = MISPLACED_MEDIA

    kinds: str = SYSTEM + ASSISTANT + RESULT

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for piece, parts in _with_parts(t, self.kinds):
            if any(_is_media(t, part) for part in parts):
                yield Fault(piece, f"This {ROLES[t.kinds[piece]]} message holds an image or a file.", [move_media])


@named_fix("join", "Join the texts")
def join_texts(draft: Draft, piece: PieceIndex) -> None:
    texts = draft.transcript.format.read_parts(draft.transcript.get(piece, "content"))
    draft.set(piece, "content", "\n\n".join(map(str, texts)), "Joined the parts into one string.")


@dataclass(frozen=True)
class PartsForString(Check):
    """`kinds` are those that the host is known to want as strings. Once its error says so, all are."""

    rule = CONTENT_NOT_STRING

    kinds: str = ""

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error = context.transcript, context.error_about(self.rule)
        text = "This message's content is a list of parts, and not a string."
        # Many such hosts do take a user's images.
        spares_users = not error or (error.index is not None and t.format.role(context.blamed) != ROLES[USER])
        for piece, parts in _with_parts(t, TEXTS + RESULT if error else self.kinds):
            if all(isinstance(item, str) for item in t.format.read_parts(parts)):
                yield Fault(piece, text, [join_texts], "A framework probably writes every message as parts.")
            else:
                is_spared = spares_users and t.kinds[piece] == USER
                yield Fault(piece, f"{text} It holds more than text, so change it by hand.", tolerated=is_spared)
