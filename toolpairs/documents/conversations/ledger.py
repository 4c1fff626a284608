"""What one conversation has held so far, from which a later request gets back what it has lost."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from toolpairs.core.nodes import Json
from toolpairs.core.pieces import CALL, REASONING, RESULT, SPOKEN, PieceIndex, PieceRange
from toolpairs.formats import Format
from toolpairs.rules.shared.calls import is_stub
from toolpairs.transcript.pairing import Pairing
from toolpairs.transcript.past import Past, Recalled
from toolpairs.transcript.transcript import Transcript

from .linking import Outline
from .prints import Prints


@dataclass
class Sighting:
    """A request or an answer. `then` says what the next request did to it."""

    number: int
    answers: int | None = None  # the print of the whole history that it answers
    then: str = ""

    @property
    def is_answer(self) -> bool:
        return self.answers is not None

    def __str__(self) -> str:
        return f"{'the answer to ' if self.is_answer else ''}request {self.number}"


@dataclass(slots=True)
class _Entry:
    """It holds only its own messages, so that the rest of a request can be let go."""

    messages: list[Json]
    format: Format
    piece: PieceIndex  # within those messages
    position: int
    key: int
    thought: int  # how much of its reasoning it has
    seen: Sighting  # the latest that had it
    needed: int  # by the request of this number
    answers: int | None  # the print of the whole history to which the model said this

    def recalled(self, what: str, *, is_sure: bool) -> Recalled:
        cause = f"{str(self.seen).capitalize()} had {what}; {self.seen.then}."
        excerpt = Transcript(self.messages, self.format)
        return Recalled(excerpt, self.piece, self.position, str(self.seen), cause, is_sure)


class Testimony:
    """A request or an answer, as a ledger looks at it."""

    def __init__(self, pairing: Pairing, outline: Outline, seen: Sighting, offset: int = 0) -> None:
        """`offset` is the number of pieces before these, which are then an answer's."""
        self.pairing, self.outline, self.seen, self.offset = pairing, outline, seen, offset
        self.prints = prints = outline.prints
        self.transcript = pairing.transcript
        self.counts = Counter(prints.keys)
        self.spoken = list(_spoken(self.transcript, prints))
        self._excerpts: dict[tuple[int, int], list[Json]] = {}  # the calls of one turn share theirs

    def entry(self, piece: PieceIndex, span: PieceRange, thought: int) -> _Entry:
        t, seen = self.transcript, self.seen
        start = t.siblings(span.start).start
        first, last = t.owners[start], t.owners[span[-1]]
        if (first, last) not in self._excerpts:
            self._excerpts[first, last] = t.messages[first : last + 1]
        messages, within, key = self._excerpts[first, last], PieceIndex(piece - start), self.prints.keys[piece]
        # A request shows which history led to some reasoning, too.
        answers = self.outline.starts[span.start - 1] if thought and span.start and not seen.is_answer else seen.answers
        return _Entry(messages, t.format, within, self.offset + start, key, thought, seen, seen.number, answers)


class _Table:
    """Entries by key. Where one key has meant several things, none of them is ever restored."""

    def __init__(self) -> None:
        self.entries: dict[int, _Entry] = {}
        self._ambiguous: dict[int, int] = {}  # each key, with the number of the latest request that had it

    def usable(self, key: int, told: Testimony, at: PieceIndex) -> _Entry | None:
        entry = self.entries.get(key)
        if key in self._ambiguous:
            self._ambiguous[key] = told.seen.number
        elif entry and entry.format is told.transcript.format and told.counts[told.prints.keys[at]] == 1:
            entry.needed = told.seen.number
            return entry
        return None

    def note(
        self, key: int, told: Testimony, at: PieceIndex, piece: PieceIndex, span: PieceRange | None, thought: int = 0
    ) -> None:
        """Keep `piece` under a key of the piece `at`, with the messages of a span, or else with its own."""
        keys, seen = told.prints.keys, told.seen
        known, is_telling = self.entries.get(key), told.prints.has_random_id[at]
        is_another = known and (known.key != keys[piece] or (seen.is_answer and not is_telling))
        if told.counts[keys[at]] > 1 or key in self._ambiguous or (is_another and not is_telling):
            self.give_up(key, seen.number)
        elif not known or is_another or thought > known.thought:
            self.entries[key] = told.entry(piece, span or told.transcript.siblings(piece), thought)
        elif thought == known.thought:
            known.seen, known.needed = seen, seen.number

    def give_up(self, key: int, number: int) -> None:
        self.entries.pop(key, None)
        self._ambiguous[key] = number

    def let_go(self, number: int) -> None:
        self.entries = {key: entry for key, entry in self.entries.items() if entry.needed > number}
        self._ambiguous = {key: latest for key, latest in self._ambiguous.items() if latest > number}


