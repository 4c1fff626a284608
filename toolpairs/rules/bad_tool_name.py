"""A tool's name that is empty or misspelt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from toolpairs.core.marks import UNKNOWN_TOOL
from toolpairs.core.nodes import word
from toolpairs.core.pieces import CALL, RESULT, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Example, Fault, LocalCheck, Rule, named_fix
from .shared.examples import ASK, FORECAST, LOOK_UP, chat, claude, gemini, put

BAD_TOOL_NAME = Rule(
    id="bad-tool-name",
    noun="bad tool name",
    means=("misspelt name", "empty name", "missing name + call", "invalid name + call"),
    sentence="A call must name its tool in letters, digits, `_` and `-`.",
    default_fix="Replaces the other characters; an empty name becomes `unknown_tool`.",
    example=Example(
        "openai",
        put(
            chat(ASK, LOOK_UP, FORECAST), "messages", 1, "tool_calls", 0, "function", "name", to="functions.get_weather"
        ),
    ),
    other_examples=(
        Example("gemini", gemini(ASK, replace(LOOK_UP, name=""), replace(FORECAST, name=""))),
        Example("anthropic", put(claude(ASK, LOOK_UP, FORECAST), "messages", 1, "content", 0, "name", to="")),
    ),
)
RULES = [BAD_TOOL_NAME]

USUAL_NAME = "[a-zA-Z0-9_-]{1,64}"


@named_fix("respell", "Replace the characters that are not allowed")
def respell(draft: Draft, piece: PieceIndex) -> None:
    """A call's results follow, where they name the tool."""
    t = draft.transcript
    named = [result for result in draft.pairing.results_of.get(piece, ()) if t.get(result, "name") is not None]
    name = t.name(piece) or next(filter(None, map(t.name, named)), "")
    new = re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] or UNKNOWN_TOOL
    for own in (piece, *named):
        if t.name(own) != new:
            draft.set(own, "name", new, f"Changed the tool name {quoted(t.name(own))} to {quoted(new)}.")


@dataclass(frozen=True)
class CallNames(LocalCheck):
    rule = BAD_TOOL_NAME

    pattern: str = USUAL_NAME

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        names = t.column(CALL, "name")
        names = names if set(map(type, names)) <= {str} else list(map(word, names))
        if not (bad := {name for name in set(names) if not re.fullmatch(self.pattern, name)}):
            return
        for call, name in zip(t.calls, names, strict=True):
            if name in bad and name:
                text = f"The tool name {quoted(name)} is too long or has a character that is not allowed."
                yield Fault(call, text, [respell], "The model probably made the name up.")
            elif name in bad:
                cause = "A streamed chunk was probably stored as a call of its own."
                yield Fault(call, "This call has no tool name.", [respell], cause)


class ResultNames(LocalCheck):
    rule = BAD_TOOL_NAME

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for result in t.where(RESULT):
            if isinstance(name := t.get(result, "name"), str) and not re.fullmatch(USUAL_NAME, name):
                flaw = "is empty, too long or has a character that is not allowed"
                yield Fault(result, f"The tool name {quoted(name)} on this result {flaw}.", [respell])
