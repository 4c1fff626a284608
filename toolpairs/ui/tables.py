"""A table of which one row can be picked."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

T = TypeVar("T")
Cells = dict[str, str | int | None]
_MOST_ROWS = 500  # a table is sent again with every click
# In pixels
_WIDTHS = {"Transcript": 100, "Message": 70, "Line": 60, "Severity": 70, "Change": 95, "Rule": 145}
_LEAST_ROOM, _LETTER = 250, 5.7
_WRAPPING = 61  # Streamlit wraps only in rows of more than four times the font's size


def picked_row(
    rows: list[T], cells_of: Callable[[T], Cells], key: str, width: int, on_pick: Callable[[T], None] = lambda _: None
) -> int | None:
    """Long tables come a page at a time. A column that is None throughout is left out.

    The last column is a sentence, and wraps if it doesn't fit in `width`, which the table has on a small laptop.
    """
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
    widths = {name: _WIDTHS[name] for name in names[:-1]}
    widths[names[-1]] = room = max(width - sum(widths.values()), _LEAST_ROOM)
    is_wrapped = max(len(str(text)) for text in table[names[-1]]) * _LETTER > room
    cells = st.dataframe(
        table,
        hide_index=True,
        column_config={
            name: st.column_config.Column(width=own, pinned=name != names[-1]) for name, own in widths.items()
        },
        row_height=_WRAPPING if is_wrapped else None,
        on_select=pick,
        selection_mode="single-cell",
        key=key,
    ).selection.cells
    return start + int(cells[0][0]) if cells else None
