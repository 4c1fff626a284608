"""Codex rollouts: Responses items among events, with compaction and rollback."""

from collections import defaultdict
from collections.abc import Iterator

from toolpairs.core.nodes import Json, Node, dig, objects, replaced, word
from toolpairs.core.pieces import Partner
from toolpairs.core.words import counted
from toolpairs.formats.base import Part
from toolpairs.formats.openai_responses import ITEM_SHAPE, OpenAIResponses
from toolpairs.formats.structure import COUNT, MODEL, Shape, Words
from toolpairs.repair.revision import Change
from toolpairs.transcript.transcript import Transcript

from .base import Source
from .lines import LineEdits, LineLog, PlacedMessage

_HISTORY = ("payload", "replacement_history")
_METADATA = ("payload", "replacement_history_metadata")
# Codex sends its own context as user messages too, and those are no turns.
_CONTEXT = ("<environment_context", "<user_instructions", "<turn_aborted", "<user_shell_command", "# AGENTS.md")


class CodexItems(OpenAIResponses):
    """Codex answers a local shell call as it does a function call."""

    def can_answer(self, result: Node, call: Node) -> bool:
        return super().can_answer(result, call) or super().can_answer(result, _as_answered(call))

    def new_result(self, call: Partner, text: str, *, failed: bool) -> Part | None:
        return super().new_result(call._replace(node=_as_answered(call.node)), text, failed=failed)


def _as_answered(call: Node) -> Node:
    return call | {"type": "function_call"} if call["type"] == "local_shell_call" else call


_FORMAT = CodexItems()


def claims(record: Json) -> bool:
    return dig(record, "type") in ("session_meta", "response_item") and "payload" in record


class CodexRollout(LineLog):
    kind = "Codex rollout"
    own_openings = _CONTEXT
    shape = Shape(
        "timestamp",
        type=Words("session_meta response_item event_msg turn_context compacted"),
        ordinal=COUNT,
        payload=ITEM_SHAPE
        | Shape(
            "message replacement_history_metadata",
            type=Words("thread_rolled_back"),
            num_turns=COUNT,
            model=MODEL,
            replacement_history=ITEM_SHAPE,
        ),
    )

    def hides_a_message(self, record: Node) -> bool:
        if record.get("type") in ("response_item", "event_msg", "session_meta", "turn_context", "compacted"):
            return False
        return any("role" in payload or _FORMAT.claims(payload) for payload in objects([record.get("payload")]))

    def read(self) -> Iterator[Source]:
        items: list[Json] = []
        lines: list[int] = []  # of each item
        prompts: list[int] = []  # the places of the items that open a turn
        model = ""
        for index, record in self.records.items():
            kind, payload = record.get("type"), record.get("payload")
            if kind == "response_item":
                if _is_prompt(payload):
                    prompts.append(len(items))
                items.append(payload)
                lines.append(index)
            elif kind == "compacted":
                items = objects(dig(record, *_HISTORY))
                lines, prompts = [index] * len(items), [at for at, item in enumerate(items) if _is_prompt(item)]
            elif kind == "turn_context":
                model = word(dig(payload, "model")) or model
            elif turns := _turns_rolled_back(payload):
                end = min(prompts[-turns:], default=len(items))
                del items[end:], lines[end:], prompts[-turns:]
        if any(record.get("type") in ("response_item", "compacted") for record in self.records.values()):
            yield self.source(Transcript(items, _FORMAT), lines, model=model)

    def edit(self, source: Source, steps: list[PlacedMessage], edits: LineEdits) -> None:
        indexes = [line - 1 for line in source.lines or ()]
        by_line: dict[int, list[PlacedMessage]] = defaultdict(list, {index: [] for index in indexes})
        anchor = indexes[0]
        for step in steps:
            anchor = indexes[step.origin] if step.stays and step.origin is not None else anchor
            by_line[anchor].append(step)
        for index, placed in by_line.items():
            record = self.records[index]
            if record["type"] == "compacted":
                history = [step.message for step in placed]
                if history != dig(record, *_HISTORY):
                    record = _with_metadata(record, placed, indexes.index(index))
                    edits.records[index] = replaced(record, _HISTORY, history)
            elif [step.message for step in placed] != [record.get("payload")]:
                edits.records[index] = None
                edits.after[index] += [self._line(step, indexes, record) for step in placed]

    def _line(self, step: PlacedMessage, indexes: list[int], neighbour: Node) -> Node:
        if step.origin is not None and (own := self.records[indexes[step.origin]])["type"] == "response_item":
            return own if own.get("payload") is step.message else own | {"payload": step.message}
        ordinal = {"ordinal": neighbour["ordinal"]} if "ordinal" in neighbour else {}  # `finish` makes it rise
        return {"timestamp": neighbour.get("timestamp"), **ordinal, "type": "response_item", "payload": step.message}

    def finish(self, edits: LineEdits) -> list[Change]:
        """Resuming fails if the last line lacks an ordinal, and some versions stall on one that does not rise."""
        last, renumbered, is_edited = -1, 0, False

        def risen(record: Node) -> Node:
            nonlocal last
            if not isinstance(own := record.get("ordinal"), int):
                return record
            last = max(own, last + 1) if is_edited else own
            return record if last == own else record | {"ordinal": last}

        for index, original in self.records.items():
            is_edited |= index in edits.records or index in edits.after
            if (record := edits.records.get(index, original)) is not None and (new := risen(record)) is not record:
                edits.records[index] = new
                renumbered += 1
            if index in edits.after:
                edits.after[index] = list(map(risen, edits.after[index]))
        reason = f"Raised the ordinal of {counted(renumbered, 'later line')}, since ordinals must rise."
        return [Change("ordinal", "changed", None, "", None, reason)] if renumbered else []


def _with_metadata(record: Node, placed: list[PlacedMessage], first: int) -> Node:
    """A compacted history may have a list of notes beside it, one for each item. `first` is its first message."""
    if not isinstance(notes := dig(record, *_METADATA), list):
        return record
    own = dict(enumerate(notes, first))
    return dict(
        replaced(record, _METADATA, [own.get(step.origin, {}) if step.origin is not None else {} for step in placed])
    )


def _turns_rolled_back(event: Json) -> int:
    turns = dig(event, "num_turns") if dig(event, "type") == "thread_rolled_back" else None
    return max(turns, 0) if isinstance(turns, int) else 0


def _is_prompt(item: Json) -> bool:
    is_users = isinstance(item, dict) and item.get("role") == "user"
    return is_users and not word(dig(item, "content", 0, "text")).startswith(_CONTEXT)
