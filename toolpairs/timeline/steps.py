"""Groups pieces into steps, the rows of the timeline: a system or user message, an assistant's reply, or one result."""

import json
import re
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, compress
from operator import sub
from typing import NamedTuple

from toolpairs.core.json_text import as_text
from toolpairs.core.nodes import Json
from toolpairs.core.pieces import (
    ASSISTANT,
    CALL,
    NEUTRAL,
    PROMPT,
    REASONING,
    RESULT,
    ROLES,
    SERVER_CALL,
    SERVER_RESULT,
    SPOKEN,
    SYSTEM,
    MessageIndex,
    PieceIndex,
    PieceRange,
)
from toolpairs.core.words import joined
from toolpairs.diagnosis.findings import Diagnosis, Finding
from toolpairs.diagnosis.verdict import errors_in, read_against
from toolpairs.formats.content import Media, UnknownPart

_ALL_PREVIEWS = 6_000_000  # characters; they all go to the browser at once
_ESCAPES = re.compile(r"\\\\|((?:\\u(?!00[0-9])[0-9a-fA-F]{4})+)")
_SIDES = str.maketrans(dict.fromkeys(SPOKEN, ASSISTANT))
_RESULT_AFTER_RESULT = f"(?<={RESULT}){RESULT}"
_WITHIN_A_STEP = f"(?<=[{REASONING}{CALL}])[{REASONING}{CALL}]"
_LABELS = {
    REASONING: "reasoning",
    CALL: "call",
    SERVER_CALL: "server call",
    SERVER_RESULT: "server result",
    RESULT: "result",
}


class Block(NamedTuple):
    """One piece, for reading."""

    label: str
    text: str


