"""The table of transcripts and the charts of faults on the Batch page."""

import re
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from toolpairs.core.nodes import clean
from toolpairs.diagnosis.findings import Diagnosis
from toolpairs.documents import Source
from toolpairs.export.findings import FindingRow, as_cell

_MOST_BARS = 12
_COLOURS = {"error": "#e5484d", "warning": "#9aa1b2"}


def pick_transcript(checked: Sequence[tuple[Source, Diagnosis]]) -> int | None:
    """Sorting is done here, since the browser forgets its own on leaving the page."""
    state = st.session_state
    column, is_rising, clicks = state.setdefault("batch_order", ("Errors", False, 0))
    table = _table(checked)
    by = table[column].map(_in_natural_order) if column == "Transcript" else table[column]
    table = table.loc[by.sort_values(ascending=is_rising, kind="stable").index]
    key = f"transcripts-{clicks}"

    def sort() -> None:
        for name in state[key].selection.columns:
            state.batch_order = name, not is_rising if name == column else table[name].dtype != int, clicks + 1

    widths = {"Transcript": 260, "Rules broken": 190}
    headed = {
        name: st.column_config.Column(
            f"{name} {'↑' if is_rising else '↓'}" if name == column else name, width=widths.get(name)
        )
        for name in table.columns
    }
    selection = st.dataframe(
        table,
        hide_index=True,
        on_select=sort,
        selection_mode=["single-cell", "single-column"],
        key=key,
        column_config=headed,
    ).selection
    return int(table.index[selection.cells[0][0]]) if selection.cells else None


def _in_natural_order(label: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), label.casefold())


def _table(checked: Sequence[tuple[Source, Diagnosis]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Transcript": as_cell(source.label),
            "Verdict": diagnosis.state,
            "Errors": len(errors := [found.rule.id for found in diagnosis.found if found.is_error]),
            "Warnings": len(diagnosis.found) - len(errors),
            "Rules broken": ", ".join(dict.fromkeys(errors)),
            "Messages": len(source.transcript.messages),
            "Calls": len(source.transcript.calls),
            "Format": source.transcript.format.title,
            "Provider": diagnosis.target.provider,
        }
        for source, diagnosis in checked
    )


def show_fault_charts(rows: Sequence[FindingRow]) -> None:
    if not rows:
        return
    for place, field in zip(st.columns(2), ("rule", "tool"), strict=True):
        counts = _fault_counts(rows, field)
        place.markdown(f"**Faults by {field}**")
        place.bar_chart(
            counts,
            horizontal=True,
            color=[_COLOURS[severity] for severity in counts.columns],
            x_label="",
            y_label="",
            height=110 + 26 * len(counts),
        )


def _fault_counts(rows: Sequence[FindingRow], field: str) -> pd.DataFrame:
    """Count the findings of the commonest rules or tools, with a column for each severity."""
    names = [clean(getattr(row, field))[:60] or "(no tool)" for row in rows]
    findings = pd.DataFrame({field: names, "severity": [row.severity for row in rows]})
    commonest = findings[field].value_counts().index[:_MOST_BARS]
    return findings[findings[field].isin(commonest)].value_counts([field, "severity"]).unstack(fill_value=0)
