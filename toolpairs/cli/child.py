"""Runs the watched command as if nothing stood between it and its terminal."""

import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Lock

from .terminal import say

_MOST_HELD = 2000
_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_FROM_KEYS = [number for number in _ENDINGS if number.name in ("SIGINT", "SIGQUIT")]


class Notices:
    """Lines from any thread, which wait while a full-screen program has the terminal."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=_MOST_HELD)
        self._dropped = 0
        self._lock = Lock()

    def add(self, lines: Iterable[str]) -> None:
        with self._lock:
            for line in lines:
                self._dropped += len(self._lines) == _MOST_HELD
                self._lines.append(line)

    def show(self) -> None:
        with self._lock:
            lines = [f"({self._dropped:,} earlier lines are left out.)"] if self._dropped else []
            lines += self._lines
            self._lines.clear()
            self._dropped = 0
        for line in lines:
            say(line, err=True)


class Child:
    """A signal that would end this process goes to the command, or ends the wait that follows it."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._process: subprocess.Popen[bytes] | None = None
        self._signal = 0
        self.has_run = False

    @contextmanager
    def taking_signals(self) -> Iterator[None]:
        heeded = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
        before = {number: signal.signal(number, lambda number, _: self._on(number)) for number in heeded}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def run(self, command: Sequence[str], environ: Mapping[str, str]) -> int:
        """Return the exit status, as a shell would."""
        if self._signal:
            return 128 + self._signal
        try:
            self._process = subprocess.Popen(command, env=environ, close_fds=False)  # ours aren't inheritable
        except OSError as error:
            say(f"toolpairs: {command[0]}: {error.strerror}.", err=True)
            return 127 if isinstance(error, FileNotFoundError) else 126
        while (status := self._process.poll()) is None:
            if not _terminal_is_raw():
                self._notices.show()
            time.sleep(0.05)
        self._process, self.has_run = None, True
        return status if status >= 0 else 128 - status

    @property
    def is_told_to_end(self) -> bool:
        return bool(self._signal)

    def wait_for_signal(self, unless: Event | None = None) -> None:
        while not (self._signal or (unless and unless.is_set())):
            self._notices.show()
            time.sleep(0.05)

    def _on(self, number: int) -> None:
        if self._process and number in _FROM_KEYS and _is_in_foreground():
            return  # the terminal has sent it to the command too
        self._signal = number
        if self._process:
            self._process.send_signal(number)


def _is_in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _terminal_is_raw() -> bool:
    if sys.platform == "win32":  # where there is no telling
        return sys.stderr.isatty()
    import termios

    with suppress(termios.error, OSError):
        return not termios.tcgetattr(sys.stderr)[3] & termios.ICANON
    return False
