"""Knows a piece again in a later request, whatever a client did to its spelling or its other fields."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import orjson

from toolpairs.core.alignment import common_start
from toolpairs.core.json_text import as_text
from toolpairs.core.pieces import CALL, REASONING, RESULT, USER, PieceIndex, PieceRange
from toolpairs.formats.content import UnknownPart
from toolpairs.transcript.transcript import Transcript

from .recent import Recent

_RANDOM = re.compile(r"[a-z][A-Z]|\d[a-zA-Z]")
_HEX = re.compile(r"[\da-f]+|[\dA-F]+")
_UUID4 = re.compile(r"(?<![\da-f])[\da-f]{8}-?[\da-f]{4}-?4[\da-f]{3}-?[89ab][\da-f]{3}")
_SHORTEST_RANDOM = 4
_LONGEST_NAME = 20  # without a digit, a shorter word may be a name in camel case


class Prints(NamedTuple):
    """One number of each sort for each piece."""

    plain: list[int]
    # A call or a reply that has no random id could be anyone's, and so is known by its question too.
    keys: list[int]
    pairs: list[int]  # the same for a call and its result
    sizes: list[int]  # of its content
    has_random_id: list[bool]


def prints_after(recent: Recent[tuple[Transcript, Prints]], t: Transcript) -> Prints:
    """Most of a request is as in one shortly before it, and that part has the same prints."""
    closest, shared = recent.closest(lambda old: _shared_pieces(old[0], t))
    if not closest:
        return prints_of(t)
    prints, question = Prints._make(column[:shared] for column in closest[1]), t.kinds.rfind(USER, 0, shared)
    return _completed(prints, t, prints.plain[question] if question >= 0 else 0)


def _shared_pieces(old: Transcript, new: Transcript) -> int:
    messages = common_start(old.messages, new.messages) if old.format is new.format else 0
    pieces = new.pieces_in(range(messages)).stop
    return pieces if (old.kinds[:pieces], old.ids[:pieces]) == (new.kinds[:pieces], new.ids[:pieces]) else 0


def prints_of(t: Transcript, question: int = 0) -> Prints:
    """`question` is the print of the last user's piece before these."""
    return _completed(Prints([], [], [], [], []), t, question)


def _completed(prints: Prints, t: Transcript, question: int) -> Prints:
    for piece in PieceRange(len(prints.plain), len(t.kinds)):
        kind, call_id = t.kinds[piece], t.ids[piece]
        content = _content(t, piece)
        name = t.name(piece) if kind == CALL or (kind == RESULT and not call_id) else ""
        plain = hash((kind, call_id, name, content))
        is_random = bool(call_id) and kind in (CALL, RESULT) and _is_random(call_id or "", t.name(piece))
        question = plain if kind == USER else question
        prints.plain.append(plain)
        prints.keys.append(plain if is_random or kind in (USER, RESULT, REASONING) else hash((plain, question)))
        prints.pairs.append(hash((call_id or name, 0 if is_random else question)))
        prints.sizes.append(sum(map(len, content)))
        prints.has_random_id.append(is_random)
    return prints


def _content(t: Transcript, piece: PieceIndex) -> tuple[str, ...]:
    items = (own.node if isinstance(own, UnknownPart) else own for own in t.content(piece))
    texts = tuple(own if isinstance(own, str) else as_text(own) for own in items if own)
    if t.kinds[piece] == CALL and texts:
        with suppress(ValueError, TypeError):
            return (orjson.dumps(orjson.loads(texts[0]), option=orjson.OPT_SORT_KEYS).decode(),)
    return (as_text(t.get(piece, "signature") or ""),) if t.kinds[piece] == REASONING and not texts else texts


def _is_random(call_id: str, name: str) -> bool:
    """A counter, a time, the name of a tool or a digest of the call may well be another user's id too."""
    if _UUID4.search(call_id):
        return True
    words = re.findall(r"[a-zA-Z\d]+", call_id.replace(name, " ") if len(name) > 2 else call_id)
    mixed = (
        word for word in words if len(word) >= _SHORTEST_RANDOM and _RANDOM.search(word) and not _HEX.fullmatch(word)
    )
    return any(len(word) >= _LONGEST_NAME or not word.isalpha() for word in mixed)


def matches(old: list[int], new: list[int]) -> dict[PieceIndex, PieceIndex]:
    """Return the old piece of each new one that has one. Trims cut the front, so twins are matched from the end."""
    start = common_start(old, new)
    found = {PieceIndex(piece): PieceIndex(piece) for piece in range(start)}
    waiting, unmatched = defaultdict(list), defaultdict(list)
    for piece in range(start, len(old)):
        waiting[old[piece]].append(PieceIndex(piece))
    for piece in range(start, len(new)):
        unmatched[new[piece]].append(PieceIndex(piece))
    for own, pieces in unmatched.items():
        found.update(zip(pieces, waiting[own][-len(pieces) :], strict=False))
    return found