class Steps:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis = diagnosis
        self.transcript = t = diagnosis.transcript
        sides = t.kinds.translate(_SIDES)
        if not t.format.answers_anywhere:
            sides = sides.replace(NEUTRAL, ASSISTANT)  # inside a message, bookkeeping is part of the reply
        opens = [
            a != b or side != before
            for a, b, side, before in zip(t.owners, [-1, *t.owners], sides, " " + sides, strict=False)
        ]
        for piece in t.search(_RESULT_AFTER_RESULT):
            opens[piece] = True
        if t.format.answers_anywhere:
            for piece in t.search(_WITHIN_A_STEP):
                opens[piece] = False
        # A system prompt outside the history has the first row, with no piece and no message.
        self.has_prompt = bool(t.prompt)
        prompt = [PROMPT] if self.has_prompt else []
        self.starts = [*prompt, *compress(t.pieces, opens)]
        self.row_of = [*accumulate(opens, initial=len(prompt) - 1), 0][1:]  # the last is that of PROMPT
        self.roles = SYSTEM * len(prompt) + "".join(compress(sides, opens))
        self.indexes = [*(MessageIndex(-1) for _ in prompt), *compress(t.owners, opens)]
        self._bounds = [0] * len(prompt) + self.starts[len(prompt) :] + [len(t.kinds)]
        self._width = min(max(_ALL_PREVIEWS // (len(self.starts) or 1), 60), 180)

    def __len__(self) -> int:
        return len(self.starts)

    def pieces(self, row: int) -> PieceRange:
        return PieceRange(self._bounds[row], self._bounds[row + 1])

    @cached_property
    def sizes(self) -> list[int]:
        return list(map(sub, self._bounds[1:], self._bounds))

    def role(self, row: int) -> str:
        return ROLES[self.roles[row]]

    def tools(self, row: int) -> str:
        role, names = self.roles[row], self._names
        if role == RESULT:
            result = self.starts[row]
            return names.get(self.diagnosis.pairing.call_of.get(result, result)) or self.transcript.name(result)[:64]
        if role != ASSISTANT:
            return ""
        called = [names[piece] for piece in self.pieces(row) if piece in names]
        return ", ".join(called) if len(called) < 4 else f"{', '.join(called[:2])} +{len(called) - 2:,}"

    @cached_property
    def _names(self) -> dict[PieceIndex, str]:
        t = self.transcript
        return {
            call: name[:64] if name and isinstance(name, str) else "(no name)"
            for kind in (CALL, SERVER_CALL)
            for call, name in zip(t.where(kind), t.column(kind, "name"), strict=True)
        }

    def preview(self, row: int) -> str:
        """Return the start of the first text that is not reasoning, or else of the reasoning."""
        t = self.transcript
        fallback = self._start_of(t.prompt[0]) if self.starts[row] == PROMPT else ""
        for piece in self.pieces(row):
            for item in t.content(piece):
                if not isinstance(item, str):
                    fallback = fallback or f"[{item[0]}]"
                elif t.kinds[piece] == REASONING:
                    fallback = fallback or f"(thinking) {self._start_of(item)}"
                elif item:
                    return _unescaped(self._start_of(item))
        return fallback

    def _start_of(self, text: str) -> str:
        return text if len(text) <= self._width else f"{text[: self._width]}…"

    @cached_property
    def table(self) -> tuple[list[str], list[str]]:
        """The tools and the preview of every row."""
        rows = range(len(self))
        return list(map(self.tools, rows)), list(map(self.preview, rows))

    def blocks(self, row: int) -> list[Block]:
        t = self.transcript
        blocks = [Block("", text) for text in t.prompt] if self.starts[row] == PROMPT else []
        for piece in self.pieces(row):
            label = joined(
                " · ", "error" if t.failed(piece) else _LABELS.get(t.kinds[piece]), t.name(piece), t.ids[piece]
            )
            text = _unescaped("\n".join(map(_readable, t.content(piece))))
            if label or text:
                blocks.append(Block(label, text))
        return blocks

    def raw(self, row: int) -> Json:
        """Return the row's message, or only its own part of a message that it shares with other rows."""
        t, pieces = self.transcript, self.pieces(row)
        if self.starts[row] == PROMPT:
            return t.setting("prompt") or t.prompt
        if pieces == t.pieces_of(self.indexes[row]):
            return t.message(pieces[0])
        return t.nodes[pieces[0]] if len(pieces) == 1 else t.nodes[pieces.start : pieces.stop]

    def first_fault(self) -> int:
        """Return the row that the provider's error points at, or else the first with an error or a warning."""
        diagnosis = self.diagnosis
        if (named := read_against(diagnosis).piece) is not None:
            return self.row_of[named]
        found = next(iter(errors_in(diagnosis.findings) or diagnosis.findings), None)
        return self.row_of[found.piece] if found else min(self.doubted, default=0)

    @cached_property
    def doubted(self) -> set[int]:
        """The first row of each message that was not understood."""
        indexes = (MessageIndex(doubt.message) for doubt in self.diagnosis.doubts if doubt.message is not None)
        return {self.row_of[self.transcript.pieces_of(index).start] for index in indexes}

    def partners(self, row: int) -> list[int]:
        """Return the rows of the other halves of this row's pairs."""
        pairing, found = self.diagnosis.pairing, []
        for piece in self.pieces(row):
            found += pairing.results_of.get(piece, [pairing.call_of[piece]] if piece in pairing.call_of else [])
        return [other for other in dict.fromkeys(self.row_of[piece] for piece in found) if other != row]

    @cached_property
    def findings(self) -> dict[int, list[Finding]]:
        by_row = defaultdict(list)
        for finding in self.diagnosis.findings:
            by_row[self.row_of[finding.piece]].append(finding)
        named = read_against(self.diagnosis).finding
        return {row: sorted(own, key=lambda f: (f != named, f.severity)) for row, own in by_row.items()}

    def search(self, query: str) -> list[int]:
        needle = query.casefold()
        return [row for row, text in enumerate(self._texts) if needle in text] if needle else []

    @cached_property
    def _texts(self) -> list[str]:
        return ["\n".join(text for block in self.blocks(row) for text in block).casefold() for row in range(len(self))]


def _unescaped(text: str) -> str:
    """JSON inside a text often spells letters as escapes, which nobody can read or search for."""
    if "\\u" not in text or not text.lstrip().startswith(("{", "[", '"')):
        return text
    return _ESCAPES.sub(lambda run: json.loads(f'"{run[1]}"') if run[1] else run[0], text)


def _readable(item: str | Media | UnknownPart) -> str:
    if isinstance(item, Media):
        size = f"{len(item.data):,} characters of base64" if item.data else ""
        return f"[{joined(', ', item.kind, item.name, item.mime, item.url, size)}]"
    return item if isinstance(item, str) else as_text(item.node)
