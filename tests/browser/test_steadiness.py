"""The app off the plain path."""

import json
import random
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect

from tests.conversations import ASK, CALL, NEXT, RESULT, chat, claude
from tests.documents.files import BROKEN, SOUND, jsonl
from toolpairs.formats.conversation import call, result, system, user

from .actions import button, click_table, downloaded, fill, go, selected, upload
from .conftest import LAUNCH
from .driving import serve, settle

DANGLING = "The following tool_call_ids did not have response messages: call_1"
PAGES = ["Inspect", "Compare", "Batch", "Rules", "Playground"]  # Replay would send


def long_run(count, open_calls):
    pairs = ([call(f"c{n}", "f"), *([] if n in open_calls else [result(f"c{n}", "f", "Done")])] for n in range(count))
    return chat(ASK, *(line for pair in pairs for line in pair), NEXT)


def test_no_run_of_keys_and_clicks_ends_a_session(visit):
    rng, page = random.Random(1), visit()
    upload(page, long_run(600, range(0, 600, 50)))
    targets = (
        ".tp-row, .tp-map, [data-testid=stMain] :is(button, [data-testid=stCheckbox] label, [role=radiogroup] label)"
    )

    for _ in range(300):
        action = rng.choices(["keys", "click", "page", "pause"], [8, 8, 1, 3])[0]
        if action == "keys":
            key = rng.choice(["n", "n", "p", "f", "ArrowDown", "End", "Escape"])
            for _ in range(rng.choice([1, 8])):
                page.keyboard.press(key)
        elif action == "pause":
            page.wait_for_timeout(rng.choice([20, 200]))
        else:
            links = page.get_by_test_id("stTopNavLink").filter(has_text=rng.choice(PAGES))
            found = links if action == "page" else page.locator(targets).filter(has_not_text="Open in Inspect")
            try:
                found.nth(rng.randrange(found.count() or 1)).click(timeout=150, force=True, no_wait_after=True)
            except Error:  # it went away meanwhile
                continue
        assert page.locator("[data-testid=stException], [data-testid=stDialog]").all_inner_texts() == []

    page.keyboard.press("Escape")
    go(page, "Inspect")
    expect(page.get_by_role("heading", name="12 dangling calls")).to_be_visible()
    expect(page.locator(".tp-row").first).to_be_visible()


def test_a_reload_says_that_the_upload_is_gone(visit):
    page = visit()
    upload(page, BROKEN)

    page.reload()

    expect(page.get_by_text("What you had loaded is gone.")).to_be_visible()
    expect(page.locator(".tp-row")).to_have_count(0)
    upload(page, SOUND)
    expect(page.get_by_text("What you had loaded is gone.")).to_have_count(0)


def test_an_error_goes_to_the_transcript_with_its_id_and_stays_with_it(visit):
    other = chat(ASK, call("call_9", "f"), NEXT)
    page = visit()
    files = {"a.json": jsonl(other), "b.json": jsonl(BROKEN), "error.txt": DANGLING.encode()}
    buffers = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]

    page.locator("input[type=file]").set_input_files(buffers)
    expect(page.get_by_text("That is message 1 here.")).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("b.json, recognised as")

    fill(page, "The provider's error", DANGLING.replace("call_1", "call_9"))
    expect(page.get_by_test_id("stSidebar")).to_contain_text("a.json, recognised as")

    upload(page, claude(ASK, CALL, RESULT))
    expect(page.get_by_role("heading", name="Sound")).to_be_visible()
    expect(page.get_by_label("The provider's error")).to_have_value("")


def test_an_error_that_does_not_fit_leads_to_its_providers_recipe(visit):
    page = visit()
    upload(page, claude(ASK, CALL, RESULT))

    fill(
        page,
        "The provider's error",
        "`tool_use` ids were found without `tool_result` blocks immediately after: toolu_9",
    )
    page.get_by_text("Capture the request as it was sent").click()

    expect(page.get_by_role("tab", selected=True, name="Anthropic SDK")).to_be_visible()


