"""Checks on fields that a provider's schema refuses."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ..draft import Draft
from ..nodes import ABSENT, dig, replaced, spell, walk, word
from ..pieces import MALFORMED, Json, Path
from ..transcript import Transcript
from .scene import Fault, Scene, quoted

# A field inside one of these is the tool's own data, and one of this name holds the message together.
_PAYLOADS = {"input", "args", "arguments", "response", "json", "output"}
_ESSENTIAL = {"role", "content", "parts", "type", "text", "tool_calls", "tool_call_id", *_PAYLOADS}
_CAUSE = "A response was probably sent back whole, or comes from another provider."


def unlisted_fields(scene: Scene, allowed: Mapping[str, Collection[str]]) -> Iterator[Fault]:
    """`allowed` lists the keys of each role, and under "call" those of a call."""
    t = scene.transcript
    known = {role: frozenset(keys) for role, keys in allowed.items()}
    common = frozenset.intersection(*(keys for role, keys in known.items() if role != "call"))
    for index, message in enumerate(t.messages):
        if isinstance(message, dict) and not common.issuperset(message):
            keys = known.get(word(message.get("role")))
            if keys and not keys.issuperset(message):
                extra = [key for key in message if key not in keys]
                holds_content = any(message[key] and key in ("tool_calls", "function_call", "parts") for key in extra)
                yield _fault(t.pieces_of(index).start, True, [(key,) for key in extra], holds_content=holds_content)
    for call in t.calls if "call" in known else ():
        if not known["call"].issuperset(node := t.nodes[call]) and not t.format.pairs_by_name(node):
            yield _fault(call, False, [(key,) for key in node if key not in known["call"]])


def named_field(scene: Scene, _: None) -> Iterator[Fault]:
    """Find the field that the error names, and the same field in every message of that kind."""
    t, error = scene.transcript, scene.error
    if not error or not error.key or error.key in _ESSENTIAL:
        return
    pieces = (piece for piece, kind in enumerate(t.kinds) if kind != MALFORMED)
    places = [place for piece in pieces for place in _places(t, piece, error.key)]
    if error.index is not None and error.index < len(t.messages):
        sort = _sort_of(t.messages[error.index])
        shapes = {place.shape for place in places if t.owners[place.piece] == error.index}
        if not shapes and error.key in ("id", "name"):
            return  # too common a key to delete on a guess
        places = [p for p in places if _sort_of(t.message(p.piece)) == sort and (p.shape in shapes or not shapes)]
    for place in places:
        yield _fault(place.piece, place.shape == (), [place.path])


class _Place(NamedTuple):
    piece: int
    path: Path
    shape: Path  # the kind of piece and the keys that lead to the field; empty for a field of the message


def _sort_of(message: Json) -> tuple[Json, Json]:
    return dig(message, "role"), dig(message, "type")


def _places(t: Transcript, piece: int, key: str) -> Iterator[_Place]:
    message, node, is_whole = t.message(piece), t.nodes[piece], t.is_whole(piece)
    if t.pieces_of(t.owners[piece]).start == piece and key in message:
        yield _Place(piece, (key,), ())
    name = t.format.path(t.kinds[piece], node, "name")
    for path, _ in walk({"content": message.get("content")} if is_whole else node, 3):
        if path[-1:] == (key,) and _PAYLOADS.isdisjoint(path) and path != name:
            yield _Place(piece, path, (t.kinds[piece], *(step for step in path if isinstance(step, str))))


def _fault(piece: int, in_message: bool, paths: list[Path], *, holds_content: bool = False) -> Fault:
    names = ", ".join(quoted(spell(path)) for path in paths)
    if holds_content:
        return Fault(piece, f"The provider takes no {names} in such a message. That is content, so move it by hand.")
    return Fault(
        piece,
        f"The provider does not know the field {names}.",
        partial(_delete, piece, in_message, paths, names),
        _CAUSE,
    )


def _delete(piece: int, in_message: bool, paths: list[Path], names: str, draft: Draft) -> None:
    node = draft.message(draft.transcript.owners[piece]) if in_message else draft.node(piece)
    for path in paths:
        node = replaced(node, path, ABSENT)
    (draft.rewrite if in_message else draft.replace)(piece, node, f"Deleted the field {names}.")
