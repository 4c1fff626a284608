"""Decides whether a request goes on with a conversation. In doubt it doesn't, since it might be another user's."""

from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from toolpairs.core.alignment import common_start
from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import dig
from toolpairs.core.pieces import ASSISTANT, CALL, REASONING, RESULT, SYSTEM, USER
from toolpairs.transcript.transcript import Transcript

from .prints import Prints

_OWNERS = (("user",), ("safety_identifier",), ("metadata", "user_id"))
_SHORTEST_RESULT = 12  # characters that, under a random id, are proof by themselves
_SHORTEST_TEXT = 40  # characters that two users are unlikely to have got alike


class Outline:
    """All that linking needs of a request. It holds none of its text."""

    def __init__(self, t: Transcript, prints: Prints, sender: int | None = None) -> None:
        self.kinds, self.owners, self.prints = t.kinds, t.owners, prints
        self.owner = hash((sender, *(as_text(dig(t.body, *path)) for path in _OWNERS)))
        system = (own for own, kind in zip(self.prints.plain, t.kinds, strict=True) if kind == SYSTEM)
        self.prompt = hash((*t.prompt, next(system, 0)))

    @cached_property
    def starts(self) -> list[int]:
        """One number for each of its beginnings."""
        return list(accumulate(self.prints.plain, lambda so_far, own: hash((so_far, own)), initial=self.prompt))[1:]

    @cached_property
    def has_only_random_ids(self) -> bool:
        pairs = zip(self.kinds, self.prints.has_random_id, strict=True)
        return all(is_random for kind, is_random in pairs if kind in (CALL, RESULT))

    @cached_property
    def telling(self) -> list[int]:
        """The pieces that were made for this conversation. A greeting is alike for all, so it doesn't count."""
        first_result = self.kinds.find(RESULT) % (len(self.kinds) + 1)
        pieces = enumerate(zip(self.kinds, self.prints.sizes, self.prints.has_random_id, strict=True))
        return [
            piece
            for piece, (kind, size, is_random) in pieces
            if is_random
            or (
                size >= _SHORTEST_TEXT and (kind in (REASONING, RESULT) or (kind == ASSISTANT and piece > first_result))
            )
        ]


class Thread:
    """One conversation. `opening` has the prints of its first request, which may be a prompt that all users share."""

    def __init__(self, first: Outline) -> None:
        self.latest, self.has_failed = first, False
        self.last_restored: int | None = None  # the last piece of the latest request that its past made good
        self.opening = set(first.prints.plain)
        self.answer: set[int] = set()  # the prints of the latest, and those of its pairs
        self.known: dict[int, int] = {}  # each print, with the number of the latest request that had it


class Claim(NamedTuple):
    """How well a request fits a conversation, the weightiest sign first."""

    takes_up_the_answer: bool
    shares_a_random_id: bool
    extends: bool
    shares_a_text: bool
    is_a_retry: bool
    repeats_a_loss: bool
    shared: int

    @property
    def holds(self) -> bool:
        return any(self[:-1])


def claim(thread: Thread, new: Outline) -> Claim:
    old, prints = thread.latest, new.prints
    start = common_start(old.prints.plain, prints.plain)
    is_whole = start == len(old.kinds) and new.starts[start - 1] == old.starts[-1]
    # Where both go on differently, what they share so far may be no more than a prompt with examples.
    is_fork = start < min(len(old.kinds), len(new.kinds)) and old.kinds[start] == new.kinds[start]
    is_fork = is_fork and prints.plain[start] not in thread.known
    is_fork |= start == len(new.kinds) and new.kinds.endswith(USER)
    after = start if is_fork else 0
    shared = [at for at, own in enumerate(prints.plain) if own in thread.known]
    anyones = SYSTEM if old.prompt == new.prompt else SYSTEM + USER  # a prompt may be all that names the user
    said = {at for at in shared if at >= after and prints.sizes[at] and new.kinds[at] not in anyones}
    telling = [at for at in new.telling if prints.plain[at] in thread.known]
    gained = [at for at in telling if prints.plain[at] not in thread.opening]
    if is_fork and start < len(new.kinds) and new.kinds[start] == RESULT:
        gained = [at for at in gained if at >= after]  # two results for one call are two users'
    evidence = {*gained, *(at for at in telling if at >= after and new.has_only_random_ids)}
    random = [at for at in evidence if prints.has_random_id[at]]
    is_proof = any(new.kinds[at] == RESULT and prints.sizes[at] >= _SHORTEST_RESULT for at in random)
    texts = [at for at in gained if not prints.has_random_id[at]]
    # With another question, one long text may be a public page that two users were both given.
    has_same_question = any(new.kinds[at] == USER for at in said) or not (is_fork and new.kinds[start:][:1] != RESULT)
    extends = is_whole and start < len(new.kinds)
    takes_up = extends and not thread.answer.isdisjoint((*prints.plain[start:], *prints.pairs[start : start + 1]))
    return Claim(
        takes_up_the_answer=takes_up,
        shares_a_random_id=bool(random) and (is_proof or len(said | evidence) > 1),
        extends=takes_up or (extends and (not thread.answer or new.kinds[start] == USER)),
        shares_a_text=len(texts) > (not has_same_question),
        is_a_retry=is_whole and start == len(new.kinds) and thread.has_failed,
        repeats_a_loss=_repeats_a_loss(thread, new, start),
        shared=len(shared),
    )


def _repeats_a_loss(thread: Thread, new: Outline, start: int) -> bool:
    """What was restored once is restored again, when an answer is made anew or the last question is edited."""
    old, piece = thread.latest, thread.last_restored
    if piece is None or start <= piece or old.prompt != new.prompt:
        return False
    return old.prints.has_random_id[piece] or start >= len(old.kinds) - old.kinds.endswith(USER)
