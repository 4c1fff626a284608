"""Logs with one record a line. Lines that need no repair come back byte for byte."""

from abc import abstractmethod
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import ClassVar, NamedTuple, Self

from toolpairs.api.repairing import Repair
from toolpairs.core.alignment import out_of_place
from toolpairs.core.errors import RefusedError, UnreadableError
from toolpairs.core.json_text import dump
from toolpairs.core.nodes import Json, Node, objects, word
from toolpairs.core.words import counted
from toolpairs.diagnosis.target import Options
from toolpairs.formats.structure import Shape
from toolpairs.repair.revision import Change
from toolpairs.transcript.pairing import Pairing
from toolpairs.transcript.transcript import Transcript

from .base import OUTER_PART, REDACTED_LINE, Aside, Document, Reviser, Source, Writing
from .parsing import parse, with_ending_of
from .redaction import Exemptions, Redactor
from .repeats import collapsed_by_loading, may_repeat_keys

_PASSED_OVER = "this seems to hold a message, in a line of a type that toolpairs doesn't know."


class PlacedMessage(NamedTuple):
    """A message of a mended history. `origin` is the index that it had; `stays` if it has kept its place."""

    message: Json
    origin: int | None
    stays: bool


@dataclass
class LineEdits:
    """By line index: the record that replaces a line (None drops it), and the records that follow it."""

    records: dict[int, Node | None] = field(default_factory=dict)
    after: dict[int, list[Node]] = field(default_factory=lambda: defaultdict(list))
    thorough: bool = False  # the least edits did not read back as they should


def records_in(lines: list[bytes]) -> tuple[dict[int, Node], list[str], list[str]]:
    """Return the records by their line's index, then what is wrong with lines before the last, and with the last."""
    records: dict[int, Node] = {}
    damaged, torn = [], []
    for index, line in enumerate(lines):
        try:
            value = None if line.isspace() else parse(line, first_line=index + 1)
            if isinstance(value, dict):
                records[index] = value
            elif objects(value):
                damaged.append(f"line {index + 1}: this is a list of entries, where one entry should be.")
        except UnreadableError as error:
            if index < len(lines) - 1:
                damaged.append(str(error))
            else:
                torn.append(f"line {index + 1}: the last line is torn, probably by a crash.")
    return records, damaged, torn


