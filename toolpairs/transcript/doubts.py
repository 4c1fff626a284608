"""Finds the places where calls, results or content seem to live that the format doesn't know.

A history with such a place is neither sound nor broken: toolpairs can't tell, and repairs nothing.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, compress, islice
from operator import not_
from typing import NamedTuple

from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, JsonPath, Node, dig, parsed, spell, word
from toolpairs.core.pieces import ASSISTANT, CALL, MALFORMED, RESULT, SPOKEN, TEXTS, USER, MessageIndex, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats.any_format import declared_keys, understood
from toolpairs.formats.content import UnknownPart
from toolpairs.formats.structure import CONTENT, leaf_at

from .lookalikes import (
    field_is_like_a_pair,
    holds_text,
    is_call_in_text,
    is_id_key,
    is_like_an_id,
    is_result_in_text,
    part_is_like_a_pair,
    speaks_of_tools,
)
from .pairing import Pairing
from .strangers import JSON_TYPES, Stranger, strangers_among

_MOST = 20


class Doubt(NamedTuple):
    """Something that was not understood. `message` is its message's index, if it has one."""

    path: str
    text: str
    message: int | None = None

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text


def doubts_about(pairing: Pairing) -> list[Doubt]:
    search = _Search(pairing)
    found = chain(
        search.in_malformed_messages(),
        search.among_strangers(),
        search.inside_lone_halves(),
        search.in_nameless_calls(),
        search.in_texts_beside_lone_halves(),
    )
    first_of_each = {doubt.path: doubt for doubt in reversed(list(islice(found, _MOST)))}
    return sorted(first_of_each.values(), key=lambda doubt: doubt.message or 0) or list(search.in_replies())


