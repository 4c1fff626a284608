"""A reference to an item that the server never kept."""

from collections.abc import Iterator

from toolpairs.core.pieces import NEUTRAL, REASONING

from .base import Check, Context, Example, Fault, Rule
from .shared.examples import ASK, FORECAST, LOOK_UP, REASONING_ITEM, insert, put, responses
from .shared.reasoning import drop_item, forget_item_id, item_ids

UNSTORED_ITEM = Rule(
    id="unstored-item",
    noun="unstored item",
    means=("unmatched item",),
    sentence="With `store: false`, reasoning must travel as `encrypted_content`, not as a bare id.",
    default_fix="Drops the item, and the ids of the items that came with it.",
    example=Example(
        "openai-responses",
        insert(
            put(responses(ASK, LOOK_UP, FORECAST, store=False), "input", 1, "id", to="fc_1"),
            "input",
            at=1,
            item=REASONING_ITEM,
        ),
    ),
)
RULES = [UNSTORED_ITEM]


class UnstoredReferences(Check):
    rule = UNSTORED_ITEM

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if t.setting("store") is not False and not context.error_about(self.rule):
            return
        text = "This item is only a reference to the server's copy, but nothing is stored when `store` is false."
        cause = 'The request probably lacked include=["reasoning.encrypted_content"].'
        for piece in t.where(REASONING + NEUTRAL):
            if t.item_ids.get(piece) and not t.get(piece, "signature"):
                yield Fault(piece, text, [drop_item("Dropped a reference to an item that was never stored.")], cause)


class ItemsNotFound(Check):
    rule = UNSTORED_ITEM

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error = context.transcript, context.error
        for piece, item_id in item_ids(t):
            if error and item_id in error.names and t.kinds[piece] != REASONING:
                yield Fault(piece, "The server has no item with this id.", [forget_item_id])
