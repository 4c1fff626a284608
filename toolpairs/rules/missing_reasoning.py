"""Reasoning that has to come back with its calls, and doesn't."""

from collections.abc import Iterator
from dataclasses import dataclass

from toolpairs.core.marks import NO_REASONING
from toolpairs.core.nodes import word
from toolpairs.core.pieces import ASSISTANT, CALL, NEUTRAL, REASONING, SPOKEN, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Fix, Reach, Rule, Stage, named_fix
from .shared import restoring
from .shared.examples import ASK, FORECAST, LOOK_UP, SONNET, THINKING_ON, bedrock, chat, claude, put, responses
from .shared.reasoning import current_turn, forget_item_id, late_thinking

MISSING_REASONING = Rule(
    id="missing-reasoning",
    noun="missing reasoning block",
    means=("missing reasoning", "empty reasoning"),
    sentence="A thinking model wants its own reasoning sent back with its calls.",
    default_fix=(
        "DeepSeek and Kimi get a stand-in, a Responses item loses its id, and Claude's thinking is switched off."
    ),
    example=Example("deepseek", chat(ASK, LOOK_UP, FORECAST, model="deepseek-reasoner")),
    stage=Stage.MISSING_REASONING,
    other_examples=(
        Example("openai-responses", put(responses(ASK, LOOK_UP, FORECAST), "input", 1, "id", to="fc_1")),
        Example("anthropic", claude(ASK, LOOK_UP, FORECAST, thinking=THINKING_ON)),
        Example(
            "bedrock",
            bedrock(ASK, LOOK_UP, FORECAST, modelId=SONNET, additionalModelRequestFields={"thinking": THINKING_ON}),
        ),
    ),
)
RULES = [MISSING_REASONING]

_FILTERED = "The client probably stores text and calls, but not the reasoning that came with them."
_REPLY_WITH_CALLS = ASSISTANT + CALL
_MODELS_TURN = f"[{SPOKEN}{NEUTRAL}]+"


@named_fix("switch-off", "Switch thinking off")
def switch_off(draft: Draft, piece: PieceIndex) -> None:
    draft.body = draft.transcript.format.without_thinking(draft.body)
    draft.note("changed", piece, "Switched `thinking` off for this request, since a signed block can't be made up.")


class TurnWithoutThinking(Check):
    rule = MISSING_REASONING
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if t.setting("thinking_mode") != "enabled":
            return
        for first in t.where(SPOKEN, current_turn(t))[:1]:
            if t.kinds[first] != REASONING and not late_thinking(t, first):
                text = "Thinking is on, but the open turn does not start with a thinking block. Restore it if you can."
                yield restoring.with_blocks(context, Fault(first, text, [switch_off], _FILTERED))


@dataclass(frozen=True)
class ItemsWithoutReasoning(Check):
    """`prefixes` are those of the ids that the server gives to what a model produced."""

    rule = MISSING_REASONING

    prefixes: tuple[str, ...]

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error = context.transcript, context.error_about(self.rule)
        if not t.item_ids:
            return
        for turn in t.stretches(_MODELS_TURN):
            has_reasoning = any(t.kinds[piece] in REASONING + NEUTRAL for piece in turn)
            for piece in turn:
                item_id = t.item_ids.get(piece, "")
                is_named = error and item_id in error.names and t.kinds[piece] != REASONING
                if is_named or (item_id.startswith(self.prefixes) and not has_reasoning):
                    text = (
                        f"This item keeps its server id {quoted(item_id)}, but has no reasoning item. That is refused "
                        "if it was produced with one."
                    )
                    yield restoring.with_blocks(context, Fault(piece, text, [forget_item_id], _FILTERED))


def _lacks_field(context: Context, piece: PieceIndex, stand_in: str) -> Fault:
    t = context.transcript

    def add(draft: Draft, piece: PieceIndex) -> None:
        reasoning = word(t.get(piece, "other_reasoning")) or stand_in
        draft.set(piece, "reasoning", reasoning, "Added a stand-in `reasoning_content`.")

    text = "Thinking is on, but this assistant message lacks `reasoning_content`."
    fault = Fault(piece, text, [Fix("add", "Add a stand-in", add)], _FILTERED, tolerated=not t.body)
    return restoring.with_field(context, fault, "reasoning", "its reasoning")


@dataclass(frozen=True)
class RepliesWithoutReasoning(Check):
    """Every assistant message needs the field, if only empty, when the request has tools."""

    rule = MISSING_REASONING

    thinks_by_default: bool = True

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        mode = t.setting("thinking_mode")
        is_thinking = mode != "disabled" if self.thinks_by_default else mode == "enabled"
        if is_thinking and (t.setting("tools") or not t.body):
            lacking = (piece for piece in t.where(ASSISTANT) if t.get(piece, "reasoning") is None)
            yield from (_lacks_field(context, piece, "") for piece in lacking)


class CallsWithoutReasoning(Check):
    """Every assistant message with calls needs the field, with some text in it."""

    rule = MISSING_REASONING

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if t.setting("thinking_mode") != "disabled":
            for piece in t.search(_REPLY_WITH_CALLS):
                if not t.get(piece, "reasoning"):
                    yield _lacks_field(context, piece, NO_REASONING)
