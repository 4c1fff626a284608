"""`toolpairs replay`."""

from typing import Any

import click

from toolpairs.apis import CHAT
from toolpairs.core.errors import ReplayError, UsageError
from toolpairs.core.progress import doing
from toolpairs.core.words import counted
from toolpairs.diagnosis.verdict import read_against
from toolpairs.replay.endpoints import endpoint
from toolpairs.replay.requests import ANSWER_TOKENS, ORIGINAL, Replay, api_of, summary

from .inputs import open_input, pick
from .listings import show_findings
from .options import FILE, export_options, plan_of
from .terminal import say, say_lines


@click.command(help=f"Send the original and the fixed transcript to an endpoint. FILE is {FILE}.")
@export_options
@click.option("--base-url", metavar="URL", help="default: the API's own variable, or else the provider's address")
@click.option("--max-tokens", type=int, metavar="N", help=f"the longest answer (default: {ANSWER_TOKENS})")
@click.option("--stream", is_flag=True, help="print the answer as it arrives")
def command(file: str, base_url: str | None, max_tokens: int | None, stream: bool, **given: Any) -> int:
    plan = plan_of(document := open_input(file), **given)
    source = pick(plan.shown(document), plan.options)
    target = source.diagnosis(plan.options).target
    if not target.model:
        raise UsageError("The file names no model. Give one with --model.")
    api = api_of(target, to_chat=plan.to_chat, has_address=bool(base_url))
    config = endpoint(base_url, provider=target.provider, api=api)
    with doing("Preparing the requests"):
        replay = Replay(source, plan, api, config.base_url or "", target.model)
    requests = counted(len(replay.bodies), f"{api.format.title} request")
    say(f"Sending about {replay.tokens:,} tokens, in {requests}, to {config.base_url}", err=True)
    for note in replay.notes:
        say((note, "soft"), err=True)
    for title in replay.bodies:
        say((title, "strong"))
        reply = replay.send(title, config, max_tokens or ANSWER_TOKENS, say_lines if stream else None)
        if reply.answer:
            say_lines("\n" if stream else f"{reply.answer.text}\n")
            for line in summary(reply.answer):
                say((line, "soft"))
        elif isinstance(reply.error, ReplayError):
            _show_refusal(replay, title, reply.error)
        elif reply.error:
            raise reply.error
    return int(reply.answer is None)


def _show_refusal(replay: Replay, title: str, error: ReplayError) -> None:
    say((str(error), "error"))
    say_lines(f"{error.body[:2000].strip()}\n" if error.body else "")
    if error.status == 404 and replay.api is not CHAT:
        say(("If that server speaks only OpenAI Chat, add --to openai-chat.", "warning"))
    if title == ORIGINAL and (diagnosis := replay.explain(error.body)):
        say((reading := read_against(diagnosis)).text)
        show_findings(replay.source, [reading.finding] if reading.finding else [])
