"""Shows how far long work has come, in one place that floats above every page."""

from contextlib import AbstractContextManager, suppress
from threading import Thread

import streamlit as st

from toolpairs.core.progress import Progress, reporting

from .text import literal


def showing_progress() -> AbstractContextManager[None]:
    place = st.container(key="progress").empty()

    def show(progress: Progress | None) -> None:
        if not progress:
            place.empty()
        elif progress.share is None:
            place.markdown(f":small[{literal(str(progress))}]")
        else:
            place.progress(progress.share, literal(str(progress)))

    return reporting(show, _let_draw)


def _let_draw(thread: Thread) -> None:
    """This is no public API. If a release changes it, no progress is shown and the app works on."""
    with suppress(ImportError, TypeError):
        from streamlit.runtime.scriptrunner import add_script_run_ctx

        add_script_run_ctx(thread)


def give_way() -> None:
    """Let a click cut this run short. Streamlit looks for one whenever the session's state is read."""
    st.session_state.get("workspace")
