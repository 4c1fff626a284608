import pytest

from tests.conversations import ASK, CALL, EVERY_FORMAT, RESULT, format_of, render
from toolpairs import check
from toolpairs.formats import FORMATS
from toolpairs.formats.conversation import messages as messages_of
from toolpairs.transcript.transcript import Transcript


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_a_format_is_recognised_as_a_request_and_as_a_bare_list(name):
    data = render([ASK, CALL, RESULT], name)
    t = Transcript.of(data)

    assert {t.format.name, Transcript.of(t.messages).format.name} == {format_of(name).name}


def test_an_item_that_has_no_partner_is_a_responses_history_by_itself():
    assert check({"input": [{"type": "mcp_list_tools", "id": "mcpl_1", "server_label": "sky", "tools": []}]}) == []


def test_an_empty_list_of_calls_keeps_a_history_in_chat_for_any_provider():
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello", "tool_calls": []}]

    assert check(messages, provider="anthropic", strict=True) == []


def test_an_emptied_tool_message_of_the_ai_sdk_does_not_pass_for_chat():
    messages = [{"role": "tool", "content": []}, *messages_of([ASK, CALL, RESULT], FORMATS["vercel-model"])]

    assert Transcript.of(messages).format.name == "vercel-model"
