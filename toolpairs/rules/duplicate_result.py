"""A second result for one call."""

from collections.abc import Iterator
from dataclasses import replace

from toolpairs.core.pieces import PieceIndex
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Fix, Rule, Stage, named_fix
from .orphan_result import keep
from .shared.calls import is_stub, label
from .shared.examples import ASK, FORECAST, LOOK_UP, chat

DUPLICATE_RESULT = Rule(
    id="duplicate-result",
    noun="duplicate result",
    means=("repeated result", "excess result", "repeated id + result", "repeated result + id"),
    sentence="A call takes one result only.",
    default_fix="Drops an identical repeat, and keeps a different one under a placeholder call.",
    example=Example("openai", chat(ASK, LOOK_UP, replace(FORECAST, text="Timed out"), FORECAST)),
    stage=Stage.PAIRS,
    badge="duplicate",
    is_pairing=True,
    reported_as=("dangling-call", "orphan-result", "duplicate-call-id"),
)
RULES = [DUPLICATE_RESULT]


@named_fix("drop", "Drop it")
def drop(draft: Draft, result: PieceIndex) -> None:
    draft.drop(result, "Dropped a second result for one call.", twin=_twin(draft, result))


@named_fix("drop-repeat", "Drop it, since it says nothing new")
def drop_repeat(draft: Draft, result: PieceIndex) -> None:
    draft.drop(result, "Dropped a repeat that says nothing new.", twin=_twin(draft, result))


def _twin(draft: Draft, result: PieceIndex) -> PieceIndex | None:
    call = draft.pairing.duplicates[result]
    answer = draft.answers.get(call) or draft.pairing.answer_to(call)
    return answer if _says_the_same(draft.transcript, result, answer) else None


def replace_stub(stub: PieceIndex) -> Fix:
    def apply(draft: Draft, result: PieceIndex) -> None:
        draft.drop(stub, "Dropped an added result for the real one.")
        draft.answers[draft.pairing.duplicates[result]] = result

    return Fix("replace-added", "Let it replace the result that toolpairs added", apply)


def _says_the_same(t: Transcript, result: PieceIndex, other: PieceIndex | None) -> bool:
    return other is not None and t.nodes[result] == t.nodes[other]


class DuplicateResults(Check):
    rule = DUPLICATE_RESULT

    def faults(self, context: Context) -> Iterator[Fault]:
        t, pairing = context.transcript, context.pairing
        counted = {call: pairing.answer_to(call) for call in pairing.duplicates.values()}
        for result, call in sorted(pairing.duplicates.items(), reverse=True):
            answer = counted[call]
            if _says_the_same(t, result, answer) or is_stub(t, result):
                yield Fault(result, fixes=(drop_repeat, drop))
            elif answer is not None and is_stub(t, answer):
                counted[call] = result
                yield Fault(result, fixes=(replace_stub(answer), drop))
            else:
                yield Fault(result, fixes=(keep, drop))

    def words(self, context: Context, fault: Fault) -> tuple[str, str]:
        t, call = context.transcript, context.pairing.duplicates[fault.piece]
        text = f"The {label(t, call)} is answered more than once"
        if _says_the_same(t, fault.piece, context.pairing.answer_to(call)):
            return f"{text}, with the same content.", "A retry probably stored the result twice."
        return f"{text}, with different content.", "The tool probably ran twice, and both outcomes were stored."
