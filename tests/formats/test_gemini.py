import pytest

from toolpairs import check, fix
from toolpairs.core.marks import NO_RESULT


def test_gemini_parts_are_written_in_the_spelling_of_their_partner():
    contents = [
        {"role": "user", "parts": [{"text": "Hi"}]},
        {"role": "model", "parts": [{"function_call": {"name": "f"}, "text": None}]},
    ]

    assert fix(contents).data[2]["parts"] == [{"function_response": {"name": "f", "response": {"error": NO_RESULT}}}]


def test_a_first_result_may_answer_a_call_in_the_cache():
    contents = [{"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {"output": "Dry"}}}]}]

    assert fix({"cachedContent": "cachedContents/1", "contents": contents}).changes == []
    assert fix({"contents": contents}).changes


QUESTION = {"role": "USER", "parts": {"text": "Will it rain?"}}
LOOK_UP = {"role": "MODEL", "parts": {"functionCall": {"name": "f", "args": {}}}}
FORECAST = {"role": "USER", "parts": {"functionResponse": {"name": "f", "response": {"output": "Dry"}}}}


@pytest.mark.parametrize("contents", [QUESTION, [QUESTION], [QUESTION, LOOK_UP, FORECAST]])
def test_one_message_or_part_may_stand_for_a_list_of_one(contents):
    body = {"model": "gemini-2.5-flash", "contents": contents}

    assert (check(body), fix(body).data) == ([], body)
    assert fix(body, to="openai-chat").data["messages"][0] == {"role": "user", "content": "Will it rain?"}


def test_a_part_that_stands_alone_is_repaired_like_any_other():
    repaired = fix({"contents": [QUESTION, LOOK_UP, QUESTION, FORECAST]}).data["contents"]

    assert [message["parts"] for message in repaired[1:3]] == [LOOK_UP["parts"], FORECAST["parts"]]
    assert [finding.rule for finding in check({"contents": FORECAST})] == ["orphan-result"]
