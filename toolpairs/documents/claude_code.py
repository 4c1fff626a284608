"""Claude Code sessions: a tree of lines, of which the live history is one path, plus what hangs off it."""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterator

from ..formats.anthropic import Anthropic
from ..formats.base import Part
from ..nodes import dig, objects, replaced, word
from ..pieces import Json, Node
from ..transcript import Transcript
from .base import Source
from .lines import LineEdits, LineLog, Step

_COPIED = ("isSidechain", "agentId", "userType", "cwd", "sessionId", "version", "gitBranch", "timestamp")
_PRESERVED = ("compactMetadata", "preservedMessages")


class ClaudeCodeMessages(Anthropic):
    name = "claude-code"
    title = "Claude Code"
    wire = "anthropic"
    is_store = True
    # Claude Code merges neighbouring user lines and puts their results first.
    batch = re.compile(r"(c[akcCR]*+)((?:[u?]*+r)*+)")

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        return False  # one block a line, so that no existing line grows


def claims(record: Json) -> bool:
    return isinstance(record, dict) and "uuid" in record and "parentUuid" in record and "type" in record


def _reply_of(record: Node) -> tuple[bool, str]:
    return bool(record.get("isSidechain")), word(dig(record, "message", "id"))


class ClaudeCodeSession(LineLog):
    kind = "Claude Code session"

    def read(self) -> Iterator[Source]:
        self._index_tree()
        self._chains: dict[str, list[int]] = {}
        for place, leaf in self._leaves().items():
            chain = self._chains[place] = self._chain_to(leaf)
            if indexes := self._history(chain):
                messages = [self.records[index].get("message") for index in indexes]
                models = (word(dig(message, "model")) for message in reversed(messages))
                model = next((name for name in models if name.startswith("claude")), "")
                yield self.source(Transcript(messages, ClaudeCodeMessages()), indexes, place, model)

    def _index_tree(self) -> None:
        self._line_of = {r["uuid"]: index for index, r in self.records.items() if isinstance(r.get("uuid"), str)}
        self._parent: dict[int, int] = {}
        self._children: dict[int, list[int]] = defaultdict(list)
        self._same_message: dict[tuple[bool, str], list[int]] = defaultdict(list)
        previous: dict[bool, int] = {}
        for index in sorted(self._line_of.values()):
            record = self.records[index]
            parent, side = self._line_of.get(word(record.get("parentUuid"))), bool(record.get("isSidechain"))
            if parent is None and record.get("parentUuid") and side in previous:
                parent = previous[side]
                self.notes.append(
                    f"line {index + 1}: its parent is not in the file, so it is read as following line {parent + 1}."
                )
            if parent is not None:
                self._parent[index] = parent
                self._children[parent].append(index)
            if record.get("type") == "assistant" and word(dig(record, "message", "id")):
                self._same_message[_reply_of(record)].append(index)
            previous[side] = index

    def _is_message(self, index: int) -> bool:
        return self.records[index].get("type") in ("user", "assistant")

    def _leaves(self) -> dict[str, int]:
        """Find the newest message at the end of a branch: of the session, and of each sub-agent."""
        roots = [index for index in sorted(self._line_of.values()) if self._starts_thread(index)]
        newest: dict[str, tuple[str, int, int]] = {}
        for root in roots:
            place = f"sub-agent from line {root + 1}" if self.records[root].get("isSidechain") else ""
            stack = [(root, root)]
            while stack:
                index, message = stack.pop()
                message = index if self._is_message(index) else message
                children = [child for child in self._children.get(index, ()) if not self._starts_thread(child)]
                stack += [(child, message) for child in children]
                if not children and self._is_message(message):
                    rank = (word(self.records[message].get("timestamp")), message, index)
                    newest[place] = max(newest.get(place, rank), rank)
        return {place: rank[2] for place, rank in sorted(newest.items(), key=lambda item: bool(item[0]))}

    def _starts_thread(self, index: int) -> bool:
        parent = self._parent.get(index)
        return parent is None or bool(self.records[index].get("isSidechain")) > bool(
            self.records[parent].get("isSidechain")
        )

    def _chain_to(self, leaf: int) -> list[int]:
        chain = [leaf]
        while not self._starts_thread(chain[-1]):
            chain.append(self._parent[chain[-1]])
        chain.reverse()
        if kept := self._preserved(self.records[chain[0]]):  # replayed after the summary of a compaction
            chain[2:2] = [index for index in kept if index not in set(chain[:50])]
        return chain

    def _preserved(self, boundary: Node) -> list[int]:
        if isinstance(listed := dig(boundary, *_PRESERVED, "uuids"), list):
            return [self._line_of[name] for name in map(word, listed) if name in self._line_of]
        head, tail = (
            self._line_of.get(word(dig(boundary, "compactMetadata", "preservedSegment", key)))
            for key in ("headUuid", "tailUuid")
        )
        segment = [] if tail is None else [tail]
        while segment and segment[-1] != head and self._parent.get(segment[-1], len(self.lines)) < segment[-1]:
            segment.append(self._parent[segment[-1]])
        return segment[::-1] if head in segment else []

    def _history(self, chain: list[int]) -> list[int]:
        """Each result hangs off its own call's line, so a plain walk misses results and later calls."""
        history: dict[int, None] = {}
        on_chain = set(chain)
        for index in filter(self._is_message, chain):
            if self.records[index]["type"] == "user":
                history[index] = None
            elif index not in history:
                turn = self._same_message.get(_reply_of(self.records[index]), [index])
                history.update(dict.fromkeys(turn + sorted(filter(self._answers, self._hanging(turn, on_chain)))))
        return list(history)

    def _hanging(self, turn: list[int], on_chain: set[int]) -> Iterator[int]:
        """Yield the results, and the links between them, that are below a turn but off the chain."""
        below = [child for line in turn for child in self._children.get(line, ())]
        while below:
            child = below.pop()
            if child not in on_chain and (self._answers(child) or not self._is_message(child)):
                below += self._children.get(child, ())
                yield child

    def _answers(self, index: int) -> list[str]:
        blocks = objects(dig(self.records[index], "message", "content")) if self._is_message(index) else []
        return [word(block.get("tool_use_id")) for block in blocks if block.get("type") == "tool_result"]

    def edit(self, source: Source, steps: list[Step], edits: LineEdits) -> None:
        _Splice(self, source, edits).apply(steps)


