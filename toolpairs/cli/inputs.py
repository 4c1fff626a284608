"""Where the commands read from."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

import click

from toolpairs.core.errors import UnreadableError
from toolpairs.core.progress import doing, measured
from toolpairs.diagnosis.target import Options
from toolpairs.documents import Document, Source, Unread, files_in, most_telling, open_document, open_path

from .terminal import say


@doing("Reading")
def open_input(name: str) -> Document:
    return _noted(_open(name))


def _noted(document: Document) -> Document:
    for note in document.notes:
        say((f"{document.name}: {note}", "soft"), err=True)
    return document


def is_folder(name: str) -> bool:
    """Unlike `Path.is_dir`, this takes a name that is too long to be one."""
    return os.path.isdir(name)  # noqa: PTH112


def entries_in(paths: Sequence[str]) -> Iterator[Source | Unread]:
    for path in measured(paths, len(paths)):
        names = list(map(str, files_in(Path(path)))) if is_folder(path) else [path]
        if not names:
            yield Unread(f"{path}: this folder has no JSON, JSONL, HAR, log or text files.")
        for name in measured(names, len(names)):
            try:
                yield from _noted(_open(name)).sources()
            except UnreadableError as error:
                yield Unread(str(error))


@doing("Checking")
def pick(document: Document, options: Options) -> Source:
    source = most_telling(document.sources(), options)
    if source is None:
        raise UnreadableError(f"{document.name}: none of its lines is a transcript.")
    if source.place:
        say((f"Using {source.label}.", "soft"), err=True)
    return source


def _open(name: str) -> Document:
    path = Path(name)
    if name != "-" and (os.path.isfile(name) or is_folder(name) or not os.path.exists(name)):  # noqa: PTH110, PTH113
        return open_path(path)
    # A pipe can be read only once, and a dataset may not fit in memory.
    spool = cast(BinaryIO, click.get_current_context().with_resource(tempfile.SpooledTemporaryFile(32 << 20)))  # noqa: SIM115
    # Whatever writes to it may be using the terminal.
    with doing(""), nullcontext(sys.stdin.buffer) if name == "-" else path.open("rb") as stream:
        shutil.copyfileobj(stream, spool)

    def rewound() -> AbstractContextManager[BinaryIO]:
        spool.seek(0)
        return nullcontext(spool)

    return open_document("standard input" if name == "-" else name, rewound)
