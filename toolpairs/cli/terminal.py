"""Everything that reaches the terminal passes through here, so that no transcript can steer it."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from threading import RLock
from typing import BinaryIO, TextIO

from toolpairs.core.progress import Progress, reporting
from toolpairs.core.words import STEERING, joined, printable
from toolpairs.diagnosis.findings import Finding
from toolpairs.documents import Source
from toolpairs.repair.revision import Change

MOST_LISTED = 40
_CONTROLS_IN_JSON = re.compile(f"[\x00-\x08\x0b\x0c\x0e-\x1f{STEERING}]|\r(?!\n)")
_COLOURS = {
    "error": "1;31",
    "warning": "33",
    "sound": "1;32",
    "soft": "2",
    "strong": "1",
    "added": "32",
    "removed": "31",
}


class _StatusLine:
    """The last line of the terminal, which makes way for all other output."""

    def __init__(self) -> None:
        self._width = 0
        self._lock = RLock()

    def show(self, progress: Progress | None) -> None:
        text = str(progress).replace("…", "...") if progress else ""  # for a terminal of any encoding
        with self._lock, suppress(OSError):
            if text or self._width:
                print(f"\r{'':{self._width}}\r{text}", end="", file=sys.stderr, flush=True)
            self._width = len(text)

    @contextmanager
    def cleared(self) -> Iterator[None]:
        with self._lock:
            self.show(None)
            yield


_status = _StatusLine()


def say(*spans: str | tuple[str, str], err: bool = False, end: str = "\n") -> None:
    """Print one line. A span is a text, or a text and its style."""
    stream = sys.stderr if err else sys.stdout
    is_coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    line = ""
    for span in spans:
        text, style = (span, "") if isinstance(span, str) else span
        text = printable(text)
        line += f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if style and is_coloured else text
    _write(stream, line + end)


def say_lines(text: str) -> None:
    """Print a text with its line breaks, at once."""
    *lines, last = text.split("\n")
    for line in lines:
        say(line)
    say(last, end="")
    sys.stdout.flush()


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        with _status.cleared() if stream.isatty() else nullcontext():
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
    except BrokenPipeError:
        if stream is not sys.stderr:  # that nobody reads the notes is no reason to leave a file unwritten
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def write_data(chunks: Iterable[bytes], stream: BinaryIO) -> None:
    """On a terminal, control characters are spelled as JSON escapes, which mean the same."""
    if not stream.isatty():
        stream.writelines(chunks)
        return
    for chunk in chunks:
        with _status.cleared():
            stream.write(printable(chunk.decode(errors="replace"), _CONTROLS_IN_JSON).encode())
            stream.flush()


def showing_progress() -> AbstractContextManager[None]:
    return reporting(_status.show) if sys.stderr.isatty() else nullcontext()


def _place(source: Source, index: int | None, path: str) -> str:
    return f"line {source.lines[index]}, message {index}" if source.lines and index is not None else path


def show_findings(source: Source | None, findings: list[Finding], *, err: bool = False) -> None:
    explained = set()
    for finding in sorted(findings, key=lambda finding: finding.severity)[:MOST_LISTED]:
        place = _place(source, finding.index, finding.path) if source else finding.path
        say("  ", (f"{finding.severity:<8}", finding.severity), (finding.rule, "strong"), f" at {place}", err=err)
        say(f"          {finding.text}", err=err)
        if (finding.rule, finding.cause) not in explained:
            explained.add((finding.rule, finding.cause))
            for label, text in ((finding.cause_title, finding.cause), ("The provider's wording", finding.answer)):
                if text:
                    say((f"          {label}: {text}", "soft"), err=err)
    if len(findings) > MOST_LISTED:
        say((f"  and {len(findings) - MOST_LISTED:,} more; `toolpairs check --json` lists them all", "soft"), err=err)


def show_changes(source: Source, changes: list[Change]) -> None:
    for change in changes:
        place = _place(source, change.index, change.path)
        say(f"  {change.action:<7} {joined(': ', place, change.reason)} ", (f"({change.rule})", "soft"), err=True)


def show_diff(title: str, lines: Iterable[str]) -> None:
    say((f"--- {title}", "strong"))
    say((f"+++ {title}, fixed", "strong"))
    for line in lines:
        say((line, {"+": "added", "-": "removed", "@": "soft"}.get(line[0], "")))