class _Search:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.t = t = pairing.transcript
        self.unknown = f"that {t.format.title} doesn't have"

    def _doubt(self, index: MessageIndex, path: JsonPath, text: str) -> Doubt:
        return Doubt(spell((*self.t.home, index, *path)), text, index)

    def _names_a_pair(self, index: MessageIndex, value: Json) -> bool:
        """Say whether a value holds the id of a call or a result of another message."""
        t = self.t
        named = {held.value for held in values_in(value) if isinstance(held.value, str)} & t.pair_ids
        return bool(named - {t.ids[piece] for piece in t.pieces_of(index)}) if named else False

    def _is_copy(self, index: MessageIndex, value: Json) -> bool:
        own = {self.t.ids[piece] for piece in self.t.pieces_of(index)} - {None, ""}
        return any(held.value in own for held in values_in(value) if isinstance(held.value, str))

    def in_malformed_messages(self) -> Iterator[Doubt]:
        t = self.t
        pieces = t.where(MALFORMED)
        mostly = 2 * sum(map(t.is_whole, pieces)) > len(t.messages) > 1
        for piece in pieces:
            node, index = t.nodes[piece], t.owners[piece]
            role = word(t.format.role(node)) if isinstance(node, dict) and t.is_whole(piece) else ""
            if not isinstance(node, JSON_TYPES):
                yield Doubt(t.path(piece), f"This is a {type(node).__name__} object, and not JSON.", index)
            elif speaks_of_tools(role) or self._names_a_pair(index, node) or self._holds_a_pair(node):
                whose = f", with the role {quoted(role)}," if role else ""
                text = f"This{whose} seems to hold a call or a result, in a shape {self.unknown}."
                yield Doubt(t.path(piece), text, index)
            elif role and self._is_of_another_format(t.message(piece)):
                yield Doubt(t.path(piece), f"The role {quoted(role)} is one {self.unknown}.", index)
            elif mostly:
                yield Doubt(t.path(piece), f"Most messages have a role or a shape {self.unknown}.", index)

    def _is_of_another_format(self, message: Node) -> bool:
        """A role is just wrong, unless it comes with an id or an unknown field, or with the parts of every reply."""
        fmt = self.t.format
        if not message.keys() <= fmt.message_shape.fields.keys():
            return True
        if any(is_id_key(str(path[-1])) and own for path, own in values_in(message)):
            return True
        return isinstance(message.get(fmt.parts_key), list) and not self._has_replies

    @cached_property
    def _has_replies(self) -> bool:
        return bool(self.t.where(SPOKEN))

    def _holds_a_pair(self, node: Json) -> bool:
        if not isinstance(node, dict):
            return field_is_like_a_pair("", node)
        node = next((own for key in self.t.format.wrapper_keys if isinstance(own := node.get(key), dict)), node)
        parts = node.get(self.t.format.parts_key)
        fields = ((str(key), own) for key, own in node.items() if own and key != self.t.format.parts_key)
        return any(speaks_of_tools(key) or field_is_like_a_pair(key, own) for key, own in fields) or any(
            isinstance(part, dict) and part_is_like_a_pair(part, self.t.format.sort_of(part))
            for part in (parts if isinstance(parts, list) else [parts])
        )

    def among_strangers(self) -> Iterator[Doubt]:
        t, unknown_items = self.t, 0
        for index, stranger in strangers_among(t.format, t.messages):
            if text := self._suspicion(index, stranger):
                yield self._doubt(index, stranger.path, text)
            unknown_items += not stranger.path and t.kinds[t.pieces_of(index).start] != MALFORMED
        if 2 * unknown_items > len(t.messages):
            yield Doubt(spell(t.home), f"Most items are of a type {self.unknown}.")

    @cached_property
    def _malformed(self) -> set[MessageIndex]:
        return {self.t.owners[piece] for piece in self.t.where(MALFORMED) if self.t.is_whole(piece)}

    def _suspicion(self, index: MessageIndex, stranger: Stranger) -> str | None:
        t, (path, value, key) = self.t, stranger
        if not isinstance(value, JSON_TYPES):
            return None if key else f"This is a {type(value).__name__} object, and not JSON."
        if index in self._malformed:
            return None
        if key is None and isinstance(value, dict):
            if t.kinds[first := t.pieces_of(index).start] == RESULT and t.is_whole(first):
                return None  # a tool's own data
            (part,) = understood([UnknownPart("", value)])
            sort = t.format.sort_of(value)
            is_pair = self._names_a_pair(index, value) or part_is_like_a_pair(value, sort)
            if isinstance(part, UnknownPart) and is_pair and not self._is_copy(index, value):
                what = f"This part of type {quoted(sort)}" if sort else "This part"
                return f"{what} seems to be a call or a result, in a shape {self.unknown}."
        elif key is None:
            return None
        elif self._names_a_lone_half(index, value) or (
            field_is_like_a_pair(key, value) and not self._is_copy(index, value)
        ):
            return f"This seems to hold a call or a result, under a key {self.unknown}."
        elif holds_text(key, value) and self._is_blank(index, path):
            return f"This holds text where the rest is empty, under a key {self.unknown}."
        elif self._has_bare_texts(index):
            return f"A message with this field and bare texts for parts is of a kind {self.unknown}."
        return None

    def _has_bare_texts(self, index: MessageIndex) -> bool:
        """No API takes those, so beside an unknown field they mark some framework's own messages."""
        t = self.t
        parts = None if t.format.is_store or t.home else dig(t.messages[index], t.format.parts_key)
        return isinstance(parts, list) and str in map(type, parts)

    def _names_a_lone_half(self, index: MessageIndex, value: Json) -> bool:
        """A field may well mention a pair, but then both its halves are there."""
        t, pairing = self.t, self.pairing
        if not (pairing.dangling or pairing.pending or pairing.orphans):
            return False
        lone = pairing.lone_ids - {t.ids[piece] for piece in t.pieces_of(index)}
        return any(held.value in lone for held in values_in(value) if isinstance(held.value, str))

    def _is_blank(self, index: MessageIndex, path: JsonPath) -> bool:
        """Say whether the part or the message that has a field says nothing otherwise."""
        t = self.t
        holder = dig(t.messages[index], *path[:-1])
        pieces = [piece for piece in t.pieces_of(index) if t.nodes[piece] is holder and not t.is_whole(piece)]
        for piece in pieces or t.pieces_of(index):
            if t.kinds[piece] not in TEXTS + RESULT:
                return False
            for item in t.content(piece):
                is_said = item.strip() if isinstance(item, str) else getattr(item, "node", None) is not holder
                if is_said:
                    return False
        return True

    def inside_lone_halves(self) -> Iterator[Doubt]:
        """A call or a result that has no id may have it deeper down, under another key."""
        t, pairing = self.t, self.pairing
        for piece in chain(pairing.dangling, pairing.pending, pairing.orphans, pairing.remote):
            if t.get(piece, "id") is None:
                said = {t.name(piece), *(item for item in t.content(piece) if isinstance(item, str))}
                values = {held.value for held in values_in(t.nodes[piece]) if isinstance(held.value, str)}
                if not pairing.lone_ids.isdisjoint(values - said) or self._has_foreign_id(piece):
                    yield Doubt(t.path(piece), f"This has its id under a key {self.unknown}.", t.owners[piece])

    def _has_foreign_id(self, piece: PieceIndex) -> bool:
        t, fmt = self.t, self.t.format
        within = t.json_path(piece)[len(t.home) + 1 :]

        def is_foreign_id(path: JsonPath, value: str) -> bool:
            if len(path) == 1 and path[0] not in declared_keys() and is_like_an_id(value):
                return True
            return (
                is_id_key(str(path[-1])) and leaf_at(fmt.message_shape, t.message(piece), (*within, *path)) is CONTENT
            )

        values = values_in(t.nodes[piece])
        return any(
            is_foreign_id(*own)
            for own in values
            if own.path and word(own.value) and fmt.payload_keys.isdisjoint(own.path)
        )

    def in_nameless_calls(self) -> Iterator[Doubt]:
        t = self.t
        if all(names := t.column(CALL, "name")):
            return
        for call in compress(t.calls, map(not_, names)):
            path = t.format.path(CALL, t.nodes[call], "name") or ()
            if len(path) > 1 and word(dig(t.nodes[call], *path[:-1])):
                yield Doubt(t.path(call), f"This call has its name in a place {self.unknown}.", t.owners[call])

    def in_texts_beside_lone_halves(self) -> Iterator[Doubt]:
        """Where calls and results are written into texts, a missing half may be there in another syntax."""
        t, pairing = self.t, self.pairing
        if not t.format.has_calls_in_text:
            return
        for call in pairing.dangling:
            answers = (t.nodes[result] for result in islice(pairing.batch_of(call).answers.values(), _MOST))
            if excuse := t.format.excuse_for(t.nodes[call], answers):
                yield Doubt(t.path(call), excuse, t.owners[call])
        for batch in dict.fromkeys(map(pairing.batch_of, chain(pairing.dangling, pairing.pending))):
            if (after := PieceIndex(batch.turn_end)) == len(t.kinds):
                continue
            if t.kinds[after] == USER and is_result_in_text(t.text(after)):
                yield Doubt(t.path(after), f"This seems to be a result, in a syntax {self.unknown}.", t.owners[after])
            items = parsed(t.text(after)) if len(batch.answers) == 1 else None
            if isinstance(items, list) and len(items) == len(batch.calls):
                yield Doubt(t.path(after), "This list may hold the results of all the calls.", t.owners[after])
        for reply in (PieceIndex(orphan - 1) for orphan in pairing.orphans if orphan):
            if t.kinds[reply] == ASSISTANT and is_call_in_text(t.text(reply)):
                yield Doubt(t.path(reply), f"This seems to be a call, in a syntax {self.unknown}.", t.owners[reply])

    def in_replies(self) -> Iterator[Doubt]:
        """Where results have no calls at all, those may be written into the assistant's text."""
        t = self.t
        if CALL in t.kinds:
            return
        for orphan in self.pairing.orphans:
            if orphan and t.kinds[reply := PieceIndex(orphan - 1)] == ASSISTANT and (text := t.text(reply)).strip():
                has_no_place_for_id = t.get(orphan, "id") is None and not t.format.pairs_by_name(t.nodes[orphan])
                is_bare = t.format.has_calls_in_text and t.is_whole(orphan)
                if is_call_in_text(text) or is_bare or (has_no_place_for_id and not t.model):
                    text = "There are results but no calls, which seem to be written into texts such as this one."
                    yield Doubt(t.path(reply), text, t.owners[reply])
                    return
