"""Text after the calls of an assistant's turn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from toolpairs.core.pieces import ASSISTANT, CALL, REASONING, SERVER_CALL, SERVER_RESULT, SPOKEN, PieceIndex, PieceRange
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Fix, Rule
from .shared.examples import ASK, FORECAST, LOOK_UP, REPLY, TEXT, claude, insert, responses

CALL_NOT_LAST = Rule(
    id="call-not-last",
    noun="misplaced text",
    sentence="Some providers want no text after the calls in an assistant turn.",
    default_fix="Moves the text before the calls.",
    example=Example(
        "anthropic", insert(claude(ASK, LOOK_UP, FORECAST), "messages", 1, "content", at=1, item=TEXT), strict=True
    ),
    reported_as=("dangling-call",),
    corrections={"dangling-call": "The error calls the result missing, but it is there: text follows the call."},
    other_examples=(
        Example(
            "deepseek",
            responses(
                ASK,
                LOOK_UP,
                REPLY,
                replace(LOOK_UP, id="call_2"),
                FORECAST,
                replace(FORECAST, id="call_2"),
                model="deepseek-chat",
            ),
        ),
    ),
)
RULES = [CALL_NOT_LAST]

_CALLS_THEN_TEXT = f"(?<!{CALL}){CALL}[{REASONING}{CALL}{SERVER_CALL}{SERVER_RESULT}]*+{ASSISTANT}[{SPOKEN}]*"


def move_before(texts: list[PieceIndex], call: PieceIndex) -> Fix:
    def apply(draft: Draft, _: PieceIndex) -> None:
        draft.before[call] += [draft.lift(piece, "Moved the text to before the calls.") for piece in texts]

    return Fix("move", "Move the text before the calls", apply)


@dataclass(frozen=True)
class TextAfterCalls(Check):
    rule = CALL_NOT_LAST

    only_between_calls: bool = False

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for turn in t.stretches(_CALLS_THEN_TEXT):
            end = t.kinds.rfind(CALL, turn.start, turn.stop) if self.only_between_calls else turn.stop
            texts = [
                piece
                for piece in PieceRange(turn.start, end)
                if t.kinds[piece] == ASSISTANT and all(isinstance(item, str) for item in t.content(piece))
            ]
            if texts:
                text = "Text follows a call within the assistant's turn."
                cause = "Streamed blocks were probably stored out of order."
                yield Fault(texts[0], text, [move_before(texts, turn.start)], cause, t.ids[turn.start])
