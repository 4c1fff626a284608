"""Groups requests into conversations, as they come, and gives each what the earlier ones show about its faults."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace

from toolpairs.core.nodes import Json
from toolpairs.core.pieces import USER
from toolpairs.core.words import joined
from toolpairs.formats import Format
from toolpairs.formats.recognition import recognise
from toolpairs.transcript.pairing import Pairing
from toolpairs.transcript.past import Past
from toolpairs.transcript.transcript import Transcript

from .difference import difference, same_pieces
from .ledger import Ledger, Sighting, Testimony
from .linking import Outline, Thread, claim
from .prints import Prints, prints_after, prints_of
from .recent import Recent

__all__ = ["Conversations", "Step", "same_pieces"]

_MOST_CANDIDATES = 4  # for one print; more than that share only a prompt
_MOST_WAITING = 16  # conversations whose latest requests are the same


@dataclass(frozen=True)
class Step:
    """A request's place. A conversation has the number of its first request."""

    number: int
    conversation: int
    previous: int | None = None
    change: str = ""  # what it did to the request before, such as "dropped message 2, and added 1 message"
    past: Past | None = None

    def sentence(self) -> str:
        return f"After request {self.previous}, request {self.number} {self.change}." if self.previous else ""


@dataclass(eq=False)
class _Conversation:
    number: int
    thread: Thread
    format: Format
    ledger: Ledger = field(default_factory=Ledger)
    sightings: list[Sighting] = field(default_factory=list)  # the latest request, and its answer


class Conversations:
    def __init__(self) -> None:
        self._by_print: dict[int, deque[_Conversation]] = defaultdict(lambda: deque(maxlen=_MOST_CANDIDATES))
        self._by_latest: dict[int, list[_Conversation]] = defaultdict(list)
        self._of_request: dict[int, _Conversation] = {}
        self._recent = Recent[tuple[Transcript, Prints]]()

    def add(self, t: Transcript, number: int, sender: int | None = None) -> Step:
        """Requests of different senders are never linked."""
        if not t.kinds:
            return Step(number, number)
        outline = Outline(t, prints_after(self._recent, t), sender)
        self._recent.add(number, (t, outline.prints), len(t.kinds))
        if own := self._continued_by(outline):
            step, told = self._step(own, t, outline, number)
            self._unlist(own)
        else:
            own, step = _Conversation(number, Thread(outline), t.format), Step(number, number)
            told = Testimony(Pairing(t), outline, Sighting(number))
        thread = own.thread
        thread.latest, thread.answer, thread.has_failed = outline, set(), False
        thread.last_restored = max([*step.past.halves, *step.past.replies], default=None) if step.past else None
        own.format, own.sightings = t.format, [told.seen]
        own.ledger.learn(told)
        self._index(own, outline, number)
        self._by_latest[outline.starts[-1]].append(own)
        self._of_request[number] = own
        return step

    def answered(self, step: Step, messages: list[Json]) -> None:
        """No messages mean that the request failed. An answer that comes after the next request tells nothing."""
        own = self._of_request.get(step.number)
        if not own or own.sightings[0].number != step.number:
            return
        own.thread.has_failed = not messages
        if not (messages and (found := recognise(messages))):
            return
        # A request of plain texts could be in any format, and so could such an answer.
        t = Transcript(messages, found[0] if found[0].claims(messages[-1]) else own.format)
        request = own.thread.latest
        question = request.prints.plain[request.kinds.rfind(USER)] if USER in request.kinds else 0
        own.sightings.append(seen := Sighting(step.number, answers=request.starts[-1]))
        outline = Outline(t, prints := prints_of(t, question))
        own.ledger.learn(Testimony(Pairing(t, pending=True), outline, seen, len(request.kinds)))
        own.thread.answer = {at for at, size in zip(prints.plain, prints.sizes, strict=True) if size}
        own.thread.answer.update(prints.pairs[call] for call in t.calls)
        self._index(own, outline, step.number)

    def let_go(self, number: int) -> None:
        """Forget what only the requests up to this one needed."""
        self._recent.let_go(number)
        for own in {self._of_request.pop(old) for old in [old for old in self._of_request if old <= number]}:
            own.ledger.let_go(number)
            for key in [key for key, latest in own.thread.known.items() if latest <= number]:
                del own.thread.known[key]
                if own in (holders := self._by_print.get(key, deque())):
                    holders.remove(own)
                if not holders:
                    self._by_print.pop(key, None)
            if own.sightings[0].number <= number:
                self._unlist(own)

    def _continued_by(self, new: Outline) -> _Conversation | None:
        candidates = {own for start in new.starts for own in self._by_latest.get(start, [])[-_MOST_WAITING:]}
        candidates.update(own for at in new.telling for own in self._by_print.get(new.prints.plain[at], ()))
        claims = {own: claim(own.thread, new) for own in candidates if own.thread.latest.owner == new.owner}
        best = max(claims, key=lambda own: (claims[own], own.sightings[0].number), default=None)
        if best is None or not claims[best].holds:
            return None
        # Conversations that a request only extends are alike so far, but for their answers.
        is_alike = (claims[best].extends and not best.thread.answer) or claims[best].is_a_retry
        return best if is_alike or list(claims.values()).count(claims[best]) == 1 else None

    def _step(self, own: _Conversation, t: Transcript, outline: Outline, number: int) -> tuple[Step, Testimony]:
        pairing, partners = own.ledger.pairing_of(t, outline.prints)
        told = Testimony(pairing, outline, Sighting(number))
        dropped, added = difference(own.thread.latest, outline)
        for seen in own.sightings:
            did = "did not send it back" if seen.is_answer else dropped or "left it out"
            seen.then = f"request {number} {did}"
        past = own.ledger.past_of(told)
        known = replace(past, partners=partners) if past.halves or past.replies or partners else None
        change = joined(", and ", dropped, added) or "has the same messages"
        return Step(number, own.number, own.sightings[0].number, change, known), told

    def _index(self, own: _Conversation, outline: Outline, number: int) -> None:
        plain = outline.prints.plain
        for piece in range(len(plain)) if own.thread.answer else outline.telling:
            if own not in self._by_print[plain[piece]]:
                self._by_print[plain[piece]].append(own)
        own.thread.known.update(dict.fromkeys(plain, number))

    def _unlist(self, own: _Conversation) -> None:
        start = own.thread.latest.starts[-1]
        self._by_latest[start].remove(own)
        if not self._by_latest[start]:
            del self._by_latest[start]
