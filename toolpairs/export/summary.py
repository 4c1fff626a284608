"""A summary for a ticket."""

import re

from toolpairs.core.words import joined
from toolpairs.diagnosis.verdict import lacks, overview, verdict

from .handover import Handover

_MOST_LISTED = 10


def markdown(handover: Handover) -> str:
    """Anything from the transcript stands in a code span, where no renderer follows a link or runs a tag."""
    repair, account, plan = handover.repair, handover.account, handover.plan
    findings = sorted(repair.before.findings, key=lambda finding: finding.severity != "error")
    lines = [
        joined(" ", f"**{verdict(repair.before)}**", lacks(repair.before)),
        "",
        _code(joined(" · ", handover.scope, overview(repair.before))),
        "",
    ]
    lines += [
        f"- {f.severity} {f.rule} at {_code(f.path)}: {_code(f'{f.text} {f.cause}'.rstrip())}"
        for f in findings[:_MOST_LISTED]
    ]
    if len(findings) > _MOST_LISTED:
        lines.append(f"- and {len(findings) - _MOST_LISTED:,} more")
    if findings:
        lines.append("")
    recap = _code(account.recap()) if account.omitted else account.recap()
    return "\n".join([*lines, f"After `{plan.strategy}`: {recap} {account.remains()}\n"])


def _code(text: str) -> str:
    return "`" + re.sub(r"[`\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text) + "`"
