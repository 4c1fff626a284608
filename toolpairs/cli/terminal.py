"""Everything that reaches the terminal passes through here, so that no transcript can steer it."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from stat import S_ISFIFO
from threading import RLock
from typing import BinaryIO, TextIO

from toolpairs.core.progress import Progress, reporting
from toolpairs.core.words import STEERING, printable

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
    """The reader of a pipe may write to the same terminal, and nothing can make way for that."""
    is_alone = sys.stderr.isatty() and not S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return reporting(_status.show) if is_alone else nullcontext()
