"""For every check, a request that breaks it alone, and that request as it must be once it is fixed."""

import json
import math
import re
from dataclasses import replace
from typing import NamedTuple

from tests.conversations import ASK, CALL, CALL_2, NEXT, REPLY, RESULT, RESULT_2, chat, claude, render, responses
from toolpairs.core import marks
from toolpairs.core.nodes import ABSENT
from toolpairs.formats.conversation import assistant, call, request, system, user
from toolpairs.rules.shared.examples import insert, put


class Example(NamedTuple):
    """`index` is the message at fault. `fixed` is None where no honest fix exists."""

    provider: str
    body: dict
    index: int
    fixed: dict | None
    severity: str = "error"
    error: str | None = None
    beside: tuple[str, ...] = ()  # checks that no request can help breaking as well


def with_new_ids_numbered(data):
    """Spell the ids that toolpairs made up as new_1, new_2 and so on."""
    numbers = {}
    text = re.sub(
        r'"t[0-9a-f]{8}"', lambda made: f'"new_{numbers.setdefault(made[0], len(numbers) + 1)}"', json.dumps(data)
    )
    return json.loads(text)


def gemini(*script, **settings):
    return request(script, "gemini", **settings)


def bedrock(*script, **settings):
    return request(script, "bedrock", **settings)


def pair(call_id):
    return replace(CALL, id=call_id), replace(RESULT, id=call_id)


def text(words):
    return {"type": "text", "text": words}


def claude_says(*blocks, then=(NEXT,), **settings):
    return put(claude(ASK, REPLY, *then, **settings), "messages", 1, "content", to=list(blocks))


def claude_replies(first, second, **settings):
    body = claude_says(*first, then=(NEXT, REPLY, NEXT), **settings)
    return put(body, "messages", 3, "content", to=second)


def chat_calls(**function):
    return put(chat(ASK, CALL, RESULT), "messages", 1, "tool_calls", 0, "function", to=function)


def gemini_responds(response):
    return put(gemini(ASK, CALL, RESULT), "contents", 2, "parts", 0, "functionResponse", "response", to=response)


def claude_gets(**fields):
    block = {"type": "tool_result", "tool_use_id": "call_1", **fields}
    return put(claude(ASK, CALL, RESULT), "messages", 2, "content", to=[block])


def gemini_gets(model, **fields):
    body = gemini(ASK, CALL, RESULT, REPLY, NEXT, model=model)
    return put(body, "contents", 2, "parts", 0, "functionResponse", to={"response": {"output": "Dry"}, **fields})


def gemini_signs(signature):
    body = gemini(ASK, CALL, RESULT, model="gemini-3-pro")
    return put(body, "contents", 1, "parts", 0, "thoughtSignature", to=signature)


def bedrock_gets(model, *blocks):
    return put(bedrock(ASK, CALL, RESULT, modelId=model), "messages", 2, "content", to=list(blocks))


def with_item_id(body, index, item_id):
    return put(body, "input", index, "id", to=item_id)


def with_reasoning(body, **fields):
    return insert(body, "input", at=1, item={"type": "reasoning", "id": "rs_1", "summary": [], **fields})


UNKNOWN = replace(RESULT, text=marks.NO_RESULT)
BRIDGE = assistant(marks.BRIDGE)
NO = text("No.")
BINDS_THINKING = "claude-opus-5-5"
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"}
SEARCH = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "rain"}}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}}
TOOL_USE = {"type": "tool_use", "id": "call_1", "name": "weather", "input": {"city": "Oslo"}}
TOOL_RESULT = {"type": "tool_result", "tool_use_id": "call_1", "content": "Dry"}
BEDROCK_RESULT = {"toolResult": {"toolUseId": "call_1", "content": [{"text": "Dry"}]}}
BEDROCK_CLAUDE, LLAMA = "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "us.meta.llama4-scout-17b-instruct-v1:0"
GEMINI_CALL = {"functionCall": {"id": "call_1", "name": "weather", "args": {"city": "Oslo"}}}
WITH_ITEM_ID = with_item_id(responses(ASK, CALL, RESULT), 1, "fc_1")
PALMYRA = "us.writer.palmyra-x5-v1:0"
DOCUMENT = {"document": {"format": "pdf", "name": "a", "source": {"bytes": "cGRm"}}}
APPROVAL = {"role": "tool", "content": [{"type": "tool-approval-response", "approvalId": "a", "approved": True}]}
RUNNING = claude_gets(content="Started", status="running")
THOUGHT = [THINKING, NO]
THINKS = {"type": "enabled", "budget_tokens": 1024}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}}
BRIEF = system("Be brief.")

