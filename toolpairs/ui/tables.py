"""A table of which one row can be picked."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

T = TypeVar("T")
Cells = dict[str, str | int | None]
_MOST_ROWS = 500  # a table is sent again with every click


def picked_row(
    rows: list[T], cells_of: Callable[[T], Cells], key: str, on_pick: Callable[[T], None] = lambda _: None
) -> int | None:
    """Long tables come a page at a time. A column that is None throughout is left out."""
    start = 0
    if len(rows) > _MOST_ROWS:
        starts = range(0, len(rows), _MOST_ROWS)
        start = st.selectbox(
            "Rows",
            starts,
            format_func=lambda own: f"{own + 1:,} to {min(own + _MOST_ROWS, len(rows)):,} of {len(rows):,}",
            key=f"page-{key}",
            width=260,
            label_visibility="collapsed",
        )
    key = f"{key}-{start}"

    def pick() -> None:
        for at, _ in st.session_state[key].selection.cells:
            on_pick(rows[start + at])

    shown = list(map(cells_of, rows[start : start + _MOST_ROWS]))
    # A DataFrame would have the first verdict wait for pandas to be imported.
    names = [name for name in shown[0] if any(cells[name] is not None for cells in shown)]
    table = {name: [cells[name] for cells in shown] for name in names}
    cells = st.dataframe(table, hide_index=True, on_select=pick, selection_mode="single-cell", key=key).selection.cells
    return start + int(cells[0][0]) if cells else None
