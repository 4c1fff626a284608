"""Has the browser save files and dim what is outdated, and learns when it has drawn and whether an upload was lost.

Streamlit's own download button serves what the last finished run prepared, which a setting that was changed a moment
ago has not reached. A plain button's click arrives together with every setting, so its file is never an older one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal
from uuid import uuid4

import streamlit as st

from toolpairs.core.json_text import dump
from toolpairs.core.progress import doing
from toolpairs.timeline import script

_ORDER = "download_order"  # the key of the button that was pressed, and a name for that press


def _mount(key: str, head: dict[str, Any], content: bytes, on_answer: Callable[[], None]) -> None:
    courier = st.components.v2.component("courier", js=script("courier.js"))
    courier(
        key=f"{key}-courier",
        data=dump(head) + content,
        on_answer_change=on_answer,
        on_back_change=lambda: None,
        height=1,
    )


def download_button(
    label: str,
    make: Callable[[], tuple[str, bytes]],
    key: str,
    *,
    kind: Literal["primary", "secondary"] = "secondary",
    icon: str = "download",
) -> None:
    """`make` returns the file's name and its content."""
    state = st.session_state
    st.button(
        label,
        key=key,
        type=kind,
        icon=f":material/{icon}:",
        on_click=lambda: state.update({_ORDER: (key, uuid4().hex)}),
    )
    if (order := state.get(_ORDER)) and order[0] == key:
        with doing("Making the download"):
            name, content = make()
        _mount(key, {"order": order[1], "name": name}, content, partial(_close, order))


def _close(order: tuple[str, str]) -> None:
    if st.session_state.get(_ORDER) == order:
        forget_order()


def forget_order() -> None:
    """A button that is gone must not start its download when it comes back."""
    st.session_state.pop(_ORDER, None)


def once_drawn(then: Callable[[], None]) -> None:
    """Start another run with this callback, once the browser has caught up with this one."""
    _mount("echo", {"echo": uuid4().hex}, b"", then)


def dim_earlier(key: str, *subject: object) -> None:
    """Streamlit dims the last run's output only after a while. Once the subject has changed, that would mislead."""
    _mount(key, {"subject": str(hash(repr(subject)))}, b"", lambda: None)


def watch_for_lost_upload(*, has_upload: bool, on_loss: Callable[[], None]) -> None:
    session = st.session_state.setdefault("session_name", uuid4().hex)
    _mount("visit", {"session": session, "hasUpload": has_upload}, b"", on_loss)