PAIRS = {
    "DanglingCalls": Example("openai", chat(ASK, CALL, NEXT), 1, chat(ASK, CALL, UNKNOWN, NEXT)),
    "OrphanResults": Example(
        "openai",
        chat(ASK, RESULT, tools=[]),
        1,
        chat(ASK, call("call_1", "unknown_tool"), RESULT, tools=[]),
    ),
    "DisplacedResults": Example("openai", chat(ASK, CALL, NEXT, RESULT), 3, chat(ASK, CALL, RESULT, NEXT)),
    "DuplicateResults": Example("openai", chat(ASK, CALL, RESULT, RESULT), 2, chat(ASK, CALL, RESULT)),
    "DistantResults": Example("deepseek", responses(ASK, CALL, NEXT, RESULT), 3, responses(ASK, CALL, RESULT, NEXT)),
    "ResultsLeftToSort": Example(
        "openai",
        render([ASK, CALL, NEXT, RESULT], "pydantic-ai"),
        3,
        [
            *render([ASK, CALL], "pydantic-ai"),
            {
                "kind": "request",
                "parts": [part for own in render([RESULT, NEXT], "pydantic-ai") for part in own["parts"]],
            },
        ],
        "warning",
    ),
    "OrphanApprovals": Example(
        "other",
        insert({"messages": render([ASK, CALL, RESULT], "vercel-model")}, "messages", at=3, item=APPROVAL),
        3,
        {"messages": render([ASK, CALL, RESULT], "vercel-model")},
    ),
    "ResultsBehindText": Example(
        "anthropic",
        put(claude(ASK, CALL, RESULT), "messages", 2, "content", to=[text("Be brief."), TOOL_RESULT]),
        2,
        put(claude(ASK, CALL, RESULT), "messages", 2, "content", to=[TOOL_RESULT, text("Be brief.")]),
    ),
    "ResultsNotFirst": Example(
        "bedrock",
        bedrock_gets(BEDROCK_CLAUDE, {"text": "Be brief."}, BEDROCK_RESULT),
        2,
        bedrock_gets(BEDROCK_CLAUDE, BEDROCK_RESULT, {"text": "Be brief."}),
    ),
    "TurnBeforeResults": Example(
        "gemini",
        gemini(ASK, CALL, REPLY, RESULT),
        2,
        put(gemini(ASK, CALL, RESULT), "contents", 1, "parts", to=[GEMINI_CALL, {"text": "No."}]),
        "warning",
    ),
    "NamelessResults": Example(
        "gemini",
        gemini_gets("gemini-2.5-flash", id="call_1", name=""),
        2,
        gemini_gets("gemini-2.5-flash", id="call_1", name="weather"),
    ),
    "DifferingResults": Example(
        "gemini",
        gemini_gets("gemini-3-pro", id="call_1", name="forecast"),
        2,
        gemini_gets("gemini-3-pro", id="call_1", name="weather"),
    ),
    "ResultsWithoutId": Example(
        "gemini",
        gemini_gets("gemini-3.5-flash", name="weather"),
        2,
        gemini_gets("gemini-3.5-flash", id="call_1", name="weather"),
    ),
    "DanglingServerCalls": Example("anthropic", claude_says(NO, SEARCH), 1, claude_says(NO)),
    "OrphanServerResults": Example("anthropic", claude_says(FOUND, NO), 1, claude_says(NO)),
}

