"""The row that says which providers would take the transcript, before and after the fix."""

import streamlit as st

from toolpairs.core.progress import doing, measured
from toolpairs.diagnosis.verdict import providers_for
from toolpairs.providers import PROVIDERS

from .case import Case

_MARKS = {True: ":green[✓]", False: ":red[✕]"}


def provider_row(case: Case) -> None:
    names = providers_for(case.diagnosis)
    if not names or not case.source.transcript.messages:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="providers"):
        explanation = (
            "As it is → after the fix. ✓ means that no known rule is broken, which is no guarantee. Click a "
            "provider to make it the target."
        )
        st.caption("Who would take it", width="content", help=explanation)
        if case.is_large and not st.toggle("Check every provider", key="all-providers"):
            return
        with doing("Checking every provider"):
            verdicts = {name: case.is_sound_for(name) for name in measured(names, len(names))}
        for name, (before, after) in verdicts.items():
            title = PROVIDERS[name].title.removesuffix(" Chat").removesuffix(" hosts")
            is_target = name == case.diagnosis.target.provider
            st.button(
                f"{f'**{title}**' if is_target else title} {_MARKS[before]} :gray[→] {_MARKS[after]}",
                key=f"provider-{name}",
                type="secondary" if is_target else "tertiary",
                on_click=case.file.set,
                kwargs={"provider": name},
            )
