"""Starts a server on loopback and a Chromium to look at it."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=quiet)
        yield browser
        browser.close()


@contextmanager
def serve(*command, cwd, env=None, port=0, then=()):
    """Run a command with a free port as its next argument, and `then` after that."""
    with socket.create_server(("127.0.0.1", port)) as spare:
        port = spare.getsockname()[1]
    own = {name: value for name, value in os.environ.items() if not name.endswith(("_API_KEY", "_BASE_URL"))}
    server = subprocess.Popen(
        [*map(str, command), str(port), *then],
        cwd=cwd,
        env=own | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    try:
        for _ in range(600):
            assert server.poll() is None, "the server stopped"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def settle(page):
    """Wait until Streamlit has finished running the script."""
    page.wait_for_timeout(250)
    page.wait_for_selector(IDLE, timeout=120_000)