class _Splice:
    """Puts new and moved lines into the chain, and gives the children of a removed line its parent."""

    def __init__(self, session: ClaudeCodeSession, source: Source, edits: LineEdits) -> None:
        self.session, self.edits = session, edits
        self.records = session.records
        self.indexes = [line - 1 for line in source.lines or ()]
        self.chain = session._chains[source.place]

    def apply(self, steps: list[Step]) -> None:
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

    def _place(self, steps: list[Step], staying: dict[int, Json]) -> dict[int | None, list[Node]]:
        """Return the new lines that follow each line of the chain; those under None come before its first message."""
        position = {index: at for at, index in enumerate(self.chain)}
        call_lines = {
            word(b.get("id")): i
            for i, message in staying.items()
            for b in objects(dig(message, "content"))
            if b.get("type") == "tool_use"
        }
        following: dict[int | None, list[Node]] = defaultdict(list)
        anchor: int | None = None
        previous: Node = {}
        reused: set[int] = set(staying)
        for number, (message, origin, stays) in enumerate(steps):
            index = None if origin is None else self.indexes[origin]
            if stays and index is not None:
                previous = self.records[index]
                anchor = (
                    index if position.get(index, -1) > position.get(-1 if anchor is None else anchor, -1) else anchor
                )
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
        session, records = self.session, self.records
        preserved = set(session._preserved(records[self.chain[0]]))
        first = next((index for index in self.chain if session._is_message(index)), self.chain[0])
        parent, replayed = records[self.chain[0]].get("parentUuid"), []
        heirs: dict[int, Json] = {}  # what the other children of a removed line descend from
        for index in self.chain:
            new_before = following.pop(None, []) if index == first else []
            own = [] if index in self.removed else [records[index]]
            heirs[index] = parent
            for line in [*new_before, *own, *following.get(index, ())]:
                is_own = line is records[index]
                if index in preserved:
                    replayed.append(line["uuid"])
                if not is_own:
                    place = index - 1 if any(line is other for other in new_before) else index
                    self.edits.after[place].append(
                        line | {"parentUuid": records[index]["uuid"] if index in preserved else parent}
                    )
                elif index not in preserved:
                    self._set(index, ("parentUuid",), parent)
                parent = parent if index in preserved else line["uuid"]
        if preserved and replayed != [records[index]["uuid"] for index in self.chain if index in preserved]:
            self._set(self.chain[0], (*_PRESERVED, "anchorUuid"), records[self.chain[1]]["uuid"])
            self._set(self.chain[0], (*_PRESERVED, "uuids"), replayed)
        on_chain = set(self.chain)
        for index in sorted(self.removed):
            above = session._parent.get(index)
            if index not in on_chain:
                heirs[index] = heirs.get(above) if above in self.removed else records[index].get("parentUuid")
            for child in session._children.get(index, ()):
                if child not in on_chain and child not in self.removed:
                    self._set(child, ("parentUuid",), heirs[index])
