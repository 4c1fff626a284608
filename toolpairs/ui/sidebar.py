"""The sidebar that every page shares: what is loaded, and where it is going."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from ..documents import Document, files_in, open_bytes, open_path
from ..errors import UnreadableError
from ..places import FILE_VARIABLE, SAMPLES
from ..rules.error_text import read_error
from ..rules.providers import PROVIDERS
from ..target import Options, Target
from .state import workspace
from .text import clean, literal

FIRST_SAMPLE = "long-agent-run"
_MOST_CHOICES = 300


def load(openers: Iterable[Callable[[], Document]]) -> None:
    """Load what can be read. If that is nothing, say why and keep what was loaded."""
    space, documents, problems = workspace(), [], []
    # An error that the visitor pasted is about the request that they bring next; a sample's own error is not.
    error = st.session_state.get("error", "")
    error = (
        "" if error == space.sample_error or (space.sample_error is None and error == space.options.error) else error
    )
    for opener in openers:
        try:
            documents.append(opener())
        except UnreadableError as refusal:
            problems.append(str(refusal))
    try:
        space.load(documents, problems, Options(error=error or None))
    except UnreadableError as refusal:
        st.session_state.refusal = str(refusal)
        return
    st.session_state.update(refusal="", sample=None, provider="", model="", error=error)


def _samples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SAMPLES.glob("*.json*"))}


def _load_sample(name: str | None = None) -> None:
    if (name := name or st.session_state.sample) and (path := _samples()[name]):
        load([partial(open_bytes, path.name, path.read_bytes())])
        beside = path.with_suffix(".error")
        workspace().sample_error = error = beside.read_text(encoding="utf-8").strip() if beside.exists() else ""
        st.session_state.update(sample=name, error=error)


def _load_first() -> None:
    _load_sample(FIRST_SAMPLE)
    if given := os.environ.get(FILE_VARIABLE):
        load(partial(open_path, path) for path in (files_in(Path(given)) if Path(given).is_dir() else [Path(given)]))


def _load_pasted(text: str) -> None:
    load([partial(open_bytes, "pasted", text.encode(errors="replace"))])
    if st.session_state.refusal and read_error(text):
        st.session_state.update(refusal="", error=text)


def _inputs() -> None:
    files = st.file_uploader("A request, log, session or dataset", accept_multiple_files=True, key="files")
    seen = st.session_state.get("seen_files", set())
    st.session_state.seen_files = {file.file_id for file in files}
    if new := [file for file in files if file.file_id not in seen]:
        with st.spinner("Reading…"):
            load(partial(open_bytes, file.name, file.getvalue()) for file in new)
    with (
        st.popover("Paste", icon=":material/content_paste:", width="stretch"),
        st.form("paste", clear_on_submit=True, border=False),
    ):
        text = st.text_area("JSON, a debug line, a Python repr or a curl command", height=220, key="pasted")
        if st.form_submit_button("Load", type="primary") and text.strip():
            _load_pasted(text)
    st.selectbox(
        "Sample",
        list(_samples()),
        index=None,
        format_func=lambda name: name.replace("-", " ").capitalize(),
        key="sample",
        on_change=_load_sample,
        placeholder="Or pick a sample",
        label_visibility="collapsed",
    )


def _choose_transcript() -> None:
    space = workspace()
    if len(space.entries) > 1:
        choices = sorted({*range(min(len(space.entries), _MOST_CHOICES)), space.chosen})
        labels = {at: clean(_label(at)) for at in choices}
        st.session_state.chosen = space.chosen
        st.selectbox(
            f"Transcript (of {len(space.entries):,})",
            choices,
            format_func=labels.__getitem__,
            key="chosen",
            on_change=lambda: setattr(space, "chosen", st.session_state.chosen),
        )


def _label(at: int) -> str:
    space = workspace()
    source = space.entries[at][1]
    label = (
        source.place
        if len(space.documents) == 1 and source.place
        else replace(source, name=Path(source.name).name).label
    )
    return f"{at + 1}. {label}" + " (failed)" * source.failed


def _target() -> None:
    space, state = workspace(), st.session_state
    document, source = space.entries[space.chosen]
    seen = Target.of(
        source.transcript, source.options(Options(model=state.get("model") or None, error=state.get("error") or None))
    )
    kind = f" in a {document.kind}" if document.kind not in ("JSON", "Claude Code session") else ""
    st.caption(f"Recognised as **{source.transcript.format.title}**{kind}.")
    provider = st.selectbox(
        "Provider", ["", *PROVIDERS], format_func=lambda name: name or seen.provider + " (recognised)", key="provider"
    )
    model = st.text_input("Model", placeholder=clean(seen.model or "unknown"), key="model")
    error = st.text_area(
        "The provider's error",
        placeholder=clean(source.known.error or "Paste it to land on the message")[:300],
        key="error",
        height=90,
    )
    strict = st.toggle(
        "Strict",
        key="strict",
        help="Treat every warning that has a safe fix as an error, for hosts with rules of their own.",
    )
    space.options = Options(provider or None, model.strip() or None, error if error.strip() else None, strict)


def sidebar() -> None:
    if not workspace().entries:
        _load_first()
    with st.sidebar:
        _inputs()
        _choose_transcript()
        _target()
    if refusal := st.session_state.get("refusal"):
        st.error(f"{literal(refusal)} What was loaded before is still loaded.", icon=":material/report:")
