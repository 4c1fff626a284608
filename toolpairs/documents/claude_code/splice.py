"""Writes a mended history back into a session's tree."""

import uuid
from collections import defaultdict

from toolpairs.core.nodes import Json, Node, dig, objects, replaced, word
from toolpairs.documents.base import Source
from toolpairs.documents.lines import LineEdits, PlacedMessage

from .tree import PRESERVED, Tree

_COPIED = ("isSidechain", "agentId", "userType", "cwd", "sessionId", "version", "gitBranch", "timestamp")


class Splice:
    """Puts new and moved lines into the chain, and gives the children of a removed line its parent."""

    def __init__(self, tree: Tree, chain: list[int], source: Source, edits: LineEdits) -> None:
        self.tree, self.edits = tree, edits
        self.records = tree.records
        self.indexes = [line - 1 for line in source.lines or ()]
        self.chain = chain

    def apply(self, steps: list[PlacedMessage]) -> None:
        if self.edits.thorough:  # all that hangs off the chain is put into it
            on_chain = set(self.chain)
            steps = [s._replace(stays=s.stays and self.indexes[s.origin or 0] in on_chain) for s in steps]
        staying = {self.indexes[s.origin]: s.message for s in steps if s.stays and s.origin is not None}
        self.removed = set(self.indexes) - staying.keys()
        self.edits.records.update(dict.fromkeys(self.removed))
        for index, message in staying.items():
            if message is not self.records[index].get("message"):
                self._set(index, ("message",), message)
        following = self._place(steps, staying)
        self._link(following)

    def _set(self, index: int, path: tuple[str, ...], value: Json) -> None:
        record = self.edits.records.get(index) or self.records[index]
        if dig(record, *path) != value:
            self.edits.records[index] = replaced(record, path, value)

    def _place(self, steps: list[PlacedMessage], staying: dict[int, Json]) -> dict[int | None, list[Node]]:
        """Return the new lines that follow each line of the chain; those under None come before its first message."""
        position: dict[int | None, int] = {index: at for at, index in enumerate(self.chain)}
        call_lines = {
            word(b.get("id")): i
            for i, message in staying.items()
            for b in objects(dig(message, "content"))
            if b.get("type") == "tool_use" and b.get("id")
        }
        following: dict[int | None, list[Node]] = defaultdict(list)
        anchor: int | None = None  # the furthest line of the chain that has been passed
        previous: Node = {}
        reused: set[int] = set(staying)
        for number, (message, origin, stays) in enumerate(steps):
            index = None if origin is None else self.indexes[origin]
            if stays and index is not None:
                previous = self.records[index]
                if position.get(index, -1) > position.get(anchor, -1):
                    anchor = index
                continue
            call = call_lines.get(word(dig(message, "content", 0, "tool_use_id")))
            if index is not None and index not in reused:
                reused.add(index)
                line = self.records[index] | {"message": message}
            else:
                line = self._new_line(message, previous or self.records[self.indexes[0]], previous, number)
                line |= {"sourceToolAssistantUUID": self.records[call]["uuid"]} if call is not None else {}
            if call is not None and call not in position:  # the file forks here, so this result hangs off its call too
                self.edits.after[call].append(line | {"parentUuid": self.records[call]["uuid"]})
            else:
                following[anchor].append(line)
            previous = line
        return following

    def _new_line(self, message: Node, like: Node, previous: Node, number: int) -> Node:
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"toolpairs {like['uuid']} {number} {len(self.records)}"))
        if message.get("role") == "assistant":
            turn = previous.get("message") if previous.get("type") == "assistant" else None
            message = {
                "id": dig(turn, "id") or f"msg_{name[-12:]}",
                "type": "message",
                "model": dig(turn, "model") or "<synthetic>",
                **message,
            }
        copied = {key: like[key] for key in _COPIED if key in like}
        return {"parentUuid": None, **copied, "type": message["role"], "message": message, "uuid": name}

    def _link(self, following: dict[int | None, list[Node]]) -> None:
        """Walk the chain and set each parent. Lines preserved by a compaction are linked by a list instead."""
        tree, records = self.tree, self.records
        preserved = set(tree.preserved(records[self.chain[0]]))
        first = next((index for index in self.chain if index in tree.messages), self.chain[0])
        parent, replayed = records[self.chain[0]].get("parentUuid"), []
        heirs: dict[int, Json] = {}  # what the other children of a removed line descend from
        for index in self.chain:
            heirs[index] = parent
            is_touched = index in following or index in self.removed or index in preserved or index == first
            if not is_touched and records[index].get("parentUuid") == parent:
                parent = records[index]["uuid"]
                continue
            new_before = following.pop(None, []) if index == first else []
            own = [] if index in self.removed else [records[index]]
            for at, line in enumerate([*new_before, *own, *following.get(index, ())]):
                is_own = line is records[index]
                if index in preserved:
                    replayed.append(line["uuid"])
                if not is_own:
                    place = index - 1 if at < len(new_before) else index
                    self.edits.after[place].append(
                        line | {"parentUuid": records[index]["uuid"] if index in preserved else parent}
                    )
                elif index not in preserved:
                    self._set(index, ("parentUuid",), parent)
                parent = parent if index in preserved else line["uuid"]
        if preserved and replayed != [records[index]["uuid"] for index in self.chain if index in preserved]:
            self._set(self.chain[0], (*PRESERVED, "anchorUuid"), records[self.chain[1]]["uuid"])
            self._set(self.chain[0], (*PRESERVED, "uuids"), replayed)
        self._adopt(heirs)

    def _adopt(self, heirs: dict[int, Json]) -> None:
        """Give the children of a removed line, where they are off the chain, its parent."""
        tree, records, on_chain = self.tree, self.records, set(self.chain)
        for index in sorted(self.removed):
            above = tree.parent.get(index)
            if index not in on_chain:
                heirs[index] = heirs.get(above) if above in self.removed else records[index].get("parentUuid")
            for child in tree.children.get(index, ()):
                if child not in on_chain and child not in self.removed:
                    self._set(child, ("parentUuid",), heirs[index])
