"""A system message where the model takes none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from toolpairs.core.marks import CONTINUE, OPENING
from toolpairs.core.pieces import ASSISTANT, CALL, RESULT, SERVER_RESULT, SYSTEM, USER, PieceIndex, PieceRange
from toolpairs.formats.conversation import system
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Reach, Rule, Stage, named_fix
from .shared.examples import ASK, NEXT, REPLY, chat
from .shared.turns import move, say_before

SYSTEM_POSITION = Rule(
    id="system-position",
    noun="misplaced system message",
    means=(
        "system + first",
        "system + order",
        "unknown system",
        "invalid system",
        "repeated system",
        "excess system",
        "unknown system + order",
        "missing user + system + role",
    ),
    sentence="Some models take a system message only at the start, or not at all.",
    default_fix="Moves it to where it is allowed, merges it into the first one, or sends it as user text.",
    example=Example("mistral", chat(ASK, REPLY, system("Answer in French."), NEXT, model="mistral-large-latest")),
    reported_as=("unsupported-role",),
    corrections={"unsupported-role": "The host has the system role, but not at this place."},
    stage=Stage.SYSTEM_MESSAGES,
)
RULES = [SYSTEM_POSITION]

_SYSTEMS_THEN_USER_TURN = re.compile(f"({SYSTEM}+)[{USER}{RESULT}]+")
_NOT_AFTER_USER_TURN = f"(?<![{USER}{RESULT}{SERVER_RESULT}{SYSTEM}]){SYSTEM}"
_BEFORE_USER_TURN = f"(?<!{SYSTEM}){SYSTEM}(?={SYSTEM}*+[{USER}{RESULT}])"


@named_fix("move", "Move it to after the next user turn")
def postpone(draft: Draft, piece: PieceIndex) -> None:
    if match := _SYSTEMS_THEN_USER_TURN.match(draft.transcript.kinds, piece):
        reason = "Moved the system message to after the next user turn."
        move(PieceRange(*match.span(1)), PieceIndex(match.end() - 1), reason).apply(draft, piece)
    elif is_text(draft.transcript, piece):
        hoist_or_demote.apply(draft, piece)
    else:  # such blocks can stand only in a system message, and that only after a user's
        say_before(USER, CONTINUE if piece else OPENING).apply(draft, piece)


def is_text(t: Transcript, piece: PieceIndex) -> bool:
    return all(isinstance(item, str) for own in t.siblings(piece) for item in t.content(own))


@named_fix("rehouse", "Move it to the system prompt, or send it as user text")
def hoist_or_demote(draft: Draft, piece: PieceIndex) -> None:
    t, pieces = draft.transcript, draft.transcript.siblings(piece)
    parts = [t.format.text_part(SYSTEM, t.text(own)) if t.is_whole(own) else t.nodes[own] for own in pieces]
    leads = t.kinds.count(SYSTEM, 0, piece) == piece
    if leads and t.home and (body := t.format.with_prompt_parts(draft.body, parts)):
        draft.body = body
        for hoisted in pieces:
            draft.lift(hoisted, "Moved the text to the request's `system` field.")
    else:
        draft.rewrite(piece, t.format.as_user(t.message(piece)), "Sent the system message as user text.")


@named_fix("merge", "Merge it into the system message before")
def merge(draft: Draft, piece: PieceIndex) -> None:
    draft.merge(piece, "Merged the system message into the one before it.")


def _prompt_end(t: Transcript) -> int:
    """Return where the leading system messages end, if they can be one message, and so keep their authority."""
    end = len(t.kinds) - len(t.kinds.lstrip(SYSTEM))
    neighbours = pairwise(map(t.message, PieceRange(0, end)))
    return end if all(t.format.merged(*both) is not None for both in neighbours) else 0


def _systems(t: Transcript, pattern: str) -> Iterable[PieceIndex]:
    """Find the first piece of each system message at which a pattern matches."""
    return filter(t.opens_message, t.search(pattern)) if SYSTEM in t.kinds else []


class Place(Enum):
    """Where a system message stands, as a pattern for what is before it."""

    ANYWHERE = ""
    FIRST = "^"
    NOT_FIRST = "(?<=.)"
    AFTER_REPLY_OR_RESULT = f"(?<=[{ASSISTANT}{CALL}{RESULT}])"


@dataclass(frozen=True)
class NoSystem(Check):
    rule = SYSTEM_POSITION
    reach = Reach.ANY_REQUEST

    place: Place

    def faults(self, context: Context) -> Iterator[Fault]:
        cause = "An instruction was probably injected into the history."
        prompt_end = _prompt_end(context.transcript) if self.place is Place.NOT_FIRST else 0
        for piece in _systems(context.transcript, self.place.value + SYSTEM):
            fixes = [postpone] if self.place is Place.FIRST else []
            if piece < prompt_end:
                fixes = [merge]
            elif is_text(context.transcript, piece):
                fixes = [hoist_or_demote]
            yield Fault(piece, "This model takes no system message here.", fixes, cause)


class SystemBetweenTurns(Check):
    rule = SYSTEM_POSITION
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        text = "A system message must follow a user turn, and be last or precede an assistant turn."
        for piece in _systems(context.transcript, f"{_NOT_AFTER_USER_TURN}|{_BEFORE_USER_TURN}"):
            if piece:
                yield Fault(piece, text, [postpone], "An instruction was probably injected between turns.")
