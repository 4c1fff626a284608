"""Half a pair of a tool that the provider runs."""

from collections.abc import Iterator

from toolpairs.core.pieces import SERVER_RESULT, USER, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Rule, named_fix
from .shared.calls import label
from .shared.examples import TEXT, claude_says

SEARCH = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "rain in Oslo"}}
_PAGE = {"type": "web_search_result", "url": "https://example.com/oslo", "title": "Oslo", "encrypted_content": "ZHJ5"}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [_PAGE]}

DANGLING_SERVER_CALL = Rule(
    id="dangling-server-call",
    noun="dangling server call",
    means=("missing result + server + call",),
    sentence="A tool that the provider runs needs its result block before the user speaks again.",
    default_fix="Drops the call, since only the provider can answer it.",
    example=Example("anthropic", claude_says(TEXT, SEARCH)),
)
ORPHAN_SERVER_RESULT = Rule(
    id="orphan-server-result",
    noun="orphan server result",
    means=("missing call + server + result", "unknown id + server + result"),
    sentence="The result of a tool that the provider runs needs its call block before it.",
    default_fix="Drops the result, since only the provider can make the call.",
    example=Example("anthropic", claude_says(FOUND, TEXT | {"text": "No, it stays dry."})),
)
RULES = [DANGLING_SERVER_CALL, ORPHAN_SERVER_RESULT]


@named_fix("drop", "Drop the call")
def drop_call(draft: Draft, call: PieceIndex) -> None:
    draft.drop(call, "Dropped a server call that was never answered.")


@named_fix("drop", "Drop the result")
def drop_result(draft: Draft, result: PieceIndex) -> None:
    draft.drop(result, "Dropped a server result whose call is lost.")


class DanglingServerCalls(Check):
    rule = DANGLING_SERVER_CALL

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        last_user = t.kinds.rfind(USER)
        for call in context.pairing.open_server_calls:
            if call < last_user:
                text = f"The server {label(t, call)} has no result, and user content has ended its turn."
                yield Fault(call, text, [drop_call], "A paused turn (pause_turn) was probably treated as finished.")


class OrphanServerResults(Check):
    rule = ORPHAN_SERVER_RESULT

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for result in t.where(SERVER_RESULT):
            if result not in context.pairing.server_pairs:
                text = f"The server result {quoted(t.ids[result])} has no server call before it."
                cause = "The client probably filters out the block types that it doesn't know."
                yield Fault(result, text, [drop_result], cause)
