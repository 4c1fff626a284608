"""Runs the target's requirements over a transcript, and words what they find."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import is_
from typing import Literal, NamedTuple

from toolpairs.core.alignment import common_start
from toolpairs.core.errors import NotUnderstoodError
from toolpairs.core.nodes import Json
from toolpairs.core.pieces import PieceIndex
from toolpairs.core.words import GET_THE_REQUEST, joined, printable
from toolpairs.providers import OTHER, PROVIDERS
from toolpairs.providers.base import Requirement
from toolpairs.providers.everywhere import PAIRS
from toolpairs.providers.wordings import answer_of
from toolpairs.rules.base import Check, Context, Edited, Fault, Fix, ProviderError, Rule
from toolpairs.rules.shared.restoring import RESTORE
from toolpairs.transcript.doubts import Doubt, doubts_about
from toolpairs.transcript.missing import Missing
from toolpairs.transcript.pairing import Pairing
from toolpairs.transcript.transcript import Transcript

from .certainty import AT_AN_OPEN_END, Certainty, Judge
from .target import Enforced, Options, Target

State = Literal["sound", "broken", "can't tell"]
Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Finding:
    """`index` counts messages from 0, as providers do. `answer` is what the provider will probably say.

    `id` is the same for the same fault of the same transcript, whatever the options and the other faults.
    """

    rule: str
    severity: Severity
    index: int
    path: str
    call_id: str | None
    text: str
    cause: str = ""
    answer: str = ""
    id: str = field(default="", repr=False)
    piece: PieceIndex = field(default=PieceIndex(0), repr=False, compare=False)
    cause_title: str = field(default="Likely cause", repr=False)  # "Cause" where an earlier request shows it

    def __str__(self) -> str:
        return printable(f"{self.severity} {self.rule} at {self.path}: {self.text}")


class Found(NamedTuple):
    enforced: Enforced
    fault: Fault
    is_error: bool
    is_certain: bool = True  # not so at the open end of a paste

    @property
    def rule(self) -> Rule:
        return self.enforced.requirement.rule


class Diagnosis:
    def __init__(
        self,
        transcript: Transcript,
        target: Target,
        original: Transcript | None = None,
        pairing: Pairing | None = None,
        edited: Edited | None = None,
    ) -> None:
        self.transcript = transcript = transcript.read_as(target.format)
        self.target = target
        partners = target.past.partners if target.past and not original else None
        self.pairing = pairing or Pairing(transcript, pending=not target.is_sent, partners=partners)
        self._context = Context(self.pairing, target.error, original, target.past, edited)
        self._faults: dict[Check, list[Fault]] = {}

    def against(self, target: Target) -> "Diagnosis":
        is_alike = (target.is_sent, target.format) == (self.target.is_sent, self.target.format)
        pairing = self.pairing if is_alike else None
        return Diagnosis(self.transcript, target, self._context.original, pairing)

    def after_edit(self, transcript: Transcript, rebuilt: list[Json]) -> "Diagnosis":
        """`rebuilt` has every message of the new transcript that is not one of this one's."""
        fmt = transcript.format
        edited = Edited(self._context, Transcript(rebuilt, fmt)) if fmt.reads_alone else None
        return Diagnosis(transcript, self.target, self._context.original or self.transcript, edited=edited)

    def leading_to(self, later: Transcript, target: Target) -> Edited | None:
        if target.format is not self.target.format or not target.format.reads_alone or self.misread:
            return None
        self._context.forget_edit()  # or each request of a conversation would keep all those before it alive
        shared = common_start(self.transcript.messages, later.messages, is_)
        return Edited(self._context, Transcript(later.messages[shared:], target.format))

    @cached_property
    def doubts(self) -> list[Doubt]:
        """Why there is no verdict. What a paste lacks is a reason only if no error is certain."""
        missing = self.missing
        if self.misread or not missing or any(found.is_error for found in self.found):
            return self.misread
        is_open = missing.may_hide_pairs or not all(found.is_certain for found in self.found)
        return [Doubt("", "No fault is certain, and one may lie in what the paste lacks.")] if is_open else []

    @property
    def missing(self) -> Missing | None:
        return None if self._context.original else self.target.missing

    @property
    def is_partial(self) -> bool:
        """Whether a repair would write an elision as content, or mend what only the rest of a paste explains."""
        return bool(self.missing and (self.missing.has_elisions or not all(found.is_certain for found in self.found)))

    @cached_property
    def misread(self) -> list[Doubt]:
        """What was not understood. An edit only ever comes after there were none."""
        if self._context.original:
            return []
        return [Doubt("", text) for text in self.target.unread] + doubts_about(self.pairing)

    def refuse_doubts(self) -> None:
        if doubts := self.doubts:
            lacking = self.missing.sentence(len(self.transcript.messages)) if self.missing else ""
            more = " There are more such places." if len(doubts) > 1 else ""
            message = joined(" ", f"Can't tell whether this is sound. {doubts[0]}{more}", lacking, GET_THE_REQUEST)
            raise NotUnderstoodError(message, list(map(str, doubts)))

    def faults(self, check: Check) -> list[Fault]:
        if check not in self._faults:
            self._faults[check] = list(check.faults(self._context))
        return self._faults[check]

    def pair_faults(self) -> list[tuple[Rule, Fault]]:
        """Return the faults in pairing, without running any other check."""
        if self.pairing.is_sound:
            return []
        return [(check.rule, fault) for check in PAIRS for fault in self.faults(check)]

    @cached_property
    def found(self) -> list[Found]:
        """One fault for each rule and piece, the gravest, in the order of the transcript."""
        if self.misread:
            return []
        gravest: dict[tuple[PieceIndex, Rule], Found] = {}
        for enforced in self.target.enforced:
            check = enforced.requirement.check
            for fault in self.faults(check):
                if fault.is_echo:
                    continue
                found = Found(enforced, fault, self._is_error(enforced, fault))
                known = gravest.get(key := (fault.piece, check.rule))
                if known is None or found.is_error > known.is_error:
                    gravest[key] = found
        ordered = sorted(gravest.values(), key=lambda found: found.fault.piece)
        error = self.target.error
        ordered = self._with_what_the_error_means(ordered, error) if error and error.wordings else ordered
        return list(self._as_far_as_pasted(ordered, self.missing)) if self.missing else ordered

    def _as_far_as_pasted(self, every: list[Found], missing: Missing) -> Iterator[Found]:
        judge = Judge(missing, self.pairing, self.target.error)
        for found in every:
            if (certainty := judge.certainty(found.rule, found.fault)) is Certainty.CERTAIN:
                yield found
            elif certainty is Certainty.AT_AN_OPEN_END:
                yield found._replace(is_error=False, is_certain=False)

    def pieces_breaking(self, rule: Rule) -> set[PieceIndex]:
        checks = (own.requirement.check for own in self.target.enforced if own.requirement.rule is rule)
        return {fault.piece for check in checks for fault in self.faults(check)}

    @property
    def is_sound(self) -> bool:
        return self.state == "sound"

    @property
    def state(self) -> State:
        if self.doubts:
            return "can't tell"
        return "broken" if any(found.is_error for found in self.found) else "sound"

    def _is_error(self, enforced: Enforced, fault: Fault) -> bool:
        if enforced.is_error and not fault.tolerated:
            return True
        return _may_be_refused(fault) if enforced.is_named else self.target.strict and bool(fault.fixes)

    def _with_what_the_error_means(self, found: list[Found], error: ProviderError) -> list[Found]:
        """If the rule that the error names is not broken, the warnings that share its wording are the errors."""
        if any(f.is_error and error.may_mean(f.rule) for f in found):
            return found

        def is_meant(f: Found) -> bool:
            if f.rule.id == error.rule:
                return _may_be_refused(f.fault) and not f.enforced.is_borrowed
            call_id = f.fault.call_id or self.transcript.ids[f.fault.piece]
            return error.may_mean(f.rule) and (call_id in error.call_ids or not error.call_ids)

        rules = {f.rule for f in found if is_meant(f)}
        return [f._replace(is_error=True) if _may_be_refused(f.fault) and f.rule in rules else f for f in found]

    @cached_property
    def findings(self) -> list[Finding]:
        requirements = {found.enforced.requirement for found in self.found}
        answers = {requirement: answer_of(requirement, self.target.provider) for requirement in requirements}
        return [self._worded(found, answers[found.enforced.requirement]) for found in self.found]

    def _worded(self, found: Found, answer: str) -> Finding:
        t, (enforced, fault, is_error, is_certain) = self.transcript, found
        text, cause = enforced.requirement.check.words(self._context, fault)
        piece, call_id = fault.piece, fault.call_id or t.ids[fault.piece] or None
        return Finding(
            rule=found.rule.id,
            severity="error" if is_error else "warning",
            index=t.owners[piece],
            path=t.path(piece),
            call_id=call_id,
            text=text if is_error else joined(" ", text, enforced.doubt if is_certain else AT_AN_OPEN_END),
            cause=cause,
            answer=answer.replace("ID", call_id) if call_id else answer,
            id=self.id_of(found),
            piece=piece,
            cause_title="Cause" if fault.fixes and fault.fixes[0].name == RESTORE else "Likely cause",
        )

    def fixes_for(self, found: Found) -> list[Fix]:
        return [*found.fault.fixes, *found.enforced.requirement.check.other_fixes(self._context, found.fault)]

    @cached_property
    def found_by_id(self) -> dict[str, Found]:
        return {self.id_of(found): found for found in self.found}

    def id_of(self, found: Found) -> str:
        t, piece = self.transcript, found.fault.piece
        return f"{found.rule.id}@{t.owners[piece]}.{piece - t.siblings(piece).start}"


