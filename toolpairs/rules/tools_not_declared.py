"""A history that uses tools which the request does not define."""

from collections.abc import Iterator

from toolpairs.core.marks import UNDECLARED_TOOL
from toolpairs.core.nodes import ABSENT, Node, objects
from toolpairs.core.pieces import RESULT, USER, PieceIndex
from toolpairs.core.words import quoted
from toolpairs.formats.content import Tool
from toolpairs.transcript.draft import Draft

from .base import Check, Context, Example, Fault, Fix, Rule, named_fix
from .shared.calls import label
from .shared.examples import ASK, FORECAST, LOOK_UP, bedrock, claude, put

TOOLS_NOT_DECLARED = Rule(
    id="tools-not-declared",
    noun="undeclared tool",
    means=("missing tools",),
    sentence=(
        "Bedrock wants `toolConfig` whenever the history uses tools, and Anthropic the definition of a "
        "pending server tool."
    ),
    default_fix="Adds placeholder definitions for Bedrock. A server tool has to be restored by hand.",
    example=Example("bedrock", put(bedrock(ASK, LOOK_UP, FORECAST), "toolConfig", to=ABSENT)),
    other_examples=(
        Example("anthropic", put(claude(ASK, LOOK_UP, FORECAST), "messages", 2, "content", 0, "status", to="running")),
    ),
)
RULES = [TOOLS_NOT_DECLARED]


@named_fix("declare", "Add placeholder definitions")
def declare(draft: Draft, piece: PieceIndex) -> None:
    t = draft.transcript
    if names := list(dict.fromkeys(filter(None, map(t.name, t.calls)))):
        tools = [Tool(name, UNDECLARED_TOOL, {"type": "object", "properties": {}}) for name in names]
        draft.body = t.format.with_setting(draft.body, "tools", t.format.new_tools(tools))
        listed = ", ".join(map(quoted, names))
        draft.note("changed", piece, f"Added placeholder definitions to `toolConfig` for {listed}.")


def add_tool(tool: Node) -> Fix:
    def apply(draft: Draft, piece: PieceIndex) -> None:
        fmt = draft.transcript.format
        draft.body = fmt.with_setting(draft.body, "tools", [*objects(fmt.setting(draft.body, "tools")), tool])
        draft.note("changed", piece, f"Added the tool {fmt.sort_of(tool)} to the request.")

    return Fix("declare", "Declare the tool", apply)


class NoToolsDeclared(Check):
    rule = TOOLS_NOT_DECLARED

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        if t.body and not t.setting("tools"):
            for piece in t.calls[:1] or t.where(RESULT)[:1]:
                cause = "A follow-up request, such as a summary, was probably sent without the tools."
                yield Fault(piece, "The history uses tools, but the request has no `toolConfig`.", [declare], cause)


class UndeclaredServerTools(Check):
    rule = TOOLS_NOT_DECLARED

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        last_user = t.kinds.rfind(USER)
        for call in context.pairing.open_server_calls:
            # Code execution declares one tool and calls several, such as bash_code_execution.
            is_declared = any(tool in t.name(call) or t.name(call) in tool for tool in t.declared_tools)
            if t.body and call > last_user and t.format.needs_definition(t.nodes[call]) and not is_declared:
                text = f"The pending server {label(t, call)} uses a tool that `tools` lacks. Restore its definition."
                yield Fault(call, text)


class RunningWithoutWait(Check):
    rule = TOOLS_NOT_DECLARED

    def faults(self, context: Context) -> Iterator[Fault]:
        t = context.transcript
        for result, tool in t.picked(RESULT, t.format.waiting_tool)[:1]:
            if t.body and (sort := t.format.sort_of(tool)) not in {own.kind for own in t.tools}:
                text = f"This result says that its call is still running, which needs the tool {sort}."
                yield Fault(result, text, [add_tool(tool)])
