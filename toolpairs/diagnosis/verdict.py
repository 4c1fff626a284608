"""Sums a diagnosis up in words: the verdict, what a pasted error means here, and who would take the transcript."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from toolpairs.core.pieces import MessageIndex, PieceIndex
from toolpairs.core.words import counted, joined, printable, quoted
from toolpairs.providers import PROVIDERS, speakers
from toolpairs.providers.error_text import topic_of
from toolpairs.rules import RULES
from toolpairs.rules.base import ProviderError
from toolpairs.transcript.transcript import Transcript

from .findings import Diagnosis, Finding

_MOST_PRINTED = 10


def errors_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def verdict(diagnosis: Diagnosis) -> str:
    """Say in one line whether the transcript is sound. That is no promise that the provider accepts it."""
    if diagnosis.misread:
        return "Can't tell: part of this is in a shape that toolpairs doesn't understand."
    if diagnosis.doubts:
        return "Can't tell: this is only part of a history."
    if not diagnosis.transcript.messages:
        return "Empty: there are no messages to check."
    errors = Counter(f.rule for f in diagnosis.found if f.is_error)
    warnings = len(diagnosis.found) - errors.total()
    aside = f" ({counted(warnings, 'warning')})" if warnings else ""
    if not errors:
        return f"Sound: no known rule is broken{aside}."
    gravest = sorted(errors, key=lambda rule: not rule.is_pairing)
    shown = gravest if len(gravest) <= 5 else gravest[:4]
    named = [counted(errors[rule], rule.noun) for rule in shown]
    if rest := errors.total() - sum(errors[rule] for rule in shown):
        named.append(counted(rest, "other error"))
    return f"Broken: {', '.join(named)}{aside}."


def lacks(diagnosis: Diagnosis) -> str:
    """Say what is missing from a paste, if anything."""
    return diagnosis.missing.sentence(len(diagnosis.transcript.messages)) if diagnosis.missing else ""


def overview(diagnosis: Diagnosis) -> str:
    t, target = diagnosis.transcript, diagnosis.target
    sizes = [counted(len(t.messages), "message"), counted(len(t.calls), "call"), counted(t.count_results(), "result")]
    return joined(" · ", t.format.title, f"for {target.provider}", target.model, *sizes)


def as_printed(diagnosis: Diagnosis) -> str:
    """Return the verdict and the first errors, for an exception."""
    errors = errors_in(diagnosis.findings)
    lines = [verdict(diagnosis), overview(diagnosis)]
    for finding in errors[:_MOST_PRINTED]:
        lines += [f"  error   {finding.rule} at {finding.path}", f"          {finding.text}"]
        if finding.cause:
            lines.append(f"          {finding.cause_title}: {finding.cause}")
    if len(errors) > _MOST_PRINTED:
        lines.append(f"  and {len(errors) - _MOST_PRINTED:,} more")
    return "\n".join(map(printable, lines))


@dataclass(frozen=True)
class Reading:
    """What a pasted error means for one transcript: the piece that it points at, and the finding if one fits."""

    text: str
    finding: Finding | None = None
    piece: PieceIndex | None = None


def describe(error: ProviderError) -> str:
    speaker = PROVIDERS[error.provider].title if error.provider and error.provider != "other" else "some host"
    place = f" at index {error.index}" if error.index is not None else ""
    ids = f" for {', '.join(map(quoted, error.call_ids[:3]))}" if error.call_ids else ""
    if error.rule is None:
        return f"This error, from {speaker}, is about the history{place}{ids}, in words that name no known rule."
    return f"This error, from {speaker}, {'seems to report' if error.maybe else 'reports'} {error.rule}{place}{ids}."


def dismiss(text: str) -> str:
    """Speak of an error that `read_error` makes nothing of."""
    if topic := topic_of(text):
        return f"This error is not about the history, but about {topic}."
    return "This error does not say whether it is about the history."


def read_against(diagnosis: Diagnosis) -> Reading:
    """Find the finding that the target's error is about: by its ids first, and by its index second."""
    t, error = diagnosis.transcript, diagnosis.target.error
    if error is None:
        return Reading("")
    place = _place_of(error, t)
    if diagnosis.doubts:
        return Reading(describe(error), piece=place)
    errors = errors_in(diagnosis.findings)
    candidates = [f for f in errors if error.may_mean(RULES[f.rule])]
    if error.call_ids and (error.rule is None or RULES[error.rule].is_about_call_ids):
        candidates = [f for f in candidates if f.call_id and any(_is_same_id(f.call_id, i) for i in error.call_ids)]
    if not error.wordings and place is not None:
        there = [f for f in errors if f.index == t.owners[place] or f.call_id in error.call_ids]
        candidates = [f for f in candidates if f in there] or there or (candidates if error.rule else [])
    if not (candidates or error.wordings or error.call_ids or error.indexes):
        candidates = errors  # unknown words may have been misread, and a fault is the likelier cause
    if not candidates:
        if diagnosis.missing and diagnosis.missing.may_hide_pairs:
            return Reading(f"{describe(error)} It may be about a part that the paste lacks.")
        return Reading(f"{describe(error)} {_unexplained(error, t, place)}", piece=place)

    def distance(finding: Finding) -> tuple[int, bool]:
        # Providers count the call's message or the one after it, and some count from 1.
        off = 0 if error.index is None else abs(finding.index - error.index)
        return off if off > 1 else 0, finding.rule != error.rule

    best = min(candidates, key=distance)
    is_sure = place is not None or bool(error.rule and error.may_mean(RULES[best.rule]))
    notes = [
        describe(error),
        f"That is {'' if is_sure else 'probably '}message {best.index} here.",
    ]
    if distance(best)[0] and not error.call_ids:
        notes.append("The indexes differ: a gateway converted the request, or this is not quite the one that was sent.")
    if best.rule != error.rule:
        fault = (
            f"The wording misleads: the fault here is {best.rule}." if error.wordings else f"Its fault is {best.rule}."
        )
        notes.append(RULES[best.rule].corrections.get(error.rule or "", fault))
    return Reading(" ".join(notes), best, best.piece)


