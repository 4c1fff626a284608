"""Opens the report from running code, with no server."""

import sys
import tempfile
import webbrowser
from html import escape
from pathlib import Path

from toolpairs.core.json_text import as_text, load_text
from toolpairs.diagnosis.target import Options
from toolpairs.documents import Source
from toolpairs.documents.record import Record
from toolpairs.documents.single import JsonFile
from toolpairs.transcript.transcript import Transcript

from .handover import Handover
from .plan import Plan
from .report import build_report


def show_report(t: Transcript, options: Options, *, redact: bool) -> Path | None:
    """The page gets an object that can't be read as its repr."""
    t = Transcript(load_text(as_text(t.data)), t.format, t.home)
    source = Source("request.json" if t.home else "messages.json", t, known=options)
    page = build_report(Handover(JsonFile(Record.of(source)), source, Plan(options, redact=redact))).html
    if _is_in_a_notebook():
        _show_inline(page.decode())
        return None
    with tempfile.NamedTemporaryFile(prefix="toolpairs-", suffix=".html", delete=False) as file:  # only the user's
        file.write(page)
    path = Path(file.name)
    print(f"toolpairs: the report is at {path.as_uri()}", file=sys.stderr)
    webbrowser.open(path.as_uri())
    return path


def _is_in_a_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _show_inline(page: str) -> None:
    """The sandbox keeps the page away from the notebook's own session."""
    frame = (
        f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{escape(page)}" title="toolpairs report" '
        'style="width: 100%; height: 720px; border: 0"></iframe>'
    )
    sys.modules["IPython.display"].display({"text/html": frame, "text/plain": "A toolpairs report"}, raw=True)
