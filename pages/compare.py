"""The original and its repairs, side by side."""

from collections import Counter

import streamlit as st

from toolpairs.convert.omissions import listed
from toolpairs.core.words import counted
from toolpairs.export.plan import Plan
from toolpairs.ui.comparing import show_cell, show_head, trim_controls
from toolpairs.ui.doubts import show_doubts
from toolpairs.ui.exports import switches
from toolpairs.ui.state import workspace
from toolpairs.ui.text import literal, verdict_line
from toolpairs.ui.timeline import timeline
from toolpairs.ui.verdicts import show_unread

CHOICES = ["original", "recover", "repair", "normalize", "remove", "trimmed"]

case = workspace().case
file = case.file
if case.diagnosis.doubts:
    st.subheader(verdict_line(case.diagnosis), anchor=False)
    show_doubts(case.diagnosis)
    show_unread(case)
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    picked = st.pills(
        "Columns",
        CHOICES,
        selection_mode="multi",
        default=CHOICES[:4],
        key="columns",
        label_visibility="collapsed",
        persist_state="session",
        width="stretch",
    )
    switches()
if not picked:
    st.info("Pick at least one column.")
    st.stop()

as_loaded = Plan(file.options, "none", redact=case.redact)
plans = {name: as_loaded if name == "original" else file.plan(name) for name in CHOICES[:-1] if name in picked}
with st.container(key="remarks", gap="xsmall"):
    show_unread(case)
    if "trimmed" in picked:
        strategy, budget = trim_controls(case)
        plans[f"{strategy} + trim"] = file.plan(strategy, budget)
    if len(file.sources) > 1:
        shown = literal(case.source.place or "the main session")
        st.caption(
            f"The heads and the downloads are about all {len(file.sources):,} transcripts. The rows are {shown}."
        )
    if chosen := sum(map(len, file.plan().choices.values())):
        st.caption(f"Every repair follows the {counted(chosen, 'choice')} that you made on Inspect.")
    omissions = st.empty()

with st.container(gap="xsmall"):
    heads = st.columns(len(plans), gap="xsmall")
    drawing = case.drawing("compare", plans)
    selected = timeline(drawing, "comparison", case.cursor)
if selected:
    show_cell(drawing.view, *selected, case.cursor.query)

omitted: Counter[str] = Counter()
for head, (title, plan) in zip(heads, plans.items(), strict=True):
    with head, st.container(border=True, height="stretch", gap="xxsmall", key=f"head-{title.split()[-1]}"):
        show_head(title, export := case.export(plan))
        omitted |= export.account.omitted
if omitted:
    omissions.warning(
        literal(f"OpenAI Chat has no place for: {'; '.join(listed(omitted)[:30])}."), icon=":material/swap_horiz:"
    )
