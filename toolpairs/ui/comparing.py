"""The parts of the Compare page: the trim's controls, the columns' heads and omissions, and the selected cell."""

from collections import defaultdict
from collections.abc import Mapping

import streamlit as st

from toolpairs.core.words import counted, joined
from toolpairs.export.account import Account
from toolpairs.export.whole import Export
from toolpairs.repair.strategies import STRATEGIES
from toolpairs.repair.trim import Budget
from toolpairs.timeline.view import Pane, View

from .case import Case
from .courier import download_button
from .detail import heading, show_finding, show_step
from .text import literal


def trim_controls(case: Case) -> tuple[str, Budget]:
    state = st.session_state
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        strategy = st.selectbox("Trim after", list(STRATEGIES), width=140, key="trim_after", persist_state="session")
        units = ["messages", "tokens"]
        unit = st.segmented_control(
            "Keep the newest", units, default=units[0], required=True, key="trim_unit", persist_state="session"
        )
        in_tokens = unit == "tokens"
        most = max(case.tokens if in_tokens else len(case.source.transcript.messages), 2)
        typed, slid = f"keep-{unit}-{most}", f"slide-{unit}-{most}"
        state.setdefault(typed, most // 2)
        state.setdefault(slid, min(state[typed], most))
        size = st.number_input(
            "Tokens" if in_tokens else "Messages",
            min_value=1,
            help="Counted in o200k_base, which is an estimate for other vendors' models." if in_tokens else None,
            key=typed,
            on_change=lambda: state.update({slid: min(state[typed], most)}),
            width=150,
            persist_state="session",
        )
        st.slider(
            "Budget",
            1,
            most,
            key=slid,
            on_change=lambda: state.update({typed: state[slid]}),
            label_visibility="collapsed",
        )
    return strategy, Budget(size, "tokens" if in_tokens else "messages")


def show_head(title: str, export: Export | None) -> None:
    if not export:  # as many parts as there will be, so that none stays from the last file, and the rows don't move
        st.markdown(f"**{title}**")
        st.markdown(f":small[{'As loaded' if title == 'original' else 'Counting the changes…'}]  \n&nbsp;")
        st.space("stretch")
        st.button("Download", key=f"download-{title}", icon=":material/download:", disabled=True)
        return
    account = export.account
    if export.refusal:
        st.markdown(f"**{title}** · :orange[:material/block: Refused]")
        st.caption(literal(export.refusal))
        return
    states = [
        f":red[✕ {counted(account.errors.total(), 'error')}]" if account.errors else "",
        f":orange[{len(account.untouched):,} not repaired]" if account.untouched else "",
    ]
    st.markdown(f"**{title}** · {' · '.join(filter(None, states)) or ':green[✓ sound]'}")
    loss = f":orange[{account.loss()}]" if account.is_lossy else account.loss()
    st.markdown(f":small[{account.tally()}]  \n:small[{loss}]" if title != "original" else ":small[As loaded]")
    st.space("stretch")
    download_button("Download", export.file, f"download-{title}", kind="primary" if title == "recover" else "secondary")


def show_omissions(accounts: Mapping[str, Account]) -> None:
    """A strategy may drop a part before the conversion would, so the columns are named where they differ."""
    titles = defaultdict(list)
    for title, account in accounts.items():
        titles[account.omissions()].append(title)
    lines = [
        literal(
            joined(
                ", ",
                f"After {' or '.join(own)}" if len(titles) > 1 else "",
                f"OpenAI Chat has no place for: {omitted}.",
            )
        )
        for omitted, own in titles.items()
        if omitted
    ]
    if lines:
        st.warning("  \n".join(lines), icon=":material/swap_horiz:")


def show_cell(view: View, pane: Pane, line: int, query: str) -> None:
    if pane.column.note or not (cell := view.cell(pane, line)):
        return
    (steps, row), (why, what) = cell, st.columns(2)
    with why:
        whose = "" if steps is pane.steps else " of the original"
        st.markdown(f"**{pane.column.title}** · {heading(steps, row)}{whose}")
        for reason in view.reasons(pane, line)[:12]:
            st.info(literal(reason), icon=":material/edit:")
        for finding in steps.findings.get(row, [])[:12]:
            show_finding(finding)
    with what:
        show_step(steps, row, "cell", query)
