"""Naming calls and results, and the fixes that the rules on pairs share."""

from toolpairs.core.marks import NO_RESULT, TOOL_FAILED
from toolpairs.core.nodes import ABSENT, objects
from toolpairs.core.pieces import CALL, RESULT, SPOKEN, PieceIndex
from toolpairs.core.words import joined, quoted
from toolpairs.rules.base import Context, Fix
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .relink import is_alike


def label(t: Transcript, piece: PieceIndex) -> str:
    """Name a call or a result by its id and its tool."""
    call_id, name = t.ids[piece], t.name(piece)
    if t.kinds[piece] in SPOKEN:
        return joined(" ", "call", call_id and quoted(call_id), name and f"to {quoted(name)}")
    return joined(" ", "result", call_id and quoted(call_id))


def is_stub(t: Transcript, result: PieceIndex) -> bool:
    return t.content(result) == [NO_RESULT]


def why_apart(context: Context, piece: PieceIndex) -> str:
    """Give the likely cause for a half whose other half is there under another id."""
    ids = context.transcript.ids
    if is_alike(ids[piece], ids[context.links[piece]]):
        return "An id was probably cut or prefixed on one side only."
    return "The call and its result were probably given different ids."


def join(call: PieceIndex, result: PieceIndex, rule: str, which: str = "the only call that fits it") -> Fix:
    def apply(draft: Draft, _: PieceIndex) -> None:
        if draft.answers.get(call) is None:  # both halves offer this fix
            t, draft.rule = draft.transcript, rule
            draft.set(result, "id", t.ids[call] or "", f"Gave the result the id of {which}.")
            if t.name(result) not in ("", t.name(call)):
                draft.set(result, "name", t.name(call), "Gave the result the name of that call's tool.")
            draft.answers[call] = result

    return Fix("join", "Join the result to the call", apply)


def drop_step(draft: Draft, call: PieceIndex) -> None:
    """Drop a call with all that stands or falls with it."""
    if call in draft.gone:
        return
    t, pairing = draft.transcript, draft.pairing
    step = t.step_of(call)
    for piece in step:
        draft.drop(piece, "Dropped a message whose calls are not all answered right after it.")
    for result in (pairing.answer_to(piece) for piece in step if t.kinds[piece] == CALL):
        if result is not None:
            draft.drop(result, "Dropped a result together with its call's message.")


def unflag(reason: str) -> Fix:
    def apply(draft: Draft, result: PieceIndex) -> None:
        t, fmt = draft.transcript, draft.transcript.format
        node = fmt.put(RESULT, draft.node(result), "failed", ABSENT)
        if t.failed(result):
            content = [fmt.text_part(RESULT, TOOL_FAILED), *objects(t.get(result, "content"))]
            node = fmt.put(RESULT, node, "content", content)
        draft.replace(result, node, reason)

    return Fix("unflag", "Say in words whether the tool failed", apply)


def lacks_id(t: Transcript, piece: PieceIndex) -> bool:
    return not t.ids[piece] and not t.format.pairs_by_name(t.nodes[piece])
