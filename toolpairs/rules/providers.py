"""Which provider enforces which rule, with what limit, on what evidence, and in what words. Data only.

No hosted API was called to make this table. Each row rests on the source that it names.
"""

from dataclasses import dataclass, replace
from functools import partial

from ..formats import Format
from ..marks import NO_REASONING
from . import content, fields, ids, items, order, pairs, reasoning, schemas, tools
from . import models as m
from .ids import Spelling
from .scene import Demand as D

GH = "https://github.com/"
CLAUDE_DOCS = "https://platform.claude.com/docs/en/"
VALIDATOR = "the validator in the mistral-common package"
BOTOCORE = "the service model in the botocore package"
ID_TEST = GH + "pydantic/pydantic-ai/issues/11120"
NAME = "[a-zA-Z0-9_-]{1,64}"

# The pairing faults are errors everywhere. A provider's row for one of them only adds its words and its source.
dangling = partial(D, "dangling-call", pairs.dangling_calls)
orphan = partial(D, "orphan-result", pairs.orphan_results)
displaced = partial(D, "displaced-result", pairs.displaced_results)
not_first = partial(D, "result-not-first", pairs.results_behind_text)
duplicate = partial(D, "duplicate-result", pairs.duplicate_results)
repeated_id = partial(D, "duplicate-call-id", ids.ids_repeated_in_turn)
empty_id = partial(D, "empty-call-id", ids.empty_ids)

EVERYWHERE = (
    *(row("strong") for row in (dangling, orphan, displaced, not_first, duplicate, repeated_id, empty_id)),
    D("malformed-message", pairs.malformed_messages, "strong"),
)
REUSED_IDS = D("duplicate-call-id", ids.ids_reused, "weak", source=ID_TEST, portable=True)
UNPARSABLE = D(
    "bad-arguments", content.unparsable_arguments, "weak", source=GH + "vllm-project/vllm/pull/48922", portable=True
)
STALE_AFTER_EDIT = D(
    "stale-thinking",
    reasoning.thinking_after_edit,
    "strong",
    models=m.CLAUDE_BINDING,
    eager=False,
    source="https://platform.claude.com/docs/build-with-claude/preserved-thinking",
)

# fmt: off
OPENAI_DANGLING = "An assistant message with 'tool_calls' «must be followed by tool messages» responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ID"
OPENAI = (
    dangling("strong", (OPENAI_DANGLING, "The following «tool_call_ids did not have response messages»: ID"), GH + "BerriAI/litellm/issues/10083"),
    orphan("strong", ("Invalid parameter: messages with «role 'tool' must be a response to a prece»eding message with 'tool_calls'.",
                      "'tool_call_id' of 'ID' «not found in 'tool_calls' of previous message»."), GH + "run-llama/llama_index/issues/10493"),
    displaced("strong", source="https://joseferben.com/posts/openai-tool-calls-must-be-followed-by-tool-messages/"),
    duplicate("weak", ("«Duplicate value for 'tool_call_id'» of 'ID', «in messages[»N] and messages[M].",)),
    repeated_id("weak", source=ID_TEST),
    empty_id("weak", ("«'tool_call_id' of '' not found in 'tool_calls' of previous message».", "«Missing required parameter»: 'messages[N]«.tool_call_id»'.",
                      "«Missing parameter 'tool_call_id'»", "«'tool_call_id' of '' not found»", "Invalid '«messages[»N].tool_calls[M]«.id': empty string».", "«Missing required parameter: 'messages[»N].tool_calls[M]«].id»'.")),
    D("bad-call-id", ids.misspelt_ids, "strong", ("Invalid '«messages[»N].tool_calls[M].«id': string too long». Expected a string with maximum length 40.",),
      GH + "vercel/ai/issues/8132", Spelling("", "{longest} characters or fewer", 40), portable=True),
    D("empty-tool-calls", content.blanks, "strong", ("Invalid 'messages[N].«tool_calls': empty array».",), GH + "openai/openai-python/issues/2061", {"no calls"}),
    D("bad-arguments", content.mistyped_arguments, "strong", ("Invalid type for 'messages[N].tool_calls[M].«function.arguments': expected a string», but got an object instead.",
                                                             "«Missing required parameter»: 'messages[N].tool_calls[M].«function.arguments»'."), "the request types in the openai package"),
    D("bad-tool-name", content.misspelt_names, "strong", ("Invalid 'messages[N].«tool_calls[»M].«function.name': empty string».", "Invalid 'messages[N].«tool_calls[»M].«function.name': string» does not match pattern.",
                                                         "'NAME' «does not match '^[a-zA-Z0-9_-]»{1,64}$' - '«messages.»N.tool_calls.M.function.name'"),
      GH + "continuedev/continue/issues/9784", "[a-zA-Z0-9_-]+", portable=True),
    D("empty-content", content.blanks, "strong", ("Invalid value for «'content': expected a string, got null».",), GH + "run-llama/llama_index/issues/17555", {"null"}),
    D("system-position", order.refused_systems, "strong", ("'messages[N].«role' does not support 'system'» with this model.", "'messages[N].«role' does not support 'developer'» with this model."),
      GH + "BerriAI/litellm/issues/5671", "s", m.O1_EARLY),
    D("empty-content", content.blanks, "weak", ("Invalid '«messages[N].content': empty array».",), limit={"no parts"}),
    D("bad-tool-name", content.misspelt_names, "weak", ("Invalid 'messages[N].«tool_calls[»M].«function.name': string too long».",), limit=NAME),
    D("bad-tool-name", content.misspelt_result_names, "named", ("Invalid '«messages[N].name': string does not match pattern».",), limit=NAME),
    D("bad-result", content.mistyped_results, "strong", ("«Invalid type for 'messages[N].content'»: expected one of a string or array of objects.",), "the request types in the openai package"),
)

