"""The requests that pass through `toolpairs watch`, and the way from one of them to Inspect."""

from datetime import datetime

import streamlit as st

from toolpairs.core.words import counted, joined
from toolpairs.watch.entry import Entry
from toolpairs.watch.passed import Passed, recording_at

from .loading import load_bytes, load_sample
from .state import workspace
from .text import coloured, literal

SAMPLE = "result-lost-between-requests"
_WIDTHS = {"Request": 95, "Time": 65, "Conversation": 85, "Model": 200, "Messages": 60, "Status": 75}
_MOST_OF_A_MODEL = 60
_COLOURS = ("blue", "violet", "gray", "yellow")  # that no verdict has


def open_sample() -> None:
    load_sample(SAMPLE)
    st.session_state.leaves_live = True


def _open(feed: str, number: int) -> None:
    state = st.session_state
    if not (recording := recording_at(feed, number)):
        state.live_notice = f"Request {number} is no longer held."
        return
    load_bytes("watched.jsonl", recording)
    if refusal := state.pop("refusal", ""):
        state.live_notice = refusal
        return
    space = workspace()
    space.choose(next((own for own in space.file.sources if own.place == f"request {number}"), space.case.real))
    state.live_has_opened = True


def is_faulty(entry: Entry) -> bool:
    return bool(entry.lines())


def headline(passed: Passed) -> str:
    entries = passed.entries
    if not entries:
        return "Waiting for the first request"
    counts = {
        "broken": sum(entry.state == "broken" and not entry.is_repaired for entry in entries),
        "repaired on the way": sum(entry.is_repaired for entry in entries),
        "refused": sum(entry.is_refused for entry in entries),
        "not understood": sum(entry.state == "can't tell" for entry in entries),
    }
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    sentence = f"{counted(len(entries), 'request')}: {said or 'no known rule is broken'}."
    if counts["refused"] or counts["broken"]:
        return coloured("broken", sentence)
    return coloured("can't tell" if counts["not understood"] else "sound", sentence)


def circumstances(passed: Passed) -> str:
    return joined(
        " ",
        "Broken requests are repaired on the way." if passed.is_fixing else "Requests pass unchanged.",
        f"They are recorded in {literal(passed.record)}." if passed.record else "Nothing is being written to disk.",
        f"**The oldest {counted(passed.let_go, 'request')} had to be let go** to save memory." if passed.let_go else "",
    )


def offer_refused(passed: Passed, feed: str | None) -> None:
    """Offer the latest refusal, unless an earlier one has a fault to explain it."""
    refused = [entry for entry in passed.entries if entry.is_refused and entry.messages is not None]
    if not (entry := max(refused, key=lambda own: (own.state == "broken", own.number), default=None)):
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="refused"):
        with st.container(gap="xsmall"):
            st.markdown(f"**:red[{entry.refusal}.]** {literal(entry.verdict)}")
            st.caption(literal(entry.error))
        st.button(
            "Open it in Inspect",
            type="primary",
            icon=":material/troubleshoot:",
            key=f"refused-{entry.number}",
            disabled=not feed,
            on_click=_open,
            args=(feed, entry.number),
        )


def show_requests(entries: list[Entry], feed: str | None) -> None:
    """Each button is known by its request's number, so a click opens that one even as the rows move down."""
    with st.container(gap=None):
        with st.container(horizontal=True):
            for title, width in _WIDTHS.items():
                st.caption(title, width=width)
            st.caption("Verdict")
        for entry in entries:
            with st.container(gap=None, key=f"request-{entry.number}"):
                with st.container(horizontal=True):
                    _show_cells(entry, feed)
                if details := _details(entry):
                    st.caption("  \n".join(map(literal, details)))


def _show_cells(entry: Entry, feed: str | None) -> None:
    with st.container(width=_WIDTHS["Request"]):
        st.button(
            f":primary[Request {entry.number}]",
            type="tertiary",
            key=f"open-{entry.number}",
            disabled=not feed or entry.messages is None,
            on_click=_open,
            args=(feed, entry.number),
        )
    cells = {
        "Time": f"{datetime.fromisoformat(entry.time).astimezone():%H:%M:%S}",
        "Conversation": _conversation(entry.conversation),
        "Model": literal(entry.model[:_MOST_OF_A_MODEL]),
        "Messages": "" if entry.messages is None else f"{entry.messages:,}",
        "Status": _status(entry),
    }
    for title, text in cells.items():
        st.markdown(text or "&nbsp;", width=_WIDTHS[title])
    st.container().markdown(_verdict(entry))


def _details(entry: Entry) -> list[str]:
    is_explained = entry.state == "broken" and not entry.changes
    details = [*entry.faults[:1], *entry.changes, entry.trouble, "" if is_explained else entry.error]
    return list(filter(None, details))


def _conversation(first: int | None) -> str:
    return f":{_COLOURS[first % len(_COLOURS)]}-badge[from {first}]" if first else ""


def _status(entry: Entry) -> str:
    if entry.status is None:
        return ":orange[no answer]" if entry.is_answered else ":gray[waiting…]"
    if entry.is_refused:
        return f":red-badge[{entry.status}{'' if entry.status >= 400 else ', failed'}]"
    return str(entry.status)


def _verdict(entry: Entry) -> str:
    if not entry.state:
        return ":gray[Checking…]"
    if entry.state == "sound":
        return coloured("sound", "Sound")
    line = coloured(entry.state, literal(entry.verdict))
    return f"{line} :blue-badge[:material/build: repaired]" if entry.is_repaired else line
