"""A result whose content has the wrong type."""

from collections.abc import Iterator

from toolpairs.core.pieces import RESULT, PieceIndex
from toolpairs.formats.content import Media
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .base import Example, Fault, LocalCheck, Rule, named_fix
from .shared.calls import unflag
from .shared.examples import ASK, FORECAST, LOOK_UP, bedrock, chat, claude, gemini, put, responses

BAD_RESULT = Rule(
    id="bad-result",
    noun="bad result",
    means=("mistyped result", "mistyped content + result", "mistyped + content"),
    sentence="A result's content must have the type that the provider expects.",
    default_fix="Wraps it, or sends it as text.",
    example=Example(
        "gemini",
        put(gemini(ASK, LOOK_UP, FORECAST), "contents", 2, "parts", 0, "functionResponse", "response", to="Dry, 12 °C"),
    ),
    other_examples=(
        Example("openai", put(chat(ASK, LOOK_UP, FORECAST), "messages", 2, "content", to={"celsius": 12})),
        Example("openai-responses", put(responses(ASK, LOOK_UP, FORECAST), "input", 2, "output", to={"celsius": 12})),
        Example(
            "anthropic", put(claude(ASK, LOOK_UP, FORECAST), "messages", 2, "content", 0, "content", to={"celsius": 12})
        ),
        Example(
            "bedrock",
            put(
                bedrock(ASK, LOOK_UP, FORECAST), "messages", 2, "content", 0, "toolResult", "content", to=[{"json": 12}]
            ),
        ),
    ),
)
RULES = [BAD_RESULT]


@named_fix("convert", "Convert the content")
def convert(draft: Draft, result: PieceIndex) -> None:
    if right := draft.transcript.format.reshaped_result(draft.node(result)):
        draft.replace(result, right.node, right.how)


class MistypedResults(LocalCheck):
    rule = BAD_RESULT

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        if set(map(type, t.column(RESULT, "content"))) <= {t.format.plain_result_type}:
            return
        for result, right in t.picked(RESULT, t.format.reshaped_result):
            yield Fault(result, right.flaw, [convert], "The tool's return value was probably passed on as it was.")


class MediaInErrors(LocalCheck):
    rule = BAD_RESULT

    def faults_in(self, t: Transcript) -> Iterator[Fault]:
        for result, _ in t.picked(RESULT, t.format.failed):
            if any(isinstance(item, Media) for item in t.content(result)):
                how = "Said in words that the tool failed, in place of the flag, so that the media can stay."
                yield Fault(result, "This result is marked as an error but holds more than text.", [unflag(how)])
