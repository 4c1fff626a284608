"""JSON Lines with one message a line, in any format."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, Node
from toolpairs.formats.recognition import recognise
from toolpairs.formats.structure import Shape
from toolpairs.transcript.transcript import Transcript

from .base import Source
from .lines import LineEdits, LineLog, PlacedMessage

_ANNOTATION = re.compile(rb"""```|//|#|\W*(?:\.{3}|\xe2\x80\xa6)|[^{"\0]+\{ ?["']\w|\{'|\w+\(""")
_INLINE_ANNOTATION = re.compile(rb"[{\[,:] ?(?:\.{3}|\xe2\x80\xa6) ?[}\],]|\},?(?:\s+(?://|#|<-|\xe2\x86\x90)|(?<=,)$)")


def is_message(record: Json) -> bool:
    return isinstance(record, dict) and recognise([record]) is not None


def _is_marker(record: Node, *, is_first: bool) -> bool:
    """A header or a bare mark between messages, as in the earliest Codex logs."""
    is_like_a_message = not record.keys().isdisjoint(("role", "type", "kind", "parts", "content"))
    return not is_like_a_message and (is_first or len(list(values_in(record))) < 2)


class MessageLines(LineLog):
    kind = "one message a line"

    @property
    def is_annotated(self) -> bool:
        """Say whether it has lines that no crash explains: a fence, a comment, dots, a prefix or a comma."""
        unread = (line.strip() for index, line in enumerate(self.lines) if index not in self.records)
        return any(_ANNOTATION.match(line) or _INLINE_ANNOTATION.search(line) for line in unread)

    @property
    def shape(self) -> Shape:
        return self._sources[0].transcript.shape

    def read(self) -> Iterator[Source]:
        first = min(self.records, default=0)
        indexes = [index for index, record in self.records.items() if not _is_marker(record, is_first=index == first)]
        source = self.source(Transcript.of([self.records[index] for index in indexes]), indexes)
        yield replace(source, known=replace(source.known, unread=tuple(self.damaged)))

    def edit(self, source: Source, steps: list[PlacedMessage], edits: LineEdits) -> None:
        indexes = [line - 1 for line in source.lines or ()]
        edits.records.update(dict.fromkeys(indexes))
        anchor = indexes[0] - 1
        for message, origin, stays in steps:
            if stays and origin is not None:
                anchor = indexes[origin]
                edits.records[anchor] = message
                if message is self.records[anchor]:
                    del edits.records[anchor]
            else:
                edits.after[anchor].append(message)
