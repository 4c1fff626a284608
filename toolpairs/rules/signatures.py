"""A signature that is missing, or that the provider refuses."""

from collections.abc import Iterator

from toolpairs.core.marks import SKIP_SIGNATURE, SKIP_SIGNATURE_TEXT
from toolpairs.core.nodes import ABSENT
from toolpairs.core.pieces import CALL, REASONING, RESULT, SPOKEN, PieceIndex
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Reach, Rule, named_fix
from .shared import restoring
from .shared.calls import label
from .shared.examples import (
    ASK,
    FORECAST,
    LOOK_UP,
    REASONING_ITEM,
    REPLY,
    TEXT,
    THINKING,
    THOUGHT_OUT,
    bedrock_says,
    claude_says,
    gemini,
    insert,
    put,
    responses,
)
from .shared.reasoning import current_turn, drop_item, drop_thinking, refused_thinking

MISSING_SIGNATURE = Rule(
    id="missing-signature",
    noun="missing signature",
    means=("missing signature", "empty signature"),
    sentence="Claude's thinking, and Gemini 3's first call of each step, must keep their signatures.",
    default_fix="Gemini gets its documented stand-in; Claude's thinking is dropped from there on.",
    example=Example("gemini", gemini(ASK, LOOK_UP, FORECAST, model="gemini-3-pro-preview")),
    reported_as=("bad-signature",),
    other_examples=(
        Example("anthropic", claude_says(THINKING | {"signature": ""}, TEXT)),
        Example(
            "bedrock", bedrock_says({"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": REPLY.text})
        ),
    ),
)
BAD_SIGNATURE = Rule(
    id="bad-signature",
    noun="bad signature",
    means=("invalid signature",),
    sentence="A signature must come, unaltered, from the provider that checks it. Only its error shows this.",
    default_fix="Drops the reasoning that was refused; Gemini gets its documented stand-in.",
    example=Example("anthropic", THOUGHT_OUT, "messages.1.content.0: Invalid `signature` in `thinking` block"),
    other_examples=(
        Example(
            "gemini", put(gemini(ASK, LOOK_UP, FORECAST), "contents", 1, "parts", 0, "thoughtSignature", to="c2lnbmVk")
        ),
        Example(
            "openai-responses",
            insert(
                responses(ASK, LOOK_UP, FORECAST), "input", at=1, item=REASONING_ITEM | {"encrypted_content": "gAAA"}
            ),
            "The encrypted content for item rs_1 could not be verified.",
        ),
    ),
)
RULES = [MISSING_SIGNATURE, BAD_SIGNATURE]


@named_fix("stand-in", "Set Gemini's stand-in for a signature")
def sign(draft: Draft, piece: PieceIndex) -> None:
    reason = "Set Gemini's documented stand-in for a signature, which may lower quality."
    draft.set(piece, "signature", draft.transcript.format.stand_in_signature, reason)


@named_fix("delete", "Delete the signature")
def unsign(draft: Draft, piece: PieceIndex) -> None:
    draft.set(piece, "signature", ABSENT, "Deleted a signature that the provider may have refused.")


class UnsignedThinking(Check):
    rule = MISSING_SIGNATURE

    def faults(self, context: Context) -> Iterator[Fault]:
        t, fixes = context.transcript, [drop_thinking("Dropped unsigned thinking.")]
        cause = "The block probably comes from another provider, or its signature was lost from the stream."
        for piece in t.where(REASONING):
            if not t.get(piece, "signature"):
                fault = Fault(piece, "This thinking block has no signature.", fixes, cause)
                yield restoring.with_field(context, fault, "signature", "its signature")


class UnsignedCalls(Check):
    rule = MISSING_SIGNATURE

    def faults(self, context: Context) -> Iterator[Fault]:
        t, previous = context.transcript, None
        for call in t.where(CALL, current_turn(t)):
            opens_step = previous is None or t.owners[call] != t.owners[previous]
            if opens_step and not t.format.is_signed(t.nodes[call], t.message(call)):
                flaw = "is the first of its step in the current turn, but has no thought signature"
                cause = "The client probably rebuilt the call from its name and arguments."
                # Parallel calls that are stored as separate turns have one signature between them.
                follows_call = previous is not None and t.kinds.find(RESULT, t.siblings(previous).start, call) < 0
                fault = Fault(call, f"The {label(t, call)} {flaw}.", [sign], cause, tolerated=follows_call)
                yield restoring.with_field(context, fault, "signature", "its signature")
            previous = call


class RefusedThinking(Check):
    rule = BAD_SIGNATURE
    reach = Reach.ANY_FORMAT

    def faults(self, context: Context) -> list[Fault]:
        return refused_thinking(context)


class RefusedSignatures(Check):
    rule = BAD_SIGNATURE

    def faults(self, context: Context) -> Iterator[Fault]:
        t, current = context.transcript, current_turn(context.transcript)
        text = "The provider refused a thought signature, and does not say which."
        for piece in t.where(SPOKEN):
            if (signature := t.get(piece, "signature")) and signature not in (SKIP_SIGNATURE, SKIP_SIGNATURE_TEXT):
                fixes = [sign if piece >= current and t.kinds[piece] == CALL else unsign]
                yield Fault(piece, text, fixes, "The history probably comes from another model or account.")


class RefusedEncryption(Check):
    rule = BAD_SIGNATURE

    def faults(self, context: Context) -> Iterator[Fault]:
        t, fixes = context.transcript, [drop_item("Dropped reasoning that the provider can't decrypt.")]
        cause = "The history probably moved between accounts, regions or providers."
        for piece in t.where(REASONING):
            if t.get(piece, "signature"):
                yield Fault(piece, "The provider could not verify the encrypted reasoning.", fixes, cause)