class Ledger:
    def __init__(self) -> None:
        self._replies = _Table()  # by its own key
        self._halves = _Table()  # by the key of the other half
        self._calls = _Table()  # of answers, by the key of their pair

    def pairing_of(self, t: Transcript, prints: Prints) -> tuple[Pairing, dict[PieceIndex, PieceIndex]]:
        """Where no id tells calls apart, order would give a lost result's call the next one's result."""
        pairing = Pairing(t)
        partners: dict[PieceIndex, PieceIndex] = {}
        for batch in {pairing.batch_at[call] for call in pairing.dangling}:
            calls = {prints.keys[call]: call for call in batch.calls}
            known = {result: self._halves.entries.get(prints.keys[result]) for result in batch.run}
            partners |= {result: calls[own.key] for result, own in known.items() if own and own.key in calls}
        is_same = all(pairing.call_of.get(result) == call for result, call in partners.items())
        return (pairing, {}) if is_same else (Pairing(t, partners=partners), partners)

    def past_of(self, told: Testimony) -> Past:
        t, pairing, starts = told.transcript, told.pairing, set(told.outline.starts)

        def is_sure(entry: _Entry, piece: PieceIndex) -> bool:
            """Two users can have the same history but for random ids. An answer to that history tells of neither."""
            return told.prints.has_random_id[piece] or entry.answers in starts

        halves = {
            piece: entry.recalled("its result" if t.kinds[piece] == CALL else "its call", is_sure=is_sure(entry, piece))
            for piece in (*pairing.dangling, *pairing.orphans)
            if (entry := self._other_half(told, piece)) and not told.counts[entry.key]
        }
        replies, positions = {}, {}
        for piece, _, thought in told.spoken:
            if entry := self._replies.usable(told.prints.keys[piece], told, piece):
                if entry.thought > thought and is_sure(entry, piece):
                    replies[piece] = entry.recalled("its reasoning", is_sure=True)
                if t.kinds[piece] == REASONING and entry.position + entry.piece != piece:
                    positions[piece] = entry.position + entry.piece
        return Past(halves, replies, positions)

    def _other_half(self, told: Testimony, piece: PieceIndex) -> _Entry | None:
        entry = self._halves.usable(told.prints.keys[piece], told, piece)
        if entry or told.transcript.kinds[piece] != RESULT:
            return entry
        return self._calls.usable(told.prints.pairs[piece], told, piece)

    def learn(self, told: Testimony) -> None:
        t, pairing, keys, seen = told.transcript, told.pairing, told.prints.keys, told.seen
        turns = {}
        for piece, turn, thought in told.spoken:
            turns[piece] = turn
            self._replies.note(keys[piece], told, piece, piece, turn, thought)
            if seen.is_answer and keys[piece] in self._halves.entries:  # the same call again, with no result yet
                self._halves.give_up(keys[piece], seen.number)
            if seen.is_answer and t.kinds[piece] == CALL:
                self._calls.note(told.prints.pairs[piece], told, piece, piece, turn)
        guessed = {own for call in pairing.dangling if not t.ids[call] for own in pairing.batch_at[call].calls}
        for result, call in pairing.call_of.items():
            is_sure = call in turns and call not in guessed and result not in pairing.duplicates
            if is_sure and t.kinds[result] == RESULT and not is_stub(t, result):
                self._halves.note(keys[call], told, call, result, None)
                self._halves.note(keys[result], told, result, call, turns[call])

    def let_go(self, number: int) -> None:
        for table in (self._replies, self._halves, self._calls):
            table.let_go(number)


def _spoken(t: Transcript, prints: Prints) -> Iterator[tuple[PieceIndex, PieceRange, int]]:
    """Yield each piece of a reply that says something, with its turn and a measure of the reasoning that it has."""
    turn, of_turn = PieceRange(0, 0), 0
    for piece in t.where(SPOKEN):
        if piece >= turn.stop:
            turn = t.turn_of(piece)
            of_turn = t.kinds.count(REASONING, turn.start, turn.stop) + bool(t.get(turn.start, "reasoning"))
        if prints.sizes[piece] or t.kinds[piece] == CALL:
            yield piece, turn, of_turn + bool(t.get(piece, "signature"))
