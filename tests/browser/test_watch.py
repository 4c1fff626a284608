"""From a running agent to the request that was refused, the one before it, and what was really lost."""

import json
import sys

from playwright.sync_api import expect

from tests.chat_server import ChatServer
from tests.watch.buggy_agent import COMMAND, RESULTS, environment

from .actions import button, downloaded, go
from .driving import serve, settle


def test_a_refused_request_leads_to_the_one_before_and_to_the_real_result(visit, tmp_path):
    with ChatServer() as server:
        watch = (sys.executable, "-m", "toolpairs", "watch", "--upstream", server.url, "--port")
        with serve(*watch, then=("--", *COMMAND), cwd=tmp_path, env=environment(server, tmp_path)) as url:
            page = visit("/live", url)
            expect(page.get_by_text("Request 3 was refused with status 400")).to_be_visible()

            button(page, "Open it in Inspect").click()
            expect(page.get_by_text("reports dangling-call")).to_be_visible()
            expect(page.get_by_text("Request 2 had its result").first).to_be_visible()
            lost = page.locator(".tp").get_by_text(RESULTS["get_weather"][:30])
            expect(lost).to_have_count(0)
            settle(page)

            page.get_by_text("Beside the request before").click()
            expect(lost.first).to_be_visible()
            settle(page)
            *_, fixed = downloaded(page, button(page, "Download fixed JSON")).read_text().splitlines()

            go(page, "Live")
            button(page, "Request 1").click()
            expect(page.get_by_test_id("stSidebar").get_by_role("combobox").nth(1)).to_have_value("1. request 1")

    restored = {"role": "tool", "tool_call_id": "call_paris4Xq", "content": RESULTS["get_weather"]}
    assert restored in json.loads(fixed)["messages"]
    assert len(server.requests) == 3
