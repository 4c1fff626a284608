"""Opens whatever a user has: a body, a dataset, an agent's log or a capture. The kind is never asked for."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from toolpairs.core.errors import UnreadableError
from toolpairs.core.json_text import as_lines, decode, dump, load_text
from toolpairs.core.nodes import ABSENT, Json, objects
from toolpairs.core.progress import measured
from toolpairs.core.words import GET_THE_REQUEST
from toolpairs.formats.recognition import is_transcript, recognise

from . import claude_code, codex
from .base import Document, Unread
from .capture import Capture
from .captures import Captured, requests_in_json, requests_in_text
from .captures.bundles import is_bundle, records_in
from .captures.traffic import is_har, is_traffic
from .databases import refuse_database
from .dataset import Dataset
from .lines import LineLog
from .message_lines import MessageLines, is_message
from .packing import Opener, unpacked, unpacked_name
from .parsing import TOO_DEEP, parse
from .pastes import is_abridged, with_pastes
from .playback import is_recording, requests_in_recording
from .record import Record
from .sessions import agent_of, session_in_json, session_in_lines
from .single import JsonFile
from .slots import slots_in

MOST_BYTES = 1 << 30  # of one transcript; a dataset may have any number of lines
_SAMPLE_LINES = 60


def open_bytes(name: str, data: bytes) -> Document:
    return open_document(name, lambda: io.BytesIO(data))


def open_path(path: Path) -> Document:
    return open_document(str(path), lambda: path.open("rb"))


def open_document(name: str, opener: Opener) -> Document:
    """`opener` gives the file from its start, each time that it is called."""
    try:
        file = _File(name, unpacked(opener, MOST_BYTES))
        document = _recognise(file)
        if file.original:
            document.respelled = (document.respelled[0] if document.respelled else file.whole(), file.original)
        return document
    except UnreadableError as error:
        separator = ", " if str(error).startswith("line ") else ": "
        raise UnreadableError(f"{name}{separator}{error}") from None
    except RecursionError:
        raise UnreadableError(f"{name}: {TOO_DEEP}") from None
    except OSError as error:
        raise UnreadableError(f"{name}: {error.strerror or error}.") from None


class _File:
    def __init__(self, name: str, opener: Opener) -> None:
        self.name, self._opener = name, opener
        self.original = b""  # if it is read in another encoding than its own
        with opener() as stream:
            refuse_database(stream)
            encoding = json.detect_encoding(stream.read(4))
            self.size = stream.seek(0, io.SEEK_END)
        if not encoding.startswith("utf-8"):  # lines are split as bytes
            with suppress(UnicodeError):
                utf8 = decode(original := self.whole()).encode(errors="backslashreplace")
                self.original, self._opener = original, lambda: io.BytesIO(utf8)

    def whole(self) -> bytes:
        if self.size > MOST_BYTES:
            raise UnreadableError(
                f"it has {self.size >> 20:,} MB, and the limit for one transcript is {MOST_BYTES >> 20:,} MB."
            )
        with self._opener() as stream:
            return stream.read()

    def lines(self) -> Iterator[bytes]:
        with self._opener() as stream:
            yield from measured(stream, self.size, len)

    def starts_with_a_line(self) -> bool:
        """Say whether the first line ends before the file does, without reading more than a transcript may have."""
        with self._opener() as stream:
            while chunk := stream.read(1 << 20):
                if stream.tell() > MOST_BYTES:
                    return False
                if (end := chunk.find(b"\n", len(chunk) - len(chunk.lstrip()))) >= 0:
                    return bool((chunk[end:] + stream.read(1 << 16)).strip())
        return False


def _recognise(file: _File) -> Document:
    is_multiline = file.starts_with_a_line()
    sample = _sample(file) if is_multiline else []
    if sample and sample[0] is not ABSENT and (log := _of_lines(file, sample)):
        return log
    try:
        data = parse(file.whole())
    except UnreadableError:
        if file.size > MOST_BYTES:
            raise
        if sample.count(ABSENT) * 2 <= len(sample) and (log := _of_lines(file, sample)):
            return log
        if capture := _of_stream(file) or _of_text(file):
            return capture
        if len(sample) > 1 and sample.count(ABSENT) * 2 < len(sample):
            raise _unknown("JSON Lines") from None
        raise
    if is_bundle(data):
        return _of_traffic(file, records_in(data))
    if isinstance(data, list) and any(map(is_recording, data[:1])):
        return _capture(file, requests_in_recording(map(dump, data)))
    if agent := agent_of(data[:_SAMPLE_LINES] if isinstance(data, list) else [data]):
        return session_in_json(file.name, agent, data)
    if isinstance(data, list) and (kind := _log_of(data[:_SAMPLE_LINES])) and len(objects(data)) == len(data):
        return _with_messages(kind.of_array(file.name, data, file.whole()))
    is_line = not is_multiline and unpacked_name(file.name).endswith((".jsonl", ".ndjson"))
    if (is_line or not (is_multiline or recognise(data))) and (log := _of_agent(file, [data])):
        return log
    return _of_json(file, data, is_line=is_line, indented=is_multiline)


def _unknown(what: str) -> UnreadableError:
    return UnreadableError(f"this is {what}, but it holds no list of messages in a known format. {GET_THE_REQUEST}")


def _sample(file: _File) -> list[Json]:
    def attempt(line: bytes) -> Json:
        with suppress(UnreadableError):
            return value if isinstance(value := parse(line), dict | list) else ABSENT
        return ABSENT

    return [attempt(line) for line in islice((line for line in file.lines() if not line.isspace()), _SAMPLE_LINES)]


def _of_lines(file: _File, sample: list[Json]) -> Document | None:
    if log := _of_agent(file, sample):
        return log
    records = [record for record in sample if record is not ABSENT]
    if 2 * sum(map(is_message, records)) < len(records) or not records:
        rows = [(record, slots) for record in records if (slots := slots_in(record))]
        if rows and not any(is_traffic(record, slots) for record, slots in rows):
            return Dataset(file.name, file.lines)
    if any(map(is_message, sample)):
        log = MessageLines(file.name, io.BytesIO(file.whole()).readlines())
        return (_of_text(file) or log) if log.is_annotated else log
    return None


def _log_of(sample: list[Json]) -> type[LineLog] | None:
    logs = ((claude_code.claims, claude_code.ClaudeCodeSession), (codex.claims, codex.CodexRollout))
    return next((log for claims, log in logs if any(map(claims, sample))), None)


def _of_agent(file: _File, sample: list[Json]) -> Document | None:
    if any(map(is_recording, sample)):
        return _capture(file, requests_in_recording(io.BytesIO(file.whole())))
    if log := _log_of(sample):
        return _with_messages(log(file.name, io.BytesIO(file.whole()).readlines()))
    if agent := agent_of(sample):
        return session_in_lines(file.name, agent, io.BytesIO(file.whole()).readlines())
    return None


def _with_messages(log: Document) -> Document:
    if next(log.sources(), None) is None:
        raise UnreadableError(f"this {log.kind} has no messages.")
    return log


def _of_json(file: _File, data: Json, *, is_line: bool, indented: bool) -> Document:
    if is_har(data):  # most of one is other traffic, in which histories would be slow to look for twice
        return _of_traffic(file, load_text(decode(file.whole())))
    record = Record(file.name, data)
    if len(record.slots) == 1 and is_abridged(record.slots[0].transcript) and (paste := _of_text(file)):
        return paste
    if record.slots and not is_traffic(data, record.slots):
        return Dataset(file.name, file.lines) if is_line else JsonFile(record, file.whole, indented=indented)
    return _of_traffic(file, load_text(decode(file.whole())))


def _of_traffic(file: _File, data: Json) -> Document:
    if requests := requests_in_json(data, is_transcript):
        return _capture(file, requests)
    raise _unknown("JSON")


def _capture(file: _File, requests: list[Captured], *, is_traffic: bool = True) -> Capture:
    capture = Capture.of(file.name, requests, is_traffic=is_traffic)
    if all(request.problem for request in requests):
        *_, last = capture.sources()
        assert isinstance(last, Unread)
        raise UnreadableError(last.reason.removeprefix(file.name).lstrip(",: "))
    return capture


def _of_stream(file: _File) -> Document | None:
    """Read indented values that follow one another, as jq prints them."""
    try:
        each = list(as_lines(file.whole()))
    except ValueError:
        return None
    lines = b"".join(each)
    twin = _File(file.name, lambda: io.BytesIO(lines))
    if len(each) < 2:
        return None
    if not (log := _of_lines(twin, _sample(twin)) or _of_text(file)):
        raise _unknown("JSON")
    if isinstance(log, Capture):
        return log
    log.respelled = lines, file.whole()
    return log


def _of_text(file: _File) -> Document | None:
    """A byte that is not UTF-8 spoils only the request that it stands in."""
    try:
        text = decode(file.whole(), "surrogateescape")
    except UnicodeError:
        return None
    is_like_json = text.lstrip().startswith(("{", "[")) and not re.match(r"\s*\[(?!\d+[,\]]\s*[\[\d])\w", text)
    # Chat programs and web pages indent with no-break spaces.
    text = re.sub("(?m)^[ \xa0]*\xa0", " ", text)
    requests = with_pastes(text, requests_in_text(text, is_transcript))
    if is_like_json and len(requests) == 1 and requests[0].problem and not requests[0].elided:
        return None  # the parser says better what is wrong with it
    if requests:
        return _capture(file, requests, is_traffic=not is_like_json or any(own.url for own in requests))
    if not text.strip():
        raise UnreadableError("it is empty.")
    if not is_like_json and not re.search("[\udc80-\udcff]", text):
        raise UnreadableError(f"found no whole request or message list in this text. {GET_THE_REQUEST}")
    return None
