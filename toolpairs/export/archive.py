"""Many files, fixed, as one download."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import PureWindowsPath

from toolpairs.core.errors import NotUnderstoodError, RefusedError
from toolpairs.core.nodes import clean
from toolpairs.core.progress import measured
from toolpairs.core.secrets import without_secrets
from toolpairs.core.words import joined
from toolpairs.documents import Document

from .account import Account
from .batch import Job, Unopened, told
from .naming import fixed_name, stem_of
from .outcome import export
from .plan import Plan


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
        stem = "transcript" if plan.redact else clean(stem_of(document))
        events = plan.shown(document).written(lambda _: None)
        data = b"".join(event for event in events if isinstance(event, bytes))
        return f"{stem}.unrepaired{document.suffix}", data, [told(str(refusal), plan.redact)]
    notes = [f"{account.recap()} {account.remains()}"]
    for key, line, change in account.changes:
        place = joined(", ", f"line {line}" if line else "" if plan.redact else key, change.path)
        notes.append(joined(": ", joined(" ", change.action, place), change.reason))
    notes += [told(reason, plan.redact) for reason in account.untouched]
    return fixed_name(document, plan, account), data, notes


def _as_it_came(file: Unopened, redact: bool) -> tuple[str, bytes | None, list[str]]:
    if redact:
        return "unreadable", None, ["Left out, since what can't be read can't be redacted."]
    text = file.content().decode(errors="surrogateescape")
    safe, path = without_secrets(text), PureWindowsPath(clean(file.name))
    notes = [without_secrets(file.reason), *(["Masked what looks like a credential."] if safe != text else [])]
    return f"{path.stem}.unreadable{path.suffix}", safe.encode(errors="surrogateescape"), notes
