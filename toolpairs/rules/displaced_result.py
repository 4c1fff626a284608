"""A result that is there, but not right after its call."""

import re
from collections.abc import Iterator

from toolpairs.core.pieces import ASSISTANT, CALL, MALFORMED, NEUTRAL, REASONING, RESULT, SYSTEM, USER, PieceIndex
from toolpairs.formats import Format
from toolpairs.formats.conversation import user
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Rule, Stage, named_fix
from .shared.calls import drop_step, label
from .shared.examples import ASK, FORECAST, LOOK_UP, REPLY, SONNET, TEXT, bedrock, chat, claude, insert, responses
from .shared.turns import STREAMED_APART, is_injected, merge_or_bridge, move, results_behind_content

DISPLACED_RESULT = Rule(
    id="displaced-result",
    noun="displaced result",
    means=("misplaced result", "misplaced call + result"),
    sentence="A result must come right after its call, with no other message between.",
    default_fix="Moves the result to its call.",
    example=Example("openai", chat(ASK, LOOK_UP, user("Hello?"), FORECAST)),
    stage=Stage.PAIRS,
    badge="displaced",
    is_pairing=True,
    reported_as=("dangling-call", "orphan-result", "result-not-first"),
    corrections={
        "dangling-call": "The error calls the result missing, but it is there: it is displaced.",
        "orphan-result": "The error calls the call missing, but it is there: the result is displaced.",
    },
    has_own_wording=False,
    other_examples=(
        Example("anthropic", claude(ASK, LOOK_UP, user("Hello?"), REPLY, FORECAST)),
        Example("openai-responses", responses(ASK, FORECAST, LOOK_UP)),
    ),
)
RESULT_NOT_FIRST = Rule(
    id="result-not-first",
    noun="late-placed result",
    means=("missing result + first",),
    sentence="Claude wants the results first in their turn, before any text or image.",
    default_fix="Puts the results first.",
    example=Example(
        "anthropic",
        insert(claude(ASK, LOOK_UP, FORECAST), "messages", 2, "content", at=0, item=TEXT | {"text": "Be brief."}),
    ),
    stage=Stage.PAIRS,
    is_pairing=True,
    reported_as=("dangling-call",),
    corrections={"dangling-call": "The error calls the result missing, but it is there, behind other content."},
    has_own_wording=False,
    other_examples=(
        Example(
            "bedrock",
            insert(
                bedrock(ASK, LOOK_UP, FORECAST, modelId=SONNET),
                "messages",
                2,
                "content",
                at=0,
                item={"text": "Be brief."},
            ),
        ),
    ),
)
RULES = [DISPLACED_RESULT, RESULT_NOT_FIRST]

_USER_TURN = re.compile(f"[{USER}{RESULT}{MALFORMED}]*+")
_REPLY_BEFORE_RESULTS = f"(?<={CALL})[{ASSISTANT}{REASONING}]++(?={RESULT})"
_RESULTS_BEHIND_TEXT = f"(?<![{USER}{SYSTEM}])[{USER}{SYSTEM}]++{RESULT}[{USER}{SYSTEM}{RESULT}]*+"
_NOTE_IN_FRONT = "A note was probably put in front of the results."


@named_fix("move", "Move it to its call")
def move_home(draft: Draft, result: PieceIndex) -> None:
    draft.answers[draft.pairing.displaced[result]] = result
    draft.movers[result] = draft.rule


@named_fix("keep", "Keep it under a placeholder call, and mark the call's outcome unknown")
def keep_apart(draft: Draft, result: PieceIndex) -> None:
    draft.answers[draft.pairing.displaced[result]] = None
    draft.kept_results.append(result)


@named_fix("drop", "Drop it, and mark the call's outcome unknown")
def drop(draft: Draft, result: PieceIndex) -> None:
    _drop(draft, result)
    draft.answers[draft.pairing.displaced[result]] = None


@named_fix("drop-message", "Drop it with its call's whole message")
def drop_message(draft: Draft, result: PieceIndex) -> None:
    _drop(draft, result)
    drop_step(draft, draft.pairing.displaced[result])


def _drop(draft: Draft, result: PieceIndex) -> None:
    draft.drop(result, "Dropped a result that is not right after its call.")


def _is_behind_text(context: Context, result: PieceIndex, call: PieceIndex) -> bool:
    """Where user messages merge into one turn, a result behind user content is in the right turn but not first."""
    t, start = context.transcript, context.pairing.batch_at[call].turn_end
    return t.format.results_open_the_turn and call < result and bool(_USER_TURN.fullmatch(t.kinds, start, result))


