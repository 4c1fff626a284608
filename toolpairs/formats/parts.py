"""What the formats share whose messages are a role and a list of parts."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from toolpairs.core.nodes import Json, JsonPath, Node, word
from toolpairs.core.pieces import ASSISTANT, MALFORMED, RESULT, SPOKEN, SYSTEM, TEXTS, USER, Field, Piece

from .base import Format, Part


class PartsFormat(Format):
    role_key: ClassVar = "role"
    sides: ClassVar[Mapping[str, str]] = {"system": SYSTEM, "user": USER, "assistant": ASSISTANT}
    roles: ClassVar[Mapping[str, str]] = {
        SYSTEM: "system",
        USER: "user",
        RESULT: "user",
        **dict.fromkeys(SPOKEN, "assistant"),
    }

    @abstractmethod
    def classify(self, part: Node, side: str) -> tuple[str, Json]:
        """Return the kind and the call id of a part in a message of this side."""

    def role(self, message: Node) -> Json:
        return message.get(self.role_key)

    def side(self, message: Node) -> str | None:
        return self.sides.get(word(message.get(self.role_key)))

    def read(self, messages: list[Json]) -> Iterator[Piece]:
        classify, key = self.classify, self.parts_key
        for index, message in enumerate(messages):
            side = self.side(message) if isinstance(message, dict) else None
            if side is None:
                yield MALFORMED, index, message, None
            elif (parts := message.get(key)) and isinstance(parts, list):
                for part in parts:
                    kind, call_id = classify(part, side) if isinstance(part, dict) else (MALFORMED, None)
                    yield kind, index, part, call_id
            elif parts and isinstance(parts, dict) and self.takes_one_for_a_list:
                kind, call_id = classify(parts, side)
                yield kind, index, parts, call_id
            else:
                yield side if not parts or isinstance(parts, str) else MALFORMED, index, message, None

    def path(self, kind: str, node: Json, field: Field) -> JsonPath | None:
        if kind not in TEXTS or field not in ("content", "text"):
            return super().path(kind, node, field)
        if (self.role_key in node or self.parts_key in node) and node.get("type", "message") == "message":
            return (self.parts_key,)
        return ("text",) if field == "text" else None

    def new_content(self, text: str) -> Json:
        return [self.text_part(ASSISTANT, text)]

    def new_text(self, kind: str, text: str, like: Node) -> Node:
        return self.envelope(kind, like) | {self.parts_key: [self.text_part(kind, text)]}

    def fits(self, kind: str, message: Node) -> bool:
        return (self.side(message) == ASSISTANT) == (kind in SPOKEN)

    def joins(self, part: Part, neighbour: str, message: Node) -> bool:
        return neighbour != MALFORMED and message.get(self.role_key) == self.roles.get(part.kind)

    def envelope(self, kind: str, like: Node) -> Node:
        return {self.role_key: self.roles[kind]}

    def build(self, message: Node, parts: Sequence[Part]) -> Node:
        if len(parts) == 1 and parts[0].whole:
            return message
        nodes = [node for part in parts for node in (self._parts_of(part.node) if part.whole else [part.node])]
        return message | {self.parts_key: nodes}

    def merged(self, first: Node, second: Node) -> Node | None:
        key = self.parts_key
        if any(first.get(name, value) != value for name, value in second.items() if name != key):
            return None
        return first | second | {key: self._parts_of(first) + self._parts_of(second)}

    def own_fields(self, message: Node) -> list[str]:
        return [
            key for key, value in message.items() if key not in (self.role_key, self.parts_key) and value is not None
        ]

    def _parts_of(self, message: Node) -> list[Json]:
        parts = message.get(self.parts_key) or []
        if isinstance(parts, dict):
            return [parts]
        return [self.text_part(self.side(message) or USER, parts)] if isinstance(parts, str) else parts
