"""What is wrong, in one look, and what the download does about it."""

import streamlit as st

from toolpairs.diagnosis.verdict import overview
from toolpairs.ui.changes import account_line, show_changes, strategy_box
from toolpairs.ui.conversation import show_beside, show_strip
from toolpairs.ui.courier import download_button, forget_order
from toolpairs.ui.detail import findings_table, show_selected
from toolpairs.ui.doubts import show_doubts
from toolpairs.ui.exports import switches
from toolpairs.ui.handing_over import hand_over
from toolpairs.ui.lessons import explain_error
from toolpairs.ui.provider_row import provider_row
from toolpairs.ui.state import workspace
from toolpairs.ui.text import literal
from toolpairs.ui.timeline import timeline
from toolpairs.ui.verdicts import show_reading, show_unread, show_verdict

if error := workspace().lone_error:
    explain_error(error)
    st.stop()

case = workspace().case
plan, can_repair = case.file.plan(), case.file.tally().has_verdicts()
with st.container(gap="xsmall"):
    with st.container(gap=None):
        show_verdict(case)
        is_beside = show_strip(case)
    facts, actions = st.columns([5, 7], vertical_alignment="center", gap="xsmall")
    facts.caption(literal(overview(case.diagnosis)))
    if can_repair:
        with actions, st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
            switches()
            download = st.container(width="content", key="download")
            hand_over(case, plan)
    summary, providers = st.container(gap=None), st.container(gap=None)
    if can_repair and case.file.is_slow(plan):  # or the last file's summary would stay until this one's is made
        summary = summary.markdown("**The download:** still being made…")
    with st.container(gap="xsmall", key="remarks"):
        if case.diagnosis.doubts:
            show_doubts(case.diagnosis)
        show_reading(case)
        show_unread(case)

if is_beside:
    show_beside(case)
else:
    rows, panel = st.columns([8, 4])
    with rows:
        selected = timeline(case.drawing("inspect", {"": None}), "timeline", case.cursor)
    if selected:
        with panel, st.container(border=True, key="panel", gap="xsmall"):
            show_selected(case, selected[1])
if not can_repair:
    st.stop()

with summary:
    export = case.export(plan)
    account = export.account
    outcome = f":orange[{literal(export.refusal)}]" if export.refusal else account_line(account)
    link = " [See the changes](#changes)" if account.changes or account.untouched else ""
    st.markdown(f"**{'No download.' if export.refusal else 'The download:'}** {outcome}{link}")
with download:
    if export.refusal:
        forget_order()
    else:
        is_fixed = account.is_sound and bool(account.changes)
        label = "Download fixed JSON" if is_fixed else "Download JSON"
        download_button(label, export.file, "fixed", kind="primary" if is_fixed else "secondary")

findings_table(case)
with st.container(horizontal=True, vertical_alignment="center", key="changes-head"):
    st.subheader("Changes in the download", anchor="changes", help="Select one to see its diff.", width="stretch")
    strategy_box()
if not export.refusal:
    show_changes(case, export)
if not (case.diagnosis.doubts or case.diagnosis.is_partial):
    with providers:
        provider_row(case)
