"""Requests found in a log, a HAR file or a curl command. Only the bodies are kept: the rest holds credentials."""

from collections.abc import Iterator
from dataclasses import replace

from toolpairs.core.json_text import dump
from toolpairs.core.nodes import spell
from toolpairs.core.progress import measured
from toolpairs.core.words import counted, joined
from toolpairs.diagnosis.target import Options
from toolpairs.repair.revision import Change
from toolpairs.transcript.transcript import Transcript

from .base import Document, Reviser, Source, Unread, Writing
from .captures import Captured
from .captures.credentials import cleaned
from .captures.replies import reply_in
from .conversations import Conversations
from .redaction import redacted_twin
from .repeats import collapsed_in

CREDENTIAL = "credential"  # stands for the rule in the changes that take one out
_NOT_OF_THE_BODY = "Left out a credential or a setting of the connection, which is no part of the body."
_MOST_OF_AN_ERROR = 400


class Capture(Document):
    kind = "capture"

    def __init__(self, name: str, entries: list[Source | Unread]) -> None:
        super().__init__(name)
        self._entries = entries
        self._found = [entry for entry in entries if isinstance(entry, Source)]
        self.suffix = ".json" if len(self._found) == 1 else ".jsonl"
        self.notes.append("Only the request bodies are read and exported, with any credentials in them masked.")

    @classmethod
    def of(cls, name: str, requests: list[Captured], *, is_traffic: bool = True) -> "Capture":
        """What is no traffic is a transcript that someone printed, whose messages stay as they are."""
        entries: list[Source | Unread] = []
        conversations = Conversations()
        harmless: set[bytes] = set()
        for number, request in enumerate(measured(requests, len(requests)), 1):
            line = f"line {request.line}" if request.line and (request.line > 1 or request.problem) else ""
            number = number if request.number is None else request.number
            place = joined(", ", f"request {number}" if request.number or (number and len(requests) > 1) else "", line)
            if request.problem:
                entries.append(_unread(name, place, request))
                continue
            source = _source(name, place, request, is_traffic, harmless)
            is_linked = len(requests) > 1 and not source.is_elided
            entries.append(_linked(source, request, number, conversations) if is_linked else source)
        capture = cls(name, entries)
        if mended := [own.number for own in requests if own.is_mended]:
            capture.notes.append(
                f"Repaired on the way: {counted(len(mended), 'request')}, from request {mended[0]} on. "
                "Each is shown as the client sent it, with the status that its repair got."
            )
        return capture

    @property
    def has_rows(self) -> bool:
        return len(self._found) > 1

    def only(self, source: Source) -> "Capture":
        return Capture(self.name, [source])

    def sources(self) -> Iterator[Source | Unread]:
        return iter(self._entries)

    def write(self, revise: Reviser) -> Writing:
        return self.write_lines(revise, indent=len(self._found) == 1)

    def write_lines(self, revise: Reviser, *, indent: bool = False) -> Writing:
        for entry in measured(self._entries, len(self._entries)):
            if isinstance(entry, Unread):
                yield entry
            else:
                revised = revise(entry)
                yield (
                    b"" if entry.is_elided and not revised else dump((revised or entry).transcript.data, indent=indent)
                )

    def redacted(self, error: str | None = None) -> "Capture":
        entries = [redacted_twin(own, error) if isinstance(own, Source) else own for own in self._entries]
        return Capture(self.name, entries)


def _unread(name: str, place: str, request: Captured) -> Unread:
    answer = f"It was answered with: {request.error[:_MOST_OF_AN_ERROR]}" if request.error else ""
    return Unread(joined(" ", f"{joined(', ', name, place)}: {request.problem}", answer))


def _source(name: str, place: str, request: Captured, is_traffic: bool, harmless: set[bytes]) -> Source:
    t = Transcript.of(request.body)
    body, dropped, masked = cleaned(t.data, t.home, in_history=is_traffic and not request.taken_out, harmless=harmless)
    if earlier := request.taken_out:
        dropped, masked = [*earlier.dropped, *dropped], [*earlier.masked, *masked]
    changes = (
        *(Change(CREDENTIAL, "dropped", None, spell(path), None, _NOT_OF_THE_BODY) for path in dropped),
        *(Change(CREDENTIAL, "changed", None, spell(path), None, "Masked a credential.") for path in masked),
        *collapsed_in(t.data),
    )
    t = t if body is t.data else Transcript(body, t.format, t.home)
    known = Options(error=request.error, url=request.url, missing=request.missing)
    line = request.line or None
    return Source(name, t, place, known=known, failed=request.failed, changes=changes, line=line, status=request.status)


def _linked(source: Source, request: Captured, number: int, conversations: Conversations) -> Source:
    step = conversations.add(source.transcript, number, request.sender)
    if (reply := reply_in(request)) or request.failed or request.answer is not None:
        conversations.answered(step, cleaned(reply, (), in_history=True).body)
    return replace(source, step=step, known=replace(source.known, past=step.past))