def test_a_tick_selects_its_fault(visit):
    page = visit()
    upload(page, long_run(10_000, [1000, 4000, 9000]))

    for tick, index in zip(page.locator(".tp-tick").all(), ["2001", "7999", "17997"], strict=True):
        box = tick.bounding_box()
        page.mouse.click(box["x"] + 4, box["y"] + 3)

        expect(selected(page)).to_have_text(index)


def test_search_marks_its_match_also_in_escapes_the_prompt_and_a_second_upload(visit):
    far = result("call_1", "weather", json.dumps({"notes": "dry " * 5000, "city": "Zürich"}))
    page = visit()
    upload(page, claude(system("Speak like a pirate."), ASK, CALL, far))

    page.locator(".tp-search").fill("zürich")
    expect(page.locator(".st-key-panel mark")).to_be_in_viewport()
    page.locator(".tp-search").fill("pirate")
    expect(page.get_by_text("The system prompt", exact=True)).to_be_visible()
    upload(page, chat(ASK, user("A pirate!")), "next.json")

    expect(page.locator(".tp-row mark")).to_have_text(["pirate"])


def test_the_playground_keeps_its_selection_in_another_format(visit):
    page = visit("/playground")
    page.locator(".st-key-playground .tp-row", has_text="Booked").click()
    expect(page.get_by_text("The buttons act on call_train")).to_be_visible()

    page.get_by_label("Format").click()
    page.get_by_role("option", name="Gemini", exact=True).click()
    settle(page)
    expect(page.locator("#tp-selected").first).to_contain_text("Booked")
    button(page, "Lose a result").click()

    expect(page.get_by_text('"book_train" has no result')).to_be_visible()
    expect(button(page, "Lose a call")).to_be_disabled()


def test_a_rules_link_has_its_provider_and_a_mistyped_one_says_so(visit):
    page = visit("/rules?rule=dangling-cal&provider=bedrock")

    expect(page.get_by_text("Did you mean dangling-call?")).to_be_visible()
    expect(button(page, re.compile("The request, for .*Bedrock"))).to_be_visible()


def test_batch_keeps_its_sort(visit):
    page = visit("/batch")
    upload(page, jsonl(SOUND, BROKEN, SOUND), "rows.jsonl")

    click_table(page, 0)
    settle(page)
    go(page, "Inspect")
    go(page, "Batch")
    click_table(page, 1)

    expect(page.get_by_test_id("stMain")).to_contain_text("line 1 ·")


def test_a_report_fits_a_phone_and_its_links_land(visit, browser, tmp_path):
    page = visit()
    button(page, "Hand over").click()
    (report := tmp_path / "report.html").write_bytes(downloaded(page, button(page, "Download the report")).read_bytes())
    phone = browser.new_page(viewport={"width": 375, "height": 700})

    phone.goto(f"{report.as_uri()}#message-999")

    expect(phone.locator("#detail h3")).to_have_text("Before: message 40")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375
    phone.locator(".tp-search").fill("outcome is unknown")
    expect(phone.locator("#detail mark").first).to_be_visible()
    phone.close()


def test_a_restart_says_that_the_upload_is_gone_without_a_click(visit, tmp_path):
    with serve(*LAUNCH, cwd=tmp_path) as base:
        page = visit("/", base)
        upload(page, BROKEN)

    with serve(*LAUNCH, cwd=tmp_path, port=urlsplit(base).port):
        expect(page.get_by_text("What you had loaded is gone.")).to_be_visible()
        upload(page, SOUND, "next.json")


def test_long_work_shows_how_far_it_has_come(visit):
    page = visit()
    dataset = {"name": "set.jsonl", "mimeType": "application/json", "buffer": jsonl(BROKEN) * 15_000}

    page.locator("input[type=file]").set_input_files(dataset)

    expect(page.locator(".st-key-progress")).to_contain_text(re.compile(r"\d+%, \d+ s"))
    expect(page.get_by_text("The download:").locator("..")).to_contain_text("15,000 added")
    expect(page.locator(".st-key-progress")).to_be_hidden()


