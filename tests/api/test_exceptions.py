"""An SDK's exception holds the request and the error."""

import base64
import gzip
import html
import re
import stat
import sys
from types import SimpleNamespace

import httpx2
import openai
import pytest

from tests.conversations import ASK, CALL, NEXT, chat
from toolpairs import UnreadableError, check, fix, read_error, show

BODY = chat(ASK, CALL, NEXT, model="acme-1")
KEY = "a-key-of-no-known-shape"
SAYS = "These tool_call_ids did not have response messages: call_1"


def refusal(host="llm.example"):
    headers = {"Authorization": f"Bearer {KEY}"}
    request = httpx2.Request("POST", f"https://me:{KEY}@{host}/v1/chat?key={KEY}", json=BODY, headers=headers)
    response = httpx2.Response(400, request=request, json={"error": {"message": SAYS}}, headers={"set-cookie": KEY})
    return openai.BadRequestError(f"Refused, with the headers {headers}", response=response, body=None)


def whole_text(page):
    packed = re.findall(r'-data">([^<]*)<', page)
    return page + "".join(gzip.decompress(base64.b64decode(own)).decode() for own in packed)


@pytest.fixture
def opened(monkeypatch, tmp_path):
    urls = []
    monkeypatch.setattr("webbrowser.open", urls.append)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return urls


def test_an_exception_is_enough_however_it_is_wrapped():
    wrapper = RuntimeError("The agent failed.")
    wrapper.__cause__ = ExceptionGroup("tasks", [ValueError(), refusal()])

    for error in (refusal(), wrapper):
        assert [finding.rule for finding in check(error)] == ["dangling-call"]
        assert read_error(error).call_ids == ("call_1",)
        assert [message["role"] for message in fix(error).data["messages"]] == ["user", "assistant", "tool", "user"]


def test_an_exception_that_was_only_being_handled_counts_if_its_words_are_repeated():
    wrapper, fallback = RuntimeError(f"The host said: {SAYS}"), RuntimeError("Another host is down.")
    wrapper.__context__ = fallback.__context__ = refusal()

    assert check(wrapper)
    with pytest.raises(UnreadableError, match="holds no request"):
        check(fallback)


def test_other_sdks_keep_the_answer_elsewhere():
    by_another_name, unread = RuntimeError(), RuntimeError(SAYS)
    by_another_name.raw_response, unread.response = refusal().response, SimpleNamespace(text=print)

    assert check(by_another_name)
    assert read_error(unread).rule == "dangling-call"


def test_as_the_error_it_tells_the_host_too():
    error = refusal("api.mistral.ai")

    assert "bad-call-id" in [finding.rule for finding in check(BODY["messages"], error=error)]


def test_an_exception_without_a_request_says_so():
    with pytest.raises(UnreadableError, match="This ValueError holds no request"):
        check(ValueError(SAYS))
    assert read_error(ValueError(SAYS)).rule == "dangling-call"


def test_show_opens_a_private_file_that_has_no_header(opened):
    path = show(refusal())

    page = whole_text(path.read_text())
    assert opened == [path.as_uri()]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "Broken: 1 dangling call" in page
    assert "That is message 1 here." in page
    assert KEY not in page


def test_show_takes_nan_for_what_it_is(opened):
    parts = [
        {"functionCall": {"name": "mean", "args": {}}},
        {"functionResponse": {"name": "mean", "response": {"of": float("nan")}}},
    ]
    contents = [{"role": role, "parts": [part]} for role, part in zip(("model", "user"), parts, strict=True)]

    assert "holds NaN" in whole_text(show(contents).read_text())


def test_show_redacts_when_asked(opened):
    assert BODY["messages"][0]["content"] in whole_text(show(BODY).read_text())
    assert BODY["messages"][0]["content"] not in whole_text(show(BODY, redact=True).read_text())


def test_show_is_inline_in_a_notebook(opened, monkeypatch, tmp_path):
    shown = []
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1)))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda data, raw: shown.append(data)))

    assert show(BODY["messages"]) is None

    assert shown[0]["text/html"].startswith('<iframe sandbox="allow-scripts allow-downloads" srcdoc="&lt;!doctype')
    assert "Broken: 1 dangling call" in html.unescape(shown[0]["text/html"])
    assert (opened, list(tmp_path.iterdir())) == ([], [])
