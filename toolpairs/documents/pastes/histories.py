"""Gathers printed values into histories: those in brackets, and runs of messages that have none around them."""

import re
from dataclasses import dataclass, replace

from toolpairs.core.nodes import Json, JsonPath, dig, replaced, word
from toolpairs.formats.recognition import USUAL_HOMES, is_transcript
from toolpairs.transcript.missing import Missing
from toolpairs.transcript.transcript import Transcript

from ..captures import Captured, envelopes, outcomes
from ..captures.gaps import without_objects
from ..captures.literals import BrokenOff, Elided, Unknown, admits_a_gap
from ..captures.logs import BAD_BYTE
from . import statements
from .elisions import as_message, is_message, without_gaps
from .values import Printed, values_in

_LIST_ENDS = re.compile(r"[\s,]*+\]|```|^\s*+\]", re.MULTILINE)
_SAYS_NOTHING = re.compile(r"\W*+(?:\w++\W{1,3}\d++\W*+)?|\s*+(?://|#).*")  # punctuation, a number, a comment
_GLANCE = 80  # how far back a value's introduction is looked for


@dataclass
class _History:
    """`items` are messages and gaps. A `BrokenOff` at either end says that the history is open there."""

    request: Captured
    home: JsonPath
    items: list[Json]
    start: int
    end: int
    slip: int | None
    is_loose: bool = False
    is_listed: bool = False  # loose, but laid out as the inside of a list
    name: str = ""  # in source code


def histories_in(text: str) -> list[Captured]:
    gatherer = _Gatherer(text)
    try:
        for printed in values_in(text):
            gatherer.take(printed)
    except RecursionError:  # in a wrong spelling, each value may seem to lie inside the one before
        return []
    histories, found = gatherer.finished(), []
    line, counted = 1, 0
    for history, following in zip(histories, [*histories[1:], None], strict=False):
        line, counted = line + text.count("\n", counted, history.start), history.start
        body, missing = without_gaps(history.request.body, history.home, history.items)
        if body is None or BAD_BYTE.search(text, history.start, history.end):
            continue
        slip = None if history.slip is None else line + text.count("\n", history.start, history.slip)
        missing = replace(missing, may_go_on=history.is_loose, slip=None if missing.open_end else slip)
        last_line = line + text.count("\n", history.start, history.end)
        request = replace(history.request, body=body, line=line, last_line=last_line, missing=missing)
        request = outcomes.from_log(text[history.end : following.start if following else None], request)
        found.append(outcomes.from_log(text[: history.start], request) if len(histories) == 1 else request)
    return found


def pieces_in(requests: list[Captured]) -> int:
    return sum(len(Transcript.of(request.body).kinds) for request in requests)


def merit(requests: list[Captured]) -> tuple[bool, int]:
    """A wrong reading may yield more pieces than the right one, but it has a flaw for each."""
    lacks = [request.missing or Missing() for request in requests]
    flaws = sum(len(own.holes) + len(own.elided) + own.open_start + own.open_end + bool(own.slip) for own in lacks)
    return bool(requests), pieces_in(requests) - flaws