def test_a_long_timeline_ends_up_with_the_text_of_every_row_in_every_column(visit):
    page = visit()
    upload(page, long_run(5_100, {3}))

    for title, panes in (("Inspect", 1), ("Compare", 4)):
        go(page, title)
        expect(page.locator(".tp[aria-busy=false] .tp-arcs")).to_have_count(panes)
        page.locator(".tp-scroller").evaluate("own => own.scrollTo(0, own.scrollHeight)")
        expect(page.locator(".tp-preview").filter(has_text=NEXT.text)).to_have_count(panes)


def test_a_browser_that_is_behind_does_not_bring_the_sample_back(visit):
    page, held, is_holding = visit(), [], False

    def relay(socket):
        def pass_on(message):
            held.append((socket, message)) if is_holding else socket.send(message)

        socket.connect_to_server().on_message(pass_on)

    page.route_web_socket(re.compile("stream"), relay)
    page.reload()
    expect(page.locator(".tp-row").first).to_be_visible()
    settle(page)
    button(page, "Paste").click()
    fill(page, "JSON, a debug line, a Python repr or a curl command", json.dumps(BROKEN))

    is_holding = True
    page.get_by_role("button", name="Load", exact=True).click()
    while not any(b"pasted, recognised" in message for _, message in held):
        page.wait_for_timeout(50)
    page.get_by_text("Redact", exact=True).click()
    settle(page)
    is_holding = False
    for socket, message in held:
        socket.send(message)
    settle(page)

    expect(page.get_by_text("pasted, recognised as")).to_be_visible()


@pytest.mark.parametrize("action", ["scroll", "click", "search"])
def test_compare_keeps_the_place_as_its_columns_arrive(visit, action):
    page = visit("/compare")
    body = json.dumps(long_run(20_000, range(0, 20_000, 100))).encode()
    page.locator("input[type=file]").set_input_files({"name": "a.json", "mimeType": "text/plain", "buffer": body})
    # In one step, since the same offset is another row once the columns have brought their lines.
    scroll = "" if action == "search" else "own.scrollTo(0, 20_000 * 30);"
    while_awaited = f"own => {{ if (!own.querySelector('.tp-note')) return false; {scroll} return true; }}"
    page.wait_for_function(while_awaited, arg=page.locator(".tp-scroller").element_handle())
    row = page.locator(".tp-pane").first.locator(".tp-row").filter(has=page.get_by_text("20001", exact=True))

    if action == "search":
        page.locator(".tp-search").fill("c10102")
    if action == "click":
        row.dispatch_event("pointerdown")

    expect(page.locator(".st-key-head-normalize")).to_contain_text("200 added")
    settle(page)
    expect(row).to_be_in_viewport()
    if action != "scroll":
        expect(selected(page)).to_have_text("20001")
        expect(page.get_by_text("message 20001 ·")).to_be_visible()


def test_what_an_earlier_file_left_is_dimmed_or_gone_once_the_new_verdict_shows(visit):
    page = visit()
    dataset = {"name": "set.jsonl", "mimeType": "application/json", "buffer": jsonl(BROKEN) * 15_000}
    page.add_style_tag(content="[data-stale=true] { transition-delay: 1000s !important }")  # past any test's patience

    page.locator("input[type=file]").set_input_files(dataset)

    expect(page.get_by_text("The download:").locator("..")).to_contain_text("still being made")
    expect(page.locator(".st-key-provider-openai")).to_have_css("opacity", "0.33")


def test_five_columns_leave_room_for_a_rows_text_and_its_whole_badge(visit):
    page = visit("/compare")

    page.get_by_role("button", name="remove", exact=True).click()

    expect(page.locator(".tp-pane")).to_have_count(5)
    badges, texts = page.locator(".tp-badge"), page.locator(".tp-row:has(.tp-badge) .tp-text")
    assert badges.evaluate_all("all => all.filter(own => own.scrollWidth > own.clientWidth).length") == 0
    assert min(texts.evaluate_all("all => all.map(own => own.clientWidth)")) > 50
