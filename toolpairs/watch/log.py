"""The requests that have passed: each with its verdict, its repair and its answer."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import count
from pathlib import Path
from threading import RLock

from toolpairs.api.repairing import repaired
from toolpairs.apis import APIS, assembly_in
from toolpairs.core.errors import ToolpairsError
from toolpairs.core.json_text import as_text, dump
from toolpairs.core.nodes import Node
from toolpairs.core.secrets import without_secrets
from toolpairs.core.words import joined
from toolpairs.diagnosis.findings import Diagnosis, diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.diagnosis.verdict import verdict
from toolpairs.documents.conversations import Conversations, Step
from toolpairs.documents.recording import Recorder, StoredRequest, create
from toolpairs.documents.repeats import collapsed_by_loading
from toolpairs.transcript.transcript import Transcript

from .echoes import public_error, without_echoes
from .entry import Entry
from .intake import Intake
from .passed import Passed
from .shelf import Shelf

MOST_REQUESTS = 1000
MOST_BYTES = 128 << 20  # of the distinct messages, and of what lists them
_NOT_A_REQUEST = "this is no request with a history that toolpairs can read."


@dataclass(eq=False)
class _Held:
    entry: Entry
    stored: StoredRequest
    diagnosis: Diagnosis | None = None  # of it as it was sent, credentials and all, until it is answered
    step: Step | None = None
    keys: Sequence[str] = field(default=(), repr=False)  # that it was sent with, also until then
    size: int = 0  # of what it doesn't share with others


class Log:
    """`tell` is called when an entry has its verdict, and again when it has its answer.

    `arrived` and `summary` never wait. The others may be called from any thread, and take turns.
    """

    def __init__(
        self, *, fix: bool = False, record: Path | None = None, tell: Callable[[Entry], None] = lambda entry: None
    ) -> None:
        self._fix, self._record, self._tell = fix, record, tell
        self._file = create(record) if record else None
        self._recorder = Recorder(self._file) if self._file else None
        self._numbers, self._turn = count(1), RLock()
        self._intake, self._shelf, self._conversations = Intake(), Shelf(), Conversations()
        self._held: dict[int, _Held] = {}  # by number, in the order in which they were examined
        self._salt = os.urandom(16)
        self._unfiled: deque[_Held] = deque()
        self._size = self._let_go = 0

    def arrived(self, url: str) -> Entry:
        return Entry(next(self._numbers), url)

    def examine(self, entry: Entry, body: bytes, keys: Sequence[str] = (), sender: int | None = None) -> bytes:
        """Return what is to be sent on: the very same bytes, unless they were repaired."""
        with self._turn:
            entry.url = without_secrets(entry.url)
            self._held[entry.number] = held = _Held(
                entry, StoredRequest(entry.number, entry.time, entry.url), keys=keys
            )
            if sender is not None:  # the salt is never stored, so the number tells nothing of the key
                held.stored.sender = int(blake2b(b"%d" % sender, key=self._salt, digest_size=6).hexdigest(), 16)
            with _surviving(entry, "check it"):
                body = self._examined(held, body)
            if not entry.state:
                entry.not_understood(_NOT_A_REQUEST)
            self._unfiled.append(held)
            if not self._fix:  # or else the request is waiting
                self.catch_up()
            self._told(entry)
        return body

    def catch_up(self) -> None:
        """Link, keep and record the requests that were sent on first."""
        with self._turn:
            while self._unfiled:
                self._file_away(self._unfiled.popleft())

    def answered(self, entry: Entry, status: int | None, body: bytes, secrets: Iterable[str] = ()) -> None:
        """`status` is None if the upstream failed. `secrets` are masked where the response echoes them."""
        with self._turn:
            self.catch_up()
            held = self._held.get(entry.number)
            with _surviving(entry, "read its answer"):
                self._read_response(entry, held, status, body, list(secrets))
            entry.status, entry.is_answered = status, True
            stored = held.stored if held else StoredRequest(entry.number, entry.time, entry.url)  # it was let go
            stored.status, stored.error, stored.is_answered = status, entry.error, True
            self._write(entry, lambda recorder: recorder.response(stored))
            if held:
                held.diagnosis, held.step, held.keys = None, None, ()
                self._count(held, len(entry.error))
            self._told(entry)

    def summary(self) -> bytes:
        entries = [held.entry for held in self._held.copy().values()]
        return Passed(entries, self._let_go, self._fix, str(self._record or "")).as_json()

    def recording_of(self, number: int) -> bytes | None:
        """Return what is held of a request's conversation, as a recording."""
        with self._turn:
            self.catch_up()
            if not (asked := self._held.get(number)) or not asked.stored.body:
                return None
            recorder, before = Recorder(stream := io.BytesIO()), None
            for held in self._held.values():
                if held.stored.body and held.entry.conversation == asked.entry.conversation:
                    recorder.request(held.stored, before)
                    if (before := held.stored).is_answered:
                        recorder.response(before)
            return stream.getvalue()

    def close(self) -> None:
        with self._turn:
            self.catch_up()
            self._recorder = None
            with suppress(OSError):  # every line was flushed, and one that failed has been told
                if self._file:
                    self._file.close()
                if self._record and not self._held:  # so that the same command can be run again
                    self._record.unlink()

    # A request

    def _examined(self, held: _Held, body: bytes) -> bytes:
        if not (diagnosis := self._intake.diagnosis_of(body, held.entry.number, Options(url=held.entry.url))):
            return body
        held.diagnosis = diagnosis
        if diagnosis.state == "broken":
            self.catch_up()
            diagnosis = self._with_its_past(held, diagnosis)
        held.entry.judged(diagnosis)
        return _mended(held.entry, diagnosis, body) if self._fix and diagnosis.state == "broken" else body

    def _with_its_past(self, held: _Held, alone: Diagnosis) -> Diagnosis:
        past, error = self._linked(held, alone.transcript).past, held.entry.error or None
        options = Options(url=held.entry.url, error=error, past=past)
        return diagnose(alone.transcript, options, alone) if past or error else alone

    def _linked(self, held: _Held, t: Transcript) -> Step:
        if not held.step:
            held.step = self._conversations.add(t, held.entry.number, held.stored.sender)
            held.entry.conversation = held.step.conversation
        return held.step

    def _file_away(self, held: _Held) -> None:
        entry, stored, before = held.entry, held.stored, None
        if held.diagnosis:
            t = held.diagnosis.transcript
            with _surviving(entry, "keep it"):
                before = self._held.get(self._linked(held, t).previous or 0)
                stored.body = self._shelf.body(t.data, str(t.home[0]), held.keys)
        stored.problem = "" if stored.body else "It was passed on unread."
        stored.changes = len(entry.changes)
        self._write(entry, lambda recorder: recorder.request(stored, before.stored if before else None))
        listing = 8 * len(stored.body.messages) + len(dump(stored.body.frame)) if stored.body else 0
        self._count(held, listing + sum(map(len, [*entry.faults, *entry.changes])))

    # Its response

    def _read_response(
        self, entry: Entry, held: _Held | None, status: int | None, body: bytes, secrets: list[str]
    ) -> None:
        api = next((api for api in APIS.values() if api.serves(entry.url)), None)
        messages: list[Node] = []
        keys = held.keys if held else ()
        if status and status >= 400:
            entry.error = public_error(body.decode(errors="replace"), secrets, keys)
        elif status and api:
            answer, is_finished, error = assembly_in(api, body)
            entry.error = public_error(as_text(error), secrets, keys) if error else ""
            messages = api.messages(answer) if is_finished else []
        if held and held.step:
            self._conversations.answered(held.step, messages)
            held.stored.answer = self._shelf.messages(without_echoes(messages, secrets))
        if entry.error and held and held.diagnosis and not entry.changes:  # or the error is about another body
            entry.judged(self._with_its_past(held, held.diagnosis))

    # What is kept

    def _write(self, entry: Entry, write: Callable[[Recorder], None]) -> None:
        try:
            if self._recorder:
                write(self._recorder)
        except OSError as error:
            entry.trouble = joined(" ", entry.trouble, f"The recording stops here: {error.strerror}.")
            self._recorder = self._record = None

    def _count(self, held: _Held, size: int) -> None:
        """Let the oldest requests go until there is room. The latest always stays."""
        held.size += size
        self._size += size
        while len(self._held) > MOST_REQUESTS or self._size + self._shelf.size > MOST_BYTES:
            oldest = next(iter(self._held.values()))
            if oldest is held or oldest in self._unfiled:
                return
            del self._held[oldest.entry.number]
            self._size -= oldest.size
            self._let_go += 1
            self._shelf.release(oldest.stored.parts())
            self._conversations.let_go(oldest.entry.number)
            self._intake.let_go(oldest.entry.number)

    def _told(self, entry: Entry) -> None:
        with suppress(OSError):  # that nobody reads the terminal is no reason to fail a request
            self._tell(entry)


@contextmanager
def _surviving(entry: Entry, task: str) -> Iterator[None]:
    """No failure of toolpairs may stop the agent. Only its own errors are sure to hold nothing of the request."""
    try:
        yield
    except Exception as error:
        why = without_secrets(str(error)) if isinstance(error, ToolpairsError) else f"{type(error).__name__}."
        entry.trouble = joined(" ", entry.trouble, f"toolpairs could not {task}: {why}")


def _mended(entry: Entry, diagnosis: Diagnosis, body: bytes) -> bytes:
    with _surviving(entry, "repair it, and sent it on as it came"):
        repair = repaired(diagnosis)
        remains = "" if repair.after.is_sound else f"What was sent on is not sound. {verdict(repair.after)}"
        if repair.changes:
            mended = dump(repair.transcript.data)
            entry.changed([*collapsed_by_loading(body, diagnosis.transcript.data), *repair.changes])
            body = mended
        entry.trouble, entry.is_repaired = remains, not remains
    return body
