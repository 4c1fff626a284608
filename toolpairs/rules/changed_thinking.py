"""Signed thinking that was changed, or that came after something that was."""

from collections.abc import Iterator
from itertools import compress, count
from operator import is_not

from toolpairs.core.pieces import REASONING, RESULT, USER, PieceRange
from toolpairs.transcript.past import Hindsight
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Reach, Rule, Stage
from .shared.examples import THOUGHT_OUT
from .shared.reasoning import drop_thinking, refused_thinking

MODIFIED_THINKING = Rule(
    id="modified-thinking",
    noun="modified thinking block",
    means=("modified + reasoning",),
    sentence="The thinking of Claude's latest turn must come back exactly as it was sent. Only the error shows this.",
    default_fix="Drops that turn's thinking.",
    example=Example(
        "anthropic",
        THOUGHT_OUT,
        "messages.1.content.0: `thinking` blocks in the latest assistant message cannot be modified.",
    ),
)
STALE_THINKING = Rule(
    id="stale-thinking",
    noun="stale thinking block",
    sentence="On the newest Claude models, thinking is void once anything before it has changed.",
    default_fix="Drops the thinking from the first edit on, also after toolpairs' own edits.",
    example=Example(
        "anthropic",
        THOUGHT_OUT | {"model": "claude-opus-5-5"},
        "messages.1.content.0: Invalid `signature` in `thinking` block. "
        "The block is bound to a different conversation.",
    ),
    stage=Stage.STALE_REASONING,
)
RULES = [MODIFIED_THINKING, STALE_THINKING]


class ModifiedThinking(Check):
    rule = MODIFIED_THINKING
    reach = Reach.ANY_FORMAT

    def faults(self, context: Context) -> list[Fault]:
        last_spoken = len(context.transcript.kinds.rstrip(USER + RESULT)) - 1
        return refused_thinking(context, unless_placed=last_spoken)


class UnboundThinking(Check):
    rule = STALE_THINKING
    reach = Reach.ANY_FORMAT

    def faults(self, context: Context) -> list[Fault]:
        return refused_thinking(context)


class ThinkingAfterEdit(Check):
    rule = STALE_THINKING

    def faults(self, context: Context) -> Iterator[Fault]:
        t, original = context.transcript, context.original
        if not original or REASONING not in t.kinds or t.setting("on_stale_thinking") == "drop_block":
            return
        edited = next(compress(count(), map(is_not, t.nodes, original.nodes)), len(original.nodes))
        if t.setting("prompt") is not original.setting("prompt") or t.setting("tools") is not original.setting("tools"):
            edited = 0
        elif context.hindsight:
            edited = _first_not_as_sent(t, original, context.hindsight, edited)
        for piece in t.where(REASONING, edited)[:1]:
            text = "This thinking was signed before the edits above it, so it no longer verifies."
            yield Fault(piece, text, [drop_thinking("Dropped signed thinking that an earlier edit made stale.")])


def _first_not_as_sent(t: Transcript, original: Transcript, hindsight: Hindsight, edited: int) -> int:
    """Thinking verifies again once all that came before it is restored."""
    own = set(map(id, original.nodes))
    for piece in PieceRange(edited, len(t.kinds)):
        is_real = id(t.nodes[piece]) in own or hindsight.is_recalled(t.nodes[piece])
        if not is_real or (t.kinds[piece] == REASONING and not hindsight.is_in_its_first_place(t, piece)):
            return piece
    return len(t.kinds)