# A host that copies OpenAI's schema probably wants its types too. That is an inference.
LIKE_OPENAI = tuple(
    replace(row, evidence="weak", says=(), source="")
    for row in OPENAI
    if row.rule in ("empty-tool-calls", "bad-arguments", "bad-result", "empty-content") and row.evidence == "strong"
)

UNSTORED = ("Item with id 'rs_…' not found. Items are «not persisted when `store` is set to false».", "«Item with id» '…' «not found».")
RESPONSES = (
    dangling("strong", ("«No tool output found for» function call ID.",), GH + "router-for-me/CLIProxyAPI/issues/2368"),
    orphan("strong", ("«No tool call found for» function call output with call_id ID.",), GH + "continuedev/continue/issues/10092"),
    duplicate("weak", ("«Duplicate function_call_output for call_id» ID", "«Duplicate tool output for call_id» ID"), GH + "NousResearch/hermes-agent/pull/111443"),
    empty_id("weak", ("Invalid 'input[N].«call_id': empty string».", "«Missing required parameter: 'input[»N]«.call_id»'."), GH + "BigPizzaV3/CodexPlusPlus/issues/315"),
    D("bad-call-id", ids.misspelt_ids, "strong", ("Invalid '«input[»N]«.call_id': string too long». Expected a string with maximum length 64.",),
      GH + "AnswerDotAI/fastllm/issues/45", Spelling("", "{longest} characters or fewer", 64), portable=True),
    D("bad-arguments", content.mistyped_arguments, "strong", ("Invalid type for '«input[»N]«.arguments': expected a string».",), "the request types in the openai package"),
    D("bad-tool-name", content.misspelt_names, "weak", ("Invalid '«input[»N]«.name': empty string».", "Invalid '«input[»N]«.name': string does not match pattern»."), limit="[a-zA-Z0-9_-]+"),
    D("orphan-reasoning", items.lone_reasoning, "strong", ("Item 'rs_…' of type 'reasoning' was «provided without its required following item».",), GH + "vercel/ai/issues/7099"),
    D("missing-reasoning", items.items_without_reasoning, "weak", ("Item 'fc_…' of type 'function_call' was «provided without its required 'reasoning' item»: 'rs_…'.",),
      GH + "continuedev/continue/issues/10018", models=m.OPENAI_REASONING),
    D("unstored-item", items.unstored_items, "strong", UNSTORED,
      GH + "langchain-ai/langchain/pull/38372"),
    D("bad-signature", items.encrypted_reasoning, "named", ("The «encrypted content» … «could not be verified».", "«invalid_encrypted_content»"), GH + "openai/codex/issues/8126"),
    D("bad-item-id", items.misspelt_item_ids, "strong", ("Invalid 'input[N].id': '…'. «Expected an ID that begins with» 'fc'.", "Invalid '«input[»N«].id': string too long»."),
      GH + "nodetool-ai/nodetool/pull/4252", {"function_call": "fc", "reasoning": "rs", "message": "msg", "custom_tool_call": "ctc"}),
    D("duplicate-item-id", items.repeated_item_ids, "strong", ("«Duplicate item found with id» rs_….",), GH + "github/copilot-cli/issues/3560"),
    D("unknown-field", fields.named_field, "named", ("«Unknown parameter: 'input[»N].status'.",), GH + "Stack-Cairn/LiveAgent/issues/334"),
    D("bad-result", content.mistyped_results, "strong", ("«Invalid type for 'input[N].output'»: expected one of a string or array of objects.",), "the request types in the openai package"),
    D("unknown-field", fields.unlisted_fields, "weak", source=GH + "Stack-Cairn/LiveAgent/issues/334", limit=schemas.RESPONSES, lent=False),
    D("unstored-item", items.named_unstored_items, "named", UNSTORED),
)