class LineLog(Document):
    own_openings: ClassVar[tuple[str, ...]] = ()  # that tell the agent's own texts from the user's

    def __init__(self, name: str, lines: list[bytes], records: dict[int, Node] | None = None) -> None:
        """`records` spares parsing the lines, where they are already known."""
        super().__init__(name)
        self.lines = lines
        self.records, self.damaged, torn = records_in(lines) if records is None else (records, [], [])
        self.notes += [f"{problem} It is kept as it is." for problem in (*self.damaged, *torn)]
        self._sources = list(self.read())
        self._array: bytes | None = None  # the file, if that is an array of the records; empty for a twin of one

    @classmethod
    def of_array(cls, name: str, records: list[Node], original: bytes) -> Self:
        log = cls(name, list(map(dump, records)), dict(enumerate(records)))
        log._array, log.suffix = original, ".json"
        log.notes.append("This is a log that was saved as an array, so its entries are counted as lines.")
        return log

    @abstractmethod
    def read(self) -> Iterator[Source]: ...

    @abstractmethod
    def edit(self, source: Source, steps: list[PlacedMessage], edits: LineEdits) -> None:
        """Record the edits that turn a source's lines into these steps."""

    @property
    @abstractmethod
    def shape(self) -> Shape:
        """What is structure in a record."""

    def hides_a_message(self, record: Node) -> bool:
        """Say whether a line of a type that is passed over seems to be part of the history."""
        return False

    def source(self, transcript: Transcript, indexes: list[int], place: str = "", model: str = "") -> Source:
        lines = [index + 1 for index in indexes]
        unread = (
            f"line {index + 1}: {_PASSED_OVER}" for index, own in self.records.items() if self.hides_a_message(own)
        )
        known = Options(model=model or None, saved=True, unread=tuple(islice(unread, 5)) if not place else ())
        return Source(self.name, transcript, place, lines, known, is_beside=bool(place))

    def left_behind(self, source: Source) -> list[Change]:
        if source is not self._sources[0]:
            return []
        used = {line for own in self._sources for line in own.lines or ()}
        others = sum(number not in used and not line.isspace() for number, line in enumerate(self.lines, 1))
        reason = f"Left out {counted(others, 'line')} that the history does not come from."
        return [Change(OUTER_PART, "dropped", None, "", None, reason, lost=True)] if others else []

    def sources(self) -> Iterator[Source]:
        return iter(self._sources)

    def write(self, revise: Reviser) -> Writing:
        revised = [(source, own) for source in self._sources if (own := revise(source)) and own.is_changed]
        if not revised:
            yield b"".join(self.lines)
            return
        for thorough in (False, True):
            edits = LineEdits(thorough=thorough)
            for source, repair in revised:
                self.edit(source, _steps(repair), edits)
            asides = [Aside(revised[0][0], change) for change in self.finish(edits)]
            written = self._edited(edits)
            if written._reads_as(self._sources, {id(source): repair for source, repair in revised}):
                break
        else:
            raise RefusedError(
                f"This {self.kind} can't be written so that it reads back as repaired, so nothing was written. "
                "`--to openai-chat` exports the repaired history by itself."
            )
        yield from asides
        yield from (Aside(revised[0][0], change) for change in self._collapsed(list(edits.records)))
        yield b"".join(written.lines)

    def _collapsed(self, rewritten: list[int]) -> Iterator[Change]:
        lines, records = [self.lines[index] for index in rewritten], [self.records[index] for index in rewritten]
        if may_repeat_keys(b"".join(lines), records):
            for index, line, record in zip(rewritten, lines, records, strict=True):
                for change in collapsed_by_loading(line, record):
                    yield replace(change, path=f"line {index + 1}, {change.path}")

    def written(self, revise: Reviser) -> Writing:
        if self._array is None:
            return super().written(revise)
        return self._written_as_array(revise, self._array)

    def _written_as_array(self, revise: Reviser, original: bytes) -> Writing:
        for event in self.write(revise):
            if not isinstance(event, bytes):
                yield event
            elif original and event == b"".join(self.lines):
                yield original
            else:
                collapsed = collapsed_by_loading(original, list(self.records.values())) if original else []
                yield from (Aside(self._sources[0], change) for change in collapsed)
                yield b"[\n" + b",\n".join(event.splitlines()) + b"\n]\n"

    def finish(self, edits: LineEdits) -> list[Change]:
        """Add the edits that the file as a whole needs after those of its sources, and list them."""
        return []

    def _edited(self, edits: LineEdits) -> Self:
        own_lines = {id(self.records[index]): self.lines[index] for index in edits.records}
        old_records = list(map(self.records.get, range(len(self.lines))))
        lines: list[bytes] = []
        records: list[Node | None] = []
        done = 0
        for index in [*sorted({*edits.records, *edits.after}), len(self.lines)]:
            kept, done = slice(done, index if index in edits.records else index + 1), index + 1
            lines += self.lines[kept]
            records += old_records[kept]
            for record in (edits.records.get(index), *edits.after.get(index, ())):
                if isinstance(record, dict):
                    if lines and not lines[-1].endswith(b"\n"):
                        lines[-1] += b"\n"
                    if line := own_lines.get(id(record)):
                        lines.append(line.removeprefix(BOM_UTF8).rstrip(b"\n") + b"\n")
                    else:
                        lines.append(with_ending_of(self.lines[max(index, 0)], dump(record)))
                    records.append(record)
        return type(self)(self.name, lines, {index: own for index, own in enumerate(records) if own is not None})

    def _reads_as(self, sources: list[Source], repairs: dict[int, Repair]) -> bool:
        """Say whether this log holds the histories that were promised."""
        promised = [repairs[id(own)].transcript if id(own) in repairs else own.transcript for own in sources]
        promised = [t for t in promised if t.messages]
        found = [own.transcript for own in self._sources if own.transcript.messages]
        is_same = [t.messages for t in found] == [t.messages for t in promised]
        return is_same or sorted(map(_outline, found)) == sorted(map(_outline, promised))

    def redacted(self, error: str | None = None) -> Self:
        times = sorted({word(record.get("timestamp")) for record in self.records.values()})
        redactor = Redactor(
            (source.transcript for source in self._sources),
            Exemptions(self._sources[0].refused_key(error), times, self.own_openings),
        )
        lines = [
            dump(redactor.scrub(self.records[index], self.shape))
            if index in self.records
            else line
            if line.isspace()
            else REDACTED_LINE
            for index, line in enumerate(self.lines)
        ]
        return self.twin_from(lines, is_redacted=True)

    def twin_from(self, lines: list[bytes], *, is_redacted: bool = False) -> Self:
        """Return the log that these lines make, which differ from this one's only in their texts."""
        twin = type(self)(self.name, lines)
        pairs = zip(twin._sources, self._sources, strict=False)
        twin._sources = [replace(own, real=real, is_redacted=is_redacted or real.is_redacted) for own, real in pairs]
        if self._array is not None:
            twin._array, twin.suffix = b"", self.suffix
        return twin


def _outline(t: Transcript) -> tuple[list[str], list[str], list[int]]:
    """What a history has, and what is wrong with its pairs. An agent may read one turn's lines in another order."""
    pairing = Pairing(t)
    faults = (pairing.dangling, pairing.orphans, pairing.displaced, pairing.duplicates)
    return sorted(t.kinds), sorted(filter(None, t.ids)), list(map(len, faults))


def _steps(repair: Repair) -> list[PlacedMessage]:
    origins = repair.message_origins
    moved = out_of_place(origins)
    return [
        PlacedMessage(message, origins[at], at not in moved) for at, message in enumerate(repair.transcript.messages)
    ]
