"""Replaces everything that a format does not declare as structure, so that what toolpairs never heard of can't leak."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from toolpairs.core import marks
from toolpairs.core.json_text import is_non_finite
from toolpairs.core.nodes import Json, is_json, objects
from toolpairs.core.pieces import TEXTS
from toolpairs.formats.any_format import declared_keys, declared_words
from toolpairs.formats.call_ids import signature_in, with_signature
from toolpairs.formats.structure import ARGUMENTS, CONTENT, COUNT, FLAG, ID, MODEL, NAME, Leaf, Markup, Shape, Words
from toolpairs.transcript.transcript import Transcript

from .base import Source

# Whose a model is: the account in an ARN, the project at Vertex or Fireworks, the owner of a fine-tuned model.
_OWNER = re.compile(r"(?<=:)\d{12}(?=:)|(?<=projects/)[^/]+|(?<=accounts/)[^/]+|(?<=://)[^/]+|(?<=^ft:)([^:]+:).*")


class Exemptions(NamedTuple):
    """What has to survive beside the structure, for the findings to stay the same."""

    key: str | None = None  # the field that the provider's error names
    in_order: Iterable[str] = ()  # texts whose stand-ins must sort as they do
    openings: tuple[str, ...] = ()  # that mark a text as a program's own


class Redactor:
    """Equal values get equal stand-ins, numbered in order of appearance, so none can be guessed back."""

    def __init__(self, transcripts: Iterable[Transcript], exemptions: Exemptions) -> None:
        self._exemptions = exemptions
        self._numbers: dict[object, int] = {}
        self._ids: set[str | None] = set()
        self._names: set[str] = set()
        self._messages_and_parts: set[int] = set()
        for text in exemptions.in_order:
            self._number(text)
        for t in transcripts:
            self._ids.update(t.ids, t.item_ids.values())
            self._names |= t.callable_tools  # what only a result has as its name may be the tool's own data
            contents = (t.get(piece, "content") for piece in t.where(TEXTS))
            parts = (part for content in contents for part in objects(content))
            self._messages_and_parts.update(map(id, [*t.messages, *t.nodes, *parts]))

    def scrub(self, value: Json, shape: Shape | Leaf = CONTENT) -> Json:
        if isinstance(value, list):
            return [self.scrub(item, shape) for item in value]
        if isinstance(value, str) and isinstance(shape, Markup):
            return shape.respell(value, self.scrub)
        if not isinstance(value, dict):
            return self._scalar(value, shape.alone if isinstance(shape, Shape) else shape)
        fields = shape.fields_of(value) if isinstance(shape, Shape) else {}
        # Another format's key or word in a message or a part is a fault to be shown, and tells nothing.
        is_outer = id(value) in self._messages_and_parts
        scrubbed = {}
        for key, own in value.items():
            is_named = bool(fields) and key == self._exemptions.key
            is_known = key in fields or is_named or (is_outer and key in declared_keys())
            is_word = is_outer and key in ("type", "role") and isinstance(own, str) and own in declared_words()
            scrubbed[key if is_known else self.key(key)] = own if is_word else self.scrub(own, fields.get(key, CONTENT))
        return scrubbed

    def key(self, name: str) -> str:
        return f"key-{self._number(name)}"

    def _scalar(self, value: Json, leaf: Leaf) -> Json:
        if value is None or is_non_finite(value) or (isinstance(leaf, Words) and value in leaf):
            return value
        if isinstance(value, str):
            return self._text(value, leaf)
        if (leaf is FLAG and isinstance(value, bool)) or (leaf is COUNT and isinstance(value, int)):
            return value
        return self._number((type(value), repr(value)))

    def _text(self, text: str, leaf: Leaf) -> str:
        if not text or text.isspace() or text in marks.ALL or (leaf in (NAME, ID) and text in self._names):
            return text
        if leaf is ID and text in self._ids:
            return with_signature(text, "x" * len(signature_in(text)))  # the length stays, for the rules on length
        if leaf is MODEL and re.fullmatch(r"[\w./:@-]{1,300}", text):
            return _OWNER.sub(r"\1redacted", text)
        number = self._number(text)
        if leaf is ARGUMENTS:
            return f'{{"redacted": {number}}}' if is_json(text) else f'{{"redacted": {number}'
        opening = next((own for own in self._exemptions.openings if text.startswith(own)), "")
        return f"{opening}redacted-{number:06}{' ' if text[-1].isspace() else ''}"

    def _number(self, value: object) -> int:
        return self._numbers.setdefault(value, len(self._numbers) + 1)


def redacted_twin(source: Source, error: str | None) -> Source:
    """For a transcript that is written without its file. What its past would put back gets the same stand-ins."""
    t, past = source.transcript, source.known.past
    redactor = Redactor([t, *(past.excerpts() if past else ())], Exemptions(source.refused_key(error)))
    t = Transcript(redactor.scrub(t.data, t.shape), t.format, t.home)
    past = past and past.rewritten(lambda excerpt: redactor.scrub(excerpt.data, excerpt.shape))
    return source.twin(replace(source, transcript=t, changes=(), known=replace(source.known, past=past)))
