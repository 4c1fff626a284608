"""A result with no call."""

from collections.abc import Iterator
from heapq import nsmallest

from toolpairs.core.nodes import word
from toolpairs.core.pieces import ASSISTANT, NEUTRAL, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats import Format
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Fix, Rule, Stage, named_fix
from .shared import restoring
from .shared.calls import join, label, lacks_id, why_apart
from .shared.examples import ASK, FORECAST, NEXT, REPLY, chat

ORPHAN_RESULT = Rule(
    id="orphan-result",
    noun="orphan result",
    means=(
        "missing call + result",
        "missing call + id",
        "unmatched result",
        "unmatched id",
        "unknown id",
        "unknown result + id",
        "unknown result + order",
        "missing assistant + result",
        "missing message + result",
    ),
    sentence="Every result needs a call before it.",
    default_fix="Relinks it if exactly one open call fits, and otherwise adds a placeholder call.",
    example=Example("openai", chat(ASK, FORECAST, REPLY, NEXT)),
    stage=Stage.PAIRS,
    badge="orphan",
    is_pairing=True,
    reported_as=("dangling-call", "displaced-result", "empty-call-id", "result-mismatch"),
)
RULES = [ORPHAN_RESULT]
_MOST_JOINS = 5


@named_fix("keep", "Keep it under a placeholder call")
def keep(draft: Draft, result: PieceIndex) -> None:
    draft.kept_results.append(result)


@named_fix("drop", "Drop it")
def drop(draft: Draft, result: PieceIndex) -> None:
    draft.drop(result, "Dropped a result that has no call.")


class OrphanResults(Check):
    rule = ORPHAN_RESULT

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for orphan in context.pairing.orphans:
            if restore := restoring.half(context, orphan):
                yield Fault(orphan, fixes=(*restore, keep, drop))
                continue
            call = context.links.get(orphan)
            fixes = (keep, drop) if call is None else (join(call, orphan, self.rule.id), keep, drop)
            yield Fault(orphan, fixes=fixes, is_echo=lacks_id(t, orphan) or (call is not None and lacks_id(t, call)))

    def other_fixes(self, context: Context, fault: Fault) -> Iterator[Fix]:
        t, pairing, orphan = context.transcript, context.pairing, fault.piece
        yield from restoring.half(context, orphan, is_sure=False)
        calls = (call for call in pairing.dangling + pairing.pending if call != context.links.get(orphan))
        fitting = (call for call in calls if t.format.can_answer(t.nodes[orphan], t.nodes[call]))
        nearest = nsmallest(_MOST_JOINS, fitting, key=lambda call: abs(call - orphan))
        for key, call in {t.ids[call] or t.name(call): call for call in sorted(nearest, reverse=True)}.items():
            title = f"Join it to the {label(t, call)} in message {t.owners[call]}"
            yield Fix(f"join:{key}", title, join(call, orphan, self.rule.id, "the call that was chosen for it").apply)

    def words(self, context: Context, fault: Fault) -> tuple[str, str]:
        cause = restoring.known_cause(context, fault.piece) or _cause(context, fault.piece)
        return f"The {label(context.transcript, fault.piece)} has no call.", cause


def _cause(context: Context, orphan: PieceIndex) -> str:
    t = context.transcript
    if orphan in context.links:
        return why_apart(context, orphan)
    if orphan < t.first_reply:
        return "A window such as messages[-n:] probably cut between the call and its result."
    if t.kinds[orphan - 1] == ASSISTANT:
        return "The assistant's message was probably stored with its text but without its calls."
    return "The call was probably never stored, or was filtered or summarised away."


@named_fix("drop", "Drop it")
def drop_approval(draft: Draft, piece: PieceIndex) -> None:
    draft.drop(piece, "Dropped an approval that was never asked for.")


class OrphanApprovals(Check):
    rule = ORPHAN_RESULT
    stage = Stage.CONTENT

    def suits(self, fmt: Format) -> bool:
        return fmt.has_approvals

    def faults(self, context: Context) -> Iterator[Fault]:
        t, asked = context.transcript, set()
        for piece in t.where(NEUTRAL):
            approval_id = word(t.get(piece, "approval_id"))
            if t.ids[piece]:  # only the request names the call
                asked.add(approval_id)
            elif approval_id and approval_id not in asked:
                cause = "The request for it was probably filtered out, or cut off with its call."
                yield Fault(piece, f"The approval {quoted(approval_id)} has no request.", [drop_approval], cause)
