"""Brings files, pasted text and samples into a visitor's workspace."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath

import streamlit as st

from toolpairs.core.app_files import FILE_VARIABLE, SAMPLES
from toolpairs.core.errors import UnreadableError
from toolpairs.core.json_text import decode
from toolpairs.core.progress import doing, measured
from toolpairs.diagnosis.verdict import holds_ids
from toolpairs.documents import files_in, open_bytes
from toolpairs.export.batch import Unopened
from toolpairs.providers.error_text import read_error

from .files import File
from .state import workspace

FIRST_SAMPLE = "long-agent-run"
_LONGEST_ERROR = 100_000  # bytes

Upload = tuple[str, Callable[[], bytes]]


@doing("Reading")
def load(uploads: Iterable[Upload]) -> None:
    """Load what can be read. If that is nothing, say why and keep what was loaded."""
    space, files, unopened, given = workspace(), [], [], ""
    named = list(_named_apart(uploads))
    for name, content in measured(named, len(named)):
        try:
            files.append(File(open_bytes(name, data := content())))
        except OSError as error:
            unopened.append(Unopened(name, f"{name}: {error.strerror}.", bytes))
        except UnreadableError as refusal:
            if text := _error_in(data, is_alone=len(named) == 1):
                given = text
            else:
                unopened.append(Unopened(name, str(refusal), content))
    st.session_state.refusal = ""
    if given and not files and not unopened:
        give_error(given)
        return
    _pass_error_on(files, given or space.lone_error, is_awaited=True)
    if space.entries and not space.sample and not any(file.options.error for file in files):
        _pass_error_on(files, space.file.options.error or "", is_awaited=False)
    try:
        space.load(files, unopened)
    except UnreadableError as refusal:
        st.session_state.refusal = str(refusal)
        return
    st.session_state.to_chat = False


def _error_in(data: bytes, *, is_alone: bool) -> str:
    """Among other files, notes that merely speak of calls and results are not taken for the error."""
    text = decode(data, "replace").strip() if len(data) < _LONGEST_ERROR else ""
    error = None if "\0" in text else read_error(text)  # a database may hold the errors of its runs
    return text if error and (is_alone or error.wordings or error.call_ids or error.indexes) else ""


def _named_apart(uploads: Iterable[Upload]) -> Iterator[Upload]:
    seen: Counter[str] = Counter()
    for name, content in uploads:
        seen[name] += 1
        suffix = PurePath(name).suffix
        yield name if seen[name] == 1 else f"{name.removesuffix(suffix)} ({seen[name]}){suffix}", content


def _pass_error_on(files: list[File], text: str, *, is_awaited: bool) -> None:
    """An error goes only to a file that has its id. One without an id goes to the one file that it has waited for."""
    if not (text and (error := read_error(text))):
        return
    holders = [file for file in files if any(holds_ids(source.transcript, error) for source in file.sources)]
    if not error.call_ids and is_awaited and len(files) == 1:
        holders = files
    if holders:
        holders[0].set(error=text)
    elif is_awaited and files:
        st.session_state.notice = "Nothing that was loaded has the id in the error, so the error is not applied."


def give_error(text: str) -> None:
    """Give an error to the transcript that has its id, or else to the chosen one."""
    space = workspace()
    if not space.entries:
        load_sample(FIRST_SAMPLE)
    file, source = space.holder_of(text) or space.entries[space.chosen]
    if file is not space.file and space.file.options.error != st.session_state.get(space.file.key("error")):
        space.file.set(error=space.file.options.error)  # its box was only where the error was typed
    file.set(error=text or None)
    space.choose(source)


def load_bytes(name: str, data: bytes) -> None:
    load([(name, lambda: data)])


def load_pasted() -> None:
    load_bytes("pasted", st.session_state.pasted.encode(errors="replace"))
    if not st.session_state.refusal:
        st.session_state.update(pasted="", pasting=False)


def samples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SAMPLES.glob("*.json*"))}


def load_sample(name: str) -> None:
    space, path = workspace(), samples()[name]
    beside = path.with_suffix(".error")
    error = beside.read_text(encoding="utf-8").strip() if beside.exists() else ""
    file = File(open_bytes(path.name, path.read_bytes()))
    file.set(error=error or None)
    space.load([file], [])
    space.sample, space.sample_error = name, error
    st.session_state.to_chat = False


def load_first() -> None:
    load_sample(FIRST_SAMPLE)
    if given := os.environ.get(FILE_VARIABLE):
        root = Path(given)
        paths = {str(own.relative_to(root)): own for own in files_in(root)} if root.is_dir() else {root.name: root}
        load((name, path.read_bytes) for name, path in paths.items())
