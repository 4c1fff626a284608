"""The sidebar that every page shares: what is loaded, and where it is going."""

from dataclasses import replace
from itertools import islice

import streamlit as st

from toolpairs.core.nodes import clean
from toolpairs.diagnosis.target import Options, Target
from toolpairs.providers import PROVIDERS

from .loading import give_error, load, load_first, load_pasted, load_sample, samples
from .state import workspace
from .text import literal

_MOST_CHOICES = 300
_MOST_OF_AN_ERROR = 4000


def _inputs() -> None:
    state = st.session_state
    # Each drop replaces what was loaded, so the uploader starts afresh rather than list files that are gone.
    if files := state.get(f"files-{state.setdefault('drops', 0)}"):
        load((file.name, file.getvalue) for file in files)
        state.drops += 1
    st.file_uploader("Requests, logs, sessions or datasets", accept_multiple_files=True, key=f"files-{state.drops}")
    paste = st.popover("Paste", icon=":material/content_paste:", width="stretch", key="pasting", on_change="rerun")
    with paste, st.form("paste", border=False):
        st.text_area("JSON, a debug line, a Python repr or a curl command", height=220, key="pasted")
        if st.form_submit_button("Load", type="primary", on_click=load_pasted) and state.get("refusal"):
            st.error(literal(state.pop("refusal")))


def _sample_box() -> None:
    space, names = workspace(), list(samples())
    files = space.files
    key = f"sample-{files[0].id if files else ''}"

    def pick() -> None:
        """A browser that is behind still sends the box of an earlier load, which must not bring its sample back."""
        if space.files is files and (name := st.session_state[key]):
            load_sample(name)

    st.selectbox(
        "Sample",
        names,
        index=names.index(space.sample) if space.sample else None,
        format_func=lambda name: name.replace("-", " ").capitalize(),
        key=key,
        on_change=pick,
        placeholder="Or pick a sample",
        label_visibility="collapsed",
    )


def _choose_transcript() -> None:
    space = workspace()
    entries = space.entries
    faulty = (at for at, (file, source) in enumerate(entries) if not source.diagnosis(file.options).is_sound)
    choices = sorted({*range(min(len(entries), _MOST_CHOICES)), *islice(faulty, _MOST_CHOICES), space.chosen})
    labels = [clean(_label(at)) for at in choices]
    # A label names a verdict, and a widget whose labels have changed must start afresh.
    key = f"chosen-{hash((space.files[0].id, space.chosen, *labels))}"

    def choose() -> None:
        space.chosen = choices[labels.index(st.session_state.pop(key))]

    st.selectbox(f"Transcript (of {len(entries):,})", labels, choices.index(space.chosen), key=key, on_change=choose)


def _label(at: int) -> str:
    space = workspace()
    file, source = space.entries[at]
    label = source.place if len(space.files) == 1 and source.place else source.label
    state = "failed" if source.failed else source.diagnosis(file.options).state
    return f"{at + 1}. {label}" if state == "sound" else f"{at + 1}. {label} ({state})"


def _target() -> None:
    space, state = workspace(), st.session_state
    file, source = space.entries[space.chosen]
    typed = Options(model=state.get(file.key("model")) or None, error=file.options.error)
    seen, kind = Target.of(source.transcript, source.options(typed)), file.document.kind
    within = f" in a {kind}" if kind not in ("JSON", "Claude Code session") else ""
    st.caption(f"{literal(source.name)}, recognised as **{seen.format.title}**{within}.")
    provider = st.selectbox(
        "Provider",
        list(PROVIDERS),
        index=None,
        placeholder=f"{seen.provider} (recognised)",
        key=file.key("provider"),
        persist_state="session",
    )
    model = st.text_input(
        "Model", placeholder=clean(seen.model or "unknown"), key=file.key("model"), persist_state="session"
    )
    with st.container(gap="xxsmall"):
        if recorded := source.known.error:
            st.markdown(":small[The recorded error]")
            st.code(clean(recorded[:_MOST_OF_AN_ERROR]), None, wrap_lines=True, height=130)
    st.text_area(
        "The provider's error",
        placeholder="Paste one to use in place of the recorded one" if recorded else "Paste it to land on the message",
        key=file.key("error"),
        on_change=lambda: give_error(state[file.key("error")].strip()),
        height=90,
        persist_state="session",
    )
    strict = st.toggle(
        "Strict",
        key=file.key("strict"),
        help="Treat every warning that has a safe fix as an error, for hosts with rules of their own.",
        persist_state="session",
    )
    file.options = replace(file.options, provider=provider, model=model.strip() or None, strict=strict)


def sidebar() -> None:
    space = workspace()
    if not (space.entries or space.is_upload_gone):
        load_first()
    with st.sidebar:
        _inputs()
        _sample_box()
        picker = st.container()
        if space.entries:
            _target()
        if len(space.entries) > 1:
            with picker:
                _choose_transcript()
    with st.container(key="notices"):
        if refusal := st.session_state.pop("refusal", ""):
            kept = " What was loaded before is still loaded." if space.entries else ""
            st.error(f"{literal(refusal)}{kept}", icon=":material/report:")
        if notice := st.session_state.pop("notice", ""):
            st.warning(notice, icon=":material/my_location:")
        if space.is_upload_gone:
            st.warning(
                "What you had loaded is gone. It was held only in memory, which a reload or a restart clears.",
                icon=":material/history:",
            )
