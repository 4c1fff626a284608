"""Gives memory back when visitors leave. Left alone, Streamlit keeps a closed session until the next visitor comes.

This takes Streamlit's runtime, which is no public API. If a release changes it, memory comes back later and the app
works on.
"""

import asyncio
import ctypes
import gc
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    from streamlit.runtime import Runtime

_ROUND = 10  # seconds
_SIGNS_OF_CHANGE = (ImportError, AttributeError, TypeError, RuntimeError)
_last_seen: dict[str, float] = {}  # by session id; no visitor's data is kept here


def note_visitor() -> None:
    with suppress(*_SIGNS_OF_CHANGE):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        if context := get_script_run_ctx():
            _last_seen[context.session_id] = time.monotonic()


def sweep(server: "Runtime", patience: float) -> None:
    now = time.monotonic()
    _last_seen.update({session: now for session in list(_last_seen) if server.is_active_session(session)})
    gone = [session for session, seen in list(_last_seen.items()) if now - seen > patience]
    for session in gone:
        server.close_session(session)
        del _last_seen[session]
    if gone:
        gc.collect()
        with suppress(AttributeError, OSError, TypeError):  # glibc keeps freed memory unless it is asked
            ctypes.CDLL(None).malloc_trim(0)


async def keep_sweeping() -> None:
    with suppress(*_SIGNS_OF_CHANGE):
        from streamlit.runtime import get_instance

        # A little less than Streamlit waits for a visitor to reconnect, since after that it can't find the session.
        patience = max(st.get_option("server.disconnectedSessionTTL") - 2 * _ROUND, 0)
        while True:
            await asyncio.sleep(_ROUND)
            sweep(get_instance(), patience)


@asynccontextmanager
async def freeing_closed_sessions(_: st.App) -> AsyncIterator[None]:
    task = asyncio.create_task(keep_sweeping())
    yield
    task.cancel()
