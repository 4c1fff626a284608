"""Gemini, in its own format and at its OpenAI-compatible endpoint."""

import re

from toolpairs.rules.assistant_last import EndsOnAssistant
from toolpairs.rules.bad_arguments import MistypedArguments
from toolpairs.rules.bad_result import MistypedResults
from toolpairs.rules.bad_tool_name import CallNames
from toolpairs.rules.call_ids import IdsRepeatedInTurn
from toolpairs.rules.dangling_call import DanglingCalls
from toolpairs.rules.displaced_result import DisplacedResults, TurnBeforeResults
from toolpairs.rules.empty_content import Blanks
from toolpairs.rules.orphan_result import OrphanResults
from toolpairs.rules.result_mismatch import DifferingResults, NamelessResults, ResultsWithoutId
from toolpairs.rules.role_order import CallsAfterReply, Opening, OpensWithoutUser, RepeatedRoles, WrongSide
from toolpairs.rules.signatures import RefusedSignatures, UnsignedCalls
from toolpairs.rules.unknown_field import ClosedSchema, NamedField, keys
from toolpairs.rules.unsupported_role import LackedRoles

from .base import GITHUB, ID_TEST, NAMED, STRONG, WEAK, Models, Provider, Requirement, Version
from .everywhere import ONLY_JSON

_DOCS = "https://ai.google.dev/gemini-api/docs/"


def _gemini(label: str, since: Version = (0, 0), until: Version = (99, 0), *, lite: Version | None = None) -> Models:
    def test(name: str) -> bool | None:
        if not (number := re.search(r"gemini-(\d+)(?:\.(\d+))?", name)):
            return None
        first = lite if lite and "lite" in name else since
        return first <= (int(number[1]), int(number[2] or 0)) < until

    return Models(label, test, family="gemini")


_GEMINI_2 = _gemini("Gemini before 3", until=(3, 0))
_GEMINI_3 = _gemini("Gemini 3 and later", (3, 0))
_GEMINI_3_5 = _gemini("Gemini 3.5 and later", (3, 5))
_GEMINI_NO_PREFILL = _gemini("Gemini 3.5 Flash-Lite, 3.6 and later", (3, 6), lite=(3, 5))

# A part has no `type`, so one that has comes from another vendor's format.
_SCHEMA = ClosedSchema(keys("role parts", user="", model=""), keys("text thought thoughtSignature", text=""))
_CALL_TURN = [
    ("Please ensure that «function call turn comes immediately after a user turn» or after a function response turn.")
]

