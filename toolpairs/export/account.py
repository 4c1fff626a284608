"""What an export does to a whole file, gathered from the very run that writes it."""

from collections import Counter
from typing import NamedTuple

from toolpairs.convert.omissions import listed
from toolpairs.core.words import counted, joined
from toolpairs.diagnosis.verdict import errors_in
from toolpairs.documents import Unread
from toolpairs.documents.capture import CREDENTIAL
from toolpairs.repair.revision import Change
from toolpairs.repair.trim import TRIM

from .outcome import Outcome
from .survey import Tally


def loss(characters: int, messages: int, *others: str) -> str:
    measured = f"{counted(characters, 'character')} in {counted(messages, 'message')}" if characters else ""
    return f"Lost {lost}" if (lost := joined(", and ", measured, *others)) else "No content lost"


class FileChange(NamedTuple):
    """A change, with the key of its source and the line of its message."""

    key: str
    line: int | None
    change: Change


class Account:
    """It keeps no transcript, so it stays small however large the file is."""

    def __init__(self, *outcomes: Outcome | Unread) -> None:
        self.states = Tally()
        self.changes: list[FileChange] = []
        self.omitted: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()  # that remain, by rule
        self.untouched: list[str] = []  # why each of them is
        self._characters = self._messages = 0
        self._lost_aside: Counter[str] = Counter()
        self._actions: Counter[str] = Counter()
        self._credentials = 0
        self._is_trimmed = False
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome | Unread) -> None:
        self.states[outcome.state] += 1
        if isinstance(outcome, Unread):
            self.untouched.append(outcome.reason)
            return
        source = outcome.source
        self.changes += [FileChange(source.key, source.line_of(own.index), own) for own in outcome.changes]
        self._lost_aside.update(change.rule for change in outcome.asides if change.lost)
        self._credentials += sum(change.rule == CREDENTIAL for change in outcome.asides)
        if not (repair := outcome.repair):
            self.untouched.append(f"{source.label}: {outcome.refusal}")
            return
        self._actions.update(change.action for change in repair.changes if change.rule != TRIM)
        self._is_trimmed |= bool(repair.cut)
        characters, messages = repair.extent
        self._characters += characters
        self._messages += messages
        self.omitted.update(repair.conversion.omissions if repair.conversion else ())
        if outcome.state == "still broken":
            self.errors.update(finding.rule for finding in errors_in(outcome.findings))

    @property
    def is_sound(self) -> bool:
        return not (self.errors or self.untouched)

    @property
    def is_lossy(self) -> bool:
        return bool(self._characters or self._lost_aside or self.omitted)

    def tally(self) -> str:
        parts = [f"{count:,} {action}" for action, count in self._actions.items()]
        return joined(", ", *parts, "trimmed" if self._is_trimmed else "") or "No changes"

    def loss(self) -> str:
        others = [counted(count, rule.replace("-", " ")) for rule, count in self._lost_aside.items()]
        return loss(self._characters, self._messages, *others, "what Chat has no place for" if self.omitted else "")

    def omissions(self) -> str:
        return "; ".join(listed(self.omitted)[:30])

    def recap(self) -> str:
        """Say in a sentence or three what was done, and at what price."""
        sentences = [self.tally(), joined(": ", self.loss(), self.omissions())]
        if self._credentials:
            sentences.append(f"{counted(self._credentials, 'credential')} masked or left out")
        return f"{'. '.join(sentences)}."

    def remains(self) -> str:
        """Say what is still wrong."""
        errors = f"Still broken: {counted(self.errors.total(), 'error')} ({', '.join(self.errors)})."
        untouched = f"{counted(len(self.untouched), 'part')} of the file could not be checked or repaired."
        return (
            joined(" ", errors if self.errors else "", untouched if self.untouched else "")
            or "No known rule is broken."
        )