# What Claude itself demands, also behind Bedrock Converse.
CLAUDE = (
    D("missing-reasoning", reasoning.loop_without_thinking, "weak", ("messages.N.content.0.type: «Expected `thinking` or `redacted_thinking`, but found» `tool_use`.",
                                                                    "a final `assistant` «message must start with a thinking block»" , "If an assistant message contains any thinking blocks, the «first block must be `thinking`»"), GH + "Kilo-Org/kilocode/issues/5219"),
    D("unexpected-reasoning", reasoning.thinking_while_off, "weak", ("«When thinking is disabled», an `assistant` message in the final position «cannot contain `thinking`».",), GH + "tailcallhq/forgecode/issues/1853"),
    D("missing-signature", reasoning.unsigned_thinking, "strong", ("messages.N.content.M.thinking.«signature: Field required»",), GH + "anthropics/anthropic-sdk-python/issues/1598"),
    D("bad-signature", reasoning.named_thinking, "named", ("messages.N.content.M: «Invalid `signature` in `thinking` block»", "«Invalid `data` in `redacted_thinking` block»"),
      GH + "anthropics/anthropic-sdk-python/issues/1598"),
    D("modified-thinking", reasoning.named_thinking, "named", ("messages.N.content.M: `thinking` or `redacted_thinking` «blocks in the latest assistant message cannot be modified».",),
      GH + "anthropics/claude-code/issues/63404", True),
    D("stale-thinking", reasoning.named_thinking, "named", ("messages.N.content.M: «Invalid `signature` in `thinking` block». The block is «bound to a different conversation».",
                                                           "The block is «bound to a different conversation»."), STALE_AFTER_EDIT.source),
    D("orphan-reasoning", reasoning.trailing_thinking, "weak", ("messages.N: The «final block in an assistant message cannot be `thinking`».",)),
    D("assistant-last", order.ends_on_assistant, "strong", ("This model «does not support assistant message prefill».",), CLAUDE_DOCS + "api/errors#prefill-not-supported",
      models=m.CLAUDE_NO_PREFILL, eager=False),
    D("assistant-last", order.prefill_ends_in_space, "strong", ("messages: «final assistant content cannot end with trailing whitespace»",), CLAUDE_DOCS + "api/errors#prefill-not-supported"),
)

