"""A request that ends on the assistant."""

from collections.abc import Iterator

from toolpairs.core.marks import CONTINUE
from toolpairs.core.pieces import ASSISTANT, CALL, SERVER_CALL, SERVER_RESULT, SPOKEN, USER, PieceIndex
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Reach, Rule, Stage, named_fix
from .shared.examples import ASK, REPLY, SONNET, bedrock, claude

ASSISTANT_LAST = Rule(
    id="assistant-last",
    noun="final assistant message",
    means=("last + assistant", "last + unknown assistant + order", "last + user"),
    sentence="Models without prefill want the request to end on a user message or a result.",
    default_fix="Adds a short user message, marked as added.",
    example=Example("anthropic", claude(ASK, REPLY, model="claude-opus-4-8")),
    stage=Stage.ENDING,
    other_examples=(Example("bedrock", bedrock(ASK, REPLY, modelId=SONNET)),),
)
RULES = [ASSISTANT_LAST]


@named_fix("end-on-user", "End on a user message")
def end_on_user(draft: Draft, last: PieceIndex) -> None:
    t = draft.transcript
    if t.kinds[last] == ASSISTANT and not t.text(last).strip() and not any(t.content_in(t.message(last))):
        draft.drop(last, "Dropped empty content.")
    else:
        reason = "Added a user message for the request to end on."
        draft.after[last].append(draft.new_text(USER, CONTINUE, last, reason))


@named_fix("strip", "Drop the whitespace")
def strip(draft: Draft, last: PieceIndex) -> None:
    draft.set(last, "text", draft.transcript.text(last).rstrip(), "Dropped the whitespace at the end.")


def _resumes(t: Transcript) -> bool:
    return t.format.resumes(t.body, t.nodes[-1])


class EndsOnAssistant(Check):
    rule = ASSISTANT_LAST
    reach = Reach.ANY_REQUEST

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if not t.kinds.endswith(tuple(SPOKEN)) or _resumes(t) or t.get(last := t.pieces[-1], "is_prefill") is True:
            return
        turn = t.kinds[t.turn_of(last).start :]
        if CALL not in turn and turn[-1] not in SERVER_CALL + SERVER_RESULT:  # else it is dangling, or paused
            text = "The request ends on an assistant message, which this model can't continue."
            cause = "The loop probably sent the history again after a reply with no calls, or this is a prefill."
            yield Fault(last, text, [end_on_user], cause)


class PrefillEndsInSpace(Check):
    rule = ASSISTANT_LAST

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if not t.kinds.endswith(ASSISTANT) or _resumes(t):
            return
        if (text := t.text(t.pieces[-1])).strip() and text[-1].isspace():
            yield Fault(t.pieces[-1], "The final assistant message ends in whitespace.", [strip])
