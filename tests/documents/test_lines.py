import json

import pytest

from tests.conversations import ASK, CALL, CALL_2, NEXT, REPLY, RESULT, render_log
from tests.documents.files import fixed, found, records
from tests.repair.stories import story
from toolpairs import RefusedError
from toolpairs.core.marks import NO_RESULT
from toolpairs.documents import open_bytes
from toolpairs.documents.claude_code import ClaudeCodeSession
from toolpairs.documents.codex import CodexRollout
from toolpairs.documents.message_lines import MessageLines


# Beside the new line, the next one of a session gets a new parent, and all later ones of a rollout a higher ordinal.
@pytest.mark.parametrize(("name", "rewritten"), [("claude-code", 2), ("codex", 4), ("message-lines", 1)])
def test_a_log_keeps_its_sound_lines_and_its_torn_end(name, rewritten):
    data = render_log([ASK, CALL, RESULT, CALL_2, NEXT], name).replace(b"\n", b"\r\n") + b'{"type": "us'

    lines = fixed(data).splitlines(keepends=True)

    assert "torn" in open_bytes("log", data).notes[0]
    assert lines[-1] == b'{"type": "us'
    assert all(line.endswith(b"\r\n") for line in lines[:-1])
    assert len(set(lines) - set(data.splitlines(keepends=True))) == rewritten


@pytest.mark.parametrize("name", ["claude-code", "codex", "message-lines"])
def test_a_call_that_is_still_running_is_only_pending(name):
    data = render_log([ASK, CALL], name)

    assert [[finding[:2] for finding in own] for own in found(data)] == [[("dangling-call", "warning")]]
    assert fixed(data) == data


@pytest.mark.parametrize("name", ["claude-code", "codex", "message-lines"])
def test_a_call_that_the_model_has_answered_after_is_dangling_and_gets_its_result_right_after_it(name):
    data = render_log([ASK, CALL, REPLY], name).replace(b"msg_1", b"msg_0", 1)  # two replies, in a session

    (source,) = open_bytes("log", fixed(data)).sources()

    assert [[finding[:2] for finding in own] for own in found(data)] == [[("dangling-call", "error")]]
    assert story(source.transcript.data) == [ASK.text, ">call_1", f"<call_1 {NO_RESULT}", REPLY.text]


@pytest.mark.parametrize(
    ("name", "kind"), [("claude-code", ClaudeCodeSession), ("codex", CodexRollout), ("message-lines", MessageLines)]
)
def test_a_log_that_would_not_read_back_as_repaired_is_refused(name, kind, monkeypatch):
    monkeypatch.setattr(kind, "edit", lambda *_: None)

    with pytest.raises(RefusedError, match="reads back as repaired, so nothing was written"):
        fixed(render_log([ASK, CALL, NEXT], name))


@pytest.mark.parametrize("name", ["claude-code", "codex"])
@pytest.mark.parametrize("redact", [False, True])
def test_a_log_that_was_saved_as_an_array_comes_back_as_one(name, redact):
    broken, sound = (render_log([ASK, CALL, last], name) for last in (NEXT, RESULT))
    broken_array, sound_array = (json.dumps(records(own), indent=4).encode() for own in (broken, sound))

    assert found(broken_array) == found(broken) != [[]]
    assert json.loads(fixed(broken_array, redact=redact)) == records(fixed(broken, redact=redact))
    assert fixed(sound_array) == sound_array
