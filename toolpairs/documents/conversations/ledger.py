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
    answers: int | None  # as for the first that had it

    def recalled(self, what: str, *, is_sure: bool) -> Recalled:
        cause = f"{str(self.seen).capitalize()} had {what}; {self.seen.then}."
        excerpt = Transcript(self.messages, self.format)
        return Recalled(excerpt, self.piece, self.position, str(self.seen), cause, is_sure)


class Ledger:
    """None stands where one key has meant several things, so that none of them is ever restored."""

    def __init__(self) -> None:
        self._replies: dict[int, _Entry | None] = {}  # by its own key
        self._halves: dict[int, _Entry | None] = {}  # by the key of the other half
        self._calls: dict[int, _Entry | None] = {}  # of answers, by the key of their pair

    def pairing_of(self, t: Transcript, prints: Prints) -> tuple[Pairing, dict[PieceIndex, PieceIndex]]:
        """Where no id tells calls apart, order would give a lost result's call the next one's result."""
        pairing = Pairing(t)
        partners: dict[PieceIndex, PieceIndex] = {}
        for batch in {pairing.batch_at[call] for call in pairing.dangling}:
            calls = {prints.keys[call]: call for call in batch.calls}
            known = {result: self._halves.get(prints.keys[result]) for result in batch.run}
            partners |= {result: calls[own.key] for result, own in known.items() if own and own.key in calls}
        is_same = all(pairing.call_of.get(result) == call for result, call in partners.items())
        return (pairing, {}) if is_same else (Pairing(t, partners=partners), partners)

    def past_of(self, pairing: Pairing, outline: Outline, number: int, *, shares_a_random_id: bool) -> Past:
        t, prints = pairing.transcript, outline.prints
        keys, counts, starts = prints.keys, Counter(prints.keys), set(outline.starts)

        def is_sure(entry: _Entry, piece: PieceIndex) -> bool:
            """Two users can have the same history but for random ids. An answer to that history tells of neither."""
            return shares_a_random_id or prints.has_random_id[piece] or entry.answers in starts

        def usable(entries: dict[int, _Entry | None], piece: PieceIndex) -> _Entry | None:
            entry = entries.get(prints.pairs[piece] if entries is self._calls else keys[piece])
            if entry and entry.format is t.format and counts[keys[piece]] == 1:
                entry.needed = number
                return entry
            return None

        halves = {
            piece: entry.recalled("its result" if t.kinds[piece] == CALL else "its call", is_sure=is_sure(entry, piece))
            for piece in (*pairing.dangling, *pairing.orphans)
            if (entry := usable(self._halves, piece) or (t.kinds[piece] == RESULT and usable(self._calls, piece)))
            and not counts[entry.key]
        }
        replies, positions = {}, {}
        for piece, _, thought in _spoken(t, prints):
            if entry := usable(self._replies, piece):
                if entry.thought > thought and is_sure(entry, piece):
                    replies[piece] = entry.recalled("its reasoning", is_sure=True)
                if t.kinds[piece] == REASONING and entry.position + entry.piece != piece:
                    positions[piece] = entry.position + entry.piece
        return Past(halves, replies, positions)

    def learn(self, pairing: Pairing, prints: Prints, seen: Sighting, offset: int = 0) -> None:
        """`offset` is the number of pieces before these, which are then an answer's."""
        t, keys, counts = pairing.transcript, prints.keys, Counter(prints.keys)

        def note(entries: dict[int, _Entry | None], at: int, piece: PieceIndex, span: PieceRange, thought: int) -> None:
            key = prints.pairs[at] if entries is self._calls else keys[at]
            known, is_telling = entries.get(key), prints.has_random_id[at]
            is_another = known and (known.key != keys[piece] or (seen.is_answer and not is_telling))
            if counts[keys[at]] > 1 or (key in entries and not known) or (is_another and not is_telling):
                entries[key] = None
            elif not known or is_another or thought > known.thought:
                start = t.siblings(span.start).start
                messages = t.messages[t.owners[start] : t.owners[span[-1]] + 1]
                within = PieceIndex(piece - start)
                entries[key] = _Entry(
                    messages, t.format, within, offset + start, keys[piece], thought, seen, seen.number, seen.answers
                )
            elif thought == known.thought or entries is self._halves:
                known.seen, known.needed = seen, seen.number

        turns = {}
        for piece, turn, thought in _spoken(t, prints):
            turns[piece] = turn
            note(self._replies, piece, piece, turn, thought)
            if seen.is_answer and keys[piece] in self._halves:  # the same call once more, whose result is yet to come
                self._halves[keys[piece]] = None
            if seen.is_answer and t.kinds[piece] == CALL:
                note(self._calls, piece, piece, turn, 0)
        guessed = {own for call in pairing.dangling if not t.ids[call] for own in pairing.batch_at[call].calls}
        for result, call in (pair for pair in pairing.call_of.items() if pair[1] not in guessed):
            if (
                call in turns
                and t.kinds[result] == RESULT
                and result not in pairing.duplicates
                and not is_stub(t, result)
            ):
                note(self._halves, call, result, t.siblings(result), 0)
                note(self._halves, result, call, turns[call], 0)

    def let_go(self, number: int) -> None:
        for entries in (self._replies, self._halves, self._calls):
            for key in [key for key, entry in entries.items() if entry and entry.needed <= number]:
                del entries[key]


def _spoken(t: Transcript, prints: Prints) -> Iterator[tuple[PieceIndex, PieceRange, int]]:
    """Yield each piece of a reply that says something, with its turn and a measure of the reasoning that it has."""
    turn, of_turn = PieceRange(0, 0), 0
    for piece in t.where(SPOKEN):
        if piece >= turn.stop:
            turn = t.turn_of(piece)
            of_turn = t.kinds.count(REASONING, turn.start, turn.stop) + bool(t.get(turn.start, "reasoning"))
        if prints.sizes[piece] or t.kinds[piece] == CALL:
            yield piece, turn, of_turn + bool(t.get(piece, "signature"))
