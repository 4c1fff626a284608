"""Claude Code sessions."""

from collections.abc import Iterator

from toolpairs.core.nodes import Json, Node, dig, word
from toolpairs.core.pieces import MALFORMED, USER
from toolpairs.documents.base import Source
from toolpairs.documents.lines import LineEdits, LineLog, PlacedMessage
from toolpairs.formats.anthropic import Anthropic
from toolpairs.formats.base import Part, batches
from toolpairs.formats.structure import FLAG, Shape, Words
from toolpairs.transcript.transcript import Transcript

from .splice import Splice
from .tree import Tree


class ClaudeCodeMessages(Anthropic):
    name = "claude-code"
    title = "Claude Code"
    wire = "anthropic"
    is_store = True
    # Claude Code merges neighbouring user lines and puts their results first.
    batch = batches(passing=USER + MALFORMED)

    def model(self, body: Node, messages: list[Json]) -> str:
        models = (word(dig(message, "model")) for message in reversed(messages))
        return next((name for name in models if name.startswith("claude")), "")

    def is_one_reply(self, first: Node, second: Node) -> bool:
        return first.get("id") is not None and first.get("id") == second.get("id")

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        return False  # one block a line, so that no existing line grows


_FORMAT = ClaudeCodeMessages()


def claims(record: Json) -> bool:
    return isinstance(record, dict) and "uuid" in record and "parentUuid" in record and "type" in record


class ClaudeCodeSession(LineLog):
    kind = "Claude Code session"
    shape = Shape(
        "uuid parentUuid logicalParentUuid sourceToolAssistantUUID sessionId agentId teamName timestamp",
        type=Words("user assistant system attachment progress summary"),
        subtype=Words("compact_boundary"),
        message=_FORMAT.message_shape,
        isSidechain=FLAG,
        isCompactSummary=FLAG,
        isMeta=FLAG,
        compactMetadata=Shape(
            preservedMessages=Shape("uuids anchorUuid"), preservedSegment=Shape("headUuid tailUuid anchorUuid")
        ),
    )

    def hides_a_message(self, record: Node) -> bool:
        return (
            record.get("type") not in ("user", "assistant")
            and "uuid" in record
            and bool(dig(record, "message", "content"))
        )

    def read(self) -> Iterator[Source]:
        self._tree = tree = Tree(self.records)
        self._chains = {place: tree.chain_to(leaf) for place, leaf in tree.leaves().items()}
        self.notes += tree.notes
        for place, chain in self._chains.items():
            if indexes := tree.history(chain):
                messages = [self.records[index].get("message") for index in indexes]
                yield self.source(Transcript(messages, _FORMAT), indexes, place)

    def edit(self, source: Source, steps: list[PlacedMessage], edits: LineEdits) -> None:
        Splice(self._tree, self._chains[source.place], source, edits).apply(steps)
