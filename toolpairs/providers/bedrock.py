"""Amazon Bedrock's Converse API."""

from dataclasses import replace

from toolpairs.rules.bad_arguments import MistypedArguments
from toolpairs.rules.bad_result import MistypedResults
from toolpairs.rules.bad_tool_name import CallNames
from toolpairs.rules.call_ids import EmptyIds, IdSpelling, IdsRepeatedInTurn
from toolpairs.rules.call_not_last import TextAfterCalls
from toolpairs.rules.dangling_call import DanglingCalls
from toolpairs.rules.displaced_result import DisplacedResults, ResultsNotFirst
from toolpairs.rules.duplicate_result import DuplicateResults
from toolpairs.rules.empty_content import Blanks
from toolpairs.rules.mixed_result_turn import DocumentsBesideResults, TextBesideResults
from toolpairs.rules.orphan_result import OrphanResults
from toolpairs.rules.role_order import OpensWithoutUser, RepeatedRoles
from toolpairs.rules.tools_not_declared import NoToolsDeclared
from toolpairs.rules.unknown_field import ResultStatus

from .anthropic import CLAUDE, CLAUDE_DOCS, CLAUDES_OWN, STALE_AFTER_EDIT
from .base import GITHUB, ID_TEST, NAMED, STRONG, WEAK, Provider, Requirement, named
from .everywhere import ONLY_JSON

_BOTOCORE = "the service model in the botocore package"
_PROFILES = "the Bedrock profiles in the pydantic-ai package"

_ANY_ORDER = r"claude|qwen|mistral-large-3|ministral-3|zai\.|moonshot"
_LENIENT = named("Claude, Qwen, Mistral 3, GLM and Kimi", _ANY_ORDER, rare=True)
_STRICT = named("most models", f"^(?!.*({_ANY_ORDER}))")
_RESULTS_ALONE = named("Llama, Pixtral and Palmyra", "llama|pixtral|palmyra")
_PALMYRA = named("Palmyra", "palmyra", rare=True)

_CONVERSE = (
    Requirement(
        DanglingCalls(),
        STRONG,
        source=GITHUB + "zeroclaw-labs/zeroclaw/pull/1476",
        says=["«Expected toolResult blocks at» messages.N.content for the following Ids: ID"],
    ),
    Requirement(
        DisplacedResults(), STRONG, source="https://www.devxlabs.ai/blogs/semantic-kernel-bedrock-multi-tool-bug"
    ),
    Requirement(
        OrphanResults(),
        STRONG,
        source=GITHUB + "pydantic/pydantic-ai/issues/2327",
        says=[
            (
                "The «number of toolResult blocks» at messages.N.content «exceeds the number of toolUse blocks» of "
                "previous turn."
            )
        ],
    ),
    Requirement(
        IdsRepeatedInTurn(),
        STRONG,
        source=ID_TEST,
        says=["The «toolUse blocks at» messages.N.content «contain duplicate Ids»: ID"],
    ),
    Requirement(
        DuplicateResults(),
        STRONG,
        source=GITHUB + "BerriAI/litellm/issues/20047",
        says=["The «toolResult blocks at» messages.N.content «contain duplicate Ids»: ID"],
    ),
    Requirement(
        IdSpelling("1 to {longest} letters, digits and _ . : -", pattern="[a-zA-Z0-9_.:-]+", longest=64),
        STRONG,
        source=_BOTOCORE,
        says=["Value at 'messages.N.member.content.M.member.toolUse.«toolUseId' failed to satisfy constraint»"],
        survives_gateways=True,
    ),
    Requirement(EmptyIds(), STRONG, source=_BOTOCORE),
    Requirement(
        CallNames(),
        STRONG,
        source=_BOTOCORE,
        says=["Value at 'messages.N.member.content.M.member.«toolUse.name' failed to satisfy constraint»"],
        survives_gateways=True,
    ),
    ONLY_JSON,
    Requirement(
        MistypedArguments(),
        STRONG,
        source="several client reports",
        says=[
            "The format of the value at messages.N.content.M.«toolUse.input is invalid».",
            "The value at messages.N.content.M.«toolUse.input is empty».",
        ],
    ),
    Requirement(
        MistypedResults(),
        STRONG,
        source=GITHUB + "sigoden/aichat/pull/1550",
        says=["The format of the value at messages.N.content.M.«toolResult.content.»K«.json is invalid»."],
    ),
    Requirement(
        Blanks(("empty message", "empty text", "blank text", "empty error")),
        STRONG,
        source=GITHUB + "aws/bedrock-agentcore-sdk-python/pull/185",
        says=[
            "The «text field in the ContentBlock object» at messages.N.content.M «is blank».",
            "The content field in the «Message object at» messages.N «is empty».",
            "The content field at messages.N.content.M.«toolResult cannot be empty» when status value is error.",
        ],
    ),
    Requirement(
        TextBesideResults(),
        STRONG,
        models=_RESULTS_ALONE,
        source=GITHUB + "strands-agents/harness-sdk/issues/1223",
        says=["messages.N.content: «Conversation blocks and tool result blocks cannot be provided» in the same turn."],
        mends_in_doubt=False,
    ),
    Requirement(
        ResultsNotFirst(), STRONG, models=CLAUDE, source=CLAUDE_DOCS + "agents-and-tools/tool-use/server-tools"
    ),
    Requirement(TextAfterCalls(), WEAK, source=GITHUB + "evalstate/fast-agent/pull/668"),
    Requirement(
        NoToolsDeclared(),
        STRONG,
        source=GITHUB + "aws-samples/bedrock-access-gateway/pull/239",
        says=[
            "The «toolConfig field must be defined» when using toolUse and toolResult content blocks.",
            "«Bedrock doesn't support tool calling without» `tools=` param specified.",
        ],
    ),
    Requirement(
        OpensWithoutUser(),
        STRONG,
        models=_STRICT,
        source=GITHUB + "langgenius/dify/issues/12340",
        says=["A «conversation must start with a user message»."],
    ),
    Requirement(
        RepeatedRoles(),
        STRONG,
        models=_STRICT,
        source=GITHUB + "langgenius/dify/issues/12340",
        says=["A «conversation must alternate between user and assistant roles»."],
    ),
    Requirement(OpensWithoutUser(), WEAK, models=_LENIENT, source=_PROFILES),
    Requirement(RepeatedRoles(), WEAK, models=_LENIENT, source=_PROFILES),
    Requirement(DocumentsBesideResults(), STRONG, models=CLAUDE, source=_PROFILES, mends_in_doubt=False),
    Requirement(
        ResultStatus(),
        STRONG,
        models=_PALMYRA,
        source=_PROFILES,
        says=["This model «doesn't support the status field». Remove status and try again."],
    ),
    *(replace(own, says=(), models=own.models or CLAUDE) for own in CLAUDES_OWN if own.evidence is not NAMED),
)


def _takes_error_flag(model: str) -> bool:
    """A result's `status` is documented for Claude and Nova only."""
    return "nova" in model or "claude" in model


PROVIDER = Provider(
    name="bedrock",
    title="Bedrock",
    hosts=r"bedrock-runtime.*/converse(-stream)?",
    families="nova|titan|palmyra",
    requirements={"bedrock": _CONVERSE},
    after_edits=(STALE_AFTER_EDIT,),
    takes_error_flag=_takes_error_flag,
)
