"""The faults of many files, as rows and as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from toolpairs.core.nodes import clean
from toolpairs.core.progress import measured
from toolpairs.diagnosis.findings import Diagnosis, Finding
from toolpairs.documents import Source, Unread

from .batch import Job, Unopened, told


class FindingRow(NamedTuple):
    source: str
    line: int | str = ""
    message: int | str = ""
    path: str = ""
    severity: str = ""
    rule: str = ""
    tool: str = ""
    call_id: str = ""
    text: str = ""
    cause: str = ""


_COLUMNS = ["index" if name == "message" else name for name in FindingRow._fields]
_NO_VERDICT = "can't tell"


def _tool_of(diagnosis: Diagnosis, finding: Finding) -> str:
    t = diagnosis.transcript
    return t.name(finding.piece) or t.name(diagnosis.pairing.call_of.get(finding.piece, finding.piece))


def finding_rows(source: Source, diagnosis: Diagnosis) -> Iterator[FindingRow]:
    for f in diagnosis.findings:
        line, tool = source.line_of(f.index) or "", _tool_of(diagnosis, f)
        yield FindingRow(
            source.label, line, f.index, f.path, f.severity, f.rule, tool, f.call_id or "", f.text, f.cause
        )
    for doubt in diagnosis.doubts:
        index = "" if doubt.message is None else doubt.message
        line = source.line_of(doubt.message) or ""
        yield FindingRow(source.label, line, index, doubt.path, _NO_VERDICT, text=doubt.text)


def all_rows(jobs: Sequence[Job], unopened: Sequence[Unopened], *, redact: bool) -> Iterator[FindingRow]:
    """Redacted files go by number, since their names may tell too much."""
    for number, (document, plan) in enumerate(measured(jobs, len(jobs)), 1):
        name = f"file {number}" if redact else document.name
        for entry in plan.shown(document).sources():
            if isinstance(entry, Unread):
                yield FindingRow(name, severity=entry.state, text=told(entry.reason, redact))
            else:
                yield from finding_rows(replace(entry, name=name), entry.diagnosis(plan.options))
    for number, file in enumerate(unopened, len(jobs) + 1):
        name = f"file {number}" if redact else file.name
        yield FindingRow(name, severity=Unread.state, text=told(file.reason, redact))


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that opens with one of these, also after a separator of its own locale."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])", r"\1'", clean(text))


def findings_csv(rows: Sequence[tuple[str | int, ...]]) -> bytes:
    out = io.StringIO()
    cells = ([as_cell(value) if isinstance(value, str) else value for value in row] for row in rows)
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows([_COLUMNS, *cells])
    return out.getvalue().encode("utf-8-sig")  # Excel needs the BOM to see UTF-8
