"""NaN or Infinity in a call or a result. Python writes them, but JSON has neither."""

from collections.abc import Iterator
from contextlib import suppress

import orjson

from toolpairs.core.json_text import as_text, is_non_finite, number
from toolpairs.core.loss import values_in
from toolpairs.core.nodes import Json, JsonPath, replaced_all
from toolpairs.core.pieces import CALL, RESULT, Field, PieceIndex
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Example, Fault, LocalCheck, Rule, named_fix
from .shared.calls import label
from .shared.examples import ASK, FORECAST, LOOK_UP, bedrock, claude, gemini, put

_READING = {"celsius": number("NaN")}

NON_FINITE_NUMBER = Rule(
    id="non-finite-number",
    noun="non-finite number",
    sentence="Arguments and results must not hold NaN or Infinity, which JSON doesn't have.",
    default_fix='Writes each as a text, such as "NaN".',
    example=Example(
        "gemini",
        put(gemini(ASK, LOOK_UP, FORECAST), "contents", 2, "parts", 0, "functionResponse", "response", to=_READING),
        strict=True,
    ),
    other_examples=(
        Example(
            "anthropic",
            put(claude(ASK, LOOK_UP, FORECAST), "messages", 1, "content", 0, "input", to=_READING),
            strict=True,
        ),
        Example(
            "bedrock",
            put(bedrock(ASK, LOOK_UP, FORECAST), "messages", 1, "content", 0, "toolUse", "input", to=_READING),
            strict=True,
        ),
    ),
)
RULES = [NON_FINITE_NUMBER]

_FIELDS: dict[str, Field] = {CALL: "arguments", RESULT: "content"}


def _may_have_one(value: Json) -> bool:
    """orjson writes such a number as null, or refuses it if it has a spelling of its own."""
    with suppress(TypeError):
        return b"null" in orjson.dumps(value)
    return True


def _spellings(value: Json) -> dict[JsonPath, str]:
    return {path: as_text(own) for path, own in values_in(value) if is_non_finite(own)}


@named_fix("convert", "Write it as a text")
def spell_out(draft: Draft, piece: PieceIndex) -> None:
    t = draft.transcript
    field = _FIELDS[kind := t.kinds[piece]]
    value = t.format.get(kind, draft.node(piece), field)
    draft.set(piece, field, replaced_all(value, _spellings(value)), "Wrote each number that JSON lacks as a text.")


class NonFiniteNumbers(LocalCheck):
    rule = NON_FINITE_NUMBER

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for kind, field in _FIELDS.items():
            if set(map(type, values := t.column(kind, field))) <= {str} or not _may_have_one(values):
                continue
            for piece, value in zip(t.where(kind), values, strict=True):
                if _may_have_one(value) and (found := _spellings(value)):
                    text = f"The {label(t, piece)} holds {next(iter(found.values()))}, which is not JSON."
                    yield Fault(piece, text, [spell_out], "A table's missing value was probably passed on as it was.")
