"""One visitor's data. It lives in the session, never in a cache that visitors share."""

from dataclasses import dataclass, field
from typing import cast

import streamlit as st

from toolpairs.core.errors import UnreadableError
from toolpairs.core.progress import doing, measured
from toolpairs.diagnosis.verdict import holds_ids
from toolpairs.documents import Source, most_telling
from toolpairs.export.batch import Unopened
from toolpairs.providers.error_text import read_error

from .case import Case
from .files import File
from .timeline import Cursor


@dataclass
class Workspace:
    files: list[File] = field(default_factory=list)
    unopened: list[Unopened] = field(default_factory=list)
    entries: list[tuple[File, Source]] = field(default_factory=list)
    chosen: int = 0
    sample: str | None = None  # its name, while one is loaded
    sample_error: str = ""  # that came with it
    is_upload_gone: bool = False  # the browser had one in an earlier session
    _case: Case | None = None

    def load(self, files: list[File], unopened: list[Unopened]) -> None:
        """Raise if there is no transcript among them, and leave what was loaded as it is."""
        entries = [(file, source) for file in files for source in file.sources]
        if not entries:
            reasons = [own.reason for own in unopened] + [own.reason for file in files for own in file.unread]
            raise UnreadableError(next(iter(reasons), "There is no transcript here."))
        self.files, self.unopened, self.entries = files, unopened, entries
        self.sample, self.is_upload_gone = None, False
        shown = next((file for file in files if file.options.error), None)
        sources = shown.sources if shown else [source for _, source in entries]
        with doing("Checking"):
            self.choose(most_telling(measured(sources, len(sources)), (shown or files[0]).options) or entries[0][1])

    def lose_upload(self) -> None:
        self.files, self.unopened, self.entries, self.is_upload_gone = [], [], [], True
        self.sample = None

    def choose(self, source: Source) -> None:
        self.chosen = next(at for at, (_, own) in enumerate(self.entries) if own is source)

    @property
    def file(self) -> File:
        return self.entries[self.chosen][0]

    @property
    def case(self) -> Case:
        """Where nothing is loaded, this ends the page."""
        if not self.entries:
            st.info("Load a file in the sidebar, or pick a sample.")
            st.stop()
        file, source = self.entries[self.chosen]
        redact, old = bool(st.session_state.get("redact")), self._case
        if old and old.real is source and (old.options, old.redact) == (file.options, redact):
            return old
        stays = old and old.real is source and old.options.error == file.options.error
        cursor = old.cursor if old and stays else Cursor(query=old.cursor.query if old else "")
        self._case = Case(file, source, cursor, redact=redact)
        return self._case

    def holder_of(self, text: str) -> tuple[File, Source] | None:
        """Find the transcript that has an error's id: the chosen one if it does, or else the first that failed."""
        if not (self.entries and (error := read_error(text)) and error.call_ids):
            return None
        if holds_ids(self.entries[self.chosen][1].transcript, error):
            return self.entries[self.chosen]
        holders = [entry for entry in self.entries if holds_ids(entry[1].transcript, error)]
        return max(holders, key=lambda entry: entry[1].failed, default=None)

    @property
    def lone_error(self) -> str:
        """The error that the visitor has pasted, if it is not about the sample that is still loaded."""
        text = self.file.options.error if self.entries else None
        return "" if not text or not self.sample or self.sample_error == text or self.holder_of(text) else text


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state.workspace = Workspace()
    return cast(Workspace, st.session_state.workspace)