ANTHROPIC = (
    dangling("strong", ("messages.N: `tool_use` «ids were found without `tool_result`» blocks immediately after: ID.", "400 due to «tool use concurrency issues»." , "«Each `tool_use` block must have a corresponding»", "The following «`tool_use` ids were not found in» `tool_result` blocks: ID"), GH + "anthropics/claude-code/issues/5989"),
    orphan("strong", ("messages.N.content.M: «unexpected `tool_use_id` found in `tool_result` blocks»: ID.", "«`tool_result` block(s) provided when previous message does not contain» any `tool_use` blocks" , "«Each `tool_result` block must have a corresponding»"),
           GH + "anthropics/claude-code/issues/13460"),
    displaced("strong", source=CLAUDE_DOCS + "agents-and-tools/tool-use/handle-tool-calls"),
    not_first("strong", ("messages.N: Did not find 1 «`tool_result` block(s) at the beginning» of this message.",), CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools"),
    D("call-not-last", order.text_after_calls, "weak", source=GH + "anthropics/claude-code/issues/15205", limit=""),
    duplicate("strong", ("messages.N.content.M: «each tool_use must have a single result». Found multiple `tool_result` blocks with id: ID",), GH + "BerriAI/litellm/issues/16711"),
    repeated_id("strong", ("messages.N.content.M: «`tool_use` ids must be unique»",), GH + "anthropics/claude-code/issues/20901"),
    D("duplicate-call-id", ids.server_ids_repeated, "strong", ("«`server_tool_use` ids must be unique» per assistant turn",), GH + "anthropics/claude-code/issues/20901"),
    D("bad-call-id", ids.misspelt_ids, "strong", ("messages.N.content.M.«tool_use.id: String should match pattern» '^[a-zA-Z0-9_-]+$'", "messages.N.content.M.tool_result.«tool_use_id: String should match pattern»"),
      GH + "farion1231/cc-switch/issues/1181", Spelling("[a-zA-Z0-9_-]+", "made of letters, digits, _ and - alone"), portable=True),
    empty_id("strong", ("messages.N.content.M.«tool_use.id: Field required»", "messages.N.content.M.tool_result.«tool_use_id: Field required»"), GH + "farion1231/cc-switch/issues/1181"),
    D("bad-arguments", content.mistyped_arguments, "strong", ("messages.N.content.M.«tool_use.input: Input should be» a valid dictionary", "messages.N.content.M.«tool_use.input: Field required»"),
      GH + "anthropics/claude-code/issues/6696"),
    D("bad-tool-name", content.misspelt_names, "weak", ("messages.N.content.M.«tool_use.name: String should» have at least 1 character",), limit=".{1,200}"),
    D("empty-content", content.anthropic_blanks, "strong", ("messages.N: all «messages must have non-empty content» except for the optional final assistant message", "«text content blocks must be non-empty»",
                                                           "«text content blocks must contain non-whitespace text»", "«content cannot be empty if `is_error` is true»"),
      GH + "anthropics/claude-code/issues/4416", {"empty message", "empty text", "blank text", "empty error", "empty output"}),
    D("bad-result", content.mistyped_results, "strong", ("messages.N.content.M.«tool_result.content: Input should be a valid»",), "the request types in the anthropic package"),
    D("bad-result", content.media_in_errors, "weak", ("«all content must be type `text` if `is_error` is true»",)),
    D("dangling-server-call", tools.dangling_server_calls, "strong", ("`web_search` «tool use with id» `ID` «was found without a corresponding» `web_search_tool_result` block", "`mcp_«tool_use` with id» `ID` «was found without a corresponding» `mcp_tool_result` block"),
      CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools"),
    D("orphan-server-result", tools.orphan_server_results, "strong", ("messages.N.content.M: «unexpected `tool_use_id` found in» `web_search«_tool_result` blocks»: ID.",
                                                                     "Each result block must have a «corresponding `server_tool_use` block before it»."), GH + "anthropics/claude-code/issues/64383"),
    D("tools-not-declared", tools.undeclared_server_tools, "strong", ("… «but no» `web_fetch` «tool was provided»",), CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools"),
    *CLAUDE,
    D("system-position", order.refused_systems, "strong", ("«role 'system' is not supported on this model»", "«Unexpected role \"system\". The Messages API» accepts a top-level `system` parameter"),
      CLAUDE_DOCS + "build-with-claude/mid-conversation-system-messages", "s", m.CLAUDE_NO_SYSTEM),
    D("system-position", order.refused_systems, "weak", limit="s", models=m.CLAUDE_SONNET_5),
    D("system-position", order.refused_systems, "strong", ("messages.0: «use the top-level 'system' parameter»",), CLAUDE_DOCS + "build-with-claude/mid-conversation-system-messages", "^s"),
    D("system-position", order.misplaced_systems, "strong", ("messages.N: «role 'system' must precede» an 'assistant' message or end the array", "messages.N: role «'system' must follow a» 'user' message"),
      CLAUDE_DOCS + "build-with-claude/mid-conversation-system-messages"),
    D("role-order", order.wrong_side, "strong", ("«`tool_result` blocks can only be in `user` messages»", "«`tool_use` blocks can only be in `assistant` messages»"), CLAUDE_DOCS + "agents-and-tools/tool-use/handle-tool-calls"),
    D("role-order", order.opens_without_user, "named", ("messages: «first message must use the \"user\" role»",), CLAUDE_DOCS + "release-notes/api", "[akcC]"),
    D("role-order", order.repeated_roles, "named", ("messages: «roles must alternate between \"user\" and \"assistant\"»",), CLAUDE_DOCS + "release-notes/api"),
    D("unknown-field", fields.unlisted_fields, "weak", limit=schemas.ANTHROPIC, lent=False),
    D("unknown-field", fields.named_field, "named", ("«messages.N.»content.M.KEY«: Extra inputs are not permitted»",)),
)

BEDROCK = (
    dangling("strong", ("«Expected toolResult blocks at» messages.N.content for the following Ids: ID",), GH + "zeroclaw-labs/zeroclaw/pull/1476"),
    displaced("strong", source="https://www.devxlabs.ai/blogs/semantic-kernel-bedrock-multi-tool-bug"),
    orphan("strong", ("The «number of toolResult blocks» at messages.N.content «exceeds the number of toolUse blocks» of previous turn.",), GH + "pydantic/pydantic-ai/issues/2327"),
    repeated_id("strong", ("The «toolUse blocks at» messages.N.content «contain duplicate Ids»: ID",), ID_TEST),
    duplicate("strong", ("The «toolResult blocks at» messages.N.content «contain duplicate Ids»: ID",), GH + "pydantic/pydantic-ai/issues/2327"),
    D("bad-call-id", ids.misspelt_ids, "strong", ("Value at 'messages.N.member.content.M.member.toolUse.«toolUseId' failed to satisfy constraint»",), BOTOCORE,
      Spelling("[a-zA-Z0-9_.:-]+", "1 to {longest} letters, digits and _ . : -", 64), portable=True),
    empty_id("strong", source=BOTOCORE),
    D("bad-tool-name", content.misspelt_names, "strong", ("Value at 'messages.N.member.content.M.member.«toolUse.name' failed to satisfy constraint»",), BOTOCORE, NAME, portable=True),
    D("bad-arguments", content.mistyped_arguments, "strong", ("The format of the value at messages.N.content.M.«toolUse.input is invalid».", "The value at messages.N.content.M.«toolUse.input is empty»."), "several client reports"),
    D("bad-result", content.json_blocks, "strong", ("The format of the value at messages.N.content.M.«toolResult.content.»K«.json is invalid».",), GH + "sigoden/aichat/pull/1550"),
    D("empty-content", content.blanks, "strong", ("The «text field in the ContentBlock object» at messages.N.content.M «is blank».", "The content field in the «Message object at» messages.N «is empty».",
                                                 "The content field at messages.N.content.M.«toolResult cannot be empty» when status value is error."),
      GH + "aws/bedrock-agentcore-sdk-python/pull/185", {"empty message", "empty text", "blank text", "empty error"}),
    D("mixed-result-turn", order.text_beside_results, "strong", ("messages.N.content: «Conversation blocks and tool result blocks cannot be provided» in the same turn.",),
      GH + "strands-agents/harness-sdk/issues/1223", models=m.LLAMA, eager=False),
    D("result-not-first", order.results_not_first, "strong", source=CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools", models=m.CLAUDE),
    D("call-not-last", order.text_after_calls, "weak", source=GH + "evalstate/fast-agent/pull/668", limit=""),
    D("tools-not-declared", tools.missing_tool_config, "strong", ("The «toolConfig field must be defined» when using toolUse and toolResult content blocks.", "«Bedrock doesn't support tool calling without» `tools=` param specified."), GH + "aws-samples/bedrock-access-gateway/pull/239"),
    D("role-order", order.opens_without_user, "strong", ("A «conversation must start with a user message».",), GH + "langgenius/dify/issues/12340", "[akcC]", m.KNOWN),
    D("role-order", order.repeated_roles, "strong", ("A «conversation must alternate between user and assistant roles».",), GH + "langgenius/dify/issues/12340", models=m.KNOWN),
    *(replace(row, says=(), models=row.models or m.CLAUDE) for row in CLAUDE if row.evidence != "named"),
    D("bad-call-id", ids.misspelt_ids, "named", ("Value at '…«toolUseId' failed to satisfy constraint»: Member must satisfy regular expression «pattern: [a-zA-Z0-9_-]»+",),
      limit=Spelling("[a-zA-Z0-9_-]+", "1 to {longest} letters, digits, _ and -", 64), portable=True),
)

GEMINI_DOCS = "https://ai.google.dev/gemini-api/docs/"
GEMINI_CALL_TURN = ("Please ensure that «function call turn comes immediately after a user turn» or after a function response turn.",)
GEMINI_IN_ANY_FORMAT = (
    dangling("strong", ("Please ensure that the «number of function response parts» is equal to the number of function call parts of the function call turn.",), GH + "microsoft/vscode/issues/299295"),
    orphan("strong", ("Please ensure that «function response turn comes immediately after a function call turn».",), GH + "BerriAI/litellm/issues/26755"),
    displaced("strong", source=GH + "BerriAI/litellm/issues/26755"),
    repeated_id("weak", source=ID_TEST),
    D("role-order", order.opens_without_user, "strong", GEMINI_CALL_TURN, GH + "google-gemini/gemini-cli/issues/11814", "[ak]*c"),
    D("role-order", order.calls_after_model_turn, "strong", GEMINI_CALL_TURN, GH + "google-gemini/gemini-cli/issues/11814", models=m.GEMINI_2),
    D("role-order", order.calls_after_model_turn, "weak", models=m.GEMINI_3),
    D("missing-signature", reasoning.unsigned_calls, "strong", ("Function call is «missing a thought_signature» in functionCall parts.",), GEMINI_DOCS + "thought-signatures", models=m.GEMINI_3),
    D("bad-signature", reasoning.refused_signatures, "named", ("«Thought signature is not valid».", "«Corrupted thought signature»."), GH + "NoeFabris/opencode-antigravity-auth/issues/368"),
    D("bad-tool-name", content.misspelt_names, "strong", ("contents[N].parts[M].«function_call.name: Name cannot be empty».",), "the types in the google-genai package", "(?s).+", portable=True),
    D("assistant-last", order.ends_on_assistant, "strong", ("«Requests ending with a model turn are not supported».", "Please ensure that single turn «requests end with a user role»."), GH + "LibreChat-AI/agents/pull/323", models=m.GEMINI_NO_PREFILL, eager=False),
    D("empty-content", content.blanks, "strong", ("contents[N].parts: «contents.parts must not be empty».", "Unable to submit request because it «must include at least one parts field»"),
      GH + "langchain-ai/langchain-google/issues/691", {"empty message", "null"}),
    D("empty-content", content.blanks, "weak", ("Unable to submit request because it «must have a text parameter».", "contents[N].parts[M].data: «required oneof field 'data' must have one initialized field»"), limit={"empty text", "empty message"}),
    D("role-order", order.repeated_roles, "named", ("Please ensure that «multiturn requests alternate between user and model».",)),
)
GEMINI = (
    *GEMINI_IN_ANY_FORMAT,
    D("displaced-result", order.turn_before_results, "weak", source=GH + "BerriAI/litellm/issues/26755"),
    D("role-order", order.wrong_side, "strong", ("Please ensure that function call turn contains at least one function_call part which «can not be mixed with function_response parts».",),
      GH + "google-gemini/gemini-cli/issues/11814"),
    D("result-mismatch", ids.mismatched_results, "strong", ("contents[N].parts[M].«function_response.name: Name cannot be empty».", "contents[N].parts[M].«function_response.name: [REQUIRED_FIELD_MISSING]»"),
      GEMINI_DOCS + "whats-new-gemini-3.5#function-calling", "nameless"),
    D("result-mismatch", ids.mismatched_results, "strong", source=GEMINI_DOCS + "whats-new-gemini-3.5#function-calling", limit="different", models=m.GEMINI_3),
    D("result-mismatch", ids.mismatched_results, "strong", source=GEMINI_DOCS + "whats-new-gemini-3.5#function-calling", limit="idless", models=m.GEMINI_3_5),
    D("result-mismatch", ids.mismatched_results, "weak", limit="different", models=m.GEMINI_2),
    D("bad-arguments", content.mistyped_arguments, "strong", ("«Invalid value at 'contents[»N].parts[M].«function_call.args»'",), "the types in the google-genai package", True),
    D("bad-result", content.bare_responses, "strong", ("«Invalid value at 'contents[»N].parts[M].«function_response.response»'", "«Unknown name \"response\" at 'contents[»N].parts[M].function_response': «Proto field is not repeating»"),
      "the types in the google-genai package"),
    D("unknown-field", fields.unlisted_fields, "weak", source=GH + "gera2ld/ai.nvim/issues/13", limit=schemas.GEMINI, lent=False),
    D("unknown-field", fields.named_field, "named", ("«Unknown name» \"KEY\" at '«contents[»N]': «Cannot find field».",), GH + "gera2ld/ai.nvim/issues/13"),
)

MISTRAL = (
    dangling("strong", ("«Not the same number of function calls and responses»",), VALIDATOR),
    orphan("strong", ("«Unexpected role 'tool' after role» 'user'", "«Unexpected tool call id» ID in tool results"), VALIDATOR),
    displaced("strong", source=VALIDATOR),
    duplicate("strong", ("«Duplicate tool call id» ID «in tool results»",), VALIDATOR),
    repeated_id("strong", ("«Duplicate tool call id» ID «in assistant message»",), VALIDATOR),
    empty_id("strong", ("«Tool call id has to be defined»",), VALIDATOR),
    D("empty-call-id", ids.null_ids, "strong", ("Tool call id «must be a non-empty string other than 'null'»",), VALIDATOR),
    D("bad-call-id", ids.misspelt_ids, "strong", ("«Tool call id was» ID «but must be a-z», A-Z, 0-9, with a length of 9.",), GH + "nearai/ironclaw/issues/1241",
      Spelling("[a-zA-Z0-9]{9}", "nine letters or digits"), portable=True),
    D("bad-tool-name", content.misspelt_names, "strong", ("«Function name was» NAME «but must be» a-z, A-Z, 0-9, or contain underscores and dashes.",), VALIDATOR, NAME, portable=True),
    D("bad-tool-name", content.misspelt_result_names, "strong", source=VALIDATOR, limit=NAME),
    D("role-order", order.user_after_result, "weak", ("«Unexpected role 'user' after role 'tool'»",), GH + "BerriAI/litellm/issues/17761"),
    D("role-order", order.opens_without_user, "strong", source=VALIDATOR, limit="(?<!s)ac"),
    D("system-position", order.refused_systems, "strong", ("«Unexpected role 'system' after role» 'tool'",), VALIDATOR, "(?<=[acr])s"),
    D("assistant-last", order.ends_on_assistant, "strong", ("«Expected last role User or Tool» (or Assistant with prefix True) for serving but got assistant",), VALIDATOR),
    D("empty-content", content.empty_assistants, "strong", ("Assistant message «must have either content or tool_calls», but not none.", "«Invalid assistant message: role='assistant'» content='' tool_calls=None"), VALIDATOR, {"null", "empty message"}),
    D("unknown-field", fields.unlisted_fields, "strong", ('{"type": "«extra_forbidden»", "loc": ["«body", "messages"», N, "assistant", "KEY"]}', '{"«loc": ["body", "messages", N», "assistant", "KEY"], "msg": "«Extra inputs are not permitted»"}'), GH + "charmbracelet/crush/issues/1590",
      schemas.MISTRAL, lent=False),
    D("role-order", order.opens_without_user, "named", ("«Unexpected role 'assistant' after role 'system'»",), limit="a"),
)

DEEPSEEK = (
    dangling("strong", ("An assistant message with 'tool_calls' «must be followed by tool messages» responding to each 'tool_call_id'. («insufficient tool messages» following tool_calls message)",
                        "«insufficient tool messages following tool_calls» message"), GH + "agno-agi/agno/issues/1784"),
    orphan("strong", ("«Messages with role 'tool' must be a response to a preceding» message with 'tool_calls'",), GH + "FoundationAgents/OpenManus/issues/744"),
    repeated_id("strong", ("«Duplicate value for 'tool_call_id'» of ID «in message[»N]",), GH + "craft-ai-agents/craft-agents-oss/issues/630"),
    duplicate("strong", source=GH + "craft-ai-agents/craft-agents-oss/issues/630"),
    D("missing-reasoning", reasoning.missing_reasoning_field, "strong", ("The `reasoning_content` «in the thinking mode must be passed back» to the API.",
                                                                        "«Missing `reasoning_content` field» in the assistant message at message index N."),
      "https://api-docs.deepseek.com/guides/thinking_mode", "", m.DEEPSEEK_THINKING, lent=False),
    # The name deepseek-reasoner now stands for a newer model, which takes this.
    D("role-order", order.repeated_roles, "weak", ("deepseek-reasoner «does not support successive user or assistant messages» (messages[N] and messages[M] in your input).",), models=m.DEEPSEEK_REASONER),
    D("role-order", order.repeated_roles, "strong", source="several client reports", models=m.DEEPSEEK_R1),
    D("missing-reasoning", reasoning.missing_while_thinking, "strong", source="https://api-docs.deepseek.com/guides/thinking_mode", lent=False),
    D("assistant-last", order.ends_on_assistant, "named", ("The «last message of deepseek-reasoner must be a user message»",)),
    *LIKE_OPENAI,
)
DEEPSEEK_RESPONSES = (
    D("call-not-last", order.text_after_calls, "strong", source="a recorded refusal in pydantic-ai's tests", limit="[ak]*c"),
    D("empty-call-id", ids.outputs_without_id, "strong", source=GH + "openai/codex/issues/42088"),
)

KIMI = (
    dangling("weak", (OPENAI_DANGLING,)),
    orphan("strong", ("Invalid request: «tool_call_id» ID «is not found»",), "several client reports"),
    D("missing-reasoning", reasoning.missing_reasoning_field, "strong", ("thinking is enabled but «reasoning_content is missing in assistant» tool call message at index N",),
      GH + "bytedance/deer-flow/issues/3043", NO_REASONING, m.KIMI_THINKING, lent=False),
    D("empty-content", content.blanks, "strong", ("the «message at position» N with role 'assistant' «must not be empty»",), GH + "MoonshotAI/kimi-cli/pull/2035", {"null", "empty message"}),
    D("empty-content", content.blanks, "weak", ("Invalid request: «text content is empty»",), GH + "MoonshotAI/kimi-cli/pull/2035", {"empty text"}),
    D("empty-content", content.blanks, "strong", source=GH + "MoonshotAI/kimi-cli/pull/2035", limit={"empty text"}, models=m.KIMI_CODING),
    *LIKE_OPENAI,
)

GROQ = (
    D("unknown-field", fields.unlisted_fields, "strong", ("'«messages.N»' : «property» 'KEY' «is unsupported»",), GH + "janhq/jan/issues/8136",
      schemas.GROQ, lent=False),
    D("empty-content", content.blanks, "weak", ("'«messages.»N«.content' : minimum number of items is 1»",), GH + "pydantic/pydantic-ai/issues/11181", {"empty message"}),
    *LIKE_OPENAI,
)

ALTERNATE = ("Conversation «roles must alternate» user/assistant/user/assistant",)
# xAI, Cohere, Qwen, vLLM, llama.cpp and LangGraph.
OTHER_HOSTS = (
    dangling("strong", ("«InternalError.Algo.InvalidParameter»: An assistant message with \"tool_calls\" «must be followed by tool messages» responding to each \"tool_call_id\".",
                        "«Found AIMessages with tool_calls that do not have a corresponding ToolMessage».", "«INVALID_CHAT_HISTORY»" , "AI_«MissingToolResultsError»: Tool result is missing for tool call ID.", "«Tool result is missing for tool call» ID."), GH + "QwenLM/qwen-code/issues/315"),
    orphan("strong", ("«InternalError.Algo.InvalidParameter»: messages with «role \"tool\" must be a response to a prece»eding message.", "invalid params, «tool result's tool id»(ID) «not found»"), GH + "QwenLM/qwen-code/issues/315"),
    displaced("weak", ("invalid params, «tool call result does not follow tool call» (2013)",), GH + "can1357/oh-my-pi/issues/2055"),
    replace(REUSED_IDS, says=("messages[N].tool_calls[M]: «cannot have duplicate tool ids» ID",)),
    replace(UNPARSABLE, says=("«Failed to parse tool call arguments as JSON»", "invalid params, «invalid function arguments json string»", "The \"function.«arguments»\" parameter «must be in JSON format».", "«Unterminated string starting at»: line 1",
                              "«Expecting ',' delimiter»: line 1", "«Expecting ':' delimiter»: line 1", "«Expecting property name enclosed in double quotes»", "«Extra data: line» 1",
                              "«Invalid control character at»: line 1", "«Expecting value: line» 1 … «BadRequestError»")),
    D("empty-content", content.blanks, "strong", ("«Each message must have at least one content element».", "message «must have non-empty content or tool calls»" , "Invalid assistant message: «content or tool_calls must be set»"),
      GH + "AstrBotDevs/AstrBot/issues/6447", {"null", "empty message", "no parts"}),
    D("role-order", order.repeated_roles, "strong", ALTERNATE, GH + "ggml-org/llama.cpp/issues/19851"),
    D("system-position", order.refused_systems, "strong", ("«System message must be at the beginning».",), GH + "ggml-org/llama.cpp/issues/27367", "(?<=.)s"),
    D("unknown-field", fields.named_field, "named", ("«Unknown parameter: 'messages[»N].KEY'.", "«Extra inputs are not permitted, field: 'messages[N»].KEY'", "«Additional properties are not allowed» ('KEY' was unexpected) - '«messages.»N'")),
    D("role-order", order.opens_without_user, "named", ALTERNATE, GH + "ggml-org/llama.cpp/issues/19851", "a"),
    D("role-order", order.user_after_result, "named", ALTERNATE, GH + "ggml-org/llama.cpp/issues/19851"),
)
# fmt: on


@dataclass(frozen=True)
class Provider:
    """`demands` has a row of rules for each format that the provider speaks, its own format first."""

    title: str
    demands: dict[str, tuple[D, ...]]
    models: str = ""  # a pattern for the names of its own models
    reuses_ids: bool = False


PROVIDERS = {
    "openai": Provider("OpenAI Chat", {"openai-chat": OPENAI}, r"(ft:)?(gpt-(?!oss)|chatgpt|o\d)"),
    "openai-responses": Provider("OpenAI Responses", {"openai-responses": RESPONSES}, r"(ft:)?(gpt-(?!oss)|o\d|codex)"),
    "anthropic": Provider("Anthropic", {"anthropic": ANTHROPIC}, "claude"),
    "bedrock": Provider("Bedrock", {"bedrock": BEDROCK}),
    "gemini": Provider("Gemini", {"gemini": GEMINI, "openai-chat": GEMINI_IN_ANY_FORMAT}, "(models/)?gemini"),
    "mistral": Provider(
        "Mistral",
        {"openai-chat": MISTRAL},
        r"(open-)?(mistral|mixtral|ministral|codestral|devstral|magistral|pixtral)[a-z0-9.-]*$",
    ),
    "deepseek": Provider(
        "DeepSeek",
        {"openai-chat": DEEPSEEK, "openai-responses": DEEPSEEK_RESPONSES, "anthropic": ()},
        r"deepseek-(chat|reasoner|v\d[a-z0-9.-]*)$",
    ),
    "kimi": Provider("Kimi", {"openai-chat": KIMI}, r"(kimi|moonshot)-[a-z0-9.-]*$", reuses_ids=True),
    "groq": Provider("Groq", {"openai-chat": GROQ}),
    "other": Provider("Other hosts", {"openai-chat": OTHER_HOSTS}),
}


def demands_of(provider: str) -> list[D]:
    return list(dict.fromkeys(row for rows in PROVIDERS[provider].demands.values() for row in rows))


def speakers(format_name: str) -> list[str]:
    """Name the providers that take a format as it is."""
    return [name for name, provider in PROVIDERS.items() if format_name in provider.demands and name != "other"]


# Checks that read only what every format tells, so that an error from behind a gateway can still set them off.
_IN_ANY_FORMAT = {content.blanks, content.anthropic_blanks, content.empty_assistants, reasoning.named_thinking}
_IN_ANY_REQUEST = {
    *(order.opens_without_user, order.repeated_roles, order.user_after_result, order.calls_after_model_turn),
    *(order.ends_on_assistant, order.refused_systems, order.misplaced_systems),
    *(content.mistyped_arguments, fields.named_field, reasoning.loop_without_thinking),
}


def reaches(row: D, fmt: Format) -> bool:
    """Say whether a demand that an error names can be checked and mended in a format."""
    if row.portable or row.check in _IN_ANY_FORMAT or (row.check in _IN_ANY_REQUEST and not fmt.is_store):
        return True
    return any(row in provider.demands.get(fmt.wire or fmt.name, ()) for provider in PROVIDERS.values())
