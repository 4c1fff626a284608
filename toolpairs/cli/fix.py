"""`toolpairs fix`."""

from itertools import chain
from typing import Any

import click

from toolpairs.core.errors import UsageError
from toolpairs.core.progress import doing
from toolpairs.core.words import counted
from toolpairs.diagnosis.verdict import errors_in, lacks, read_against
from toolpairs.documents import Unread
from toolpairs.export.account import Account
from toolpairs.export.diff import Diff
from toolpairs.export.outcome import Outcome, export
from toolpairs.export.survey import Tally

from .inputs import open_input
from .listings import show_changes, show_diff, show_findings
from .options import FILE, export_options, plan_of
from .output import is_input, is_standard_output, write_output
from .terminal import say


@click.command(help=f"Repair a file, in its own format. FILE is {FILE}.")
@export_options
@click.option("--diff", is_flag=True, help="print the changes as a diff of the JSON, in place of the file")
@click.option(
    "-o", "--output", metavar="OUT", help="where to write (default: standard output); replacing FILE keeps a backup"
)
@doing("Repairing")
def command(file: str, output: str | None, diff: bool, **given: Any) -> int:
    if diff and output and is_standard_output(output):
        raise UsageError("With --diff, standard output has the diff. Give -o a file.")
    document, tally = open_input(file), Tally()
    if document.is_read_only and is_input(output, file):
        raise UsageError(f"Only the history is written, so it can't replace this {document.kind}. Give -o a new file.")
    plan = plan_of(document, **given)

    def tell(outcome: Outcome | Unread) -> None:
        tally[outcome.state] += 1
        if isinstance(outcome, Unread):
            say((outcome.reason, "warning"), err=True)
        elif not outcome.repair:
            fate = "left out" if outcome.source.is_elided else "left as it is"
            say((f"{outcome.source.label}: {outcome.refusal} It is {fate}.", "warning"), err=True)
        else:
            if outcome.state != "sound" or outcome.repair.omitted or outcome.changes or not document.has_rows:
                _show(outcome)
            if diff and (outcome.repair.is_changed or outcome.asides):
                # What was masked or left out is only named, since its old value may be a key.
                asides = (f"@@ {change} @@" for change in outcome.asides)
                show_diff(outcome.source.label, chain(asides, Diff(outcome.repair).lines()))

    if plan.redact:
        say("All content is redacted. The changes are those made after that.", err=True)
    chunks = export(document, plan, tell)
    if diff and not output:
        for _ in chunks:
            pass
    elif document.is_streamed:
        write_output(output, chunks, source=file)
    elif (whole := list(chunks)) and tally.has_verdicts():  # so that a refusal leaves no output behind
        write_output(output, whole, source=file)
    if tally.total() > 1:
        say((tally.sentence(), "strong"), err=True)
    return tally.exit_status()


def _show(outcome: Outcome) -> None:
    before, left = outcome.checked().before, errors_in(outcome.findings)
    say((outcome.source.label, "strong"), f": {Account(outcome).recap()}", err=True)
    if missing := lacks(before):
        say((missing, "warning"), err=True)
    if before.target.error and not (reading := read_against(before)).finding:
        say((reading.text, "warning"), err=True)
    show_changes(outcome.source, outcome.changes)
    say((f"{counted(len(left), 'error')} left:", "error") if left else ("No known rule is broken.", "sound"), err=True)
    show_findings(None, left, err=True)
