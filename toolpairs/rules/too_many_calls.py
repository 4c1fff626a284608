"""More calls in one turn than the model takes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from toolpairs.core.nodes import Node
from toolpairs.core.pieces import CALL, RESULT, ROLES, PieceIndex
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Fix, Reach, Rule, Stage
from .shared.examples import ASK, FORECAST, LOOK_UP, chat


def _turn_of(size: int) -> Node:
    ids = [f"call_{number}" for number in range(1, size + 1)]
    lines = (replace(line, id=call_id) for line in (LOOK_UP, FORECAST) for call_id in ids)
    return chat(ASK, *lines)


TOO_MANY_CALLS = Rule(
    id="too-many-calls",
    noun="crowded turn",
    means=("excess call",),
    sentence="Some chat templates take one call a turn, and OpenAI has a limit too.",
    default_fix="Splits the turn into several, each followed by its own results.",
    example=Example("local", _turn_of(2), "This model only supports single tool-calls at once!"),
    other_examples=(Example("openai", _turn_of(129), strict=True),),
    stage=Stage.RESULT_TURNS,
)
RULES = [TOO_MANY_CALLS]
_ONLY_PAIRS = dict.fromkeys(map(ord, ROLES.keys() - {CALL, RESULT}))


@dataclass(frozen=True)
class CallsPerTurn(Check):
    rule = TOO_MANY_CALLS
    reach = Reach.ANY_REQUEST

    most: int

    def faults(self, context: Context) -> Iterator[Fault]:
        t, split = context.transcript, Fix("split", "Split the turn", self._split)
        cause = "The model probably made parallel calls, or the history comes from one that does."
        if CALL * (self.most + 1) not in t.kinds.translate(_ONLY_PAIRS):
            return
        for match in t.format.batch.finditer(t.kinds):
            if (size := (match[1] or "").count(CALL)) > self.most:
                batch = context.pairing.batch_of(PieceIndex(match.start()))
                fixes = [split] if len(batch.answers) == len(batch.run) == size else []  # else pairing comes first
                text = f"This turn has {size} calls, where {self.most} is the most."
                yield Fault(batch.calls[self.most], text, fixes, cause)

    def _split(self, draft: Draft, call: PieceIndex) -> None:
        batch = draft.pairing.batch_of(call)
        for start in range(self.most, len(batch.calls), self.most):
            calls = batch.calls[start : start + self.most]
            draft.after[batch.run[-1]] += [
                *(draft.lift(own, "Moved the call to a later turn, with its message's other fields.") for own in calls),
                *(draft.lift(batch.answers[own], "Moved the result along with its call.") for own in calls),
            ]
