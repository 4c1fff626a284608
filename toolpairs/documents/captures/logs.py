"""Find the requests in text, in one pass from left to right.

A value that can't be read is passed over whole, so that no part of it is taken for a request.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from . import curl, envelopes, gaps, literals, outcomes, reader, spans
from .captured import Captured, IsTranscript

# It quotes the code that made the request.
TRACEBACK = r"""File\ "[^"\n]*+",\ line\ \d++[^\n]*+(?:\n\ {4}[^\n]*+)*+"""
_START = re.compile(
    rf"""(?=[cF'"\[{{(])(?:
      (?P<traceback>{TRACEBACK})
    | (?P<curl>{curl.COMMAND})
    | (?<!\\)(?P<quoted>(?=.\[?\{{(?:\\n|\ )*+\\?")(?:{literals.STRING}))
    | {spans.OPENING}
    )""",
    re.VERBOSE,
)
_WORTH_PARSING = re.compile(
    r"""role|messages|contents|input|Message|requestBodyValues|call_id|part_kind|gen_ai\.|"human|'human"""
)
_LOOKS_LIKE_A_REQUEST = re.compile(r"""(?:role|messages|contents)\\?["']? ?[:=]|Message\(""")
_HISTORY_KEY = re.compile(r"""(?:messages|input|contents)["']?\s*[:=]\s*$""")
_HOLDS_A_HISTORY = re.compile(r"""(?:messages|contents|input)\\*["']?\s?[:=]\s*\[|^\[\s*\{[^{]{0,200}role""")
_NAMES_A_MODEL = re.compile(r"""^\{\s*["']?model(?:Id)?["']?\s?:""")
BAD_BYTE = re.compile("[\udc80-\udcff]")
_LITELLM = "Request Sent from LiteLLM"


class _Passage(NamedTuple):
    """Text that holds requests, or that is damaged."""

    start: int
    end: int
    requests: list[Captured]


def scan(text: str, is_transcript: IsTranscript) -> list[Captured]:
    """The requests in `text`, each with its line and with the error that follows it."""
    if not (_WORTH_PARSING.search(text) or _NAMES_A_MODEL.search(text)):
        return []
    text = literals.without_colour(text)
    passages = list(_passages(text, is_transcript))
    if _LITELLM in text:  # It logs a request at each stage; only the curl command is what it sent.
        passages = [p for p in passages if any(request.url for request in p.requests)] or passages

    found: list[Captured] = []
    line, counted = 1, 0
    for passage, following in zip(passages, [*passages[1:], None], strict=False):
        line, counted = line + text.count("\n", counted, passage.start), passage.start
        found += (replace(request, line=line) for request in passage.requests)
        if passage.requests:
            found[-1] = outcomes.from_log(text[passage.end : following.start if following else None], found[-1])
    if len(passages) == len(found) == 1 and not found[0].error:  # A bug report often gives the error first.
        return [outcomes.from_log(text[: passages[0].start], found[0])]
    return found


def _passages(text: str, is_transcript: IsTranscript) -> Iterator[_Passage]:
    position, command_end, url, after_damage, is_litellm = 0, 0, None, False, False
    while match := _START.search(text, position):
        start, position = match.start(), match.start() + 1
        if match["traceback"]:
            position = match.end()
            continue
        if match["curl"]:
            if start < command_end:
                continue
            url, data, command_end = curl.read(text, start)
            # LiteLLM doesn't quote its data for a shell. That, and a here-document, are read as plain text.
            is_litellm = _LITELLM in text[max(start - 40, 0) : start] or "-d '{'" in text[start:command_end]
            passage = _Passage(start, command_end, [] if is_litellm else scan(data, is_transcript))
            if all(request.problem for request in passage.requests):
                continue
        elif match["quoted"]:
            if is_litellm and start < command_end:
                continue
            passage = _in_quotes(match, is_transcript)
            if not passage.requests:
                continue
        else:
            passage, is_damaged = _in_brackets(text, start, is_transcript)
            if after_damage and match[0] == "[" and _HISTORY_KEY.search(text[max(start - 40, 0) : start]):
                passage = passage._replace(requests=[])
            after_damage |= is_damaged
            if not (passage.requests or is_damaged):
                position = passage.end
                continue
        yield passage._replace(requests=[replace(request, url=request.url or url) for request in passage.requests])
        position, url = passage.end, None


def _in_quotes(match: re.Match[str], is_transcript: IsTranscript) -> _Passage:
    """A body printed as a string or as bytes, with its escapes doubled."""
    prefix = "b" if match.string[match.start() - 1 : match.start()] == "b" else ""
    try:
        requests = scan(reader.parse(prefix + match[0]), is_transcript)
    except ValueError:
        requests = []
    return _Passage(match.start(), match.end(), requests)


def _in_brackets(text: str, start: int, is_transcript: IsTranscript) -> tuple[_Passage, bool]:
    """The value that opens at `start`, and whether it is a request that is cut off or misspelled."""
    end = spans.end_of_value(text, start)
    source = text[start:end]
    is_cut = source[-1] not in ")]}"

    def damaged(problem: str, *, is_elided: bool = False) -> tuple[_Passage, bool]:
        is_request = is_elided or _HOLDS_A_HISTORY.search(source) or (is_cut and _NAMES_A_MODEL.search(source))
        request = Captured(None, problem=problem, elided=source if is_elided else "")
        return _Passage(start, end, [request] if is_request else []), True

    unreadable = "this request is cut off." if is_cut else "this request is damaged, or is not written as data."
    if not _WORTH_PARSING.search(source):
        return damaged(unreadable) if is_cut else (_Passage(start, end, []), False)
    if BAD_BYTE.search(source):
        return damaged("this is not UTF-8 or UTF-16 text. Save it as UTF-8.")
    try:
        value = reader.parse("Call" + source if source[0] == "(" else source)
        found = envelopes.unwrap(value, partial(gaps.is_transcript_but_for_gaps, is_transcript=is_transcript), scan)
    except ValueError:
        if not _LOOKS_LIKE_A_REQUEST.search(source):
            return damaged(unreadable) if is_cut else (_Passage(start, end, []), False)
        return damaged(unreadable)

    found = [replace(request, body=gaps.without_objects(request.body)) for request in found]
    gap = next(literals.gaps_in([request.body for request in found]), None)
    if isinstance(gap, literals.Elided | literals.Unprinted):
        return damaged(gaps.elision(gap), is_elided=True)
    if gap is not None or (found and spans.is_inner(text, start, end)):
        return damaged(unreadable)
    return _Passage(start, end, found), False