IDS = {
    "IdsRepeatedInTurn": Example(
        "openai",
        chat(ASK, CALL, replace(CALL_2, id="call_1"), RESULT, replace(RESULT_2, id="call_1")),
        1,
        chat(ASK, CALL, replace(CALL_2, id="new_1"), RESULT, replace(RESULT_2, id="new_1")),
    ),
    "ServerIdsRepeated": Example(
        "anthropic",
        claude_says(SEARCH, FOUND, SEARCH, FOUND, NO),
        1,
        claude_says(SEARCH, FOUND, SEARCH | {"id": "new_1"}, FOUND | {"tool_use_id": "new_1"}, NO),
    ),
    "IdsReused": Example(
        "openai",
        chat(ASK, CALL, RESULT, NEXT, CALL, RESULT),
        4,
        chat(ASK, CALL, RESULT, NEXT, *pair("new_1")),
        "warning",
    ),
    "EmptyIds": Example("openai", chat(ASK, *pair("")), 1, chat(ASK, *pair("new_1"))),
    "NullIds": Example("mistral", chat(ASK, *pair("null")), 1, chat(ASK, *pair("new_1")), beside=("IdSpelling",)),
    "OutputsWithoutId": Example("deepseek", put(responses(ASK, RESULT), "input", 1, "call_id", to=ABSENT), 1, None),
    "IdSpelling": Example("anthropic", claude(ASK, *pair("functions.weather:0")), 1, claude(ASK, *pair("new_1"))),
    "ItemIdSpelling": Example(
        "openai-responses", with_item_id(WITH_ITEM_ID, 1, "call_1"), 1, responses(ASK, CALL, RESULT)
    ),
    "RepeatedItemIds": Example(
        "openai-responses",
        with_item_id(with_item_id(responses(ASK, REPLY, NEXT), 0, "msg_1"), 2, "msg_1"),
        2,
        with_item_id(responses(ASK, REPLY, NEXT), 0, "msg_1"),
    ),
    "UnstoredReferences": Example(
        "openai-responses",
        with_reasoning(WITH_ITEM_ID | {"store": False}),
        1,
        responses(ASK, CALL, RESULT, store=False),
    ),
    "ItemsNotFound": Example(
        "openai-responses",
        with_item_id(responses(ASK, REPLY, NEXT), 2, "msg_0123456789abcdef"),
        2,
        responses(ASK, REPLY, NEXT),
        error="Item with id 'msg_0123456789abcdef' not found.",
    ),
}

