"""A repair as a unified diff of its JSON, a message at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from functools import cached_property
from typing import NamedTuple

from toolpairs.api.repairing import Repair
from toolpairs.convert import Converted
from toolpairs.core.alignment import out_of_place
from toolpairs.core.json_text import dump
from toolpairs.core.nodes import Json, replaced, spell
from toolpairs.core.pieces import PROMPT, MessageIndex
from toolpairs.core.words import counted
from toolpairs.repair.revision import Change, Origin, Revision
from toolpairs.repair.trim import TRIM
from toolpairs.transcript.draft import Edit
from toolpairs.transcript.transcript import Transcript


class Hunk(NamedTuple):
    title: str
    before: Sequence[Json] = ()
    after: Sequence[Json] = ()

    def lines(self) -> Iterator[str]:
        yield f"@@ {self.title} @@"
        for at, line in enumerate(unified_diff(_lines(self.before), _lines(self.after), n=4, lineterm="")):
            if at > 2:
                yield " …" if line.startswith("@@") else line


def _lines(values: Sequence[Json]) -> list[str]:
    return [line for value in values for line in dump(value, indent=True).decode().rstrip("\n").split("\n")]


def _body_hunks(old: Transcript, new: Transcript) -> Iterator[Hunk]:
    before, after = (replaced(t.body, t.home, "…") for t in (old, new))
    if before != after:
        yield Hunk("the rest of the request", [before], [after])


def _conversion_hunks(old: Transcript, conversion: Converted) -> Iterator[Hunk]:
    """Set each message beside those that it became, or that were added after it."""
    new, index = conversion.transcript, -1
    became = defaultdict(list)
    for at, message in enumerate(new.messages):
        sources = (conversion.sources[piece] for piece in new.pieces_of(MessageIndex(at)))
        index = next((old.owners[own] for own in sources if isinstance(own, int) and own != PROMPT), index)
        became[index].append(message)
    yield from _body_hunks(old, new)
    if became[-1]:
        yield Hunk(f"before {spell((*old.home, 0))}", after=became[-1])
    for index, message in enumerate(old.messages):
        if became[index] != [message]:
            yield Hunk(spell((*old.home, index)), [message], became[index])


class _StageDiff:
    def __init__(self, stage: Revision, note: str) -> None:
        self._stage, self._note = stage, note
        self._old, self._new = stage.first.transcript, stage.transcript
        self.hunks: list[Hunk] = []
        self.by_message: dict[int | None, list[Hunk]] = defaultdict(list)  # of the stage's input
        if stage.parent:
            for hunk in _body_hunks(self._old, self._new):
                self._add(hunk, None)
            self._compare_messages()

    def _add(self, hunk: Hunk, *about: int | None) -> None:
        self.hunks.append(hunk := hunk._replace(title=hunk.title + self._note))
        for index in dict.fromkeys(about):
            self.by_message[index].append(hunk)

    def _compare_messages(self) -> None:
        old, origins = self._old, self._stage.message_origins
        lifted = {old.owners[own] for edit, own in self._stage.edits if edit.action == "moved" and isinstance(own, int)}
        whole = {index for index in lifted if len(old.pieces_of(index)) == 1}
        moved, position = out_of_place([None if origin in whole else origin for origin in origins]), 0
        for at, (origin, message) in enumerate(zip(origins, self._new.messages, strict=True)):
            if origin is None or at in moved:
                self._add(Hunk(f"before {self._path(position)}", after=[message]), *self._causes(MessageIndex(at)))
                continue
            self._take_away(range(position, origin))
            if message is not old.messages[origin] and message != old.messages[origin]:
                hunk = Hunk(self._path(origin), [old.messages[origin]], [message])
                self._add(hunk, origin, *self._causes(MessageIndex(at)))
            position = origin + 1
        self._take_away(range(position, len(old.messages)))

    def _take_away(self, indexes: range) -> None:
        if self._stage.cut and indexes and indexes[0] < self._first_kept:
            cut, indexes = indexes[: self._first_kept - indexes[0]], indexes[self._first_kept - indexes[0] :]
            self._add(Hunk(f"{counted(len(cut), 'message')} trimmed, from {self._path(cut[0])} on"), *cut)
        for index in indexes:
            self._add(Hunk(self._path(index), [self._old.messages[index]]), index)

    @cached_property
    def _first_kept(self) -> int:
        uncut, cut = self._stage, self._stage.cut
        while uncut.parent and uncut.cut:
            uncut = uncut.parent
        return next((own for own in uncut.message_origins[cut.safe if cut else 0 :] if own is not None), 0)

    def _path(self, index: int) -> str:
        return spell((*self._old.home, index)) if index < len(self._old.messages) else "the end"

    def _causes(self, index: MessageIndex) -> Iterator[int]:
        """Yield the messages that the pieces of a new one come from, or were added for."""
        for piece in self._new.pieces_of(index):
            origin: Origin | None = self._stage.origin(piece)
            while isinstance(origin, Edit):
                origin = self._made_at[origin]
            if origin is not None:
                yield self._old.owners[origin]

    @cached_property
    def _made_at(self) -> dict[Edit, Origin | None]:
        return dict(self._stage.edits)


class Diff:
    """What follows a conversion is compared with the converted history."""

    def __init__(self, repair: Repair | None) -> None:
        self._conversion = repair and repair.conversion
        self._changes = repair.staged_changes if repair else []
        self._stages = {
            stage: _StageDiff(stage, ", as converted" if at else "")
            for at, stage in enumerate(repair.stages if repair else ())
        }

    def lines(self) -> Iterator[str]:
        for at, (stage, diff) in enumerate(self._stages.items()):
            yield from (line for hunk in diff.hunks for line in hunk.lines())
            if at == 0 and self._conversion:
                for hunk in _conversion_hunks(stage.transcript, self._conversion):
                    yield from hunk._replace(title=f"{hunk.title}, to OpenAI Chat").lines()

    def of(self, change: Change) -> str:
        for own, stage, index in self._changes:
            if own == change:
                by_message = self._stages[stage].by_message
                hunks = by_message.get(index, [])
                if index is not None and change.rule != TRIM and (not hunks or change.action == "moved"):
                    hunks = [*by_message.get(None, []), *hunks]
                return "\n".join(line for hunk in hunks for line in hunk.lines())
        return ""
