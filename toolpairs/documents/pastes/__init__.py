"""Reads what people copy out of logs, terminals and source code, and notes what it lacks."""

import re
from dataclasses import replace

from toolpairs.transcript.transcript import Transcript

from ..captures import Captured
from .dots import is_abridged

__all__ = ["is_abridged", "with_pastes"]

_SIGN_OF_A_MESSAGE = re.compile(r"role|Message|call_id|parts|additional_kwargs|human|function_call|user_input")
_LONGEST_PASTE = 1 << 20  # characters
_SAMPLE = 200_000  # characters of a log that are enough to choose how to read it


def with_pastes(text: str, requests: list[Captured]) -> list[Captured]:
    """Complete the `requests` that a strict reading found in `text` with what a tolerant one finds."""
    whole = [request for request in requests if not request.problem]
    if not (whole and _is_a_log(text, whole)):
        pasted = _requests_in(text)
        if pasted and (not whole or _tells_more(pasted, whole)):
            unread = [own for own in requests if own.problem and not any(_covers(found, own) for found in pasted)]
            return sorted(pasted + unread, key=lambda request: request.line or 0)
    return [_as_far_as_printed(request) if request.elided else request for request in requests]


def _is_a_log(text: str, whole: list[Captured]) -> bool:
    """A program wrote it, so a tolerant reading would find no more."""
    bodies = sum(isinstance(request.body, dict) for request in whole)
    return len(text) >= _LONGEST_PASTE or bodies > 1 or any(request.url for request in whole)


def _requests_in(text: str) -> list[Captured]:
    """Of the ways to read a text, the best counts."""
    if not _SIGN_OF_A_MESSAGE.search(text):
        return []
    from .histories import histories_in, merit  # Their patterns take a while to compile.
    from .spellings import spellings

    candidates = list(spellings(text))
    if len(text) > _LONGEST_PASTE and len(candidates) > 1:
        merits = {merit(histories_in(own[:_SAMPLE])): own for own in reversed(candidates)}
        candidates = [merits[max(merits)]] if max(merits)[0] else candidates
    return max(map(histories_in, candidates), key=merit)


def _tells_more(pasted: list[Captured], whole: list[Captured]) -> bool:
    """What looks whole may be added to further down, or may have dots in place of its values."""
    from .histories import pieces_in

    has_elisions = any(is_abridged(Transcript.of(own.body)) for own in whole)
    is_a_log = len(pasted) > 1 and any(isinstance(own.body, dict) for own in whole)
    has_holes = any(own.missing and own.missing.holes for own in pasted)
    more = pieces_in(pasted) - pieces_in(whole)
    is_joined = more == 0 and len(pasted) < len(whole)
    return not is_a_log and (more > 0 or is_joined or ((has_elisions or has_holes) and len(pasted) == len(whole)))


def _covers(pasted: Captured, other: Captured) -> bool:
    return (pasted.line or 0) <= (other.line or 0) <= (pasted.last_line or 0)


def _as_far_as_printed(request: Captured) -> Captured:
    match _requests_in(request.elided):
        case [pasted]:
            url, error = request.url or pasted.url, request.error or pasted.error
            return replace(pasted, line=request.line, url=url, error=error, failed=request.failed or pasted.failed)
    return request
