"""What every page has around it: the style, the navigation and the sidebar."""

from pathlib import Path

import streamlit as st

from toolpairs.core.app_files import ROOT
from toolpairs.core.errors import ToolpairsError, refusing_depth

from .closed_sessions import note_visitor
from .courier import dim_earlier, forget_order, watch_for_lost_upload
from .progress import showing_progress
from .sidebar import sidebar
from .state import workspace
from .text import literal

SCRIPT = Path(__file__).with_name("entry") / "__main__.py"
STYLE = Path(__file__).with_name("style.css")
_ICONS = {
    "inspect": "troubleshoot",
    "compare": "compare_arrows",
    "batch": "table_rows",
    "live": "sensors",
    "replay": "send",
    "rules": "menu_book",
    "playground": "science",
}


def page(name: str) -> "st.Page":
    return st.Page(
        ROOT / "pages" / f"{name}.py",
        title=name.capitalize(),
        icon=f":material/{_ICONS[name]}:",
        default=name == "inspect",
    )


def main() -> None:
    logo = Path(__file__).with_name("logo.svg")
    st.set_page_config(
        page_title="toolpairs", page_icon=str(logo.with_name("icon.svg")), layout="wide", initial_sidebar_state=290
    )
    st.logo(str(logo), size="large")
    st.html(STYLE)
    note_visitor()
    space = workspace()
    current = st.navigation([page(name) for name in _ICONS], position="top")
    if st.session_state.get("page_shown") != current.title:
        st.session_state.page_shown = current.title
        forget_order()
    try:
        with refusing_depth(), showing_progress():
            sidebar()
            has_upload = bool(space.entries) and not space.sample
            watch_for_lost_upload(has_upload=has_upload, on_loss=space.lose_upload)
            dim_earlier("plan", space.entries and (space.file.id, space.chosen, space.file.plan()))
            current.run()
    except ToolpairsError as error:
        forget_order()
        st.error(literal(str(error)), icon=":material/report:")
