"""The timeline as a Streamlit component."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import blake2b
from typing import Any
from uuid import uuid4

import streamlit as st

from toolpairs.core.json_text import dump
from toolpairs.core.progress import doing
from toolpairs.timeline import asset, script
from toolpairs.timeline.payload import Payload
from toolpairs.timeline.steps import Steps
from toolpairs.timeline.view import Column, Pane, View

_SMALL = 50_000  # bytes, which are simply sent every time
_LONG = 10_000  # lines; past this, a sketch goes first, and the browser asks for the whole once that is drawn
_NEAR = 300  # lines on each side of the selected one, whose texts a sketch has


@dataclass
class Cursor:
    """What is selected and searched for. `row` is a row of the original, so it means the same on every page."""

    row: int | None = None
    cell: tuple[str, int, int] | None = None  # drawing, pane and line
    column: str = ""  # the title of the cell's pane, which another drawing may have too
    jumps: int = 0  # counts the selections that the browser has yet to follow
    query: str = ""
    name: str = field(default_factory=lambda: uuid4().hex)  # a new cursor may point elsewhere on the same drawing

    def jump_to(self, row: int) -> None:
        self.row, self.cell, self.column = row, None, ""
        self.jumps += 1


class Drawing:
    """A view with the bytes that draw it. `plain` leaves out the toolbar and shows every row.

    `draft` is the id of the drawing that stood in for this one, while some columns were still being made.
    """

    @doing("Drawing")
    def __init__(
        self,
        original: Steps,
        columns: Sequence[Column],
        *,
        plain: bool = False,
        headless: bool = False,
        draft: str = "",
    ) -> None:
        self.view, self.draft = View(original, columns), draft
        self._payload = Payload(self.view)
        gaps = [line for line, row in enumerate(self.view.original_at) if row < 0]
        self._looks = {"plain": plain, "headless": headless, "gaps": gaps}
        self._cut = next(((at, own["cuts"][0]) for at, own in enumerate(self._payload.panes) if own.get("cuts")), None)
        self.is_long = self.view.length > _LONG
        # A short one may be made anew in every run, and is still the same to the browser.
        self.id = uuid4().hex if self.is_long else blake2b(self.json, digest_size=8).hexdigest()
        self._matches: tuple[str, list[int]] = ("", [])

    @cached_property
    @doing("Drawing")
    def json(self) -> bytes:
        return dump(self._payload.whole() | self._looks)

    def sketch(self, line: int) -> bytes:
        return dump(self._payload.sketch(range(line - _NEAR, line + _NEAR)) | self._looks)

    @doing("Searching")
    def matches(self, query: str) -> list[int]:
        if query != self._matches[0]:
            self._matches = query, [self.view.line_of[row] for row in self.view.original.search(query)]
        return self._matches[1]

    def start(self, cursor: Cursor) -> tuple[int, int]:
        view = self.view
        if cursor.cell and cursor.cell[0] == self.id:
            return cursor.cell[1:]
        if self._cut and not (cursor.cell and cursor.cell[0] == self.draft):
            return self._cut[0], min(self._cut[1], view.length - 1)
        row = view.original.first_fault() if cursor.row is None else cursor.row
        pane = next((at for at, own in enumerate(view.panes) if own.column.title == cursor.column), 0)
        return pane, view.line_of[row] if len(view.original) else -1


def timeline(drawing: Drawing, key: str, cursor: Cursor | None = None) -> tuple[Pane, int] | None:
    """Draw, and return the pane and the line that are selected. Without a cursor it is only a picture."""
    state, view = st.session_state, drawing.view
    events = state.pop(f"{key}-events", {})
    orders: dict[str, Any] = {"key": key, "id": drawing.id, "query": "", "matches": []}
    if cursor:
        _follow(cursor, drawing, events)
        orders |= {"cell": drawing.start(cursor), "cursor": cursor.name, "jumps": cursor.jumps}
        orders |= {"query": cursor.query, "matches": drawing.matches(cursor.query)}
    # The browser keeps a drawing, and says so if it lacks one: a run's output is dropped when the next comes early.
    last_sent, sendings = state.get(f"{key}-sent", (None, 0))
    is_asked_for = events.get("lacks") is not None
    is_due = last_sent != drawing.id or is_asked_for
    state[f"{key}-sent"] = drawing.id, sendings + is_due
    pane, line = orders.get("cell", (0, -1))
    if drawing.is_long and not is_asked_for and last_sent != drawing.draft:  # a sketch would take texts away again
        content = drawing.sketch(line) if is_due else b""
    else:
        content = drawing.json if is_due or len(drawing.json) < _SMALL else b""
    component = st.components.v2.component("timeline", js=script("streamlit.js"), css=asset("timeline.css"))
    listeners: dict[str, Any] = {
        f"on_{name}_change": partial(_note, key, name) for name in ("selected", "query", "lacks")
    }
    component(key=key, data=dump(orders | {"sendings": sendings + is_due}) + content, **listeners)
    return (view.panes[pane], line) if line >= 0 else None


def _note(key: str, name: str) -> None:
    """Keep an event until a run gets as far as the timeline. One from a page that was just left has no value."""
    st.session_state.setdefault(f"{key}-events", {})[name] = st.session_state.get(key, {}).get(name)


def _follow(cursor: Cursor, drawing: Drawing, events: Mapping[str, Any]) -> None:
    """A selection may come from the drawing before this one, where the browser is behind."""
    selected = events.get("selected")
    if selected and (selected["cell"][0] == drawing.id or selected["after"] == [cursor.name, cursor.jumps]):
        cursor.cell, cursor.row, cursor.column = tuple(selected["cell"]), selected["row"], selected["column"]
    if query := events.get("query"):
        cursor.query = query[0]