CONTENT = {
    "MistypedArguments": Example(
        "openai",
        chat_calls(name="weather", arguments={"city": "Oslo"}),
        1,
        chat_calls(name="weather", arguments='{"city": "Oslo"}'),
    ),
    "UnparsableArguments": Example(
        "openai",
        chat_calls(name="weather", arguments="{oops"),
        1,
        chat_calls(name="weather", arguments='{"raw_arguments": "{oops"}'),
        "warning",
    ),
    "MisshapenCalls": Example(
        "openai",
        put(
            chat(ASK, CALL, RESULT), "messages", 1, "tool_calls", 0, to={"id": "call_1", "name": "f", "arguments": "{}"}
        ),
        1,
        chat_calls(name="f", arguments="{}"),
    ),
    "CallNames": Example(
        "openai", chat_calls(name="sky.weather", arguments="{}"), 1, chat_calls(name="sky_weather", arguments="{}")
    ),
    "ResultNames": Example(
        "mistral",
        put(chat(ASK, *pair("abcdefghi")), "messages", 2, "name", to="sky.weather"),
        2,
        put(chat(ASK, *pair("abcdefghi")), "messages", 2, "name", to="sky_weather"),
    ),
    "MistypedResults": Example(
        "anthropic", claude_gets(content={"celsius": 3}), 2, claude_gets(content='{"celsius": 3}')
    ),
    "NonFiniteNumbers": Example(
        "gemini",
        gemini_responds({"a": [-math.inf, 1.5]}),
        2,
        gemini_responds({"a": ["-Infinity", 1.5]}),
        severity="warning",
    ),
    "MediaInErrors": Example(
        "anthropic",
        claude_gets(content=[IMAGE], is_error=True),
        2,
        claude_gets(content=[text(marks.TOOL_FAILED), IMAGE]),
        "warning",
    ),
    "EmptyCallLists": Example(
        "openai", put(chat(ASK, REPLY, NEXT), "messages", 1, "tool_calls", to=[]), 1, chat(ASK, REPLY, NEXT)
    ),
    "Blanks": Example(
        "openai",
        put(chat(ASK, CALL, RESULT), "messages", 2, "content", to=None),
        2,
        chat(ASK, CALL, replace(RESULT, text=marks.NO_OUTPUT)),
    ),
    "BlanksButPrefill": Example(
        "anthropic",
        put(claude_says(text(""), NO, then=(NEXT, REPLY)), "messages", 3, "content", to=[]),
        1,
        put(claude_says(NO, then=(NEXT, REPLY)), "messages", 3, "content", to=[]),
    ),
    "BlankReplies": Example("mistral", chat(user(""), assistant(""), NEXT), 1, chat(user(""), NEXT)),
    "NoToolsDeclared": Example(
        "bedrock",
        put(bedrock(ASK, CALL, RESULT), "toolConfig", to=ABSENT),
        1,
        put(
            bedrock(ASK, CALL, RESULT),
            "toolConfig",
            "tools",
            0,
            "toolSpec",
            to={
                "name": "weather",
                "description": marks.UNDECLARED_TOOL,
                "inputSchema": {"json": {"type": "object", "properties": {}}},
            },
        ),
    ),
    "UndeclaredServerTools": Example("anthropic", claude_says(SEARCH, then=()), 1, None),
    "RunningWithoutWait": Example(
        "anthropic", RUNNING, 2, insert(RUNNING, "tools", at=1, item={"type": "wait_20261101", "name": "wait"})
    ),
    "ResultStatus": Example(
        "bedrock",
        bedrock_gets(PALMYRA, put(BEDROCK_RESULT, "toolResult", "status", to="error")),
        2,
        bedrock_gets(PALMYRA, insert(BEDROCK_RESULT, "toolResult", "content", at=0, item={"text": marks.TOOL_FAILED})),
    ),
    "ClosedSchema": Example(
        "groq", put(chat(ASK, REPLY, NEXT), "messages", 1, "reasoning_content", to="Hm."), 1, chat(ASK, REPLY, NEXT)
    ),
    "NamedField": Example(
        "other",
        put(chat(ASK, REPLY, NEXT), "messages", 1, "trace", to="t-1"),
        1,
        chat(ASK, REPLY, NEXT),
        error="Unknown parameter: 'messages[1].trace'.",
    ),
    "NamesOutsideUser": Example(
        "xai", put(chat(ASK, REPLY, NEXT), "messages", 1, "name", to="forecaster"), 1, chat(ASK, REPLY, NEXT), "warning"
    ),
    "RequiredField": Example(
        "openai",
        put(chat(ASK, CALL, RESULT), "messages", 1, "tool_calls", 0, "type", to=ABSENT),
        1,
        chat(ASK, CALL, RESULT),
    ),
    "MediaOutsideUser": Example(
        "openai",
        put(chat(ASK, CALL, CALL_2, RESULT, RESULT_2), "messages", 2, "content", to=[PICTURE]),
        2,
        put(
            chat(ASK, CALL, CALL_2, replace(RESULT, text=marks.MEDIA_MOVED), RESULT_2, NEXT),
            "messages",
            4,
            "content",
            to=[text("[toolpairs] Tool output of call call_1:"), PICTURE],
        ),
        "warning",
    ),
    "PartsForString": Example(
        "groq",
        put(chat(BRIEF, ASK), "messages", 0, "content", to=[text("Be brief."), text("Be kind.")]),
        0,
        chat(system("Be brief.\n\nBe kind."), ASK),
        "warning",
    ),
    "LackedRoles": Example(
        "deepseek", put(chat(BRIEF, ASK), "messages", 0, "role", to="developer"), 0, chat(BRIEF, ASK)
    ),
    "MalformedMessages": Example("openai", insert(chat(ASK, NEXT), "messages", at=1, item=None), 1, None),
    "UnknownRoles": Example("openai", put(chat(ASK, NEXT), "messages", 1, "role", to="narrator"), 1, None),
}

