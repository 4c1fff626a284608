"""The switches that hold for every export."""

import streamlit as st

_SWITCHES = {
    "redact": ("Redact", "Replace all content and keep the structure, so that the findings stay the same."),
    "to_chat": ("To Chat", "Convert: write the result in OpenAI Chat's format."),
}


def switches() -> None:
    for name, (label, explanation) in _SWITCHES.items():
        st.toggle(label, key=name, help=explanation, persist_state="session")
