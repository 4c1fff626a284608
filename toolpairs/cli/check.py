"""`toolpairs check`."""

import json
from itertools import chain, islice
from typing import Any

import click

from toolpairs.core.errors import UsageError
from toolpairs.core.progress import doing
from toolpairs.core.words import GET_THE_REQUEST
from toolpairs.diagnosis.target import Options
from toolpairs.diagnosis.verdict import describe, dismiss, lacks, overview, read_against, verdict
from toolpairs.documents import Unread
from toolpairs.export.survey import Checked, Survey
from toolpairs.providers.error_text import read_error
from toolpairs.rules import RULES

from .inputs import entries_in, is_folder
from .listings import show_findings
from .options import FILE, target_options
from .terminal import say

_STYLES = {"sound": "sound", "broken": "error", "can't tell": "warning"}


@click.command(help=f"Say what a provider would refuse. A PATH is a folder, or {FILE}.")
@click.argument("paths", nargs=-1, metavar="PATH...")
@target_options
@click.option("--json", "as_json", is_flag=True, help="print one line of JSON for each transcript")
@doing("Checking")
def command(paths: tuple[str, ...], as_json: bool, **target: Any) -> int:
    options = Options(**target)
    if not paths:
        return _explain(options.error)
    entries = entries_in(paths)
    first = list(islice(entries, 2))
    is_many = len(first) > 1 or is_folder(paths[0])
    survey = Survey(options, is_many=is_many)
    for checked in survey.check(chain(first, entries)):
        if isinstance(checked, Unread):
            say((checked.reason, "warning"), err=True)
        elif as_json:
            say(json.dumps(checked.record()))
        elif not checked.diagnosis.is_sound or checked.holds_the_error or not is_many:
            _show(checked)
    if is_many:
        say((survey.tally.sentence(), "strong"), err=as_json)
    if options.error and not survey.error:
        say((dismiss(options.error), "warning"), err=as_json)
    elif survey.seeks_ids:
        say((survey.whereabouts(), "strong"), err=as_json)
    return survey.tally.exit_status()


def _explain(text: str | None) -> int:
    if not text:
        raise UsageError("Give a file or a folder to check, or at least --error.")
    if not (error := read_error(text)):
        say(dismiss(text))
        return 0
    say(describe(error))
    rule = f"{RULES[error.rule].sentence} " if error.rule else ""
    say(rule, "Give the request too, to see where; the app shows how to capture it.")
    return 1


def _show(checked: Checked) -> None:
    source, diagnosis, _ = checked
    say((source.label, "strong"), (f" · {overview(diagnosis)}", "soft"))
    say((verdict(diagnosis), _STYLES[diagnosis.state]))
    if source.step and source.step.previous:
        say(source.step.sentence())
    if missing := lacks(diagnosis):
        say((missing, "warning"))
    for doubt in diagnosis.doubts[:5]:
        line = f"line {source.lines[doubt.message]}, " if source.lines and doubt.message is not None else ""
        say(f"  {line}{doubt}")
    if diagnosis.doubts:
        say((GET_THE_REQUEST, "soft"))
    if diagnosis.target.error:
        say(read_against(diagnosis).text)
    show_findings(source, diagnosis.findings)
