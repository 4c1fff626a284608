"""The original and its repairs, side by side."""

import streamlit as st

from toolpairs.core.words import counted
from toolpairs.export.plan import Plan
from toolpairs.ui.comparing import show_cell, show_head, show_omissions, trim_controls
from toolpairs.ui.courier import dim_earlier
from toolpairs.ui.doubts import show_doubts
from toolpairs.ui.exports import switches
from toolpairs.ui.progress import carry_on, give_way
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
    omissions = st.container()

dim_earlier("columns", plans)

# On a large file, a run shows what there is and then makes the next part: the original's rows, the others', each head.
awaited = [title for title, plan in plans.items() if "original" in plans and plan != as_loaded and case.is_slow(plan)]
exports = {title: None if file.is_slow(plan) else case.export(plan) for title, plan in plans.items()}
unmade = [plans[title] for title, export in exports.items() if not export]
if unmade or awaited:
    carry_on()
with omissions:
    show_omissions({title: own.account for title, own in exports.items() if own and title != "original"})
with st.container(gap="xsmall"):
    for place, (title, export) in zip(st.columns(len(plans), gap="xsmall"), exports.items(), strict=True):
        with place, st.container(border=True, height="stretch", gap="xxsmall", key=f"head-{title.split()[-1]}"):
            show_head(title, export)
    drawing = case.drawing("compare", plans, awaited)
    selected = timeline(drawing, "comparison", case.cursor)
if selected:
    show_cell(drawing.view, *selected, case.cursor.query)

if awaited:
    for title in awaited:
        case.outcome(plans[title])
        give_way()
    st.rerun()
if unmade:
    case.export(unmade[0])
    st.rerun()