REASONING = {
    "TurnWithoutThinking": Example(
        "anthropic",
        claude(ASK, CALL, RESULT, thinking=THINKS),
        1,
        claude(ASK, CALL, RESULT, thinking={"type": "disabled"}),
        "warning",
    ),
    "ThinkingNotFirst": Example(
        "anthropic",
        put(claude(ASK, CALL, RESULT, thinking=THINKS), "messages", 1, "content", to=[NO, THINKING, TOOL_USE]),
        1,
        put(claude(ASK, CALL, RESULT, thinking=THINKS), "messages", 1, "content", to=[THINKING, NO, TOOL_USE]),
        "warning",
    ),
    "ReasoningWithContent": Example(
        "openai-responses",
        with_reasoning(WITH_ITEM_ID, content=[{"type": "reasoning_text", "text": "Hm."}]),
        1,
        with_reasoning(WITH_ITEM_ID, summary=[{"type": "summary_text", "text": "Hm."}]),
        "warning",
    ),
    "ItemsWithoutReasoning": Example(
        "openai-responses", WITH_ITEM_ID | {"model": "gpt-5"}, 1, responses(ASK, CALL, RESULT, model="gpt-5"), "warning"
    ),
    "RepliesWithoutReasoning": Example(
        "deepseek",
        chat(ASK, CALL, RESULT, model="deepseek-reasoner"),
        1,
        put(chat(ASK, CALL, RESULT, model="deepseek-reasoner"), "messages", 1, "reasoning_content", to=""),
    ),
    "CallsWithoutReasoning": Example(
        "kimi",
        chat(ASK, CALL, RESULT, model="kimi-k2.5"),
        1,
        put(chat(ASK, CALL, RESULT, model="kimi-k2.5"), "messages", 1, "reasoning_content", to=marks.NO_REASONING),
    ),
    "TrailingThinking": Example("anthropic", claude_says(NO, THINKING), 1, claude_says(NO), "warning"),
    "LoneReasoningItems": Example("openai-responses", with_reasoning(responses(ASK, NEXT)), 1, responses(ASK, NEXT)),
    "ThinkingWhileOff": Example(
        "anthropic", claude_says(THINKING, NO, then=()), 1, claude_says(NO, then=()), "warning"
    ),
    "UnsignedThinking": Example(
        "anthropic", claude_replies([THINKING | {"signature": ""}, NO], THOUGHT), 1, claude_replies([NO], [NO])
    ),
    "UnsignedCalls": Example("gemini", gemini_signs(ABSENT), 1, gemini_signs(marks.SKIP_SIGNATURE)),
    "RefusedSignatures": Example(
        "gemini", gemini_signs("c2lnbmVk"), 1, gemini_signs(marks.SKIP_SIGNATURE), error="Corrupted thought signature."
    ),
    "RefusedEncryption": Example(
        "openai-responses",
        with_reasoning(WITH_ITEM_ID, encrypted_content="gAAAAB"),
        1,
        responses(ASK, CALL, RESULT),
        error="The encrypted content for item rs_1 could not be verified.",
    ),
    "RefusedThinking": Example(
        "anthropic",
        claude_replies(THOUGHT, THOUGHT),
        1,
        claude_replies([NO], [NO]),
        error="messages.1.content.0: Invalid `signature` in `thinking` block",
    ),
    "ModifiedThinking": Example(
        "anthropic",
        claude_replies(THOUGHT, THOUGHT),
        3,
        claude_replies(THOUGHT, [NO]),
        error="`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.",
    ),
    "UnboundThinking": Example(
        "anthropic",
        claude_replies(THOUGHT, THOUGHT),
        3,
        claude_replies(THOUGHT, [NO]),
        error="messages.3.content.0: The block is bound to a different conversation.",
    ),
}