_IN_ANY_FORMAT = (
    Requirement(
        DanglingCalls(),
        STRONG,
        source=GITHUB + "microsoft/vscode/issues/299295",
        says=[
            (
                "Please ensure that the «number of function response parts» is equal to the number of function call"
                " parts of the function call turn."
            )
        ],
    ),
    Requirement(
        OrphanResults(),
        STRONG,
        source=GITHUB + "BerriAI/litellm/issues/26755",
        says=["Please ensure that «function response turn comes immediately after a function call turn»."],
    ),
    Requirement(DisplacedResults(), STRONG, source=GITHUB + "BerriAI/litellm/issues/26755"),
    Requirement(IdsRepeatedInTurn(), WEAK, source=ID_TEST),
    Requirement(
        OpensWithoutUser(Opening.TURN_WITH_CALLS),
        STRONG,
        source=GITHUB + "google-gemini/gemini-cli/issues/11814",
        says=_CALL_TURN,
    ),
    Requirement(
        CallsAfterReply(),
        STRONG,
        models=_GEMINI_2,
        source=GITHUB + "google-gemini/gemini-cli/issues/11814",
        says=_CALL_TURN,
    ),
    Requirement(CallsAfterReply(), WEAK, models=_GEMINI_3),
    Requirement(
        UnsignedCalls(),
        STRONG,
        models=_GEMINI_3,
        source=_DOCS + "thought-signatures",
        says=["Function call is «missing a thought_signature» in functionCall parts."],
    ),
    Requirement(
        RefusedSignatures(),
        NAMED,
        source=GITHUB + "NoeFabris/opencode-antigravity-auth/issues/368",
        says=["«Thought signature is not valid».", "«Corrupted thought signature»."],
    ),
    Requirement(
        CallNames(pattern="(?s).+"),
        STRONG,
        source="the types in the google-genai package",
        survives_gateways=True,
    ),
    Requirement(
        EndsOnAssistant(),
        STRONG,
        models=_GEMINI_NO_PREFILL,
        source=GITHUB + "LibreChat-AI/agents/pull/323",
        says=[
            "«Requests ending with a model turn are not supported».",
            "Please ensure that single turn «requests end with a user role».",
        ],
        mends_in_doubt=False,
    ),
    Requirement(
        Blanks(("null", "empty message")),
        STRONG,
        source=GITHUB + "langchain-ai/langchain-google/issues/691",
        says=[
            "contents[N].parts: «contents.parts must not be empty».",
            "Unable to submit request because it «must include at least one parts field»",
        ],
    ),
    Requirement(
        Blanks(("empty message", "empty text")),
        WEAK,
        source=GITHUB + "yym68686/uni-api/issues/120",
        says=[
            "Unable to submit request because it «must have a text parameter».",
            "contents[N].parts[M].data: «required oneof field 'data' must have one initialized field»",
        ],
    ),
    Requirement(
        RepeatedRoles(),
        NAMED,
        source=GITHUB + "microsoft/autogen/issues/2900",
        says=["Please ensure that «multiturn requests alternate between user and model»."],
    ),
)
_IN_ITS_OWN = (
    *_IN_ANY_FORMAT,
    Requirement(TurnBeforeResults(), WEAK, source=GITHUB + "BerriAI/litellm/issues/26755"),
    Requirement(
        WrongSide(),
        STRONG,
        source=GITHUB + "google-gemini/gemini-cli/issues/11814",
        says=[
            (
                "Please ensure that function call turn contains at least one function_call part which «can not be "
                "mixed with function_response parts»."
            )
        ],
    ),
    Requirement(
        NamelessResults(),
        STRONG,
        source=_DOCS + "whats-new-gemini-3.5#function-calling",
        says=[
            "contents[N].parts[M].«function_response.name: Name cannot be empty».",
            "contents[N].parts[M].«function_response.name: [REQUIRED_FIELD_MISSING]»",
        ],
    ),
    Requirement(DifferingResults(), STRONG, models=_GEMINI_3, source=_DOCS + "whats-new-gemini-3.5#function-calling"),
    Requirement(ResultsWithoutId(), STRONG, models=_GEMINI_3_5, source=_DOCS + "whats-new-gemini-3.5#function-calling"),
    Requirement(DifferingResults(), WEAK, models=_GEMINI_2),
    ONLY_JSON,
    Requirement(
        MistypedArguments(optional=True),
        STRONG,
        source="the types in the google-genai package",
        says=["«Invalid value at 'contents[»N].parts[M].«function_call.args»'"],
    ),
    Requirement(
        MistypedResults(),
        STRONG,
        source="the types in the google-genai package",
        says=[
            "«Invalid value at 'contents[»N].parts[M].«function_response.response»'",
            "«Unknown name \"response\" at 'contents[»N].parts[M].function_response': «Proto field is not repeating»",
        ],
    ),
    Requirement(
        LackedRoles(("function",)),
        NAMED,
        source=GITHUB + "sashiko-dev/sashiko/pull/500",
        says=["«Role 'function' is not supported». Please use a valid role"],
    ),
    Requirement(_SCHEMA, WEAK, source=GITHUB + "gera2ld/ai.nvim/issues/13", is_peculiar=True),
    Requirement(
        NamedField(),
        NAMED,
        source=GITHUB + "gera2ld/ai.nvim/issues/13",
        says=["«Unknown name» \"KEY\" at '«contents[»N]': «Cannot find field»."],
    ),
)

PROVIDER = Provider(
    name="gemini",
    title="Gemini",
    hosts=r"generativelanguage\.googleapis\.com",
    base_urls={
        "gemini": "https://generativelanguage.googleapis.com/v1beta",
        "openai-chat": "https://generativelanguage.googleapis.com/v1beta/openai",
    },
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    # No `models`: its names are as common behind gateways, which keep its signatures elsewhere.
    families="gemini|gemma",
    requirements={"gemini": _IN_ITS_OWN, "gemini-interactions": (ONLY_JSON,), "openai-chat": _IN_ANY_FORMAT},
)
