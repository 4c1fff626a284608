"""The three jobs, in Chromium."""

import json
import re
import socket
import sys
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.chat_server import TEXT, ChatServer
from tests.conversations import ASK, CALL, NEXT, RESULT, render, sample
from toolpairs import fix
from toolpairs.core.app_files import ROOT, SAMPLES
from toolpairs.formats.conversation import assistant, call, result, user
from toolpairs.rules import RULES
from toolpairs.ui.shell import STYLE

from .actions import click_table, downloaded, fill, go, selected, upload
from .conftest import LAUNCH
from .driving import serve, settle

EVIL = '</script><img src="http://127.0.0.1:9/i" onerror="throw 1">![x](http://127.0.0.1:9/m) `x` www.example.com'
# A run may put the style in anew.
WITHOUT_STYLE = """() => new MutationObserver(() => {
  for (const own of document.querySelectorAll("style")) own.disabled = own.textContent.includes(".st-key-panel");
}).observe(document, { childList: true, subtree: true })"""


def test_upload_select_compare_and_download(visit):
    body = render([ASK, CALL, NEXT, RESULT], "anthropic")
    body["messages"].insert(3, {"role": "assistant", "content": "Wait."})
    page = visit()

    upload(page, body)
    expect(page.get_by_role("heading", name="Broken: 1 displaced result.")).to_be_visible()
    expect(selected(page)).to_have_text("4")
    page.locator(".tp-row", has_text=NEXT.text).click()
    expect(page.get_by_text("Message 2 · user")).to_be_visible()
    go(page, "Compare")
    expect(page.locator(".tp-pane")).to_have_count(4)
    expect(selected(page)).to_have_text("2")
    page.locator(".tp-pane").nth(1).locator(".tp-mark-m").click()
    expect(page.get_by_text("Moved the result to right after its call.")).to_be_visible()

    for strategy in ("recover", "repair"):
        path = downloaded(page, page.locator(f".st-key-head-{strategy} button"))
        assert json.loads(path.read_bytes()) == fix(body, strategy=strategy).data


def test_streamlit_has_the_names_that_the_style_asks_for(visit):
    page = visit()

    for selector in set(re.findall(r"\[data-testid=\w+]|\.st-key-[\w-]+", STYLE.read_text(encoding="utf-8"))):
        expect(page.locator(selector).first).to_be_attached()


def test_the_app_works_without_those_names(visit):
    body = render([ASK, CALL, NEXT], "anthropic")
    page = visit()
    page.evaluate(WITHOUT_STYLE)
    page.get_by_test_id("stApp").evaluate("app => app.removeAttribute('data-test-connection-state')")

    upload(page, body)
    page.locator(".tp-row", has_text=NEXT.text).click()

    expect(page.get_by_text("Message 2 · user")).to_be_visible()
    expect(page.locator(".st-key-panel")).to_have_css("max-height", "none")
    assert json.loads(downloaded(page, page.locator(".st-key-download button")).read_bytes()) == fix(body).data


def test_a_pasted_error_leads_to_its_message_and_to_the_download(visit):
    body = sample("long-agent-run")
    call_id = body["messages"][11]["tool_calls"][0]["id"]
    page = visit()
    upload(page, body)

    fill(page, "The provider's error", f"400 The following tool_call_ids did not have response messages: {call_id}")

    expect(page.get_by_text("That is message 11 here.")).to_be_visible()
    expect(selected(page)).to_have_text("11")
    assert (
        json.loads(downloaded(page, page.get_by_role("button", name="Download fixed JSON")).read_bytes())
        == fix(body).data
    )


def test_pasted_text_stays_in_its_box_until_it_loads(visit):
    page = visit()
    page.get_by_role("button", name="Paste").click()
    box = page.get_by_label("JSON, a debug line")

    box.fill('[{"role": "user" "content": "Hi"}]')
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.get_by_text("line 1, column 18")).to_be_visible()
    expect(box).to_have_value(re.compile("Hi"))
    box.fill(repr(render([ASK, RESULT], "openai-chat")))
    page.get_by_role("button", name="Load", exact=True).click()

    expect(page.get_by_role("heading", name="Broken: 1 orphan result.")).to_be_visible()
    expect(box).to_be_hidden()


def test_keys_search_folding_and_the_findings_table_move_the_selection(visit):
    page = visit()
    expect(selected(page)).to_have_text("10")

    page.keyboard.press("n")
    expect(page.get_by_text("Message 11 · assistant")).to_be_visible()
    page.keyboard.press("f")
    expect(page.locator(".tp-fold")).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("25 insertions")
    expect(selected(page)).to_have_text("38")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_text("Message 37 · assistant", exact=True)).to_be_visible()
    settle(page)
    click_table(page, 4)
    expect(selected(page)).to_have_text("17")


def test_only_the_rows_in_sight_are_drawn(visit):
    pairs = [line for n in range(10_000) for line in (call(f"c{n}", "f"), result(f"c{n}", "f", "Done"))]
    page = visit()

    upload(page, render([ASK, *pairs, CALL, NEXT], "openai-chat"))

    expect(selected(page)).to_have_text("20001")
    assert page.locator(".tp-row").count() < 50


def test_a_trim_shows_the_cut_that_was_asked_for_and_the_safe_one(visit):
    page = visit("/compare")

    page.get_by_role("button", name="trimmed").or_(page.get_by_role("checkbox", name="trimmed")).click()

    expect(page.locator(".tp-cut")).to_have_text(["✂ asked for", "✂ safe cut"])