ORDER = {
    "TextAfterCalls": Example(
        "anthropic",
        put(claude(ASK, CALL, RESULT), "messages", 1, "content", to=[TOOL_USE, NO]),
        1,
        put(claude(ASK, CALL, RESULT), "messages", 1, "content", to=[NO, TOOL_USE]),
        "warning",
    ),
    "TextBesideResults": Example(
        "bedrock",
        bedrock_gets(LLAMA, BEDROCK_RESULT, {"text": NEXT.text}),
        2,
        bedrock(ASK, CALL, RESULT, BRIDGE, NEXT, modelId=LLAMA),
    ),
    "DocumentsBesideResults": Example(
        "bedrock",
        bedrock_gets(BEDROCK_CLAUDE, BEDROCK_RESULT, DOCUMENT),
        2,
        put(bedrock(ASK, CALL, RESULT, BRIDGE, NEXT, modelId=BEDROCK_CLAUDE), "messages", 4, "content", to=[DOCUMENT]),
    ),
    "OpensWithoutUser": Example(
        "bedrock", bedrock(REPLY, NEXT, modelId=LLAMA), 0, bedrock(user(marks.OPENING), REPLY, NEXT, modelId=LLAMA)
    ),
    "RepeatedRoles": Example(
        "bedrock",
        bedrock(ASK, NEXT, modelId=LLAMA),
        1,
        put(bedrock(ASK, modelId=LLAMA), "messages", 0, "content", to=[{"text": ASK.text}, {"text": NEXT.text}]),
    ),
    "RepliesAtTheEnd": Example(
        "local",
        chat(ASK, REPLY, REPLY),
        2,
        chat(ASK, assistant("No.\n\nNo.")),
        error="Cannot have 2 or more assistant messages at the end of the list.",
    ),
    "NoUserMessage": Example("glm", chat(BRIEF, CALL, RESULT), 1, chat(BRIEF, user(marks.OPENING), CALL, RESULT)),
    "CallsPerTurn": Example(
        "local",
        chat(ASK, CALL, CALL_2, RESULT_2, RESULT),
        1,
        chat(ASK, CALL, RESULT, CALL_2, RESULT_2),
        error="This model only supports single tool-calls at once!",
    ),
    "CallsAfterReply": Example(
        "gemini",
        insert(gemini(ASK, CALL, RESULT), "contents", at=1, item={"role": "model", "parts": [{"text": "No."}]}),
        2,
        put(gemini(ASK, CALL, RESULT), "contents", 1, "parts", to=[{"text": "No."}, GEMINI_CALL]),
    ),
    "UserAfterResult": Example(
        "mistral", chat(ASK, *pair("abcdefghi"), NEXT), 3, chat(ASK, *pair("abcdefghi"), BRIDGE, NEXT), "warning"
    ),
    "WrongSide": Example(
        "anthropic",
        claude_says(TOOL_USE, TOOL_RESULT, then=(), tools=[]),
        1,
        claude(ASK, CALL, RESULT, tools=[]),
    ),
    "NoSystem": Example(
        "mistral", chat(ASK, REPLY, system("Be brief."), NEXT), 2, chat(ASK, REPLY, user("Be brief."), NEXT)
    ),
    "SystemBetweenTurns": Example(
        "anthropic",
        claude(ASK, REPLY, system("Be brief."), NEXT, model="claude-opus-4-8"),
        2,
        claude(ASK, REPLY, NEXT, system("Be brief."), model="claude-opus-4-8"),
    ),
    "EndsOnAssistant": Example("mistral", chat(ASK, REPLY), 1, chat(ASK, REPLY, user(marks.CONTINUE))),
    "PrefillEndsInSpace": Example(
        "anthropic", claude(ASK, assistant(" It is \n")), 1, claude(ASK, assistant(" It is"))
    ),
}

EXAMPLES = PAIRS | IDS | CONTENT | REASONING | ORDER

# These checks look at what toolpairs' own edit did, so each body breaks some other rule, whose fix sets them off.
AFTER_AN_EDIT = {
    "ThinkingAfterEdit": Example(
        "anthropic",
        put(claude_replies(THOUGHT, THOUGHT, model=BINDS_THINKING), "messages", 2, "content", to=[text(""), NO]),
        3,
        put(claude_replies(THOUGHT, [NO], model=BINDS_THINKING), "messages", 2, "content", to=[NO]),
    ),
}
