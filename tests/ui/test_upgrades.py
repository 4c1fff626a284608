"""What the app takes from Streamlit beyond its public API is there today, and can go without harm."""

import asyncio
import re
import sys
import time
import tomllib
from types import SimpleNamespace
from unittest.mock import create_autospec

import pytest
import streamlit as st
from streamlit.runtime import Runtime
from streamlit.testing.v1 import AppTest

from toolpairs.core.app_files import ROOT
from toolpairs.ui import closed_sessions
from toolpairs.ui.shell import SCRIPT


@pytest.fixture(autouse=True)
def last_seen(monkeypatch):
    monkeypatch.setattr(closed_sessions, "_last_seen", {})
    return closed_sessions._last_seen


def names_in(table, prefix=""):
    for name, value in table.items():
        yield from names_in(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]


def test_two_modules_import_from_inside_streamlit():
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("toolpairs/**/*.py")]
    inside = re.compile(rb"from streamlit|import streamlit\.|\bst\.(_|runtime|web|config\b)")

    assert {path.name for path in sources if inside.search(path.read_bytes())} == {"closed_sessions.py", "progress.py"}


def test_streamlit_knows_every_option_that_is_set():
    """It only logs an unknown one, and some of them keep the app private."""
    options = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))

    assert {*names_in(options), "server.disconnectedSessionTTL"} <= st.config.get_config_options().keys()


def test_a_visitor_is_noted(last_seen):
    AppTest.from_file(SCRIPT, default_timeout=60).run()

    assert len(last_seen) == 1


def test_a_session_is_closed_once_its_visitor_has_stayed_away(last_seen):
    last_seen.update({"here": -1e9, "gone": -1e9, "just left": time.monotonic()})
    server = create_autospec(Runtime, instance=True)
    server.is_active_session.side_effect = "here".__eq__

    closed_sessions.sweep(server, patience=100)

    server.close_session.assert_called_once_with("gone")


@pytest.mark.parametrize("module", [None, SimpleNamespace(), SimpleNamespace(get_script_run_ctx=object)])
def test_no_visitor_is_noted_when_the_run_context_has_changed(monkeypatch, module, last_seen):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "streamlit.runtime.scriptrunner", module)

        closed_sessions.note_visitor()

    assert last_seen == {}


@pytest.mark.parametrize("module", [None, SimpleNamespace(), SimpleNamespace(get_instance=object)])
def test_sweeping_ends_quietly_when_the_runtime_has_changed(monkeypatch, module, last_seen):
    last_seen["gone"] = -1e9
    monkeypatch.setattr(closed_sessions, "_ROUND", 0)
    monkeypatch.setitem(sys.modules, "streamlit.runtime", module)

    asyncio.run(closed_sessions.keep_sweeping())

    assert list(last_seen) == ["gone"]
