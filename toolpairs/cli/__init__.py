"""The command line: it parses, calls the library and prints. Each command is a module with a `command`."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import TextIO, cast

import click

from toolpairs.core.errors import RefusedError, ToolpairsError, UsageError, refusing_depth

from .terminal import say, showing_progress

_COMMANDS = ("check", "fix", "report", "replay", "watch")


def main(argv: Sequence[str] | None = None) -> int:
    thresholds = gc.get_threshold()
    sys.stderr = sys.stderr or _nowhere("w")
    sys.stdin = sys.stdin or _nowhere("r")
    if sys.stdout is None:
        _complain("standard output is closed.")
        return 2
    try:
        with refusing_depth(), showing_progress():
            status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        name = error.ctx.command_path if error.ctx else "toolpairs"
        _complain(f"{error.format_message()} See `{name} --help`.")
        return 2
    except ToolpairsError as error:
        _complain(str(error))
        return 1 if isinstance(error, RefusedError) else 2
    except BrokenPipeError:
        _give_up_output()
        return 141
    except OSError as error:
        _complain(f"{error.filename or 'output'}: {error.strerror}.")
        _give_up_output()
        return 2
    except MemoryError:
        _complain("there is not enough memory for this input.")
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        gc.set_threshold(*thresholds)
    return status


def _nowhere(mode: str) -> TextIO:
    """Stands in for a standard stream that was closed."""
    return cast(TextIO, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123


def _give_up_output() -> None:
    """If what is left can't be written, Python would complain once more on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _complain(text: str) -> None:
    with suppress(OSError):
        say(f"toolpairs: {text if len(text) < 1500 else f'{text[:300]}…{text[-300:]}'}", err=True)


def _run(words: list[str]) -> int:
    module, name = "launch", "toolpairs"
    if words and words[0] in _COMMANDS:
        module = words.pop(0)
        name = f"toolpairs {module}"
        gc.set_threshold(2_000_000)  # parsed JSON has no cycles, and scanning it again and again doubles the time
        atexit.register(gc.freeze)  # nor is a last scan of any use
    elif words and words[0].isalpha() and not os.path.exists(words[0]):  # noqa: PTH110
        raise UsageError(f"{words[0]} is no file, folder or command. The commands are {', '.join(_COMMANDS)}.")
    command: click.Command = import_module(f"{__name__}.{module}").command
    with command.make_context(
        name, _checked(words, command), help_option_names=["-h", "--help"], max_content_width=120
    ) as context:
        return int(command.invoke(context))


def _checked(words: list[str], command: click.Command) -> list[str]:
    """Click would take the next option for a missing value, so that `--model $UNSET --redact` would not redact."""
    takes_value = {
        name: not own.is_flag for own in command.params if isinstance(own, click.Option) for name in own.opts
    }
    end = words.index("--") if "--" in words else len(words)  # what follows is not ours to read
    for word, following in pairwise(words[:end]):
        if takes_value.get(word) and following.partition("=")[0] in takes_value:
            raise UsageError(f"{word} needs a value.")
    return [f"-o{word[3:]}" if word.startswith("-o=") else word for word in words[:end]] + words[end:]
