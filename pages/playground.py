"""Break a sound conversation by clicking, and watch the strategies mend it."""

import streamlit as st

from toolpairs.core.json_text import dump
from toolpairs.formats import FORMATS
from toolpairs.formats.conversation import REQUEST_FORMATS
from toolpairs.lessons.mishaps import MISHAPS
from toolpairs.lessons.playground import Playground, cuts
from toolpairs.timeline.view import Column
from toolpairs.ui.lessons import MENDING, outcome, picture, show_side_by_side
from toolpairs.ui.loading import load_bytes
from toolpairs.ui.shell import page
from toolpairs.ui.text import literal, verdict_line
from toolpairs.ui.timeline import Cursor, Drawing, timeline

playground = st.session_state.setdefault("playground_state", Playground())
cursor = st.session_state.setdefault("playground_cursor", Cursor())

buttons = st.container(horizontal=True, gap="xsmall")
left, right = st.columns([3, 2])
with right:
    format_name = st.selectbox(
        "Format",
        REQUEST_FORMATS,
        format_func=lambda name: FORMATS[name].title,
        key="playground_format",
        persist_state="session",
    )
    steps = playground.steps(format_name)
    body = dump(steps.transcript.data, indent=True)
    st.markdown(f"**{verdict_line(steps.diagnosis)}**")
    for finding in steps.diagnosis.findings[:4]:
        st.markdown(f"{literal(finding.text)} :gray[{literal(finding.cause)}]")
    if playground.is_untouched:
        st.markdown(
            "Every call has an arc to its result. Select a call or a result, and break its pair with a button above."
        )
    elif steps.diagnosis.is_sound:
        st.markdown("This format allows that. Try another, to see the same conversation refused.")
    with st.container(horizontal=True):
        if st.button(
            "Open in Inspect",
            help="This takes the place of what is loaded there.",
            icon=":material/troubleshoot:",
            on_click=load_bytes,
            args=("playground.json", body),
        ):
            st.switch_page(page("inspect"))
        st.popover("JSON", icon=":material/data_object:").code(body.decode(), "json", height=420)
drawing = Drawing(steps, [Column("")], plain=True)
if st.session_state.get("playground_drawn") != (drawing.id, format_name):
    st.session_state.playground_drawn = drawing.id, format_name
    cursor.jump_to(playground.row_in(steps))
with left:
    if (selected := timeline(drawing, "playground", cursor)) and cursor.cell:
        playground.select(steps, selected[1])
    pair = playground.selected
    st.caption(f"The buttons act on `{pair.id}`." if playground.can_break else "Select a pair that is still whole.")
with buttons:
    for name, mishap in MISHAPS.items():
        if st.button(name, help=mishap.story, disabled=not playground.can_break):
            playground.suffer(name)
            st.rerun()
    for label, icon, action in (("Undo", "undo", playground.undo), ("Reset", "restart_alt", playground.reset)):
        st.button(label, icon=f":material/{icon}:", type="tertiary", disabled=playground.is_untouched, on_click=action)

repairs, trimming = st.tabs(["The four strategies", "Trimming"])
with repairs:
    if steps.diagnosis.is_sound:
        st.markdown("Nothing is broken, so no strategy has anything to mend.")
    else:
        show_side_by_side(steps, [outcome(steps.diagnosis, strategy) for strategy in MENDING])
with trimming:
    count = len(steps.transcript.messages)
    keep = st.slider("Keep the newest n messages", 1, max(count, 2), min(3, count))
    for place, key, column in zip(st.columns(2), ("slice", "safe"), cuts(steps.diagnosis, keep), strict=True):
        with place, st.container(gap="xsmall"):
            st.markdown(
                f"**{column.title}** · {verdict_line(column.repair.after) if column.repair else literal(column.note)}"
            )
            if column.repair:
                picture(steps, f"cut-{key}", column)
