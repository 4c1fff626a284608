"""Anthropic's Messages API, and what Claude requires wherever it runs."""

import re

from toolpairs.rules.assistant_last import EndsOnAssistant, PrefillEndsInSpace
from toolpairs.rules.bad_arguments import MistypedArguments
from toolpairs.rules.bad_result import MediaInErrors, MistypedResults
from toolpairs.rules.bad_tool_name import CallNames
from toolpairs.rules.call_ids import EmptyIds, IdSpelling, IdsRepeatedInTurn, ServerIdsRepeated
from toolpairs.rules.call_not_last import TextAfterCalls
from toolpairs.rules.changed_thinking import ModifiedThinking, ThinkingAfterEdit, UnboundThinking
from toolpairs.rules.dangling_call import DanglingCalls
from toolpairs.rules.displaced_result import DisplacedResults, ResultsBehindText
from toolpairs.rules.duplicate_result import DuplicateResults
from toolpairs.rules.empty_content import BlanksButPrefill
from toolpairs.rules.missing_reasoning import TurnWithoutThinking
from toolpairs.rules.orphan_result import OrphanResults
from toolpairs.rules.reasoning_not_first import ThinkingNotFirst
from toolpairs.rules.role_order import OpensWithoutUser, RepeatedRoles, WrongSide
from toolpairs.rules.server_tools import DanglingServerCalls, OrphanServerResults
from toolpairs.rules.signatures import RefusedThinking, UnsignedThinking
from toolpairs.rules.stray_reasoning import ThinkingWhileOff, TrailingThinking
from toolpairs.rules.system_position import NoSystem, Place, SystemBetweenTurns
from toolpairs.rules.tools_not_declared import RunningWithoutWait, UndeclaredServerTools
from toolpairs.rules.unknown_field import ClosedSchema, NamedField, keys

from .base import GITHUB, NAMED, QUOTED, STRONG, WEAK, Models, Provider, Requirement, Version, named
from .everywhere import ONLY_JSON

CLAUDE_DOCS = "https://platform.claude.com/docs/en/"
_PRESERVED_THINKING = "https://platform.claude.com/docs/build-with-claude/preserved-thinking"
_LINES = ("opus", "sonnet", "haiku", "fable", "mythos")


def _version(name: str) -> tuple[str, Version] | None:
    line = re.search("|".join(_LINES), name)
    if "claude" not in name or not line:
        return None
    number = re.search(r"[-.](\d)(?!\d)(?:[-.](\d)(?!\d))?", name[name.index("claude") :])
    if not number:
        return (line[0], (5, 0)) if line[0] in ("fable", "mythos") else None
    return line[0], (int(number[1]), int(number[2] or 0))


def _claude(label: str, since: Version, *, before: bool = False, **lines: Version) -> Models:
    """Claude from some version on, or `before` it. `lines` are those for which that version is another."""

    def test(name: str) -> bool | None:
        found = _version(name)
        return found and (found[1] >= lines.get(found[0], since)) != before

    return Models(label, test, family="claude")


CLAUDE = _claude("Claude", (0, 0))
_CLAUDE_NO_PREFILL = _claude("Claude 4.6 and later", (4, 6))
_CLAUDE_NO_SYSTEM = _claude("Claude before Opus 4.8", (0, 0), before=True, opus=(4, 8), sonnet=(5, 0), haiku=(5, 5))
_CLAUDE_SONNET_5 = named("Sonnet 5", r"sonnet-5(?![-.][5-9](?!\d))", rare=True)
_CLAUDE_BINDING = _claude("Fable 5.1, Mythos 5.2, Claude 5.5 and later", (5, 5), fable=(5, 1), mythos=(5, 2))

_SCHEMA = ClosedSchema(
    keys("role content", user="", assistant=""),
    keys(
        "type",
        text="text citations cache_control",
        thinking="thinking signature",
        tool_use="id name input caller toolset_name cache_control",
        tool_result="tool_use_id content is_error status toolset_name cache_control",
    ),
)

