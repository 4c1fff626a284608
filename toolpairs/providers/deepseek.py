"""DeepSeek, which speaks both of OpenAI's formats and Anthropic's."""

from toolpairs.core.pieces import ASSISTANT, RESULT
from toolpairs.rules.assistant_last import EndsOnAssistant
from toolpairs.rules.call_ids import IdsRepeatedInTurn, OutputsWithoutId
from toolpairs.rules.call_not_last import TextAfterCalls
from toolpairs.rules.content_parts import PartsForString
from toolpairs.rules.dangling_call import DanglingCalls
from toolpairs.rules.displaced_result import DistantResults
from toolpairs.rules.duplicate_result import DuplicateResults
from toolpairs.rules.empty_content import BlankReplies, EmptyCallLists
from toolpairs.rules.missing_field import RequiredField
from toolpairs.rules.missing_reasoning import RepliesWithoutReasoning
from toolpairs.rules.orphan_result import OrphanResults
from toolpairs.rules.role_order import RepeatedRoles
from toolpairs.rules.unsupported_role import LackedRoles

from .base import GITHUB, NAMED, STRONG, WEAK, Provider, Requirement, named
from .everywhere import ONLY_JSON
from .openai import LIKE_OPENAI

_DEEPSEEK_THINKING = named("all but deepseek-chat", r"deepseek-(?!chat)")
_DEEPSEEK_R1 = named("R1", "deepseek-r1", rare=True)
_DEEPSEEK_REASONER = named("deepseek-reasoner", "deepseek-reasoner", rare=True)

_CHAT = (
    Requirement(
        DanglingCalls(),
        STRONG,
        source=GITHUB + "agno-agi/agno/issues/1784",
        says=[
            (
                "An assistant message with 'tool_calls' «must be followed by tool messages» responding to each "
                "'tool_call_id'. («insufficient tool messages» following tool_calls message)"
            ),
            "«insufficient tool messages following tool_calls» message",
        ],
    ),
    Requirement(
        OrphanResults(),
        STRONG,
        source=GITHUB + "FoundationAgents/OpenManus/issues/744",
        says=["«Messages with role 'tool' must be a response to a preceding» message with 'tool_calls'"],
    ),
    Requirement(
        IdsRepeatedInTurn(),
        STRONG,
        source=GITHUB + "craft-ai-agents/craft-agents-oss/issues/630",
        says=["«Duplicate value for 'tool_call_id'» of ID «in message[»N]"],
    ),
    Requirement(DuplicateResults(), STRONG, source=GITHUB + "craft-ai-agents/craft-agents-oss/issues/630"),
    Requirement(
        RepliesWithoutReasoning(),
        STRONG,
        models=_DEEPSEEK_THINKING,
        source="https://api-docs.deepseek.com/guides/thinking_mode",
        says=[
            "The `reasoning_content` «in the thinking mode must be passed back» to the API.",
            "«Missing `reasoning_content` field» in the assistant message at message index N.",
        ],
        is_peculiar=True,
    ),
    # The name deepseek-reasoner now stands for a newer model, which takes this.
    Requirement(
        RepeatedRoles(),
        WEAK,
        models=_DEEPSEEK_REASONER,
        source=GITHUB + "open-webui/open-webui/issues/9266",
        says=[
            (
                "deepseek-reasoner «does not support successive user or assistant messages» (messages[N] and "
                "messages[M] in your input)."
            )
        ],
    ),
    Requirement(RepeatedRoles(), STRONG, models=_DEEPSEEK_R1, source="several client reports"),
    Requirement(
        RepliesWithoutReasoning(thinks_by_default=False),
        STRONG,
        source="https://api-docs.deepseek.com/guides/thinking_mode",
        is_peculiar=True,
    ),
    Requirement(
        EndsOnAssistant(),
        NAMED,
        source=GITHUB + "gptme/gptme/issues/467",
        says=["The «last message of deepseek-reasoner must be a user message»"],
    ),
    Requirement(EmptyCallLists(), STRONG, source=GITHUB + "anomalyco/opencode/issues/41860"),
    Requirement(
        BlankReplies(("null",)),
        STRONG,
        source=GITHUB + "deepseek-ai/DeepSeek-V3/issues/1588",
        says=["Invalid assistant message: «content or tool_calls must be set»"],
    ),
    Requirement(
        LackedRoles(),
        STRONG,
        source=GITHUB + "earendil-works/pi/issues/1048",
        says=[
            "messages[N].«role: unknown variant» `developer`, expected one of `system`, `user`, `assistant`, `tool`",
            "«messages[N]: unknown role»: developer",
        ],
        is_peculiar=True,
    ),
    Requirement(
        PartsForString(ASSISTANT + RESULT),
        WEAK,  # the reports differ on the roles
        source=GITHUB + "QwenLM/qwen-code/pull/2320",
        says=["«messages[»N]: «invalid type: sequence, expected a string»"],
        is_peculiar=True,
    ),
    Requirement(
        RequiredField(ASSISTANT, "content"),
        NAMED,
        source=GITHUB + "pig-mesh/deepseek4j/issues/41",
        says=["«messages[»N«]: missing field `content`»"],
        is_peculiar=True,
    ),
    *(own for own in LIKE_OPENAI if not isinstance(own.check, EmptyCallLists)),
)
_RESPONSES = (
    Requirement(DistantResults(), STRONG, source="the DeepSeek profile in the pydantic-ai package"),
    Requirement(TextAfterCalls(only_between_calls=True), STRONG, source="a recorded refusal in pydantic-ai's tests"),
    Requirement(OutputsWithoutId(), STRONG, source=GITHUB + "openai/codex/issues/42088"),
)

PROVIDER = Provider(
    name="deepseek",
    title="DeepSeek",
    hosts=r"api\.deepseek\.com",
    base_urls={
        "openai-chat": "https://api.deepseek.com",
        "openai-responses": "https://api.deepseek.com",
        "anthropic": "https://api.deepseek.com/anthropic",
    },
    key_variables=("DEEPSEEK_API_KEY",),
    models=r"deepseek-(chat|reasoner|flash|v\d[a-z0-9.-]*)$",
    families="deepseek",
    requirements={"openai-chat": _CHAT, "openai-responses": _RESPONSES, "anthropic": (ONLY_JSON,)},
)
