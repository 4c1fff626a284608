"""Parses and checks requests. Each repeats most of one before it, and only the messages that it adds take work."""

import re
from dataclasses import dataclass
from itertools import accumulate, takewhile

from toolpairs.core.json_text import decode, value_at
from toolpairs.core.nodes import Json, Node
from toolpairs.diagnosis.findings import Diagnosis, diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.documents.captures.captured import HISTORY_KEYS
from toolpairs.documents.conversations.recent import Recent
from toolpairs.formats.recognition import recognise
from toolpairs.transcript.transcript import Transcript

_MARK = re.compile(r"[ \t\n\r]*+([\[\]{}:,]|\Z)[ \t\n\r]*+")
_EMPTY_LIST = re.compile(r"\[[ \t\n\r]*+\]")


@dataclass
class _Parsed:
    texts: list[str]  # of each message, with the bracket or comma before it
    messages: list[Json]
    diagnosis: Diagnosis | None = None  # of these messages, or until there is one, of those that they go on from


class Intake:
    def __init__(self) -> None:
        self._recent = Recent[_Parsed]()

    def diagnosis_of(self, body: bytes, number: int, options: Options) -> Diagnosis | None:
        """Return None if this is no request with a history."""
        try:
            data, histories = self._request_in(decode(body))
        except (ValueError, RecursionError):
            return None
        if not (found := recognise(data)) or len(found[1]) != 1:
            return None
        if not (history := histories.get(str(found[1][0]))):
            return diagnose(Transcript(data, *found), options)
        earlier = history.diagnosis
        t = earlier.transcript.continued(data, *found) if earlier else Transcript(data, *found)
        history.diagnosis = diagnose(t, options, earlier)
        self._recent.add(number, history, len(history.texts))
        return history.diagnosis

    def let_go(self, number: int) -> None:
        self._recent.let_go(number)

    def _request_in(self, text: str) -> tuple[Node, dict[str, _Parsed]]:
        data: Node = {}
        histories: dict[str, _Parsed] = {}
        mark, position = _mark_at(text, 0, "{")
        while mark != "}":
            key, position = value_at(text, position)
            _, position = _mark_at(text, position, ":")
            if not isinstance(key, str):
                raise ValueError
            histories.pop(key, None)
            if key in HISTORY_KEYS and text.startswith("[", position) and not _EMPTY_LIST.match(text, position):
                histories[key], position = self._history_at(text, position)
                data[key] = histories[key].messages
            else:
                data[key], position = value_at(text, position)
            mark, position = _mark_at(text, position, ",", "}")
        _mark_at(text, position, "")
        return data, histories

    def _history_at(self, text: str, start: int) -> tuple[_Parsed, int]:
        def shared_with(old: _Parsed) -> int:
            starts = accumulate(map(len, old.texts), initial=start)
            return sum(takewhile(bool, map(text.startswith, old.texts, starts)))

        old, shared = self._recent.closest(shared_with)
        history = _Parsed(old.texts[:shared], old.messages[:shared], old.diagnosis) if old else _Parsed([], [])
        end = start + sum(map(len, history.texts))
        mark, position = _mark_at(text, end, *(",]" if shared else "["))
        while mark != "]":
            start, (message, end) = end, value_at(text, position)
            history.texts.append(text[start:end])
            history.messages.append(message)
            mark, position = _mark_at(text, end, ",", "]")
        return history, position


def _mark_at(text: str, position: int, *expected: str) -> tuple[str, int]:
    """Return the punctuation that comes next, and where the text goes on."""
    if not (found := _MARK.match(text, position)) or found[1] not in expected:
        raise ValueError
    return found[1], found.end()
