"""Many files at once: their faults as rows, and everything fixed as one download."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import NamedTuple

from toolpairs.core.errors import NotUnderstoodError, RefusedError
from toolpairs.core.nodes import clean
from toolpairs.core.progress import measured
from toolpairs.core.secrets import without_secrets
from toolpairs.core.words import joined
from toolpairs.diagnosis.findings import Diagnosis, Finding
from toolpairs.documents import Document, Source, Unread
from toolpairs.documents.packing import unpacked_name

from .account import Account
from .outcome import export, fixed_suffix
from .plan import Plan

Job = tuple[Document, Plan]


class Unopened(NamedTuple):
    """A file that could not be read at all."""

    name: str
    reason: str
    content: Callable[[], bytes]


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


def tool_of(diagnosis: Diagnosis, finding: Finding) -> str:
    t = diagnosis.transcript
    return t.name(finding.piece) or t.name(diagnosis.pairing.call_of.get(finding.piece, finding.piece))


def finding_rows(source: Source, diagnosis: Diagnosis) -> Iterator[FindingRow]:
    for f in diagnosis.findings:
        line, tool = source.line_of(f.index) or "", tool_of(diagnosis, f)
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
                yield FindingRow(name, severity=entry.state, text=_reason(entry.reason, redact))
            else:
                yield from finding_rows(replace(entry, name=name), entry.diagnosis(plan.options))
    for number, file in enumerate(unopened, len(jobs) + 1):
        name = f"file {number}" if redact else file.name
        yield FindingRow(name, severity=Unread.state, text=_reason(file.reason, redact))


def _reason(reason: str, redact: bool) -> str:
    """A reason names the file, and may quote the provider's error."""
    line = re.search(r"\b(?:line|row|request) \d+", reason)
    return joined(": ", line[0] if line else "", "not read or not repaired.") if redact else without_secrets(reason)


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that opens with one of these, also after a separator of its own locale."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])", r"\1'", clean(text))


def findings_csv(rows: Sequence[tuple[str | int, ...]]) -> bytes:
    out = io.StringIO()
    cells = ([as_cell(value) if isinstance(value, str) else value for value in row] for row in rows)
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows([_COLUMNS, *cells])
    return out.getvalue().encode("utf-8-sig")  # Excel needs the BOM to see UTF-8


def _stem(document: Document) -> str:
    return PureWindowsPath(unpacked_name(document.name)).stem


def fixed_name(document: Document, plan: Plan, account: Account) -> str:
    """A file is called fixed only if it is."""
    stem = "transcript" if plan.redact else _stem(document) or "transcript"
    strategy = "" if plan.strategy in ("recover", "none") else plan.strategy
    if account.is_sound:
        state = "" if strategy or not account.changes else "fixed"
    else:
        state = "still-broken" if account.errors else "partly-checked"
    tags = {strategy: True, state: True, "trimmed": plan.budget, "chat": plan.to_chat, "redacted": plan.redact}
    return joined(".", clean(stem), *(tag for tag, applies in tags.items() if applies)) + fixed_suffix(document, plan)


def fixed_archive(jobs: Sequence[Job], unopened: Sequence[Unopened] = (), *, redact: bool = False) -> bytes:
    """Zip every file, with a list of all that was changed, omitted or left."""
    files = [_fixed(*job) for job in measured(jobs, len(jobs))] + [_as_it_came(file, redact) for file in unopened]
    notes, out = [], io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, (own_name, data, own_notes) in enumerate(files, 1):
            name = f"{number}-{own_name}" if len(files) > 1 else own_name
            notes += [f"{name}: {note}\n" for note in own_notes]
            if data is not None:
                archive.writestr(name, data)
        archive.writestr("changes.txt", "".join(notes).encode(errors="replace"))
    return out.getvalue()


def _fixed(document: Document, plan: Plan) -> tuple[str, bytes | None, list[str]]:
    account = Account()
    try:
        data = b"".join(export(document, plan, account.add))
    except (RefusedError, NotUnderstoodError) as refusal:
        stem = "transcript" if plan.redact else clean(_stem(document))
        events = plan.shown(document).written(lambda _: None)
        data = b"".join(event for event in events if isinstance(event, bytes))
        return f"{stem}.unrepaired{document.suffix}", data, [_reason(str(refusal), plan.redact)]
    notes = [f"{account.recap()} {account.remains()}"]
    for key, line, change in account.changes:
        place = joined(", ", f"line {line}" if line else "" if plan.redact else key, change.path)
        notes.append(joined(": ", joined(" ", change.action, place), change.reason))
    notes += [_reason(reason, plan.redact) for reason in account.untouched]
    return fixed_name(document, plan, account), data, notes


def _as_it_came(file: Unopened, redact: bool) -> tuple[str, bytes | None, list[str]]:
    if redact:
        return "unreadable", None, ["Left out, since what can't be read can't be redacted."]
    text = file.content().decode(errors="surrogateescape")
    safe, path = without_secrets(text), PureWindowsPath(clean(file.name))
    notes = [without_secrets(file.reason), *(["Masked what looks like a credential."] if safe != text else [])]
    return f"{path.stem}.unreadable{path.suffix}", safe.encode(errors="surrogateescape"), notes
