import os
import sys

import pytest
from playwright.sync_api import expect

from .driving import chromium, find_chromium, serve, settle

expect.set_options(timeout=30_000)
LAUNCH = (sys.executable, "-m", "toolpairs", "--no-browser", "--port")


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        give_up = pytest.fail if os.environ.get("TOOLPAIRS_NEEDS_BROWSER") else pytest.skip
        give_up("no Chromium on the path; install it, or name one in CHROMIUM")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def url(browser, tmp_path_factory):
    with serve(*LAUNCH, cwd=tmp_path_factory.mktemp("elsewhere")) as url:
        yield url


@pytest.fixture
def visit(browser, url):
    """Open a page as a new visitor. Afterwards, no page may have failed or asked another host for anything."""
    contexts, trouble = [], []

    def visit(path="/", base=url):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 900}))
        contexts[-1].route(
            lambda address: not address.startswith(base),
            lambda route: (trouble.append(route.request.url), route.abort()),
        )
        page = contexts[-1].new_page()
        page.on("pageerror", trouble.append)
        page.goto(base + path)
        expect(page.get_by_text("recognised as")).to_be_visible()
        settle(page)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert trouble == []
