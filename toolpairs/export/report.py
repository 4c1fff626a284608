"""One HTML file that opens offline, makes no request, and holds the findings, the timeline and the fixed JSON."""

import base64
import hashlib
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from html import escape
from itertools import islice
from pathlib import PurePath

from toolpairs.core.errors import refusing_depth
from toolpairs.core.json_text import dump
from toolpairs.core.progress import measured
from toolpairs.core.words import joined
from toolpairs.diagnosis.verdict import dismiss, errors_in, lacks, overview, read_against, verdict
from toolpairs.timeline import asset, script
from toolpairs.timeline.payload import Payload
from toolpairs.timeline.steps import Steps
from toolpairs.timeline.view import Column, View

from .handover import Handover
from .snippet import error_text, snippet
from .summary import markdown

_MOST_LISTED = 500
_BATCH = 1000  # steps
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

CONTENTS = (
    "It holds the whole transcript: every message, argument and result, the rest of its request or log, and the error."
)
CONTENTS_REDACTED = "It holds only the structure: roles, ids, tool names, block types, the model and settings."


@dataclass(frozen=True)
class Report:
    html: bytes
    summary: str
    masked: str  # a sentence on the keys that were masked, if any
    has_errors: bool  # after the fix


@refusing_depth()
def build_report(handover: Handover) -> Report:
    plan, source = handover.plan, handover.source
    with ThreadPoolExecutor(1) as worker:  # one, so that chunks keep their order
        packed_fixed, packed_data = _packed([handover.data], worker), _packed(_data(handover), worker)
    js = script("report.js")
    digest = base64.b64encode(hashlib.sha256(js.encode()).digest()).decode()
    title = "Redacted transcript" if plan.redact else replace(source, name=PurePath(source.name).name).label
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} · toolpairs</title>
<style>{asset("timeline.css")}{asset("report.css")}</style>
{_body(handover, title)}
<script type="text/plain" id="report-data">{packed_data()}</script>
<script type="text/plain" id="fixed-data">{packed_fixed()}</script>
<script type="module">{js}</script>
</html>
"""
    summary = markdown(handover)
    return Report(page.encode(errors="backslashreplace"), summary, handover.masked, bool(handover.account.errors))


def _packed(chunks: Iterable[bytes], worker: Executor) -> Callable[[], str]:
    """The worker compresses each chunk while Python makes the next."""
    packer = zlib.compressobj(1, wbits=31)
    parts = worker.map(packer.compress, chunks)
    return lambda: base64.b64encode(b"".join([*parts, packer.flush()])).decode()


def _data(handover: Handover) -> Iterator[bytes]:
    """Yield a JSON array: the view, and then its steps, a batch at a time."""
    original = Steps(handover.repair.before)
    view = View(original, [Column("Before"), Column(f"After {handover.plan.strategy}", handover.repair)])
    payload = Payload(view)
    whole, notes = payload.whole(), []
    for pane, drawn in zip(view.panes, payload.panes, strict=True):
        by_line = {str(line): view.reasons(pane, line) for line, mark in enumerate(drawn["marks"]) if mark not in ". "}
        for row, findings in pane.steps.findings.items():
            by_line.setdefault(str(pane.lines[row]), []).extend(f"{f.rule}: {f.text} {f.cause}" for f in findings)
        notes.append(by_line)
    # Each preview stands beside its full text, where compression makes it all but free.
    previews, own = whole["table"].pop("previews"), [(original, row) for row in range(len(original))]
    rows = measured(zip(own + payload.extra, previews, strict=True), len(previews))
    start = view.line_of[original.first_fault()] if len(original) else 0
    yield b"[" + dump({"view": whole, "notes": notes, "start": start, "fileName": handover.file_name})
    while batch := [
        (list(map(tuple, steps.blocks(row))), dump(steps.raw(row), indent=True).decode(), preview)
        for (steps, row), preview in islice(rows, _BATCH)
    ]:
        yield b"," + dump(batch)
    yield b"]"


def _body(handover: Handover, title: str) -> str:
    plan, account, before = handover.plan, handover.account, handover.repair.before
    error, code = error_text(handover.source, plan), snippet(handover)
    reading = (
        ""
        if not error
        else f"<pre>{escape(error[:4000])}</pre><p>{escape(read_against(before).text or dismiss(error))}</p>"
    )
    findings = [
        (f.index, f.severity, f.rule, f"{f.text} {f.cause}") for f in sorted(before.findings, key=lambda f: f.severity)
    ]
    changes = [
        (c.index, c.action, c.rule, joined(": ", c.path if c.index is None else "", c.reason))
        if key == handover.source.key
        else (None, c.action, c.rule, f"{key or 'the main session'}, line {line}: {c.reason}")
        for key, line, c in account.changes
    ]
    left = [(f.index, f.severity, f.rule, f.text) for f in errors_in(handover.outcome.findings)]
    return f"""<header><div>
<div class="soft">{escape(joined(" · ", title, handover.scope, overview(before)))}</div>
<h1 class="{"sound" if before.is_sound else "error"}">{verdict(before)}</h1>
{f"<div>{lacks(before)}</div>" if lacks(before) else ""}
{f"<div>{step.sentence()}</div>" if (step := handover.source.step) else ""}
<div>After <b>{plan.strategy}</b>: {escape(account.recap())} {escape(account.remains())}</div>
</div><button id="save">Save the {"fixed " if account.is_sound else ""}JSON</button></header>
{reading}
<noscript>The timeline and the button need JavaScript.</noscript>
<main><div id="timeline"></div><aside id="detail" aria-live="polite"></aside></main>
{_table("Findings", "message", findings)}
{_table("Changes", "message", changes)}
{_table("Errors that remain", "fixed", left)}
{f"<h2>The same fix in code</h2><pre>{escape(code.code)}</pre>" if code else ""}
<p class="soft">Made by toolpairs. {CONTENTS_REDACTED if plan.redact else CONTENTS} {handover.masked}</p>"""


def _table(title: str, side: str, rows: Sequence[tuple[int | None, str, str, str]]) -> str:
    cells = [
        f"<tr><td>{'' if index is None else f'<a href=#{side}-{index}>message {index}</a>'}</td>"
        f'<td class="{kind}">{kind}</td><td>{rule}</td><td>{escape(text)}</td></tr>'
        for index, kind, rule, text in rows[:_MOST_LISTED]
    ]
    more = (
        f'<p class="soft">The timeline marks {len(rows) - _MOST_LISTED:,} more.</p>' if len(rows) > _MOST_LISTED else ""
    )
    return f"<h2>{title}</h2><table>{''.join(cells)}</table>{more}" if rows else ""
