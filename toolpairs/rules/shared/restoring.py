"""The fixes that put back what an earlier request or answer shows. Each is listed with its source."""

from collections.abc import Callable
from dataclasses import replace

from toolpairs.core.pieces import CALL, REASONING, Field, PieceIndex, PieceRange
from toolpairs.rules.base import Context, Fault, Fix
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.past import Recalled

RESTORE = "restore"


def _fix(what: str, recalled: Recalled, apply: Callable[[Draft, PieceIndex], None]) -> Fix:
    return Fix(RESTORE, f"Restore {what} from {recalled.source}", apply)


def _lost_half(context: Context, piece: PieceIndex) -> Recalled | None:
    """A half that is still there, under a mangled id, was not lost."""
    if not context.hindsight or piece in context.links:
        return None
    return context.hindsight.other_half(context.transcript, piece)


def half(context: Context, piece: PieceIndex, *, is_sure: bool = True) -> list[Fix]:
    """Return the fix that restores the other half of a lone call or result. An unsure one is only for choosing."""
    recalled = _lost_half(context, piece)
    if not recalled or recalled.is_sure != is_sure:
        return []
    is_call = context.transcript.kinds[piece] == CALL

    def apply(draft: Draft, piece: PieceIndex) -> None:
        draft.restored[piece] = recalled
        if is_call:
            draft.answers[piece] = None
        else:
            draft.kept_results.append(piece)

    return [_fix("its result" if is_call else "its call", recalled, apply)]


def known_cause(context: Context, piece: PieceIndex) -> str:
    recalled = _lost_half(context, piece)
    return recalled.cause if recalled else ""


def with_blocks(context: Context, fault: Fault) -> Fault:
    """Offer the reasoning that the fault's turn began with, if that turn is otherwise as the model wrote it."""
    if not context.hindsight:
        return fault
    t = context.transcript
    turn = t.turn_of(fault.piece)
    if not (recalled := context.hindsight.reply(t, turn)):
        return fault
    old = recalled.excerpt
    blocks = len(old.kinds) - len(old.kinds.lstrip(REASONING))
    if not blocks or old.kinds[blocks:] != t.kinds[turn.start : turn.stop]:
        return fault

    def apply(draft: Draft, _: PieceIndex) -> None:
        if not draft.before[turn.start]:  # each item of the turn may have this fault
            for block in PieceRange(0, blocks):
                draft.before[turn.start].append(draft.restore(recalled, turn.start, "its reasoning", block))

    return _offering(fault, _fix("the reasoning", recalled, apply), recalled)


def with_field(context: Context, fault: Fault, name: Field, what: str) -> Fault:
    """Offer the value that a field of the fault's piece once had. A message without text is known by its calls."""
    t = context.transcript
    is_whole = t.is_whole(fault.piece)
    pieces = t.siblings(fault.piece) if is_whole else [fault.piece]
    if not (context.hindsight and (recalled := context.hindsight.reply(t, pieces))):
        return fault
    old = recalled.excerpt
    source = old.siblings(recalled.piece).start if is_whole else recalled.piece
    if not (value := old.get(source, name)):
        return fault

    def apply(draft: Draft, piece: PieceIndex) -> None:
        node = (
            old.nodes[source]
            if t.kinds[piece] == REASONING
            else t.format.put(t.kinds[piece], t.nodes[piece], name, value)
        )
        draft.replace(piece, node, f"Restored {what} from {recalled.source}.", action="restored")

    return _offering(fault, _fix(what, recalled, apply), recalled)


def _offering(fault: Fault, fix: Fix, recalled: Recalled) -> Fault:
    return replace(fault, fixes=[fix, *fault.fixes], cause=recalled.cause)
