import json

import pytest

from tests.conversations import ASK, CALL, NEXT, RESULT, chat, render, session
from tests.documents.files import BROKEN, SOUND, jsonl, records
from toolpairs.formats.conversation import call, system


def test_a_diff_shows_each_message_that_changes(run, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(BROKEN))

    status, out, _ = run("fix", "in.json", "--result", "call_1=Dry=fine", "--diff")

    assert (status, out.splitlines()[2:]) == (
        0,
        [
            "@@ before messages[2] @@",
            "+{",
            '+  "role": "tool",',
            '+  "tool_call_id": "call_1",',
            '+  "content": "Dry=fine"',
            "+}",
        ],
    )


def test_a_result_goes_to_every_copy_of_its_call(run, tmp_path):
    (tmp_path / "in.jsonl").write_bytes(jsonl(BROKEN, SOUND, BROKEN))

    _, out, _ = run("fix", "in.jsonl", "--result", "call_1=Dry")

    assert records(out) == [mended := chat(ASK, CALL, RESULT, NEXT), SOUND, mended]


@pytest.mark.parametrize(
    ("given", "words"), [("call_1=Dry", "Several calls"), ("x=Dry", "No call"), ("Dry", "expected")]
)
def test_a_result_that_fits_no_one_call_is_refused(run, tmp_path, given, words):
    (tmp_path / "in.jsonl").write_bytes(jsonl(BROKEN, chat(ASK, call("call_1", "pay"), NEXT)))

    status, out, err = run("fix", "in.jsonl", "--result", given)

    assert (status, out, words in err) == (2, "", True)


def test_a_trim_leaves_a_sub_agent_whole(run, tmp_path):
    main = session([ASK, CALL, RESULT, NEXT])
    side = json.loads(
        json.dumps(main).replace('"uuid": "', '"uuid": "s').replace('"parentUuid": "', '"parentUuid": "s')
    )
    side = [line | {"isSidechain": True} for line in side]
    (tmp_path / "in.jsonl").write_bytes(jsonl(*main, *side))

    _, out, _ = run("fix", "in.jsonl", "--keep-messages", "1")

    assert [line for line in records(out) if line.get("isSidechain")] == side
    assert len(records(out)) < len(main) + len(side)


def test_a_session_is_never_replaced_by_its_history(run, tmp_path):
    event = {"author": "user", "invocationId": "1", "actions": {}, "content": {"parts": [{"text": "Hi"}]}}
    (tmp_path / "in.jsonl").write_bytes(jsonl(event))

    status, _, err = run("fix", "in.jsonl", "-o", "in.jsonl")

    assert (status, "Give -o a new file" in err, (tmp_path / "in.jsonl").read_bytes()) == (2, True, jsonl(event))


@pytest.mark.parametrize("rows", [1, 2])
def test_a_diff_shows_the_conversion_of_a_sound_history(run, tmp_path, rows):
    body = render([system("Be brief."), ASK, CALL, RESULT], "anthropic")
    (tmp_path / "in.jsonl").write_text(f"{json.dumps(body)}\n" * rows)

    lines = run("fix", "in.jsonl", "--to", "openai-chat", "--diff")[1].splitlines()

    changed = [line[0] + line[1:].strip(" ,") for line in lines]
    for line in ('-"system": "Be brief."', '+"content": "Be brief."', '-"type": "tool_use"', '+"role": "tool"'):
        assert changed.count(line) == rows
    assert lines.count("@@ messages[2], to OpenAI Chat @@") == rows


def test_a_diff_names_a_key_that_is_left_out_and_does_not_show_it(run, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(render([ASK], "openai-chat") | {"api_key": "zebra-0123456789"}))

    _, out, _ = run("fix", "in.json", "--diff")

    assert out.splitlines()[2].startswith("@@ dropped api_key: ")
    assert "zebra" not in out


def test_a_redacted_file_is_not_said_to_be_unchanged(run):
    assert run("fix", "sound.json", "--redact", "--diff")[2].startswith("All content is redacted.")