class _Gatherer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._histories: list[_History] = []
        self._named: dict[str, Json] = {}  # the messages that source code has given a name

    def take(self, printed: Printed) -> None:
        lead = self._text[max(printed.start - _GLANCE, 0) : printed.start]
        if is_message(printed.value):
            if name := statements.name_given(lead):
                self._named[name] = printed.value
            self._take_message(printed, is_added=statements.is_added(lead))
            return
        for request in envelopes.unwrap(printed.value, lambda value: self._home_in(value) is not None, lambda *_: []):
            if request.problem or (home := self._home_in(request.body)) is None:
                continue
            items = [self._resolved(item) for item in dig(request.body, *home)]
            if self._histories and not home and statements.is_added(lead):
                self._go_on(self._histories[-1], items, printed)
            else:
                request = replace(request, body=without_objects(request.body))
                items = ["...", *items] if not home and statements.follows_unknown_items(lead) else items
                history = _History(request, home, items, printed.start, printed.end, printed.slip)
                history.name = "" if home else statements.name_given(lead)
                self._histories.append(history)

    def _home_in(self, value: Json) -> JsonPath | None:
        for home in USUAL_HOMES:
            if isinstance(items := dig(value, *home), list):
                known = [self._named.get(item) if isinstance(item, Unknown) else as_message(item) for item in items]
                if is_transcript(replaced(value, home, list(filter(is_message, known)))):
                    return home
        return None

    def _resolved(self, item: Json) -> Json:
        return self._named.pop(item, item) if isinstance(item, Unknown) else as_message(item)

    def _take_message(self, printed: Printed, *, is_added: bool) -> None:
        last = self._histories[-1] if self._histories else None
        if last and (is_added or self._continues(last, printed)):
            self._go_on(last, [printed.value], printed)
            return
        before = self._text[max(printed.start - _GLANCE, last.end if last else 0) : printed.start].rstrip(", \t\n")
        is_elided = admits_a_gap(before.rpartition("\n")[2])
        items = [Elided("..."), printed.value] if is_elided else [printed.value]
        history = _History(Captured(None), (), items, printed.start, printed.end, printed.slip, is_loose=True)
        history.is_listed = before.endswith(("}", "]"))
        self._histories.append(history)

    def _continues(self, history: _History, printed: Printed) -> bool:
        if not (history.is_loose or isinstance(history.items[-1], BrokenOff)):
            return False
        starts_again = printed.value == history.items[0] or (
            _is_prompt(printed.value) and not _is_prompt(history.items[-1])
        )
        return not (self._is_closed(history, printed.start) or (starts_again and _opens(history.items[0])))

    def _is_closed(self, history: _History, until: int) -> bool:
        between = self._text[history.end : until]
        return bool(_LIST_ENDS.match(between)) or "```" in between

    def _go_on(self, history: _History, items: list[Json], printed: Printed) -> None:
        between = self._text[history.end : printed.start]
        *lines, lead = between.split("\n")
        says_more = statements.adds_unknown_items(between, history.name) or (
            not all(map(_SAYS_NOTHING.fullmatch, lines[1:])) or "{" in between or admits_a_gap("".join(lines) or lead)
        )
        is_spread = "\n" in self._text[printed.start : printed.end] or lead[:1].isspace() or not lines
        history.is_listed |= between.lstrip().startswith(",") and is_spread
        history.items += [Elided("..."), *items] if says_more else items
        history.end, history.slip = printed.end, history.slip or printed.slip

    def finished(self) -> list[_History]:
        """Beside a history in brackets, a message by itself is a reply or an example, and named ones are its parts."""
        self._join_repeats()
        listed = {id(item) for own in self._histories if not own.is_loose for item in own.items}
        kept = [own for own in self._histories if not own.is_loose or _stands_alone(own, listed)]
        for history, following in zip(kept, [*kept[1:], None], strict=False):
            if history.is_loose:
                self._mark_ends(history)
            else:
                self._heed_statements(history, following.start if following else len(self._text))
        return kept

    def _join_repeats(self) -> None:
        """A log that prints its history again repeats more than the first message. A user may just say it twice."""
        joined: list[_History] = []
        for own in self._histories:
            last = joined[-1] if joined and own.is_loose and not _is_prompt(own.items[0]) else None
            is_repeat = last and last.is_loose and last.items[0] == own.items[0] and last.items[1:2] != own.items[1:2]
            if last and is_repeat and last.items[1:] and not self._is_closed(last, own.start):
                last.items += own.items
                last.end = own.end
            else:
                joined.append(own)
        self._histories = joined

    def _heed_statements(self, history: _History, until: int) -> None:
        if statements.rearranges(self._text[history.start : until], history.name):
            history.items = [own for item in history.items for own in (Elided("..."), item)] + [Elided("...")]
        elif not history.home and statements.adds_unknown_items(self._text[history.end : until], history.name):
            history.items.append(Elided("..."))

    def _mark_ends(self, history: _History) -> None:
        after = self._text[history.end : history.end + _GLANCE]
        is_closed = bool(re.match(r"[\s,}]*+\]", after))
        is_listed = history.is_listed or is_closed or len(history.items) == 1
        if not (_is_prompt if is_listed else _opens)(history.items[0]):
            history.items.insert(0, BrokenOff())
        if admits_a_gap(after.lstrip(", \t\n").partition("\n")[0][:20]):
            history.items.append(Elided("..."))
        elif is_listed and not is_closed:
            history.items.append(BrokenOff())
        history.is_loose = not is_closed


def _stands_alone(history: _History, listed: set[int]) -> bool:
    messages = [item for item in history.items if isinstance(item, dict)]
    if listed:
        return len(messages) > 1 and not any(id(message) in listed for message in messages)
    return True


def _role(item: Json) -> str:
    return word(dig(item, "role") or dig(item, "type"))


def _is_prompt(item: Json) -> bool:
    return _role(item) in ("system", "developer")


def _opens(item: Json) -> bool:
    return _is_prompt(item) or _role(item) in ("user", "human")
