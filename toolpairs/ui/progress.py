"""Shows how far long work has come, in one place that floats above every page."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Thread

import streamlit as st

from toolpairs.core.progress import Progress, doing, reporting

from .text import literal


@dataclass
class _Work:
    began: float = field(default_factory=time.monotonic)
    shown: Progress | None = None
    goes_on: bool = False  # in the next run


@contextmanager
def showing_progress() -> Iterator[None]:
    place, earlier = st.container(key="progress").empty(), st.session_state.get("work", _Work())
    work = st.session_state.work = _Work(earlier.began, earlier.shown) if earlier.goes_on else _Work()

    def show(progress: Progress | None) -> None:
        if not progress:
            if not work.goes_on:
                place.empty()
            return
        work.shown = progress
        if progress.share is None:
            place.markdown(f":small[{literal(str(progress))}]")
        else:
            place.progress(progress.share, literal(str(progress)))

    with (
        reporting(show, _let_draw, work.began if earlier.goes_on else None),
        doing(work.shown.doing if work.shown else ""),
    ):
        if work.shown:
            show(work.shown)
        yield


def carry_on() -> None:
    """Say that the work will go on in another run, so that its counter stays and keeps counting."""
    st.session_state.work.goes_on = True


def _let_draw(thread: Thread) -> None:
    """This is no public API. If a release changes it, no progress is shown and the app works on."""
    with suppress(ImportError, TypeError):
        from streamlit.runtime.scriptrunner import add_script_run_ctx

        add_script_run_ctx(thread)


def give_way() -> None:
    """Let a click cut this run short. Streamlit looks for one whenever the session's state is read."""
    st.session_state.get("workspace")
