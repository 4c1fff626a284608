"""Reasoning that leads to nothing, stands where thinking is off, or comes from another host."""

from collections.abc import Iterator

from toolpairs.core.pieces import NEUTRAL, REASONING, SPOKEN, PieceIndex
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Rule, named_fix
from .shared.examples import (
    ASK,
    BEDROCK_THINKING,
    NEXT,
    REASONED,
    REASONING_ITEM,
    REPLY,
    TEXT,
    THINKING,
    bedrock_says,
    claude_says,
    insert,
    put,
    responses,
)
from .shared.reasoning import drop_item, drop_thinking

ORPHAN_REASONING = Rule(
    id="orphan-reasoning",
    noun="orphan reasoning block",
    means=("last + reasoning", "missing message + reasoning"),
    sentence="Reasoning must be followed by the output that it led to.",
    default_fix="Drops the reasoning.",
    example=Example("openai-responses", insert(responses(ASK, NEXT), "input", at=1, item=REASONING_ITEM)),
    other_examples=(
        Example("anthropic", claude_says(TEXT, THINKING)),
        Example("bedrock", bedrock_says({"text": REPLY.text}, BEDROCK_THINKING)),
    ),
)
UNEXPECTED_REASONING = Rule(
    id="unexpected-reasoning",
    noun="unexpected reasoning block",
    sentence="With thinking off, a final assistant message must hold no thinking.",
    default_fix="Drops the thinking.",
    example=Example("anthropic", claude_says(THINKING, TEXT, then=()), strict=True),
    other_examples=(Example("bedrock", bedrock_says(BEDROCK_THINKING, {"text": REPLY.text}, then=())),),
)
FOREIGN_REASONING = Rule(
    id="foreign-reasoning",
    noun="foreign reasoning item",
    means=("excess content", "unknown content + reasoning"),
    sentence="OpenAI takes no reasoning item with `content`, which is how other hosts write theirs.",
    default_fix="Moves the text, unchanged, to the item's summary.",
    example=Example(
        "openai-responses",
        put(REASONED, "input", 1, "content", to=[{"type": "reasoning_text", "text": "Oslo is in Norway."}]),
        strict=True,
    ),
)
RULES = [ORPHAN_REASONING, UNEXPECTED_REASONING, FOREIGN_REASONING]

_REASONING_RUN = f"{REASONING}+"
_REASONING_ENDS_TURN = f"(?<!{REASONING}){REASONING}++(?![{SPOKEN}])"


class TrailingThinking(Check):
    rule = ORPHAN_REASONING

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if REASONING not in t.kinds:
            return
        fixes = [drop_thinking("Dropped thinking that led to nothing.")]
        cause = "The reply was probably aborted while the model was still thinking."
        for piece in t.search(_REASONING_ENDS_TURN):
            yield Fault(piece, "The assistant's turn ends with thinking.", fixes, cause)


class LoneReasoningItems(Check):
    rule = ORPHAN_REASONING

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error = context.transcript, context.error_about(self.rule)
        fixes = [drop_item("Dropped reasoning that has lost its follower.")]
        for run in t.stretches(_REASONING_RUN):
            is_followed = t.kinds.startswith((*SPOKEN, NEUTRAL), run.stop)
            is_tied = is_followed and t.item_ids.get(run.stop)
            for piece in run:
                item_id = t.item_ids.get(piece)
                if not item_id or (is_tied and not (error and item_id in error.names)):
                    continue
                if is_followed:
                    text = "The item after this reasoning lacks the id that ties it to the reasoning."
                    yield Fault(piece, text, fixes, "The reply was probably rebuilt from its text.", tolerated=True)
                else:
                    text = "This reasoning is not followed by the item that was produced with it."
                    yield Fault(piece, text, fixes, "The run was probably aborted while the model was thinking.")


class ThinkingWhileOff(Check):
    rule = UNEXPECTED_REASONING

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if t.body and t.setting("thinking_mode") in (None, "disabled") and t.kinds.endswith(tuple(SPOKEN)):
            for piece in t.where(REASONING, t.turn_of(t.pieces[-1]).start)[:1]:
                text = "Thinking is off, but the final assistant message holds some."
                yield Fault(piece, text, [drop_thinking("Dropped thinking, which is off.")])


@named_fix("summarise", "Move the text to the summary")
def summarise(draft: Draft, piece: PieceIndex) -> None:
    item = draft.transcript.format.summarised(draft.node(piece))
    draft.replace(piece, item, "Moved the reasoning's text from `content` to `summary`.")


class ReasoningWithContent(Check):
    rule = FOREIGN_REASONING

    def faults(self, context: Context) -> Iterator[Fault]:
        t, cause = context.transcript, "The conversation probably began at another host."
        for piece in t.where(REASONING):
            if t.format.summarised(t.nodes[piece]):
                yield Fault(piece, "This reasoning item has `content`.", [summarise], cause)
