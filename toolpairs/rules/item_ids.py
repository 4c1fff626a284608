"""An item's own id that is misspelt or repeated."""

from collections.abc import Iterator
from dataclasses import dataclass

from toolpairs.core.pieces import CALL, REASONING, RESULT, TEXTS, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Fix, Rule
from .shared.examples import ASK, FORECAST, LOOK_UP, NEXT, REPLY, put, responses
from .shared.reasoning import drop_item, forget_item_id, item_ids

BAD_ITEM_ID = Rule(
    id="bad-item-id",
    noun="bad item id",
    means=("invalid item", "misspelt item"),
    sentence="A Responses item's `id` must begin with the prefix of its type.",
    default_fix="Deletes the `id`; `call_id` stays.",
    example=Example("openai-responses", put(responses(ASK, LOOK_UP, FORECAST), "input", 1, "id", to="call_1")),
    is_about_call_ids=False,
)
DUPLICATE_ITEM_ID = Rule(
    id="duplicate-item-id",
    noun="repeated item id",
    means=("repeated item",),
    sentence="A Responses item's `id` must occur once.",
    default_fix="Drops repeated reasoning; any other item only loses the `id`.",
    example=Example(
        "openai-responses",
        put(
            put(responses(ASK, REPLY, NEXT, model="gpt-4.1"), "input", 0, "id", to="msg_1"),
            "input",
            2,
            "id",
            to="msg_1",
        ),
    ),
)
RULES = [BAD_ITEM_ID, DUPLICATE_ITEM_ID]


def drop_copy(of: PieceIndex) -> Fix:
    def apply(draft: Draft, piece: PieceIndex) -> None:
        draft.drop(piece, "Dropped an exact copy of an earlier item.", twin=of)

    return Fix("drop", "Drop the copy", apply)


@dataclass(frozen=True)
class ItemIdSpelling(Check):
    rule = BAD_ITEM_ID

    prefixes: tuple[tuple[str, str], ...]  # for each type of item
    longest: int

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error, prefixes = context.transcript, context.error_about(self.rule), dict(self.prefixes)
        for piece, item_id in item_ids(t):
            prefix = prefixes.get(t.format.sort_of(t.nodes[piece]), "")
            if len(item_id) > self.longest:
                flaw = f"is longer than {self.longest} characters"
            elif not item_id.startswith(prefix) or (error and t.owners[piece] == error.index and not prefix):
                flaw = f"does not begin with {quoted(prefix) if prefix else 'its prefix'}"
            else:
                continue
            is_reasoning = t.kinds[piece] == REASONING
            yield Fault(
                piece,
                f"The item id {quoted(item_id)} {flaw}.",
                [drop_item("Dropped reasoning that OpenAI did not produce.") if is_reasoning else forget_item_id],
                "The id was probably made by the client or by another host.",
                tolerated=item_id.startswith(prefix),
            )


class RepeatedItemIds(Check):
    rule = DUPLICATE_ITEM_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        t, error = context.transcript, context.error_about(self.rule)
        on_server = error.names if error and t.is_stateful else ()
        first: dict[str, PieceIndex] = {}
        for piece, item_id in item_ids(t):
            earlier = first.setdefault(item_id, piece)
            if earlier != piece or item_id in on_server:
                is_copy = earlier != piece and t.nodes[earlier] == t.nodes[piece]
                is_copy = is_copy and t.kinds[piece] not in CALL + RESULT + TEXTS
                fixes = [drop_copy(earlier) if is_copy else forget_item_id]
                cause = "A response's items were probably appended twice, or are sent beside previous_response_id."
                yield Fault(piece, f"The item id {quoted(item_id)} occurs twice.", fixes, cause)
