from tests.conversations import ASK, CALL, NEXT, RESULT, render
from toolpairs import check, fix


def test_a_retry_prompt_is_a_result_only_if_it_names_a_tool():
    asked, _ = render([CALL, RESULT], "pydantic-ai")
    retry = {"part_kind": "retry-prompt", "content": "Again", "tool_call_id": "call_1", "tool_name": "weather"}

    assert check([asked, {"kind": "request", "parts": [retry, retry | {"tool_name": None}]}]) == []


def test_a_result_behind_the_users_text_is_moved_once_a_provider_has_refused_it():
    history = [message for own in (ASK, CALL, NEXT, RESULT) for message in render([own], "pydantic-ai")]
    error = (
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'."
    )

    assert [(own.rule, own.severity) for own in check(history)] == [("displaced-result", "warning")]
    assert fix(history).data == history
    assert fix(history, error=error).data[2]["parts"] == history[3]["parts"] + history[2]["parts"]
