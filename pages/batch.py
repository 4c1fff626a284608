"""Every transcript that is loaded, and its faults."""

import streamlit as st

from toolpairs.core.nodes import clean
from toolpairs.export.archive import fixed_archive
from toolpairs.export.findings import all_rows, finding_rows, findings_csv
from toolpairs.export.survey import Tally
from toolpairs.providers import PROVIDERS
from toolpairs.ui.batch_tables import pick_transcript, show_fault_charts
from toolpairs.ui.courier import download_button
from toolpairs.ui.exports import switches
from toolpairs.ui.shell import page
from toolpairs.ui.state import workspace
from toolpairs.ui.text import coloured

space = workspace()
redact, tally = space.case.redact, Tally({"unreadable": len(space.unopened)})
for file in space.files:
    tally.update(file.tally())
checked = [(source, source.diagnosis(file.options)) for file, source in space.entries]
jobs = [(file.document, file.plan()) for file in space.files]


def set_every_provider() -> None:
    for own in space.files:
        own.set(provider=st.session_state.every_provider)


st.subheader(coloured(*tally.verdict()), anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    download_button(
        "Download everything",
        lambda: ("transcripts.zip", fixed_archive(jobs, space.unopened, redact=redact)),
        "archive",
        kind="primary",
    )
    download_button(
        "Findings as CSV",
        lambda: ("findings.csv", findings_csv(list(all_rows(jobs, space.unopened, redact=redact)))),
        "csv",
        icon="table",
    )
    switches()
    if len(space.files) > 1:
        st.selectbox(
            "Provider for every file",
            list(PROVIDERS),
            index=None,
            placeholder="Provider for every file",
            key="every_provider",
            on_change=set_every_provider,
            label_visibility="collapsed",
            width=220,
        )
st.caption(
    f"The zip has every file after `{jobs[0][1].strategy}`, named for how it came out, and a list of the changes. "
    "Select a transcript to open it in Inspect, or a column's head to sort."
)
if (picked := pick_transcript(checked)) is not None:
    space.chosen = picked
    st.switch_page(page("inspect"))

if len(checked) == 1:
    st.caption("Load several files, a dataset or a HAR file to see them all here. The sample *Fine tuning set* is one.")
else:
    show_fault_charts([row for source, diagnosis in checked for row in finding_rows(source, diagnosis) if row.rule])
if reasons := [entry.reason for file in space.files for entry in file.unread] + [own.reason for own in space.unopened]:
    st.markdown("**Not read**")
    st.code(clean("\n".join(reasons[:200])), None, wrap_lines=True)