def _place_of(error: ProviderError, t: Transcript) -> PieceIndex | None:
    """Return a piece with the error's id, if it can be in the message that the error counts, or else that message."""
    pieces = [piece for piece in t.pieces if t.ids[piece] in error.call_ids] if error.call_ids else []
    if pieces:
        return next((piece for piece in pieces if t.owners[piece] == error.index), pieces[0])
    if error.call_ids or error.index is None or error.index >= len(t.messages):
        return None
    return t.pieces_of(MessageIndex(error.index)).start


def _unexplained(error: ProviderError, t: Transcript, place: PieceIndex | None) -> str:
    if error.call_ids and not holds_ids(t, error):
        return "That id is not in this transcript, so this is probably not the request that was sent."
    where = "" if place is None else f"That is message {t.owners[place]} here. "
    if error.wordings:
        return f"{where}Nothing in this transcript fits it, so this is probably not the request that was sent."
    return f"{where}No known rule explains it, so no repair will cure it. Or this is not the request that was sent."


def holds_ids(t: Transcript, error: ProviderError) -> bool:
    ids = set(filter(None, t.ids))
    return any(named in ids or any(_is_same_id(own, named) for own in ids) for named in error.call_ids)


def _is_same_id(own: str, named: str) -> bool:
    """A pasted id may have been cut short, or have run into the next word."""
    return own == named or (min(len(own), len(named)) >= 16 and (own.startswith(named) or named.startswith(own)))


def providers_for(diagnosis: Diagnosis) -> list[str]:
    """Name the providers that speak this transcript's format."""
    names = speakers(diagnosis.transcript.format.name)
    return [*names, "other"] if names else []
