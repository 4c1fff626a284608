import json

import pytest

from tests.conversations import ASK, CALL, NEXT, REPLY, RESULT, claude, render, render_log
from tests.documents.files import BROKEN, SOUND, exported, fixed, jsonl
from toolpairs.diagnosis.target import Options
from toolpairs.export.account import Account

LAYOUTS = {
    "compact": json.dumps(SOUND, separators=(",", ":")),
    "indented": f"\n {json.dumps(SOUND, indent=7)}\n\n",
    "tabs": json.dumps(SOUND["messages"], indent="\t"),
    "repeated key": json.dumps(SOUND).replace("{", '{"seed": 1, "seed": 2, ', 1),
    "array of rows": json.dumps([SOUND, SOUND], indent=1),
    "dataset": (jsonl(SOUND) + b"\n" + jsonl(SOUND)).decode().rstrip(),
    "jq's messages": "\n".join(json.dumps(own, indent=2) for own in SOUND["messages"]),
    "jq's rows": f"{json.dumps(SOUND, indent=2)}\n" * 2,
    **{
        name: render_log([ASK, CALL, RESULT, REPLY], name).decode()
        for name in ("message-lines", "claude-code", "codex")
    },
}
NUMBERS = "[1.10,1E3,1e400,-0.0,0.1234567890123456789012,123456789012345678901234567890]"


def strictly(data):
    """Read each line as a parser would that takes only JSON in UTF-8, and keep the spelling of the numbers."""
    spelt = {"parse_float": str, "parse_int": str, "parse_constant": pytest.fail}
    text = data.decode()
    return [json.loads(own, **spelt) for own in ([text] if text.startswith("{\n") else text.splitlines())]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sound_file_comes_back_byte_for_byte(layout, encoding):
    for ending in ("\n", "\r\n"):
        data = LAYOUTS[layout].replace("Oslo", "Troms\u00f8 \\u00f8 \\/ 🌧").replace("\n", ending).encode(encoding)

        assert fixed(data) == data


@pytest.mark.parametrize("beside", ["Oslo", "\\ud83d"], ids=["plain", "lone surrogate"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(claude(ASK, CALL, NEXT)),
        json.dumps(claude(ASK, CALL, NEXT), indent=1),
        jsonl(claude(ASK, CALL, NEXT), SOUND).decode(),
        json.dumps({"chat": json.dumps(claude(ASK, CALL, NEXT)["messages"])}).replace('\\"Oslo\\"', '"Oslo"'),
        f"INFO sent {json.dumps(claude(ASK, CALL, NEXT))}",
        f"INFO sent {claude(ASK, CALL, NEXT)!r}".replace("'Oslo'", '"Oslo"'),
        render_log([ASK, RESULT, CALL, NEXT], "claude-code").decode(),
    ],
    ids=["compact", "indented", "dataset", "string", "log", "repr", "session"],
)
def test_numbers_keep_their_spelling_through_a_repair_and_the_output_is_json(text, beside):
    data = text.replace('"Oslo"', NUMBERS).replace("Oslo", beside).encode()

    output, (outcome, *_) = exported(data)

    assert (outcome.state, NUMBERS in "".join(output.decode().split())) == ("fixed", True)
    assert strictly(output)


def test_numbers_keep_their_spelling_when_arguments_become_text():
    data = json.dumps(claude(ASK, CALL, RESULT)).replace('"Oslo"', NUMBERS).encode()

    (asked,) = json.loads(fixed(data, to_chat=True))["messages"][1]["tool_calls"]

    assert asked["function"]["arguments"].replace(" ", "") == f'{{"city":{NUMBERS}}}'


def repeating(text):
    return text.replace('"content": "Rain', '"content": "Snow?", "content": "Rain', 1)


REPEATED = {
    "request": (repeating(json.dumps(BROKEN)), "messages[0].content"),
    "dataset": (repeating(jsonl(BROKEN, SOUND).decode()), "messages[0].content"),
    "string": (json.dumps({"chat": repeating(json.dumps(BROKEN["messages"]))}), "[0].content"),
    "log": (f"INFO sent {repeating(json.dumps(SOUND))}", "messages[0].content"),
    "repr": (f"INFO sent {SOUND!r}".replace("'content'", "'content': 'Snow?', 'content'", 1), "messages[0].content"),
    "jq's rows": (repeating(f"{json.dumps(BROKEN, indent=1)}\n" * 2), "messages[0].content"),
    "rollout": (
        render_log([ASK, CALL, NEXT], "codex")
        .decode()
        .replace('"ordinal": 6', '"note": "Snow?", "note": 1, "ordinal": 6'),
        "line 7, note",
    ),
}


@pytest.mark.parametrize("name", REPEATED)
def test_a_repeated_key_that_collapses_is_listed_as_lost(name):
    text, path = REPEATED[name]

    output, (outcome, *_) = exported(text.encode())

    assert b"Snow" not in output
    assert [change.path for change in outcome.changes if change.lost] == [path]
    assert "No content lost" not in Account(outcome).recap()


def test_a_repeated_key_that_a_conversion_collapses_is_listed_as_lost():
    _, (outcome,) = exported(repeating(json.dumps(BROKEN)).encode(), to_chat=True)

    assert [change.path for change in outcome.changes if change.lost] == ["messages[0].content"]


@pytest.mark.parametrize(
    "literal", ["123456789012345678901234567890", '"\\ud83d"', "NaN", "1e999", "-0", "1.10", "0.1234567890123456789012"]
)
def test_an_untouched_value_keeps_its_spelling(literal):
    data = json.dumps(BROKEN | {"extra": "?"}).replace('"?"', literal).encode()

    assert fixed(data).endswith(f'"extra":{literal}}}\n'.encode())


def test_a_field_named_like_a_credential_stays_in_a_plain_request():
    body = BROKEN | {"metadata": {"url": "https://example.com/a", "token": 7}}

    assert json.loads(fixed(json.dumps(body).encode()))["metadata"] == body["metadata"]


@pytest.mark.parametrize(("literal", "written"), [("NaN", '"NaN"'), ("-Infinity", '"-Infinity"'), ("1e999", "1e999")])
def test_under_strict_a_result_comes_back_as_json(literal, written):
    body = render([ASK, CALL, RESULT], "gemini")
    body["contents"][2]["parts"][0]["functionResponse"]["response"] = {"mean": "?", "unit": None}
    data = json.dumps(body, separators=(",", ":")).replace('"?"', literal).encode()

    output, (outcome,) = exported(data, options=Options(strict=True))

    assert fixed(data) == data
    assert output.strip() == data.replace(literal.encode(), written.encode())
    assert not any(change.lost for change in outcome.changes)
