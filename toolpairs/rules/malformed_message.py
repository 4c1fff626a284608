"""A message that does not have its format's shape."""

from collections.abc import Iterator

from toolpairs.core.pieces import MALFORMED, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats.any_format import KNOWN_ROLES
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Rule
from .shared.examples import ASK, FORECAST, LOOK_UP, NEXT, bedrock, chat, claude, insert, responses

MALFORMED_MESSAGE = Rule(
    id="malformed-message",
    noun="malformed message",
    means=("unknown role", "invalid role"),
    sentence="A message must be an object with a known role, and its calls and parts must be lists of objects.",
    default_fix="Keeps it as it is, since any fix would be a guess.",
    example=Example("openai", insert(chat(ASK, NEXT), "messages", at=1, item=None)),
    badge="malformed",
    other_examples=(
        Example("openai-responses", insert(responses(ASK, NEXT), "input", at=1, item=None)),
        Example("anthropic", insert(claude(ASK, LOOK_UP, FORECAST), "messages", at=1, item=None)),
        Example("bedrock", insert(bedrock(ASK, LOOK_UP, FORECAST), "messages", at=1, item=None)),
    ),
)
RULES = [MALFORMED_MESSAGE]


def _fault(t: Transcript, piece: PieceIndex) -> Fault:
    node, is_tolerated = t.nodes[piece], False
    if not t.is_whole(piece):
        flaw = "A part of this message is not an object of the right shape"
    elif not isinstance(node, dict):
        flaw = f"This message is {'null' if node is None else 'not an object'}"
    elif not isinstance(role := t.format.role(node), str):
        flaw = "This message has no role"
    elif role in KNOWN_ROLES:
        flaw = f"This {role} message has calls or content that are not a list, or a role foreign to {t.format.title}"
    else:
        flaw, is_tolerated = f"{t.format.title} has no role {quoted(role)}", not t.format.merges_turns
    return Fault(piece, f"{flaw}. It is kept as it is; correct it by hand.", tolerated=is_tolerated)


class MalformedMessages(Check):
    rule = MALFORMED_MESSAGE

    def faults(self, context: Context) -> Iterator[Fault]:
        return (_fault(context.transcript, piece) for piece in context.transcript.where(MALFORMED))


class UnknownRoles(MalformedMessages):
    """Open models know roles such as "ipython", but a provider with a closed list refuses them."""

    def faults(self, context: Context) -> Iterator[Fault]:
        return (Fault(fault.piece, fault.text) for fault in super().faults(context) if fault.tolerated)
