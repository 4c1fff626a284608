"""A sequence of roles that the provider refuses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import repeat

from toolpairs.core.marks import OPENING
from toolpairs.core.pieces import ASSISTANT, CALL, REASONING, RESULT, SERVER_CALL, SPOKEN, SYSTEM, USER, PieceIndex
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, LocalCheck, Reach, Rule, Stage
from .shared.examples import ASK, FORECAST, LOOK_UP, NEXT, REPLY, bedrock, chat, gemini
from .shared.turns import (
    STREAMED_APART,
    USER_AFTER_RESULT,
    add_reply,
    is_injected,
    merge_or_bridge,
    move,
    say_before,
    side,
)

ROLE_ORDER = Rule(
    id="role-order",
    noun="role-order fault",
    means=(
        "alternation",
        "first + user",
        "unknown user + order",
        "misplaced user",
        "next + user + assistant",
        "missing assistant + user",
        "missing user + first",
        "unknown assistant + order",
        "alternation + user + assistant",
        "alternation + role + user",
    ),
    sentence="Some providers want a user message first, alternating roles, or a reply after each result.",
    default_fix="Merges neighbours of one role, or adds the shortest message that will do, marked as added.",
    example=Example("bedrock", bedrock(REPLY, NEXT, modelId="us.amazon.nova-pro-v1:0")),
    stage=Stage.ROLES,
    other_examples=(
        Example("gemini", gemini(LOOK_UP, FORECAST)),
        Example("mistral", chat(ASK, LOOK_UP, FORECAST, NEXT)),
        Example("deepseek", chat(ASK, NEXT, model="deepseek-reasoner")),
    ),
)
RULES = [ROLE_ORDER]

_ANY_SYSTEMS = f"{SYSTEM}*"
_ONE_SIDE_TWICE = f"(?<=[{SPOKEN}])[{SPOKEN}]|(?<=[{USER}{RESULT}])[{USER}{RESULT}]"


class Opening(Enum):
    """The assistant's turns that may not come first, as patterns."""

    ANY_TURN = f"[{ASSISTANT}{REASONING}{CALL}{SERVER_CALL}]"
    TURN_WITH_CALLS = f"[{ASSISTANT}{REASONING}]*{CALL}"
    CALLS_IN_THE_FIRST_MESSAGE = f"(?<!{SYSTEM}){ASSISTANT}{CALL}"


@dataclass(frozen=True)
class OpensWithoutUser(Check):
    rule = ROLE_ORDER
    reach = Reach.ANY_REQUEST

    refused: Opening = Opening.ANY_TURN

    def faults(self, context: Context) -> Iterator[Fault]:
        if match := re.match(f"{_ANY_SYSTEMS}({self.refused.value})", context.transcript.kinds):
            text = "The conversation does not open with a user message."
            cause = "A window such as messages[-n:] probably cut off the first user message."
            yield Fault(PieceIndex(match.start(1)), text, [say_before(USER, OPENING)], cause)


def _neighbours(t: Transcript) -> Iterator[PieceIndex]:
    """Yield the first piece of each message that has the role of the message before it."""
    for piece in t.search(_ONE_SIDE_TWICE):
        if t.opens_message(piece) and side(t, piece) == side(t, PieceIndex(piece - 1)) != RESULT:
            yield piece


class RepeatedRoles(Check):
    rule = ROLE_ORDER
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        cause = "The parts of one turn were probably stored as separate messages, or a failed reply was left out."
        for piece in _neighbours(context.transcript):
            yield Fault(piece, "This message has the same role as the one before it.", [merge_or_bridge], cause)


class RepliesAtTheEnd(RepeatedRoles):
    def faults(self, context: Context) -> Iterator[Fault]:
        last_turn = len(context.transcript.kinds.rstrip(SPOKEN))
        return (fault for fault in super().faults(context) if fault.piece >= last_turn)


class CallsAfterReply(Check):
    rule = ROLE_ORDER
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for piece in _neighbours(t):
            if t.kinds.find(CALL, piece, t.siblings(piece).stop) >= 0:
                text = "This turn with calls follows another turn of the model."
                yield Fault(piece, text, [merge_or_bridge], STREAMED_APART)


class UserAfterResult(Check):
    rule = ROLE_ORDER
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        for piece in context.transcript.search(USER_AFTER_RESULT):
            who = "The app probably added it" if is_injected(context.transcript, piece) else "The user probably spoke"
            cause = f"{who} before the model had answered the result."
            yield Fault(piece, "A user message comes straight after a result.", [add_reply], cause)


class WrongSide(LocalCheck):
    rule = ROLE_ORDER

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for kind, what in ((CALL, "call is not in an assistant's"), (RESULT, "result is in the assistant's")):
            for piece, fits in zip(t.where(kind), map(t.format.fits, repeat(kind), t.holders(kind)), strict=True):
                if not fits:
                    fixes = [move([piece], piece, "Moved it into a message of the right role.")]
                    cause = "A whole exchange was probably stored as one message."
                    yield Fault(piece, f"This {what} message.", fixes, cause)