def _may_be_refused(fault: Fault) -> bool:
    """An error that names its rule makes any fault an error, but for a tolerated one that nothing mends."""
    return bool(fault.fixes) or not fault.tolerated


def diagnose(transcript: Transcript, options: Options, earlier: Diagnosis | None = None) -> Diagnosis:
    """`earlier` is of a history that begins with the very same messages, which then needn't be checked again."""
    target = Target.of(transcript, options)
    diagnosis = Diagnosis(transcript, target, edited=earlier.leading_to(transcript, target) if earlier else None)
    if target.error and target.error.maybe and (meant := _meant_by(target.error, diagnosis)):
        return diagnosis.against(replace(target, meant=meant))
    return diagnosis


def _meant_by(error: ProviderError, diagnosis: Diagnosis) -> tuple[Requirement, ...]:
    """Look among all hosts' requirements for those that an error in unknown words fits, and that its place breaks."""
    t, target = diagnosis.transcript, diagnosis.target
    is_placed = bool(error.indexes or error.call_ids)
    applying = [own.requirement for own in target.enforced]

    def is_there(fault: Fault) -> bool:
        call_id = fault.call_id or t.ids[fault.piece]
        return not is_placed or t.owners[fault.piece] in error.indexes or call_id in error.call_ids

    def fits(own: Requirement) -> bool:
        if (own.is_peculiar and own not in applying) or not (own.check.suits(t.format) and target.reaches(own)):
            return False
        return any(_may_be_refused(fault) and is_there(fault) for fault in diagnosis.faults(own.check))

    is_explained = any(f.is_error and error.may_mean(f.rule) and is_there(f.fault) for f in diagnosis.found)
    if is_explained or diagnosis.doubts or not (error.rule or is_placed):
        return ()
    hosts = (PROVIDERS[target.provider], OTHER, *PROVIDERS.values())
    known = [*applying, *(own for host in hosts for own in host.all_requirements)]
    for rule in error.maybe:
        # The checks of one class differ in their limits, and the likeliest host's come first.
        if meant := {type(own.check): own for own in reversed(known) if own.rule.id == rule and fits(own)}:
            return tuple(meant.values())
    return ()
