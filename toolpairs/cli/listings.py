"""Findings, changes and diffs, as the commands print them."""

from collections.abc import Iterable

from toolpairs.core.words import joined
from toolpairs.diagnosis.findings import Finding
from toolpairs.documents import Source
from toolpairs.repair.revision import Change

from .terminal import say

_MOST_LISTED = 40


def _place(source: Source, index: int | None, path: str) -> str:
    return f"line {source.lines[index]}, message {index}" if source.lines and index is not None else path


def show_findings(source: Source | None, findings: list[Finding], *, err: bool = False) -> None:
    explained = set()
    for finding in sorted(findings, key=lambda finding: finding.severity)[:_MOST_LISTED]:
        place = _place(source, finding.index, finding.path) if source else finding.path
        say("  ", (f"{finding.severity:<8}", finding.severity), (finding.rule, "strong"), f" at {place}", err=err)
        say(f"          {finding.text}", err=err)
        if (finding.rule, finding.cause) not in explained:
            explained.add((finding.rule, finding.cause))
            for label, text in ((finding.cause_title, finding.cause), ("The provider's wording", finding.answer)):
                if text:
                    say((f"          {label}: {text}", "soft"), err=err)
    if len(findings) > _MOST_LISTED:
        say((f"  and {len(findings) - _MOST_LISTED:,} more; `toolpairs check --json` lists them all", "soft"), err=err)


def show_changes(source: Source, changes: list[Change]) -> None:
    for change in changes:
        place = _place(source, change.index, change.path)
        say(f"  {change.action:<7} {joined(': ', place, change.reason)} ", (f"({change.rule})", "soft"), err=True)


def show_diff(title: str, lines: Iterable[str]) -> None:
    say((f"--- {title}", "strong"))
    say((f"+++ {title}, fixed", "strong"))
    for line in lines:
        say((line, {"+": "added", "-": "removed", "@": "soft"}.get(line[0], "")))