STALE_AFTER_EDIT = Requirement(
    ThinkingAfterEdit(), STRONG, models=_CLAUDE_BINDING, source=_PRESERVED_THINKING, mends_in_doubt=False
)
CLAUDES_OWN = (
    Requirement(
        TurnWithoutThinking(),
        WEAK,
        source=GITHUB + "Kilo-Org/kilocode/issues/5219",
        says=[
            "messages.N.content.0.type: «Expected `thinking` or `redacted_thinking`, but found» `tool_use`.",
            "a final `assistant` «message must start with a thinking block»",
        ],
    ),
    Requirement(
        ThinkingNotFirst(),
        WEAK,
        source=GITHUB + "anthropics/claude-code/issues/20705",
        says=["If an assistant message contains any thinking blocks, the «first block must be `thinking`»"],
    ),
    Requirement(
        ThinkingWhileOff(),
        WEAK,
        source=GITHUB + "tailcallhq/forgecode/issues/1853",
        says=["«When thinking is disabled», an `assistant` message in the final position «cannot contain `thinking`»."],
    ),
    Requirement(
        UnsignedThinking(),
        STRONG,
        source=GITHUB + "anthropics/anthropic-sdk-python/issues/1598",
        says=["messages.N.content.M.thinking.«signature: Field required»"],
    ),
    Requirement(
        RefusedThinking(),
        NAMED,
        source=GITHUB + "anthropics/anthropic-sdk-python/issues/1598",
        says=[
            "messages.N.content.M: «Invalid `signature` in `thinking` block»",
            "«Invalid `data` in `redacted_thinking` block»",
        ],
    ),
    Requirement(
        ModifiedThinking(),
        NAMED,
        source=GITHUB + "anthropics/claude-code/issues/63404",
        says=[
            (
                "messages.N.content.M: `thinking` or `redacted_thinking` «blocks in the latest assistant message "
                "cannot be modified»."
            )
        ],
    ),
    Requirement(
        UnboundThinking(),
        NAMED,
        source=_PRESERVED_THINKING,
        says=[
            (
                "messages.N.content.M: «Invalid `signature` in `thinking` block». The block is «bound to a "
                "different conversation»."
            ),
            "The block is «bound to a different conversation».",
        ],
    ),
    Requirement(
        TrailingThinking(),
        WEAK,
        source=GITHUB + "tailcallhq/forgecode/issues/2107",
        says=["messages.N: The «final block in an assistant message cannot be `thinking`»."],
    ),
    Requirement(
        EndsOnAssistant(),
        STRONG,
        models=_CLAUDE_NO_PREFILL,
        source=CLAUDE_DOCS + "api/errors#prefill-not-supported",
        says=["This model «does not support assistant message prefill»."],
        mends_in_doubt=False,
    ),
    Requirement(
        PrefillEndsInSpace(),
        STRONG,
        source=CLAUDE_DOCS + "api/errors#prefill-not-supported",
        says=["messages: «final assistant content cannot end with trailing whitespace»"],
    ),
)
_MESSAGES = (
    Requirement(
        DanglingCalls(),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/5989",
        says=[
            "messages.N: `tool_use` «ids were found without `tool_result`» blocks immediately after: ID.",
            "400 due to «tool use concurrency issues».",
            "«Each `tool_use` block must have a corresponding»",
            "The following «`tool_use` ids were not found in» `tool_result` blocks: ID",
        ],
    ),
    Requirement(
        OrphanResults(),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/13460",
        says=[
            "messages.N.content.M: «unexpected `tool_use_id` found in `tool_result` blocks»: ID.",
            "«`tool_result` block(s) provided when previous message does not contain» any `tool_use` blocks",
            "«Each `tool_result` block must have a corresponding»",
        ],
    ),
    Requirement(DisplacedResults(), STRONG, source=CLAUDE_DOCS + "agents-and-tools/tool-use/handle-tool-calls"),
    Requirement(
        ResultsBehindText(),
        STRONG,
        source=CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools",
        says=["messages.N: Did not find 1 «`tool_result` block(s) at the beginning» of this message."],
    ),
    Requirement(TextAfterCalls(), WEAK, source=GITHUB + "anthropics/claude-code/issues/15205", has_own_wording=False),
    Requirement(
        DuplicateResults(),
        STRONG,
        source=GITHUB + "BerriAI/litellm/issues/16711",
        says=[
            (
                "messages.N.content.M: «each tool_use must have a single result». Found multiple `tool_result` "
                "blocks with id: ID"
            )
        ],
    ),
    Requirement(
        IdsRepeatedInTurn(),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/20901",
        says=["messages.N.content.M: «`tool_use` ids must be unique»"],
    ),
    Requirement(
        ServerIdsRepeated(),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/20901",
        says=["«`server_tool_use` ids must be unique» per assistant turn"],
    ),
    Requirement(
        IdSpelling("made of letters, digits, _ and - alone", pattern="[a-zA-Z0-9_-]+"),
        STRONG,
        source=GITHUB + "farion1231/cc-switch/issues/1181",
        says=[
            "messages.N.content.M.«tool_use.id: String should match pattern» '^[a-zA-Z0-9_-]+$'",
            "messages.N.content.M.tool_result.«tool_use_id: String should match pattern»",
        ],
        survives_gateways=True,
    ),
    Requirement(
        EmptyIds(),
        STRONG,
        source=GITHUB + "farion1231/cc-switch/issues/1181",
        says=[
            "messages.N.content.M.«tool_use.id: Field required»",
            "messages.N.content.M.tool_result.«tool_use_id: Field required»",
        ],
    ),
    ONLY_JSON,
    Requirement(
        MistypedArguments(),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/6696",
        says=[
            "messages.N.content.M.«tool_use.input: Input should be» a valid dictionary",
            "messages.N.content.M.«tool_use.input: Field required»",
        ],
    ),
    Requirement(
        CallNames(pattern=".{1,200}"),
        WEAK,
        source=GITHUB + "sipeed/picoclaw/issues/1658",
        says=["messages.N.content.M.«tool_use.name: String should» have at least 1 character"],
    ),
    Requirement(
        BlanksButPrefill(("empty message", "empty text", "blank text", "empty error", "empty output")),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/4416",
        says=[
            "messages.N: all «messages must have non-empty content» except for the optional final assistant message",
            "«text content blocks must be non-empty»",
            "«text content blocks must contain non-whitespace text»",
            "«content cannot be empty if `is_error` is true»",
        ],
    ),
    Requirement(
        MistypedResults(),
        STRONG,
        source="the request types in the anthropic package",
        says=["messages.N.content.M.«tool_result.content: Input should be a valid»"],
    ),
    Requirement(MediaInErrors(), WEAK, source=QUOTED, says=["«all content must be type `text` if `is_error` is true»"]),
    Requirement(
        DanglingServerCalls(),
        STRONG,
        source=CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools",
        says=[
            "`web_search` «tool use with id» `ID` «was found without a corresponding» `web_search_tool_result` block",
            "`mcp_«tool_use` with id» `ID` «was found without a corresponding» `mcp_tool_result` block",
        ],
    ),
    Requirement(
        OrphanServerResults(),
        STRONG,
        source=GITHUB + "anthropics/claude-code/issues/64383",
        says=[
            "messages.N.content.M: «unexpected `tool_use_id` found in» `web_search«_tool_result` blocks»: ID.",
            "Each result block must have a «corresponding `server_tool_use` block before it».",
        ],
    ),
    Requirement(
        UndeclaredServerTools(),
        STRONG,
        source=CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools",
        says=["… «but no» `web_fetch` «tool was provided»"],
    ),
    Requirement(RunningWithoutWait(), STRONG, source="the request types in the anthropic package"),
    *CLAUDES_OWN,
    Requirement(
        NoSystem(Place.ANYWHERE),
        STRONG,
        models=_CLAUDE_NO_SYSTEM,
        source=CLAUDE_DOCS + "build-with-claude/mid-conversation-system-messages",
        says=[
            "«role 'system' is not supported on this model»",
            '«Unexpected role "system". The Messages API» accepts a top-level `system` parameter',
        ],
    ),
    Requirement(NoSystem(Place.ANYWHERE), WEAK, models=_CLAUDE_SONNET_5),
    Requirement(
        NoSystem(Place.FIRST),
        STRONG,
        source=CLAUDE_DOCS + "build-with-claude/mid-conversation-system-messages",
        says=["messages.0: «use the top-level 'system' parameter»"],
    ),
    Requirement(
        SystemBetweenTurns(),
        STRONG,
        source=CLAUDE_DOCS + "build-with-claude/mid-conversation-system-messages",
        says=[
            "messages.N: «role 'system' must precede» an 'assistant' message or end the array",
            "messages.N: role «'system' must follow a» 'user' message",
        ],
    ),
    Requirement(
        WrongSide(),
        STRONG,
        source=CLAUDE_DOCS + "agents-and-tools/tool-use/handle-tool-calls",
        says=[
            "«`tool_result` blocks can only be in `user` messages»",
            "«`tool_use` blocks can only be in `assistant` messages»",
        ],
    ),
    Requirement(
        OpensWithoutUser(),
        NAMED,
        source=CLAUDE_DOCS + "release-notes/api",
        says=['messages: «first message must use the "user" role»'],
    ),
    Requirement(
        RepeatedRoles(),
        NAMED,
        source=CLAUDE_DOCS + "release-notes/api",
        says=['messages: «roles must alternate between "user" and "assistant"»'],
    ),
    Requirement(_SCHEMA, WEAK, is_peculiar=True),
    Requirement(
        NamedField(),
        NAMED,
        source=GITHUB + "anthropics/claude-code/issues/4378",
        says=["«messages.N.»content.M.KEY«: Extra inputs are not permitted»"],
    ),
)

PROVIDER = Provider(
    name="anthropic",
    title="Anthropic",
    hosts=r"api\.anthropic\.com",
    base_urls={"anthropic": "https://api.anthropic.com", "openai-chat": "https://api.anthropic.com/v1"},
    key_variables=("ANTHROPIC_API_KEY",),
    models=".*claude",
    families="claude",
    requirements={"anthropic": _MESSAGES},
    after_edits=(STALE_AFTER_EDIT,),
)
