"""What every page has around it: the style, the navigation and the sidebar."""

from pathlib import Path

import streamlit as st

from toolpairs.core.app_files import ROOT
from toolpairs.core.errors import ToolpairsError, refusing_depth

from .closed_sessions import note_visitor
from .courier import forget_order, watch_for_lost_upload
from .progress import showing_progress
from .sidebar import sidebar
from .state import workspace
from .text import literal

SCRIPT = Path(__file__).with_name("entry") / "__main__.py"
_ICONS = {
    "inspect": "troubleshoot",
    "compare": "compare_arrows",
    "batch": "table_rows",
    "live": "sensors",
    "replay": "send",
    "rules": "menu_book",
    "playground": "science",
}
# Streamlit's margins suit a document; the timeline needs the room. Its test ids may change with any release, so only
# looks may depend on them.
_STYLE = """<style>
[data-testid=stMainBlockContainer] { padding: 4.2rem 2rem 3rem; }
[data-testid=stSidebarHeader] { margin-bottom: 0; }
[data-testid=stSidebarUserContent] { padding-bottom: 1rem; }
[data-testid=stSidebarUserContent] [data-testid=stVerticalBlock] { gap: 0.7rem; }
[data-testid=stMain] h3 { padding: 0 0 1rem; }
.st-key-panel { max-height: max(375px, 100vh - 245px); overflow-y: auto; font-size: 0.95rem; }
.st-key-changes-head h3#changes { font-size: 1rem; padding: 0 0 1rem; }
.st-key-panel > * { flex-shrink: 0; }
.st-key-providers { row-gap: 0; }
.st-key-providers button { min-height: 1.75rem; padding-block: 0; }
[class*=st-key-request-] { padding: 0.45rem 0;
  border-top: 1px solid color-mix(in srgb, currentColor 12%, transparent); }
[class*=st-key-request-] button { min-height: 1.6rem; }
[class*=st-key-request-] > [data-testid=stElementContainer] { padding: 0.1rem 0 0 110px; }
.st-key-progress { position: fixed; z-index: 1000100; left: calc(50% - 170px); bottom: 2rem; width: 340px;
  padding: 0.8rem 1rem; border-radius: 8px; background: Canvas; box-shadow: 0 0 0 1px #8886, 0 4px 16px #0004; }
[data-testid=stLayoutWrapper]:has(> .st-key-progress) { position: absolute; }
.st-key-progress:not(:has(p)) { display: none; }
[data-testid=stText] { overflow-wrap: anywhere; }
[class*=st-key-][class*=-courier] { position: absolute; }
[data-testid=stLayoutWrapper]:has(> [data-testid=stVerticalBlock]:empty) { display: none; }
.tp-found-text { padding: 1rem; border-radius: 8px; background: color-mix(in srgb, currentColor 5%, transparent);
  font: 12.5px/1.5 "Source Code Pro", monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
</style>"""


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
    st.html(_STYLE)
    note_visitor()
    space = workspace()
    current = st.navigation([page(name) for name in _ICONS], position="top")
    if st.session_state.get("page_shown") != current.title:
        st.session_state.page_shown = current.title
        forget_order()
    try:
        with refusing_depth(), showing_progress():
            sidebar()
            has_upload = bool(space.entries) and space.sample_error is None
            watch_for_lost_upload(has_upload=has_upload, on_loss=space.lose_upload)
            current.run()
    except ToolpairsError as error:
        forget_order()
        st.error(literal(str(error)), icon=":material/report:")
