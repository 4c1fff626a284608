"""A request's own keys are masked wherever they turn up, and tell its sender from others."""

import base64
import json

import pytest

from toolpairs.documents import open_path
from toolpairs.watch.echoes import public_error
from toolpairs.watch.headers import secrets_in
from toolpairs.watch.log import Log

from .traffic import ASK, URL, body, call, result

KEY = "Zq624b7228f7844eada0c3"


@pytest.mark.parametrize(
    ("name", "value", "query", "echo"),
    [
        ("authorization", "Bearer sk-1234", "", "sk-1234"),
        ("api-key", f"{KEY}/x+y=", "", f"{KEY}\\/x+y="),
        ("api-key", f"{KEY}/x+y=", "", f"{KEY}%2Fx%2By%3D"),
        ("cookie", f"a=1; s={KEY}", "", KEY),
        ("authorization", "Basic " + base64.b64encode(f"me:{KEY}".encode()).decode(), "", KEY),
        ("x-gateway", json.dumps({"api_key": KEY}), "", KEY),
        ("accept", "*/*", KEY, KEY),
        ("accept", "*/*", f"auth=Bearer%20{KEY}", KEY),
    ],
)
def test_an_echo_is_masked_in_any_spelling(name, value, query, echo):
    secrets = secrets_in([(name.encode(), value.encode())], query.encode())

    assert public_error(f"Refused {echo} today", secrets.values, secrets.keys) == "Refused *** today"


def send(log, request, key):
    secrets = secrets_in([(b"api-key", key.encode())], b"")
    sent = log.examine(entry := log.arrived(URL), request, secrets.keys, secrets.sender)
    log.answered(entry, 200, b"{}", secrets.values)
    return sent


def test_a_key_of_no_known_shape_is_not_recorded_from_the_body(tmp_path):
    log = Log(record=(path := tmp_path / "run.jsonl"))

    send(log, body(ASK, call(1), result(1, f"It is {KEY}.")), KEY)
    log.close()

    assert "It is ***." in path.read_text()


@pytest.mark.parametrize(("key", "is_linked"), [(KEY, True), ("another", False)])
def test_requests_with_different_keys_are_linked_neither_live_nor_from_the_recording(tmp_path, key, is_linked):
    log = Log(fix=True, record=(path := tmp_path / "run.jsonl"))

    send(log, body(ASK, call(1), result(1, "4,120 euros")), KEY)
    sent = send(log, body(ASK, call(1), ASK), key)
    log.close()

    assert (b"4,120" in sent) == is_linked
    assert [source.step.previous for source in open_path(path).sources()] == [None, 1 if is_linked else None]


def test_a_recording_of_nothing_is_removed(tmp_path):
    Log(record=tmp_path / "run.jsonl").close()

    assert list(tmp_path.iterdir()) == []
