"""A call's id that is repeated, missing or misspelt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse

from toolpairs.core.pieces import NEUTRAL, SERVER_CALL, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats.call_ids import signature_in, with_signature
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import OddId, Transcript

from .base import Check, Context, Example, Fault, LocalCheck, Rule, named_fix
from .shared.calls import label, lacks_id
from .shared.examples import ASK, FORECAST, LOOK_UP, chat

DUPLICATE_CALL_ID = Rule(
    id="duplicate-call-id",
    noun="repeated call id",
    means=("repeated id", "repeated call"),
    sentence="The calls of one turn need different ids. An id that returns in a later turn is only suspect.",
    default_fix="Renames the later call and its result.",
    example=Example(
        "openai",
        chat(
            ASK,
            LOOK_UP,
            replace(LOOK_UP, arguments={"city": "Bergen"}),
            FORECAST,
            replace(FORECAST, text="Rain, 9 °C"),
        ),
    ),
    is_pairing=True,
    reported_as=("dangling-call", "orphan-result", "duplicate-result"),
)
EMPTY_CALL_ID = Rule(
    id="empty-call-id",
    noun="empty call id",
    means=("empty id", "missing id", "empty id + call"),
    sentence="A call and its result need an id, except in Gemini and in legacy function calls.",
    default_fix="Pairs them by name and order, and gives both a new id.",
    example=Example("openai", chat(ASK, replace(LOOK_UP, id=""), replace(FORECAST, id=""))),
    is_pairing=True,
    reported_as=("dangling-call", "orphan-result", "duplicate-call-id", "bad-call-id"),
)
_ODD_ID = "functions.get_weather:0/" + "5f1c9a7e" * 6
BAD_CALL_ID = Rule(
    id="bad-call-id",
    noun="bad call id",
    means=("misspelt id",),
    sentence="A call id must fit the provider's pattern and length.",
    default_fix="Renames the call and its result to nine letters and digits.",
    example=Example("mistral", chat(ASK, LOOK_UP, FORECAST, model="mistral-large-latest")),
    other_examples=(Example("openai", chat(ASK, replace(LOOK_UP, id=_ODD_ID), replace(FORECAST, id=_ODD_ID))),),
)
RULES = [DUPLICATE_CALL_ID, EMPTY_CALL_ID, BAD_CALL_ID]


@named_fix("rename", "Give the call and its result a new id")
def rename(draft: Draft, call: PieceIndex) -> None:
    _give_id(draft, call, with_signature(draft.fresh_id(call), signature_in(draft.transcript.ids[call])))


@named_fix("rename", "Give the call and its result a new id")
def rename_plainly(draft: Draft, call: PieceIndex) -> None:
    _give_id(draft, call, draft.fresh_id(call))


def _give_id(draft: Draft, call: PieceIndex, new_id: str) -> None:
    t = draft.transcript
    pieces = [call, *draft.pairing.results_of.get(call, ())]
    if t.format.has_approvals and t.ids[call]:
        pieces += [own for own in t.siblings(call) if t.kinds[own] == NEUTRAL and t.ids[own] == t.ids[call]]
    for piece in pieces:
        draft.set(piece, "id", new_id, f"Renamed the id {quoted(t.ids[piece])} to {quoted(new_id)}.")


def _repeats(t: Transcript) -> Iterator[tuple[PieceIndex, PieceIndex]]:
    """Yield each call whose id was used before, with the latest call that used it."""
    if len(t.call_id_set) == len(t.call_ids):
        return
    seen: dict[str | None, PieceIndex] = {}
    for call, call_id in zip(t.calls, t.call_ids, strict=True):
        if call_id in seen:
            yield call, seen[call_id]
        if call_id:
            seen[call_id] = call


def _in_one_turn(context: Context, call: PieceIndex, earlier: PieceIndex) -> bool:
    batch_at = context.pairing.batch_at  # a batch that repeats an id is irregular, so it is recorded
    return call in batch_at and batch_at[call] is batch_at.get(earlier)


class IdsRepeatedInTurn(Check):
    rule = DUPLICATE_CALL_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if not context.pairing.batches:
            return
        for call, earlier in _repeats(t):
            if _in_one_turn(context, call, earlier):
                cause = (
                    "Streamed chunks were probably stored twice."
                    if t.nodes[call] == t.nodes[earlier]
                    else "The ids probably come from a counter or from the tool's name."
                )
                yield Fault(call, f"Two calls of one turn have the id {quoted(t.ids[call])}.", [rename], cause)


class ServerIdsRepeated(Check):
    rule = DUPLICATE_CALL_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        t, seen = context.transcript, set()
        for call in t.where(SERVER_CALL):
            if (key := (t.owners[call], t.ids[call] or None)) in seen:
                yield Fault(call, f"Two server calls of one turn have the id {quoted(t.ids[call])}.", [rename])
            seen.add(key)


class IdsReused(Check):
    rule = DUPLICATE_CALL_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for call, earlier in _repeats(t):
            if not _in_one_turn(context, call, earlier):
                text = f"The id {quoted(t.ids[call])} was already used in message {t.owners[earlier]}."
                cause = "The ids probably restart in every turn."
                yield Fault(call, f"{text} Most providers accept that.", [rename], cause)


class EmptyIds(Check):
    rule = EMPTY_CALL_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        cause = "The endpoint probably sent a blank id, or the stream's first chunk, which holds the id, was lost."
        if None in t.call_id_set:
            for call in t.calls:
                if lacks_id(t, call):
                    yield Fault(call, f"The {label(t, call)} has no id.", [rename], cause, _meant_id(context, call))
        for orphan in context.pairing.orphans:
            if lacks_id(t, orphan):
                text, cause = "This result does not say which call it answers.", "Its id was probably never stored."
                yield Fault(orphan, text, cause=cause, call_id=_meant_id(context, orphan))


def _meant_id(context: Context, piece: PieceIndex) -> str | None:
    return context.transcript.ids[context.links[piece]] if piece in context.links else None


class NullIds(Check):
    rule = EMPTY_CALL_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if "null" in t.call_id_set:
            for call in t.calls:
                if t.ids[call] == "null":
                    yield Fault(call, 'The id of this call is the text "null".', [rename])


class OutputsWithoutId(Check):
    rule = EMPTY_CALL_ID

    def faults(self, context: Context) -> Iterator[Fault]:
        text = "This result has no call id, which only OpenAI's own endpoint takes. Add the id of its call."
        return (Fault(result, text) for result in context.pairing.remote if not context.transcript.ids[result])


@dataclass(frozen=True)
class IdSpelling(LocalCheck):
    """`wanted` says the pattern in words, and may name the `{longest}` id."""

    rule = BAD_CALL_ID

    wanted: str
    pattern: str = ""
    longest: int | None = None

    def faults(self, context: Context) -> Iterable[Fault]:
        limit = self.longest and context.error and context.error.limit
        return context.local_faults(replace(self, longest=limit) if limit else self)

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        ids, longest = list(filter(None, t.call_ids)), self.longest
        bad = set(filterfalse(re.compile(self.pattern).fullmatch, ids)) if self.pattern else set()
        if OddId in set(map(type, ids)) or (longest and max(map(len, ids), default=0) > longest):
            bad |= {i for i in ids if isinstance(i, OddId) or (longest and len(i) > longest)}
        if not bad:
            return
        for call, call_id in zip(t.calls, t.call_ids, strict=True):
            if call_id in bad:
                wanted = "a string" if isinstance(call_id, OddId) else self.wanted.format(longest=longest)
                cause = "The history probably comes from another provider."
                yield Fault(call, f"The id {quoted(call_id)} is not {wanted}.", [rename_plainly], cause)
