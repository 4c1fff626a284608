"""JSON Lines with a row of training data or a batch request on each. It is streamed, a line at a time."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace

from toolpairs.core.errors import RefusedError, UnreadableError
from toolpairs.core.json_text import dump
from toolpairs.core.nodes import objects
from toolpairs.formats.recognition import is_transcript

from .base import REDACTED_LINE, Aside, Document, Reviser, Source, Unread, Writing
from .capture import Capture
from .captures import requests_in_json
from .captures.credentials import has_credentials
from .parsing import parse, with_ending_of
from .record import Record
from .repeats import collapsed_by_loading
from .single import JsonFile

Row = Record | Capture | Unread


class Dataset(Document):
    kind = "dataset"
    is_streamed = True

    def __init__(self, name: str, lines: Callable[[], Iterable[bytes]]) -> None:
        super().__init__(name)
        self._lines = lines

    def _read(self) -> Iterator[tuple[bytes, Row | None]]:
        for number, line in enumerate(self._lines(), 1):
            yield line, None if line.isspace() else self._row(line, number)

    def _row(self, line: bytes, number: int) -> Row:
        try:
            record = Record(self.name, parse(line, first_line=number), number)
        except UnreadableError as error:
            return Unread(f"{self.name}, {error}")
        if not record.sources:
            return Unread(f"{self.name}, line {number}: this holds no transcript in a format that toolpairs knows.")
        # A dump may have its first key in a line past those that told the kind.
        if has_credentials(objects([record.value]), [slot.transcript for slot in record.slots]):
            requests = requests_in_json(record.value, is_transcript)
            return Capture.of(self.name, [replace(own, line=number) for own in requests]) if requests else record
        return record

    def sources(self) -> Iterator[Source | Unread]:
        for _, row in self._read():
            if isinstance(row, Record):
                yield from row.sources
                yield from row.unread_rows()
            elif isinstance(row, Capture):
                yield from row.sources()
            elif row:
                yield row

    def write(self, revise: Reviser) -> Writing:
        for line, row in self._read():
            if isinstance(row, Record):
                yield from row.unread_rows()
                line = yield from _rewritten(line, row, revise)
            elif isinstance(row, Capture):
                yield from row.write_lines(revise)
                continue
            elif row:
                yield row
            yield line

    def only(self, source: Source) -> Document:
        return JsonFile(Record.of(source))

    def redacted(self, error: str | None = None) -> "Dataset":
        return _RedactedDataset(self.name, self._lines, error)


def _rewritten(line: bytes, row: Record, revise: Reviser) -> Generator[Aside, None, bytes]:
    value, asides = row.rewritten(revise)
    if value is row.value:
        return line
    yield from asides
    yield from (Aside(row.sources[0], change) for change in collapsed_by_loading(line, row.value))
    return with_ending_of(line, dump(value))


class _RedactedDataset(Dataset):
    def __init__(self, name: str, lines: Callable[[], Iterable[bytes]], error: str | None) -> None:
        super().__init__(name, lines)
        self._error = error

    def _read(self) -> Iterator[tuple[bytes, Row | None]]:
        for line, row in super()._read():
            if isinstance(row, Capture):
                row = row.redacted(self._error)
            elif isinstance(row, Record):
                try:
                    row = row.redacted(self._error)
                except RefusedError as refusal:
                    row = Unread(f"{self.name}, line {row.line}: {refusal}")
            yield (dump(row.value) if isinstance(row, Record) else REDACTED_LINE if row else line), row