class DisplacedResults(Check):
    rule = DISPLACED_RESULT

    def faults(self, context: Context) -> Iterator[Fault]:
        for result, call in sorted(context.pairing.displaced.items()):
            # A result from before a user message may answer an older call that had the same id.
            if result < call and context.transcript.kinds.find(USER, result, call) >= 0:
                yield Fault(result, fixes=(keep_apart, move_home, drop, drop_message))
            elif not _is_behind_text(context, result, call):
                yield Fault(result, fixes=(move_home, drop, drop_message))

    def words(self, context: Context, fault: Fault) -> tuple[str, str]:
        t, result = context.transcript, fault.piece
        call = context.pairing.displaced[result]
        where = "before" if result < call else "not right after"
        return f"The {label(t, result)} is {where} its call in message {t.owners[call]}.", _cause(context, result, call)


def _who_spoke(context: Context, piece: PieceIndex) -> str:
    if is_injected(context.transcript, piece):
        return "The app probably injected a message of its own while the tool was running."
    return "A user message probably arrived while the tool was running."


def _cause(context: Context, result: PieceIndex, call: PieceIndex) -> str:
    kinds = context.transcript.kinds
    if result < call:
        return "The result was probably stored before the assistant's message was."
    if (spoken := kinds.find(USER, call, result)) >= 0:
        return _who_spoke(context, PieceIndex(spoken))
    if kinds.find(SYSTEM, call, result) >= 0:
        return "A system message was probably injected while the tool was running."
    if kinds.find(CALL, context.pairing.batch_at[call].turn_end, result) >= 0:
        return "Parallel calls were probably stored as separate messages."
    if kinds[result - 1] in RESULT + NEUTRAL:
        return "The results of parallel calls were probably stored as separate messages."
    return "The assistant's text was probably stored as its own message, after its calls."


class TurnBeforeResults(Check):
    rule = DISPLACED_RESULT
    stage = Stage.CONTENT

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for piece in t.search(_REPLY_BEFORE_RESULTS):
            if t.opens_message(piece) and t.format.merges_turns:
                text = "This turn stands between calls and their results."
                yield Fault(piece, text, [merge_or_bridge], STREAMED_APART)


class DistantResults(Check):
    """For a host that wants results right after their calls, in a format that lets them stand anywhere."""

    rule = DISPLACED_RESULT
    stage = Stage.CONTENT

    def faults(self, context: Context) -> Iterator[Fault]:
        t, pairing = context.transcript, context.pairing
        for result, call in sorted(pairing.distant.items()):
            if (batch := pairing.batch_at[call]) is not pairing.batch_at.get(result):
                end = batch.run[-1] if batch.run else PieceIndex(batch.turn_end - 1)
                text = f"The {label(t, result)} is not right after its call in message {t.owners[call]}."
                fixes = [move([result], end, "Moved the result to right after its call.")]
                yield Fault(result, text, fixes, _cause(context, result, call))


class ResultsLeftToSort(Check):
    """Results that pair only if the framework moves them before it sends the history."""

    rule = DISPLACED_RESULT
    stage = Stage.CONTENT

    def suits(self, fmt: Format) -> bool:
        return fmt.sorts_results_first

    def faults(self, context: Context) -> Iterator[Fault]:
        t, pairing = context.transcript, context.pairing
        for stretch in t.stretches(_RESULTS_BEHIND_TEXT):
            if results := [piece for piece in stretch if piece in pairing.paired]:
                first, who = results[0], "An agent sorts that out, but a direct request to the model doesn't."
                fixes = [move(results, PieceIndex(stretch.start - 1), "Moved the result to right after its call.")]
                cause = _cause(context, first, pairing.paired[first])
                yield Fault(first, f"The {label(t, first)} stands behind other content. {who}", fixes, cause)


class ResultsBehindText(Check):
    """In a format whose results must open the turn, pairing finds these as displaced."""

    rule = RESULT_NOT_FIRST

    def suits(self, fmt: Format) -> bool:
        return fmt.results_open_the_turn

    def faults(self, context: Context) -> Iterator[Fault]:
        for result, call in sorted(context.pairing.displaced.items()):
            if _is_behind_text(context, result, call):
                yield Fault(result, fixes=(move_home, drop, drop_message))

    def words(self, context: Context, fault: Fault) -> tuple[str, str]:
        t = context.transcript
        before = PieceIndex(max(t.kinds.rfind(USER, 0, fault.piece), 0))
        cause = _NOTE_IN_FRONT if t.owners[before] == t.owners[fault.piece] else _who_spoke(context, before)
        return f"The {label(t, fault.piece)} comes after other content in its turn.", cause


class ResultsNotFirst(Check):
    """The same, in a format that pairs them all the same."""

    rule = RESULT_NOT_FIRST
    stage = Stage.CONTENT

    def faults(self, context: Context) -> Iterator[Fault]:
        for result, reorder in results_behind_content(context.transcript):
            yield Fault(result, "This result comes after other content in its message.", [reorder], _NOTE_IN_FRONT)
