"""The .env files that a command may load. A variable that is already set hides the one in such a file."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from dotenv import dotenv_values

_NAMES = (".env", ".env.local", ".env.development", ".env.development.local")


class Dotenv(NamedTuple):
    values: Mapping[str, str | None]
    is_named: bool  # by the command


Dotenvs = Mapping[str, Dotenv]  # by its path


def dotenvs_of(command: Sequence[str], folder: Path) -> Dotenvs:
    """Those that the command names, and the nearest above the working folder and above its script or module."""
    files = [folder / word.rpartition("=")[2] for word in command]
    files = list(filter(os.path.isfile, files))
    modules = [
        folder / word.partition(":")[0].replace(".", "/") for word in command if re.fullmatch(r"\w[\w.:]*", word)
    ]
    starts = [folder, *modules, *(path.parent for path in (*files, *modules))]
    named = [path.resolve() for path in files if re.search(r"\.env(\.|$)", path.name)]
    near = [path.resolve() for start in filter(os.path.isdir, starts) for path in _nearest(start.resolve())]
    return {str(path): Dotenv(_values_in(path), path in named) for path in dict.fromkeys([*named, *near])}


def _nearest(start: Path) -> Iterator[Path]:
    for folder in (start, *start.parents):
        yield from (found := list(filter(os.path.isfile, (folder / name for name in _NAMES))))
        if folder / ".env" in found:
            return


def _values_in(path: Path) -> Mapping[str, str | None]:
    try:
        return dotenv_values(stream=StringIO(path.read_text(encoding="utf-8-sig", errors="replace")))
    except OSError:  # then the command can't read it either
        return {}
