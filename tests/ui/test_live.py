"""The Live page, without a browser."""

import pytest

from tests.watch.proxying import refusing_port
from tests.watch.traffic import ASK, body, lose_a_result, send
from toolpairs.core.app_files import FEED_VARIABLE
from toolpairs.watch.log import Log
from toolpairs.watch.server import listening, serving

from .test_pages import on_loopback, opened, press, words  # noqa: F401


@pytest.fixture
def log(monkeypatch, request):
    log = Log(fix=getattr(request, "param", False))
    with serving([], log, listening(0), fix=False) as proxy:
        monkeypatch.setenv(FEED_VARIABLE, proxy.feed_url)
        yield log


def rows(app):
    return [button.key for button in app.main.button if (button.key or "").startswith("open-")]


def echoed(app):
    """Answer as the browser does once its timer has stopped."""
    assert rows(app) == []
    app.session_state.leaves_live = True
    return app.run()


def test_without_a_proxy_it_says_how_to_start_one_and_opens_the_sample():
    app = opened("live")
    assert "toolpairs watch --" in words(app)

    assert "had its result" in words(press(app, "Open a sample conversation"))


def test_requests_are_listed_newest_first_and_the_refused_one_opens_with_its_error(log):
    assert "Waiting for the first request" in words(app := opened("live"))
    send(log, body({"role": "user", "content": "Write a title."}))
    lose_a_result(log)

    assert rows(app.run()) == ["open-4", "open-3", "open-2", "open-1"]
    assert "Request 4 was refused with status 400" in words(app)
    assert "reports dangling-call" in words(echoed(press(app, "Open it in Inspect")))
    assert [source.place for source in app.session_state.workspace.file.sources] == [f"request {n}" for n in (2, 3, 4)]


def test_the_error_of_an_opened_request_stands_in_the_sidebar_as_text(log):
    lose_a_result(log)

    sidebar = echoed(press(opened("live"), "Open it in Inspect")).sidebar

    assert "did not have response messages" in sidebar.code[0].value
    assert not any("response messages" in box.placeholder for box in sidebar.text_area)


def test_pause_holds_the_list_still_until_it_is_switched_off(log):
    send(log, body(ASK))
    app = opened("live").toggle("live_paused").set_value(True).run()
    send(log, body(ASK))

    assert rows(app.run()) == ["open-1"]
    assert rows(app.toggle("live_paused").set_value(False).run()) == ["open-2", "open-1"]


def test_the_filter_keeps_faults_and_refusals(log):
    send(log, body(ASK))
    app = opened("live").toggle("live_only_faulty").set_value(True).run()
    assert (rows(app), "None so far." in words(app)) == ([], True)

    lose_a_result(log)
    send(log, body(ASK), b'{"error": {"message": "Slow down."}}', 429)

    assert rows(app.run()) == ["open-5", "open-4"]


def test_older_requests_come_a_page_at_a_time(log):
    for _ in range(52):
        send(log, body(ASK))
    app = opened("live")

    assert rows(app) == [f"open-{number}" for number in range(52, 27, -1)]
    assert rows(press(app, "Show older ones (27)"))[-1] == "open-3"
    assert len(rows(press(app, "Show older ones (2)"))) == 52
    assert not any("older" in button.label for button in app.button)


def test_a_sound_request_opens_though_a_later_one_broke(log):
    lose_a_result(log)

    app = echoed(opened("live").button("open-2").click().run())

    space = app.session_state.workspace
    assert space.entries[space.chosen][1].place == "request 2"


@pytest.mark.parametrize("log", [True], indirect=True)
def test_the_changes_made_on_the_way_are_shown(log):
    lose_a_result(log)

    assert "Restored its result from request 2" in words(opened("live"))


def test_it_says_when_requests_were_let_go_and_when_the_proxy_has_gone(log, monkeypatch):
    monkeypatch.setattr("toolpairs.watch.log.MOST_REQUESTS", 1)
    lose_a_result(log)
    assert "The oldest 2 requests had to be let go" in words(app := opened("live"))

    with refusing_port() as port:
        monkeypatch.setenv(FEED_VARIABLE, f"http://127.0.0.1:{port}/feed")
        assert "The proxy has gone" in words(app.run())
    assert app.button("open-3").disabled


def test_a_request_cannot_write_markdown(log):
    image = "![x](http://127.0.0.1/x.png)"
    send(log, body(ASK, {"role": "tool", "tool_call_id": image, "content": ""}, model=image), image.encode(), 400)

    app = opened("live")

    assert image in words(app)
    assert not any("![x]" in element.value for element in [*app.markdown, *app.caption])


def test_it_is_off_on_a_shared_server(log, on_loopback):  # noqa: F811
    lose_a_result(log)
    on_loopback["server.address"] = "0.0.0.0"

    app = opened("live")

    assert "Live is off here" in words(app)
    assert rows(app) == []
