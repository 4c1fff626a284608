"""A call with no result."""

from bisect import bisect_left
from collections.abc import Iterator

from toolpairs.core.pieces import ASSISTANT, NEUTRAL, REASONING, USER, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats.content import Media
from toolpairs.formats.conversation import user
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Check, Context, Example, Fault, Fix, Rule, Stage, named_fix
from .orphan_result import ORPHAN_RESULT
from .shared import restoring
from .shared.calls import drop_step, join, label, lacks_id, why_apart
from .shared.examples import ASK, LOOK_UP, chat
from .shared.turns import is_injected

DANGLING_CALL = Rule(
    id="dangling-call",
    noun="dangling call",
    means=("missing result", "unmatched call", "count + call + result", "missing result + assistant + id"),
    sentence="Every call needs a result.",
    default_fix="Adds an error result that says the outcome is unknown.",
    example=Example("openai", chat(ASK, LOOK_UP, user("Never mind."))),
    stage=Stage.PAIRS,
    badge="dangling",
    is_pairing=True,
    reported_as=("displaced-result", "result-not-first"),
)
RULES = [DANGLING_CALL]


@named_fix("mark-unknown", "Mark the outcome unknown")
def mark_unknown(draft: Draft, call: PieceIndex) -> None:
    draft.answers[call] = None


GIVE_RESULT = Fix("give-result", "Type the real result", mark_unknown.apply)  # with the draft's `real_results`


@named_fix("drop-call", "Drop the call")
def drop_call(draft: Draft, call: PieceIndex) -> None:
    t, reason = draft.transcript, "Dropped a call that has no result."
    step = t.step_of(call)
    for piece in step:
        if piece == call or (t.kinds[piece] == NEUTRAL and t.ids[piece] and t.ids[piece] == t.ids[call]):
            draft.drop(piece, reason)
    left = [piece for piece in step if piece not in draft.gone and t.kinds[piece] not in REASONING + NEUTRAL]
    if not any(t.kinds[piece] != ASSISTANT or _says_something(t, piece) for piece in left):
        for piece in step:
            draft.drop(piece, "Dropped what was left of the call's message, which said nothing.")


def _says_something(t: Transcript, piece: PieceIndex) -> bool:
    return any(
        item.strip() if isinstance(item, str) else isinstance(item, Media) or not t.format.is_copy_of_call(item.node)
        for item in t.content(piece)
    )


_FIXES = (mark_unknown, Fix("drop-message", "Drop the call's whole message", drop_step))


class DanglingCalls(Check):
    rule = DANGLING_CALL

    def faults(self, context: Context) -> Iterator[Fault]:
        for call in context.pairing.dangling:
            if restore := restoring.half(context, call):
                yield Fault(call, fixes=(*restore, *_FIXES))
            elif call in context.links:
                t, result = context.transcript, context.links[call]
                is_echo = lacks_id(t, call) or (lacks_id(t, result) and not t.format.needs_no_call(t.nodes[result]))
                yield Fault(call, fixes=(join(call, result, ORPHAN_RESULT.id), *_FIXES), is_echo=is_echo)
            else:
                yield Fault(call, fixes=_FIXES)
        for call in context.pairing.pending:
            yield Fault(call, tolerated=True)

    def other_fixes(self, context: Context, fault: Fault) -> Iterator[Fix]:
        t = context.transcript
        yield from restoring.half(context, fault.piece, is_sure=False)
        if fault.tolerated:
            yield mark_unknown
        if t.format.takes_text_for(t.partner(fault.piece)):
            yield GIVE_RESULT
        yield drop_call

    def words(self, context: Context, fault: Fault) -> tuple[str, str]:
        t, call = context.transcript, fault.piece
        named = label(t, call)
        if len(calls := context.pairing.batch_at[call].calls) > 1 and (
            not t.ids[call] or len(t.call_id_set) < len(t.calls)
        ):
            named += f", number {bisect_left(calls, call) + 1} of its turn,"
        if fault.tolerated:
            pending = f"The {named} is pending: it has no result yet, which is a fault only once this is sent."
            return f"{pending} To have it closed, give its result or name the provider.", ""
        return f"The {named} has no result.", restoring.known_cause(context, call) or _cause(context, call)


def _cause(context: Context, call: PieceIndex) -> str:
    t, batch = context.transcript, context.pairing.batch_at[call]
    following = batch.run[-1] + 1 if batch.run else batch.turn_end
    if call in context.links:
        return why_apart(context, call)
    if (
        (name := t.name(call))
        and t.declared_tools
        and name not in t.declared_tools
        and t.format.takes_json(t.nodes[call])
    ):
        return f"The request declares no tool {quoted(name)}, so the call was probably skipped as unknown."
    if bisect_left(batch.calls, call) < context.pairing.replied_to(batch):
        return "The model went on after this call, so its result was probably filtered out of the history."
    if batch.answers:
        return "One of several parallel tools probably failed or was skipped, and nothing was stored for it."
    if following == len(t.kinds):
        return "The request was probably sent before the tool had finished."
    if t.kinds[following] == USER and is_injected(t, PieceIndex(following)):
        return "The run probably stopped, and the app added a message of its own with no result stored."
    if t.kinds[following] == USER:
        return "The run was probably interrupted, and the next user message appended with no result stored."
    return "The result was probably never stored, or was filtered out of the history."
