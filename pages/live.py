"""The requests of a running agent, as they arrive."""

import os

import streamlit as st

from toolpairs.core.app_files import FEED_VARIABLE
from toolpairs.ui.courier import once_drawn
from toolpairs.ui.live import circumstances, headline, is_faulty, offer_refused, open_sample, show_requests
from toolpairs.ui.replaying import is_shared
from toolpairs.ui.shell import page
from toolpairs.ui.text import literal
from toolpairs.watch.passed import Passed, passed_at

ROWS = 25
state, feed = st.session_state, os.environ.get(FEED_VARIABLE, "")


@st.fragment(run_every=1)
def follow() -> None:
    if "live_has_opened" in state:
        st.rerun()
    latest = passed_at(feed)
    if latest and not (state.get("live_paused") and "passed" in state):
        state.passed = latest
    passed, source = state.get("passed", Passed()), feed if latest else None
    st.subheader(headline(passed) if latest or passed.entries else "Nothing to show", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(circumstances(passed) if latest else "", width="stretch")
        only_faulty = st.toggle("Only faults and refusals", key="live_only_faulty", persist_state="session")
        st.toggle("Pause", key="live_paused", help="Holds this list still. Requests go on passing.")
    with st.container():
        if not latest:
            st.warning(
                "The proxy has gone: `toolpairs watch` has ended, and its requests with it. "
                "What you opened in Inspect is still there, and so is any file that was recorded.",
                icon=":material/link_off:",
            )
        if notice := state.pop("live_notice", ""):
            st.toast(literal(notice), icon=":material/history:")
        offer_refused(passed, source)
    entries = [entry for entry in reversed(passed.entries) if not only_faulty or is_faulty(entry)]
    shown = state.get("live_rows", ROWS)
    if entries:
        show_requests(entries[:shown], source)
    elif latest:
        st.caption("None so far." if passed.entries else "Each one will appear here as your agent sends it.")
    if len(entries) > shown:
        st.button(f"Show older ones ({len(entries) - shown:,})", on_click=lambda: state.update(live_rows=shown + ROWS))


if state.pop("leaves_live", False):
    st.switch_page(page("inspect"))
if state.pop("live_has_opened", False):
    # A tick of `follow` that arrived after the switch would leave Inspect blank, so the browser first stops its timer.
    st.page_link(page("inspect"), label="Opening it in Inspect…")
    once_drawn(lambda: state.update(leaves_live=True))
    st.stop()
if feed and not is_shared():
    follow()
    st.stop()

st.subheader("Watch a running agent", anchor=False)
if is_shared():
    st.info(
        "Live is off here, since other people can reach this server. Run it on your own machine.",
        icon=":material/lock:",
    )
with st.container(width=720):
    st.markdown("Put `toolpairs watch --` before the command that starts your agent:")
    st.code("toolpairs watch -- python agent.py", None)
    st.markdown(
        "Its requests then pass through a proxy on your machine, and appear here with their verdicts. "
        "When one is refused, the request before it shows what was lost, and the repair puts the real thing back.\n\n"
        "- `--fix` repairs each request on the way, so that the agent carries on.\n"
        "- `--record FILE` keeps the requests in a file. Without it, nothing is written to disk."
    )
    st.button("Open a sample conversation", type="primary", icon=":material/troubleshoot:", on_click=open_sample)
