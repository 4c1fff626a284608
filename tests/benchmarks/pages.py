"""The app in Chromium, beside a page that only shows the same rows in `st.dataframe`."""

import json
import statistics
import sys
import time
from functools import partial

from tests.browser.driving import IDLE, chromium, serve, settle
from tests.conversations import render

from .inputs import run
from .peers import COLUMNS
from .timing import TOOLPAIRS, head, ms, ratio, row

BASELINE = """
import json, pandas as pd, streamlit as st
if file := st.file_uploader("File"):
    if "rows" not in st.session_state:
        st.session_state.messages = messages = json.loads(file.getvalue())["messages"]
        st.session_state.rows = pd.DataFrame({"role": m["role"], "text": str(m.get("content"))[:110]} for m in messages)
    chosen = st.dataframe(st.session_state.rows, on_select="rerun", selection_mode="single-cell").selection.cells
    for at, _ in chosen:
        st.text(f"message {at} is chosen")
"""


def _until(page, action, *signs):
    """Return the seconds from an action to each of the signs, and then to the end of the page's work."""
    start, seconds = time.perf_counter(), []
    action()
    for sign in (*signs, page.locator(IDLE)):
        # A locator's own wait looks only twice a second.
        while not sign.first.is_visible():
            assert time.perf_counter() - start < 120
            page.wait_for_timeout(25)
        seconds.append(time.perf_counter() - start)
    settle(page)
    return seconds


def _visit(browser, url, path, rows, *whole):
    """`rows` and `whole` find what only the uploaded file can put on the page."""
    page = browser.new_context(viewport={"width": 1600, "height": 1000}).new_page()
    page.goto(url)
    page.locator("input[type=file]").wait_for(state="attached")
    page.wait_for_timeout(2000)  # for the first page's scripts, as a person would
    settle(page)
    upload = partial(page.locator("input[type=file]").set_input_files, path)
    first, *_, last = _until(page, upload, page.locator(rows), *map(page.locator, whole))
    clicks = []
    for step in range(2, 7):
        if page.locator(".tp-pane").count():
            cell = page.locator(".tp-pane").first.locator(".tp-row[data-line]:not(.tp-mark-none)").nth(step + 4)
            index = cell.locator(".tp-index").inner_text()
            box, detail = cell.bounding_box(), page.get_by_text(f"message {index} ·")
            x, y = box["x"] + 150, box["y"] + 10
        else:
            box, detail = page.locator("canvas").first.bounding_box(), page.get_by_text(f"message {step} is chosen")
            x, y = box["x"] + 250, box["y"] + 35 * (step + 1.5)
        clicks.append(_until(page, partial(page.mouse.click, x, y), detail)[0])
    page.context.close()
    return first, statistics.median(clicks), last


def _cold_start(command, folder, sign):
    """From the command to a sign on its page, in a browser that has nothing cached."""
    with chromium() as browser:
        page, start = browser.new_page(), time.perf_counter()
        with serve(*command, cwd=folder) as url:
            serving = time.perf_counter() - start
            return serving + _until(page, partial(page.goto, url), page.get_by_text(sign))[0]


def pages(seed, folder):
    head("The app at 100,000 messages, beside a page with only `st.dataframe`", *COLUMNS)
    path, baseline = folder / "big.json", folder / "baseline.py"
    path.write_text(json.dumps(render(run(100_000, seed), "openai-chat")))
    baseline.write_text(BASELINE)
    plain = [sys.executable, "-m", "streamlit", "run", baseline, "--server.headless=true", "--server.address=127.0.0.1"]
    plain += ["--browser.gatherUsageStats=false", "--server.port"]
    own = [TOOLPAIRS, "--no-browser", "--port"]
    rows = r".tp-count:text-matches('of [\\d,]{3,} ')"
    texts = ".tp[aria-busy=false]"
    with chromium() as browser, serve(*plain, cwd=folder) as peer, serve(*own, cwd=folder) as url:
        visits = {
            "peer": (peer, path, "canvas"),
            "Inspect": (url, path, rows, "text=/The download: [\\d,]{3,} /", texts),
            "Compare": (f"{url}/compare", path, rows, ".st-key-head-normalize >> text=/\\d{3} added/", texts),
        }
        rounds = [{name: _visit(browser, *visit) for name, visit in visits.items()} for _ in range(3)]
    least = {name: list(map(min, *(own[name] for own in rounds))) for name in visits}
    for name in ("Inspect", "Compare"):
        (first, click, last), theirs = least[name], least["peer"]
        ratio(f"{name}: upload to first rows", first, theirs[0], 1)
        ratio(f"{name}: click to detail", click, theirs[1], 1)
        row(f"{name}: upload to all texts, columns and downloads", ms(last), "", "", "", "")
    starts = [(_cold_start(own, folder, "Broken:"), _cold_start(plain, folder, "Upload")) for _ in range(3)]
    row("cold start to the first verdict, beside the bare uploader", *map(ms, map(min, *starts)), "", "", "")
