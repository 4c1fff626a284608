"""A field that the provider's schema requires, and whose value is plain."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from toolpairs.core.nodes import ABSENT
from toolpairs.core.pieces import PieceIndex
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Example, Fault, Fix, LocalCheck, Rule
from .shared.examples import ASK, FORECAST, LOOK_UP, REASONED, chat, put

MISSING_FIELD = Rule(
    id="missing-field",
    noun="missing field",
    means=("missing type", "missing summary"),
    sentence="A call needs its `type`, a reasoning item its `summary`, and at some hosts every message its `content`.",
    default_fix="Adds the field: the call's evident type, or an empty value.",
    example=Example("openai", put(chat(ASK, LOOK_UP, FORECAST), "messages", 1, "tool_calls", 0, "type", to=ABSENT)),
    other_examples=(Example("openai-responses", put(REASONED, "input", 1, "summary", to=ABSENT)),),
)
RULES = [MISSING_FIELD]


@dataclass(frozen=True)
class RequiredField(LocalCheck):
    rule = MISSING_FIELD

    kind: str
    key: str

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        if all(map(dict.get, t.nodes_of(self.kind), repeat(self.key))):
            return
        fixes = [Fix("add", "Add the field", self._add)]
        cause = "The history was probably rebuilt by hand, or stored without its default values."
        for piece in t.where(self.kind):
            if (node := t.nodes[piece]).get(self.key) is None and self.key in t.format.defaults(self.kind, node):
                yield Fault(piece, f"The field `{self.key}` is missing here.", fixes, cause)

    def _add(self, draft: Draft, piece: PieceIndex) -> None:
        node = draft.node(piece)
        value = draft.transcript.format.defaults(self.kind, node)[self.key]
        draft.replace(piece, node | {self.key: value}, f"Added the field `{self.key}`.")
