"""Arguments of the wrong type, in the wrong place, or that are not JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from toolpairs.core.json_text import as_text
from toolpairs.core.marks import RAW_ARGUMENTS
from toolpairs.core.nodes import Json, Node, are_json, is_json, parsed
from toolpairs.core.pieces import CALL, PieceIndex
from toolpairs.formats import Format
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Example, Fault, LocalCheck, Reach, Rule, named_fix
from .shared.calls import label
from .shared.examples import ASK, FORECAST, LOOK_UP, bedrock, chat, claude, gemini, put, responses

BAD_ARGUMENTS = Rule(
    id="bad-arguments",
    noun="bad argument",
    means=("mistyped arguments", "invalid arguments", "missing arguments", "empty arguments", "mistyped + arguments"),
    sentence="Arguments must be JSON text in OpenAI's formats, and an object in the others.",
    default_fix="Converts them. Text that is not JSON is wrapped in an object, unchanged.",
    example=Example(
        "anthropic", put(claude(ASK, LOOK_UP, FORECAST), "messages", 1, "content", 0, "input", to='{"city": "Os')
    ),
    other_examples=(
        Example(
            "openai", put(chat(ASK, LOOK_UP, FORECAST), "messages", 1, "tool_calls", 0, "function", "arguments", to={})
        ),
        Example(
            "other", put(chat(ASK, LOOK_UP, FORECAST), "messages", 1, "tool_calls", 0, "function", "arguments", to="{")
        ),
        Example("openai-responses", put(responses(ASK, LOOK_UP, FORECAST), "input", 1, "arguments", to={})),
        Example(
            "bedrock", put(bedrock(ASK, LOOK_UP, FORECAST), "messages", 1, "content", 0, "toolUse", "input", to="Oslo")
        ),
        Example(
            "gemini", put(gemini(ASK, LOOK_UP, FORECAST), "contents", 1, "parts", 0, "functionCall", "args", to="Oslo")
        ),
    ),
)
RULES = [BAD_ARGUMENTS]


def _as_object(arguments: Json) -> Node:
    """What is no object, such as cut-off JSON, is wrapped and not emptied."""
    if arguments is None or (isinstance(arguments, str) and not arguments.strip()):
        return {}
    value = parsed(arguments) if isinstance(arguments, str) and is_json(arguments) else arguments
    return value if isinstance(value, dict) else {RAW_ARGUMENTS: arguments}


@named_fix("convert", "Convert the arguments")
def convert(draft: Draft, call: PieceIndex) -> None:
    t = draft.transcript
    arguments, in_text = _as_object(t.get(call, "arguments")), t.format.arguments_type is not dict
    how = (
        f'Wrapped the arguments, unchanged, in {{"{RAW_ARGUMENTS}": …}}.'
        if RAW_ARGUMENTS in arguments
        else f"Wrote the arguments as {'JSON text' if in_text else 'an object'}."
    )
    draft.set(call, "arguments", as_text(arguments) if in_text else arguments, how)


@named_fix("reshape", "Put the call into the shape that the provider wants")
def reshape(draft: Draft, call: PieceIndex) -> None:
    if right := draft.transcript.format.reshaped_call(draft.node(call)):
        draft.replace(call, right.node, right.how)


@dataclass(frozen=True)
class MistypedArguments(LocalCheck):
    rule = BAD_ARGUMENTS
    reach = Reach.ANY_REQUEST

    optional: bool = False

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        wanted = t.format.arguments_type
        if wanted is None or set(map(type, values := t.column(CALL, "arguments"))) <= {wanted}:
            return
        noun, cause = (
            ("a string", "The client probably parsed them and sent the object back.")
            if wanted is str
            else ("an object", "The model's JSON probably failed to parse, and the raw text was stored.")
        )
        for call, value in zip(t.calls, values, strict=True):
            is_allowed = isinstance(value, wanted) or (self.optional and value is None)
            if not is_allowed and t.format.takes_json(t.nodes[call]):
                yield Fault(call, f"The arguments of the {label(t, call)} are not {noun}.", [convert], cause)


class MisshapenCalls(LocalCheck):
    rule = BAD_ARGUMENTS

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for call, right in t.picked(CALL, t.format.reshaped_call):
            text = f"The name and arguments of the {label(t, call)} {right.flaw}."
            yield Fault(call, text, [reshape], "A framework's own form of a call was probably sent as it is.")


class UnparsableArguments(LocalCheck):
    rule = BAD_ARGUMENTS

    def suits(self, fmt: Format) -> bool:
        return fmt.arguments_type is not dict

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        if are_json(values := t.column(CALL, "arguments")):
            return
        for call, value in zip(t.calls, values, strict=True):
            if isinstance(value, str) and not is_json(value) and t.format.takes_json(t.nodes[call]):
                text = f"The arguments of the {label(t, call)} are not JSON"
                yield Fault(call, f"{text}, which vLLM, llama.cpp and some gateways refuse.", [convert], _cause(value))


def _cause(arguments: str) -> str:
    if not arguments.strip():
        return "The tool probably takes no arguments, so the stream sent none."
    if re.search(r"}\s*{", arguments):
        return "The streamed chunks of parallel calls were probably joined into one call."
    return "The model's output was probably cut off, or was not valid JSON to begin with."
