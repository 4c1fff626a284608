"""MiniMax, which speaks OpenAI's Chat format and Anthropic's."""

from toolpairs.rules.bad_arguments import UnparsableArguments
from toolpairs.rules.displaced_result import DisplacedResults
from toolpairs.rules.mixed_result_turn import TextBesideResults
from toolpairs.rules.orphan_result import OrphanResults
from toolpairs.rules.system_position import NoSystem, Place

from .base import GITHUB, STRONG, WEAK, Provider, Requirement
from .everywhere import ONLY_JSON
from .openai import LIKE_OPENAI

_IN_ANY_FORMAT = (
    Requirement(
        OrphanResults(),
        STRONG,
        source=GITHUB + "MiniMax-AI/MiniMax-M2/issues/76",
        says=["invalid params, «tool result's tool id»(ID) «not found» (2013)"],
    ),
    Requirement(
        DisplacedResults(),
        WEAK,
        source=GITHUB + "can1357/oh-my-pi/issues/2055",
        says=["invalid params, «tool call result does not follow tool call» (2013)"],
    ),
    Requirement(
        NoSystem(Place.NOT_FIRST),
        WEAK,  # the reports differ on whether a first one is taken
        source=GITHUB + "BigPizzaV3/CodexPlusPlus/issues/410",
        says=[
            "invalid params, «chat content has invalid message role: system» (2013)",
            "invalid params, «invalid chat setting» (2013)",
        ],
    ),
)
_CHAT = (
    *_IN_ANY_FORMAT,
    Requirement(
        UnparsableArguments(),
        WEAK,
        source=GITHUB + "earendil-works/pi/issues/5468",
        says=["invalid params, «invalid function arguments json string», tool_call_id: ID (2013)"],
        survives_gateways=True,
    ),
    *LIKE_OPENAI,
)
_MESSAGES = (
    ONLY_JSON,
    *_IN_ANY_FORMAT,
    Requirement(
        TextBesideResults(),
        WEAK,
        source=GITHUB + "anomalyco/opencode/pull/32609",
        has_own_wording=False,
        is_peculiar=True,
    ),
)

PROVIDER = Provider(
    name="minimax",
    title="MiniMax",
    hosts=r"api\.minimax\.(io|chat)|api\.minimaxi\.com",
    base_urls={"openai-chat": "https://api.minimax.io/v1", "anthropic": "https://api.minimax.io/anthropic"},
    key_variables=("MINIMAX_API_KEY",),
    models=r"minimax-[a-z0-9.-]*$",
    families="minimax",
    requirements={"openai-chat": _CHAT, "anthropic": _MESSAGES},
)
