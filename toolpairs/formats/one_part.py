"""What the formats share in which a call and its result are one part. They have no orphans."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence

from toolpairs.core.nodes import Json, Node
from toolpairs.core.pieces import ASSISTANT, CALL, RESULT, SERVER_CALL, SERVER_RESULT, Piece

from .base import Part
from .parts import PartsFormat

_RESULT_OF = {CALL: RESULT, SERVER_CALL: SERVER_RESULT}


class OnePartFormat(PartsFormat):
    batch = re.compile(f"({CALL})({RESULT}?)|{RESULT}")
    repeats_calls = True

    @abstractmethod
    def is_answered(self, part: Node) -> bool: ...

    def read(self, messages: list[Json]) -> Iterator[Piece]:
        for kind, index, node, call_id in super().read(messages):
            yield kind, index, node, call_id
            if kind in _RESULT_OF and self.is_answered(node):
                yield _RESULT_OF[kind], index, node, call_id

    def fits(self, kind: str, message: Node) -> bool:
        return True

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        return self.side(message) == ASSISTANT

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        """A new result takes the place of its open call, and any other is in its call already."""
        kept: list[Part] = []
        for part in parts:
            if part.kind not in _RESULT_OF.values():
                kept.append(part)
            elif kept and kept[-1].kind in _RESULT_OF and not self.is_answered(kept[-1].node):
                kept[-1] = part
        return super().build(message, kept)
