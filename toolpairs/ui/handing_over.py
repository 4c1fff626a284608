"""Hands a transcript over: the report, its JSON, a summary and the same fix in code."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from toolpairs.core.errors import ToolpairsError
from toolpairs.core.nodes import clean
from toolpairs.export.plan import Plan
from toolpairs.export.report import CONTENTS, CONTENTS_REDACTED, build_report
from toolpairs.export.snippet import snippet
from toolpairs.export.summary import markdown

from .case import Case
from .courier import download_button
from .text import literal


def hand_over(case: Case, plan: Plan) -> None:
    popover = st.popover("Hand over", icon=":material/ios_share:", key="handing_over", on_change="rerun")
    with popover, st.container(width=620, key="hand-over"):
        if popover.open:
            try:
                _hand_over(case, plan)
            except ToolpairsError as refusal:
                st.error(literal(str(refusal)))


def _hand_over(case: Case, plan: Plan) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="stretch")
        masks = st.toggle("Mask keys", value=True, help="Mask what looks like a key or a password.", key="masks")
        label = "Show the real text" if plan.redact else "Redact it"
        st.button(label, type="tertiary", on_click=st.session_state.update, kwargs={"redact": not plan.redact})
    handover = case.handover(replace(plan, keep_keys=not masks))
    with buttons:
        report = PurePath(handover.file_name).with_suffix(".html").name
        download_button(
            "Download the report",
            lambda: (report, build_report(handover).html),
            "report",
            kind="primary",
            icon="description",
        )
        download_button("Its JSON", lambda: (handover.file_name, handover.data), "handed-json")
    whose = f"Of this file, only {literal(case.source.place)} is handed over. " if case.file.document.has_rows else ""
    st.markdown(
        f"{whose}The report is one HTML file that opens offline. {CONTENTS_REDACTED if plan.redact else CONTENTS}"
    )
    if handover.masked:
        st.warning(f"{handover.masked} That holds for all that is handed over here.", icon=":material/key:")
    st.caption("A summary for a ticket")
    st.code(clean(markdown(handover)), "markdown", wrap_lines=True, height=170)
    if code := snippet(handover):
        st.caption("The same fix in code, for the real transcript" if plan.redact else "The same fix in code")
        st.code(clean(code.code), code.language, wrap_lines=True)
    else:
        st.caption("No line of code does exactly this, so hand over the JSON.")