def test_a_report_opens_from_disk_without_a_network_and_saves_the_fixed_json(visit, browser, tmp_path):
    body = render([user(EVIL), call(EVIL[:30], EVIL), assistant(EVIL), NEXT], "openai-chat") | {"model": EVIL}
    page = visit()
    upload(page, body)
    page.get_by_role("button", name="Hand over").click()
    report = tmp_path / "report.html"
    report.write_bytes(downloaded(page, page.get_by_role("button", name="Download the report")).read_bytes())
    offline, events = browser.new_context(offline=True).new_page(), []
    offline.on("request", lambda request: events.append(request.url))
    offline.on("pageerror", events.append)

    offline.goto(f"{report.as_uri()}#message-2")

    expect(offline.locator("#detail h3")).to_have_text("Before: message 2")
    expect(offline.locator("#detail pre").first).to_have_text(EVIL)
    assert json.loads(downloaded(offline, offline.locator("#save")).read_bytes()) == fix(body).data
    assert [event for event in events if not str(event).startswith((report.as_uri(), "blob:"))] == []


def test_transcript_text_stays_text_on_every_page(visit):
    body = render([user(EVIL), call(EVIL, EVIL, **{EVIL: EVIL}), result(f"x{EVIL}", EVIL, EVIL)], "gemini") | {
        "model": EVIL,
        EVIL: EVIL,
    }
    page = visit()
    upload(page, body, "![x](y) www.example.com.json")
    page.get_by_text("To Chat").click()

    for title in ("Compare", "Batch", "Replay", "Inspect"):
        go(page, title)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        expect(page.locator("a[href*='example.com'], a[href*='127.0.0.1:9'], [data-testid=stMain] img")).to_have_count(
            0
        )


def test_the_playground_breaks_a_conversation_and_shows_it_repaired(visit):
    page = visit("/playground")

    page.get_by_role("button", name="Lose a result").first.click()

    expect(page.get_by_text("Broken: 1 dangling call.")).to_be_visible()
    expect(page.locator(".st-key-outcomes .tp-tag-a")).to_have_count(3)
    page.get_by_role("tab", name="Trimming").click()
    expect(page.locator(".tp-badge.tp-orphan")).to_be_visible()
    page.get_by_role("button", name="Open in Inspect").click()
    expect(page.get_by_role("heading", name="Broken: 1 dangling call.")).to_be_visible()
    page.get_by_role("link", name="dangling-call").click()
    expect(page).to_have_url(re.compile(r"/rules\?rule=dangling-call"))


def test_every_rules_link_opens_on_a_cold_server(visit, tmp_path):
    plain = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless=true", "--server.port")
    with serve(*plain, cwd=tmp_path) as cold:
        page = visit("/rules?rule=role-order", cold)
        for rule in RULES.values():
            page.goto(f"{cold}/rules?rule={rule.id}")

            expect(page.get_by_role("heading", name=rule.sentence.replace("`", ""))).to_be_visible()


def test_batch_opens_a_folder_and_leads_to_inspect(visit, tmp_path):
    with serve(*LAUNCH[:3], SAMPLES, *LAUNCH[3:], cwd=tmp_path) as base:
        page = visit("/batch", base)

        archive = zipfile.ZipFile(downloaded(page, page.get_by_role("button", name="Download everything")))
        assert len(archive.namelist()) == len(list(SAMPLES.glob("*.json*"))) + 1
        click_table(page, 1)
        expect(page.get_by_role("heading", name="1 displaced result, 1 dangling call")).to_be_visible()


def test_replay_shows_the_original_refused_and_the_fixed_one_answered(visit):
    page = visit("/replay")
    with ChatServer() as server:
        fill(page, "Base URL", server.url)
        expect(page.get_by_text("tokens go to")).to_contain_text(str(urlsplit(server.url).port))
        assert server.requests == []

        page.get_by_role("button", name="Send both").click()

        expect(page.locator(".st-key-reply-Original")).to_contain_text("refused the request (400)")
        expect(page.locator(".st-key-reply-Fixed")).to_contain_text(TEXT)
        expect(page.locator(".st-key-reply-Fixed")).to_contain_text("42 tokens in, 11 out")
    page.get_by_role("button", name="Show message 10").click()
    expect(selected(page)).to_have_text("10")
    go(page, "Replay")
    expect(page.get_by_label("Base URL")).to_have_value(server.url)


def test_visitors_never_see_each_others_data(visit):
    pages = [visit() for _ in range(3)]

    for number, page in enumerate(pages):
        upload(page, [{"role": "user", "content": f"secret {number}"}])

    for number, page in enumerate(pages):
        go(page, "Compare")
        expect(page.locator(".tp-preview")).to_have_text([f"secret {number}"] * 4)


@pytest.mark.parametrize(("host", "status"), [("localhost", b"101"), ("evil.example", b"403")])
def test_a_foreign_host_header_gets_no_session(url, host, status):
    port = urlsplit(url).port
    headers = [
        f"Host: {host}:{port}",
        "Connection: Upgrade",
        "Upgrade: websocket",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: dG9vbHBhaXJzIHRlc3RzIQ==",
    ]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall("\r\n".join(["GET /_stcore/stream HTTP/1.1", *headers, "", ""]).encode())

        assert connection.recv(64).split()[1] == status
