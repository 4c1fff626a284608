"""A result whose name or id is not its call's."""

from abc import abstractmethod
from collections.abc import Iterator

from toolpairs.core.pieces import PieceIndex
from toolpairs.core.words import quoted
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Rule, named_fix
from .shared.calls import label
from .shared.examples import ASK, FORECAST, LOOK_UP, gemini, put

RESULT_MISMATCH = Rule(
    id="result-mismatch",
    noun="mismatched result",
    means=("empty name + result", "missing name + result", "unmatched name + result"),
    sentence="A Gemini result must carry its call's name and id.",
    default_fix="Copies both from the call.",
    example=Example(
        "gemini", put(gemini(ASK, LOOK_UP, FORECAST), "contents", 2, "parts", 0, "functionResponse", "name", to="")
    ),
)
RULES = [RESULT_MISMATCH]


@named_fix("copy", "Copy the name and the id from the call")
def copy_identity(draft: Draft, result: PieceIndex) -> None:
    t, call = draft.transcript, draft.pairing.paired[result]
    if t.name(result) != t.name(call):
        reason = f"Gave the result its call's name, in place of {quoted(t.name(result))}."
        draft.set(result, "name", t.name(call), reason)
    if t.ids[call] and t.ids[call] != t.ids[result]:
        draft.set(result, "id", t.ids[call], f"Gave the result its call's id, in place of {quoted(t.ids[result])}.")


class _Mismatches(Check):
    rule = RESULT_MISMATCH

    @abstractmethod
    def flaw(self, t: Transcript, call: PieceIndex, result: PieceIndex) -> str | None: ...

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for result, call in context.pairing.unlike.items():
            if text := self.flaw(t, call, result):
                yield Fault(result, text, [copy_identity], call_id=t.ids[call])


class NamelessResults(_Mismatches):
    def flaw(self, t: Transcript, call: PieceIndex, result: PieceIndex) -> str | None:
        return "This result's own `name` is empty." if t.name(call) and not t.get(result, "name") else None


class DifferingResults(_Mismatches):
    def flaw(self, t: Transcript, call: PieceIndex, result: PieceIndex) -> str | None:
        name, ids_differ = t.get(result, "name"), t.ids[call] and t.ids[result] and t.ids[call] != t.ids[result]
        if name and (name != t.get(call, "name") or ids_differ):
            return (
                f"This result's name or id differs from that of the {label(t, call)}, so the model may answer nothing."
            )
        return None


class ResultsWithoutId(_Mismatches):
    def flaw(self, t: Transcript, call: PieceIndex, result: PieceIndex) -> str | None:
        if t.ids[call] and not t.ids[result]:
            return f"This result lacks the id of the {label(t, call)}, so the model may answer nothing."
        return None
