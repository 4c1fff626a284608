"""`toolpairs report`."""

from typing import Any

import click

from toolpairs.core.progress import doing
from toolpairs.export.handover import Handover
from toolpairs.export.report import CONTENTS, CONTENTS_REDACTED, build_report

from .inputs import open_input, pick
from .options import FILE, export_options, plan_of
from .output import is_standard_output, write_output
from .terminal import say, say_lines


@click.command(help=f"Write one HTML file that opens offline. FILE is {FILE}.")
@export_options
@click.option("--keep-keys", is_flag=True, help="don't mask what looks like a key or a password")
@click.option("-o", "--output", metavar="OUT.html", required=True, help="where to write")
def command(file: str, output: str, **given: Any) -> int:
    plan = plan_of(document := open_input(file), **given)
    with doing("Repairing"):
        handover = Handover(document, pick(document, plan.options), plan)
    with doing("Making the report"):
        report = build_report(handover)
    contents = CONTENTS_REDACTED if plan.redact else f"{CONTENTS} --redact keeps only the structure."
    say(f"The report: {contents}", err=True)
    if report.masked:
        say((f"{report.masked} --keep-keys leaves them in.", "warning"), err=True)
    write_output(output, [report.html], source=file)
    if not is_standard_output(output):
        say_lines(report.summary)
    return int(report.has_errors)
