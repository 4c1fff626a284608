"""Other content in a message that holds results."""

from collections.abc import Iterator

from toolpairs.core.pieces import USER
from toolpairs.formats.content import Media

from .base import Check, Context, Example, Fault, Rule, Stage
from .shared.examples import ASK, FORECAST, LOOK_UP, TEXT, bedrock, claude, insert
from .shared.turns import USER_AFTER_RESULT, add_reply, results_behind_content

MIXED_RESULT_TURN = Rule(
    id="mixed-result-turn",
    noun="mixed turn",
    sentence="Some models take nothing else in a message that holds results.",
    default_fix="Moves the other content to a later user turn, behind a short assistant message.",
    example=Example(
        "bedrock",
        insert(
            bedrock(ASK, LOOK_UP, FORECAST, modelId="us.meta.llama4-scout-17b-instruct-v1:0"),
            "messages",
            2,
            "content",
            at=1,
            item={"text": "And tomorrow?"},
        ),
    ),
    other_examples=(
        Example(
            "minimax", insert(claude(ASK, LOOK_UP, FORECAST), "messages", 2, "content", at=1, item=TEXT), strict=True
        ),
    ),
    reported_as=("displaced-result",),
    stage=Stage.RESULT_TURNS,
)
RULES = [MIXED_RESULT_TURN]


class TextBesideResults(Check):
    rule = MIXED_RESULT_TURN

    def faults(self, context: Context) -> Iterator[Fault]:
        t, text = context.transcript, "This message holds other content beside its results."
        in_front = [Fault(result, text, [reorder]) for result, reorder in results_behind_content(t)]
        yield from in_front
        for piece in t.search(USER_AFTER_RESULT):
            if not t.opens_message(piece):
                yield Fault(piece, text, [] if in_front else [add_reply])  # what is in front has to move first


class DocumentsBesideResults(TextBesideResults):
    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for fault in super().faults(context):
            beside = (item for piece in t.siblings(fault.piece) if t.kinds[piece] == USER for item in t.content(piece))
            if any(isinstance(item, Media) and item.kind == "document" for item in beside):
                yield Fault(fault.piece, "This message holds a document beside its results.", fault.fixes)
