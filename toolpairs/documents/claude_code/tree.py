"""The tree of a session's lines. The live history is one path through it, plus what hangs off that."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from toolpairs.core.nodes import Node, dig, word

PRESERVED = ("compactMetadata", "preservedMessages")


class Tree:
    """Lines are known by their index in the file. Each is looked into once, and all else works on the indexes."""

    def __init__(self, records: dict[int, Node]) -> None:
        self.records = records
        self.notes: list[str] = []
        self._line_of = {name: index for index, own in records.items() if isinstance(name := own.get("uuid"), str)}
        self._lines = sorted(self._line_of.values())
        self.messages = {index for index in self._lines if records[index].get("type") in ("user", "assistant")}
        self._side = {index for index in self._lines if records[index].get("isSidechain")}
        self.parent: dict[int, int] = {}
        self.children: dict[int, list[int]] = defaultdict(list)
        self._roots: set[int] = set()  # of the session's threads, and of each sub-agent's
        self._link_lines()
        self._calls: dict[int, list[str]] = defaultdict(list)  # the ids in each line that has any
        self._answers: dict[int, list[str]] = defaultdict(list)
        self._turns: dict[int, list[int]] = {}  # for each line of a reply, all of them
        self._read_messages()

    def _link_lines(self) -> None:
        previous: dict[bool, int] = {}
        for index in self._lines:
            name, is_side = self.records[index].get("parentUuid"), index in self._side
            parent = self._line_of.get(word(name))
            if parent is None and name and is_side in previous:
                parent = previous[is_side]
                self.notes.append(
                    f"line {index + 1}: its parent is not in the file, so it is read as following line {parent + 1}."
                )
            if parent is not None:
                self.parent[index] = parent
                self.children[parent].append(index)
            if parent is None or (is_side and parent not in self._side):
                self._roots.add(index)
            previous[is_side] = index

    def _read_messages(self) -> None:
        replies: dict[tuple[bool, str | int], list[int]] = defaultdict(list)
        for index in filter(self.messages.__contains__, self._lines):
            record = self.records[index]
            message = own if isinstance(own := record.get("message"), dict) else {}
            if record["type"] == "assistant":
                turn = self._turns[index] = replies[index in self._side, word(message.get("id")) or index]
                turn.append(index)
            for block in content if isinstance(content := message.get("content"), list) else ():
                sort = block.get("type") if isinstance(block, dict) else None
                if sort == "tool_use":
                    self._calls[index].append(word(block.get("id")))
                elif sort == "tool_result":
                    self._answers[index].append(word(block.get("tool_use_id")))

    def leaves(self) -> dict[str, int]:
        """Find the newest message at the end of a branch: of the session, and of each sub-agent."""
        newest: dict[str, tuple[bool, str, int, int]] = {}
        for root in sorted(self._roots):
            place = f"sub-agent from line {root + 1}" if root in self._side else ""
            for message, end in self._ends_below(root):
                record = self.records[message]
                is_main = not (record.get("isMeta") or record.get("teamName"))
                rank = (is_main, word(record.get("timestamp")), message, end)
                newest[place] = max(newest.get(place, rank), rank)
        return {place: rank[-1] for place, rank in sorted(newest.items(), key=lambda item: bool(item[0]))}

    def _ends_below(self, root: int) -> Iterator[tuple[int, int]]:
        """Yield the last message and the last line of each branch of a thread."""
        stack = [(root, root)]
        while stack:
            message, index = stack.pop()
            message, is_end = index if index in self.messages else message, True
            for child in self.children.get(index, ()):
                if child not in self._roots:
                    stack.append((message, child))
                    is_end = False
            if is_end and message in self.messages:
                yield message, index

    def chain_to(self, leaf: int) -> list[int]:
        chain = [leaf]
        while chain[-1] not in self._roots:
            chain.append(self.parent[chain[-1]])
        chain.reverse()
        if kept := self.preserved(self.records[chain[0]]):  # replayed after the summary of a compaction
            on_chain = set(chain)
            chain[2:2] = [index for index in kept if index not in on_chain]
        return chain

    def preserved(self, boundary: Node) -> list[int]:
        if isinstance(listed := dig(boundary, *PRESERVED, "uuids"), list):
            return [self._line_of[name] for name in map(word, listed) if name in self._line_of]
        head, tail = (
            self._line_of.get(word(dig(boundary, "compactMetadata", "preservedSegment", key)))
            for key in ("headUuid", "tailUuid")
        )
        segment = [] if tail is None else [tail]
        while segment and segment[-1] != head and self.parent.get(segment[-1], segment[-1]) < segment[-1]:
            segment.append(self.parent[segment[-1]])
        return segment[::-1] if head in segment else []

    def history(self, chain: list[int]) -> list[int]:
        """Each result hangs off its own call's line, so a plain walk misses results and later calls."""
        history: dict[int, None] = {}
        on_chain = set(chain)
        answered = {call_id for index in chain for call_id in self._answers.get(index, ())}
        for index in filter(self.messages.__contains__, chain):
            if index not in self._turns:
                history[index] = None
            elif index not in history:
                turn = self._turns[index]
                for line in turn + self._hanging(turn, on_chain, answered) + self._strays(turn, answered):
                    history[line] = None
        return list(history)

    def _hanging(self, turn: list[int], on_chain: set[int], answered: set[str]) -> list[int]:
        """Find the results that are below a turn but off the chain, and add their ids to `answered`."""
        results, above = [], turn.copy()
        while above:
            for child in self.children.get(above.pop(), ()):
                if child not in on_chain and (child in self._answers or child not in self.messages):
                    above.append(child)
                    if child in self._answers:
                        results.append(child)
                        answered.update(self._answers[child])
        return sorted(results)

    def _strays(self, turn: list[int], answered: set[str]) -> list[int]:
        """Find the results of a turn's open calls that hang anywhere else, by the id of their call."""
        results = []
        for line in turn:
            for call_id in self._calls.get(line, ()):
                if call_id not in answered and (key := (line in self._side, call_id)) in self._result_lines:
                    results.append(self._result_lines[key])
        return sorted(results)

    @cached_property
    def _result_lines(self) -> dict[tuple[bool, str], int]:
        """The first result of each call. An id that several replies use places none."""
        by_reply = {(call_id, self._turns.get(line, [-1])[0]) for line, ids in self._calls.items() for call_id in ids}
        replies = Counter(call_id for call_id, _ in by_reply)
        return {
            (line in self._side, call_id): line
            for line, ids in reversed(self._answers.items())
            for call_id in ids
            if call_id and replies[call_id] == 1
        }
