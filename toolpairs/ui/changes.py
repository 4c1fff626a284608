"""What the download does: each change with its reason, and the selected one as a diff."""

from functools import partial

import streamlit as st

from toolpairs.core.nodes import clean
from toolpairs.core.words import joined
from toolpairs.export.account import Account, FileChange
from toolpairs.export.diff import Diff
from toolpairs.export.outcome import apply_plan
from toolpairs.export.whole import Export
from toolpairs.repair.strategies import STRATEGIES

from .case import Case
from .tables import Cells, picked_row
from .text import literal, long_text


def account_line(account: Account) -> str:
    recap = literal(account.recap())
    colour = "green" if account.is_sound else "red" if account.errors else "orange"
    return f"{f':orange[{recap}]' if account.is_lossy else recap} :{colour}[{literal(account.remains())}]"


def strategy_box() -> None:
    st.selectbox(
        "Strategy",
        list(STRATEGIES),
        format_func=lambda name: f"{name}: {STRATEGIES[name].promise}",
        key="strategy",
        width=290,
        label_visibility="collapsed",
        persist_state="session",
    )


def show_changes(case: Case, export: Export) -> None:
    account = export.account
    if account.untouched:
        listed = "".join(f"\n- {literal(reason)}" for reason in account.untouched[:10])
        st.warning(f"Not repaired:{listed}", icon=":material/block:")
    if not account.changes:
        st.caption(literal(account.recap()))
        return
    left, right = st.columns([5, 3])
    with left:
        at = picked_row(
            account.changes, partial(_cells, is_many=len(case.file.sources) > 1), f"changes-{id(export)}", 570
        )
    key, _, change = account.changes[at or 0]
    with right, st.container(gap="xxsmall"):
        st.caption(f"For **{literal(change.rule)}**")
        long_text(_diff(case, export, key).of(change) or change.reason, "diff", "diff")


def _diff(case: Case, export: Export, key: str) -> Diff:
    if key == case.source.key and case.outcome(export.plan).repair:
        return case.diff(export.plan)
    repair = apply_plan(export.plan.shown(export.document).source_with(key), export.plan).repair
    return Diff(repair)


def _cells(own: FileChange, *, is_many: bool) -> Cells:
    key, line, change = own
    return {
        "Transcript": clean(key or "main") if is_many else None,
        "Message": change.index,
        "Line": line,
        "Change": f"{change.action}, lost" if change.lost else change.action,
        "Reason": clean(joined(": ", change.path if change.index is None else "", change.reason)),
    }
