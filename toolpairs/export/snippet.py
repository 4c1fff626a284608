"""The code that applies the same fix to the real transcript."""

import json
import re
import shlex
from typing import Any, NamedTuple

from toolpairs.api.checking import fix
from toolpairs.core.errors import ToolpairsError
from toolpairs.diagnosis.findings import Diagnosis
from toolpairs.documents import Source
from toolpairs.documents.lines import LineLog
from toolpairs.formats.openai_chat import FORMAT as CHAT
from toolpairs.formats.recognition import USUAL_HOMES
from toolpairs.providers.wordings import readable
from toolpairs.repair.choices import open_calls
from toolpairs.repair.strategies import RECOVER
from toolpairs.rules.dangling_call import GIVE_RESULT

from .handover import Handover
from .outcome import Outcome
from .plan import Plan


class Snippet(NamedTuple):
    language: str
    code: str


def error_text(source: Source, plan: Plan) -> str:
    """An error may quote the transcript, so a redacted one gets only the provider's stock wording."""
    error = source.diagnosis(plan.options).target.error
    if not plan.redact:
        return source.options(plan.options).error or ""
    if not (error and error.wordings):
        return ""
    stock = {"N": str(error.index or 0), "M": "0", "KEY": error.key or "KEY", "ID": ", ".join(error.call_ids) or "ID"}
    return re.sub(r"\b(?:N|M|KEY|ID)\b", lambda word: stock[word[0]], readable(error.wordings[0]))


def snippet(handover: Handover) -> Snippet | None:
    """Return the code that does the same to the real transcript, if some does."""
    plan, t = handover.plan, handover.repair.before.transcript
    arguments = _arguments(handover.outcome, plan)
    if (plan.redact and "results" in arguments) or any(own.action == "restored" for own in handover.outcome.changes):
        return None
    if isinstance(handover.document, LineLog) or handover.document.is_read_only:
        has_choices = "choices" in arguments or plan.choices.keys() - {handover.source.key}
        return None if has_choices else _command(arguments | ({"redact": True} if plan.redact else {}))
    name = "request" if t.home and t.home in USUAL_HOMES else "messages"
    if not handover.repair.before.target.is_sent and not _gives_the_same(handover, name, arguments):
        return None
    given = "".join(f"\n    {key}={_python(value)}," for key, value in arguments.items())
    call = f"toolpairs.fix(\n    {name},{given}\n)" if given else f"toolpairs.fix({name})"
    return Snippet("python", f"import toolpairs\n\n{name} = {call}.data\n")


def _gives_the_same(handover: Handover, name: str, arguments: dict[str, Any]) -> bool:
    """The library takes a row of training data for a request, for which there are more rules."""
    before, after = handover.repair.before.transcript, handover.repair.transcript
    try:
        fixed = fix(before.data if name == "request" else before.messages, **arguments).data
    except ToolpairsError:
        return False
    return bool(fixed == (after.data if name == "request" else after.messages))


def _command(arguments: dict[str, Any]) -> Snippet:
    words = ["toolpairs", "fix", "FILE"]
    for key, value in arguments.items():
        if isinstance(value, dict):
            words += [f"--result={call_id}={text}" for call_id, text in value.items()]
        else:
            words.append(f"--{key.replace('_', '-')}{'' if value is True else f'={value}'}")
    return Snippet("sh", shlex.join(words) + "\n")


def _arguments(outcome: Outcome, plan: Plan) -> dict[str, Any]:
    before, source = outcome.checked().before, outcome.source
    target, choices = before.target, plan.choices_for(source)
    arguments = {
        "strategy": plan.strategy != RECOVER.name and plan.strategy,
        "provider": target.is_sent and target.provider,
        "model": target.model != before.transcript.model and target.model,
        "error": target.error and error_text(source, plan),
        "strict": target.strict,
        "results": {
            _name_of_call(before, own): text for own, (name, text) in choices.items() if name == GIVE_RESULT.name
        },
        "choices": {own: name for own, (name, _) in choices.items() if name != GIVE_RESULT.name},
        "to": plan.to_chat and CHAT.name,
        **({f"keep_{plan.budget.unit}": plan.budget.size} if plan.budget and not source.is_beside else {}),
    }
    return {key: value for key, value in arguments.items() if value}


def _name_of_call(diagnosis: Diagnosis, finding_id: str) -> str:
    call_id = diagnosis.transcript.ids[diagnosis.found_by_id[finding_id].fault.piece]
    return call_id if call_id and len(list(open_calls(diagnosis, call_id))) == 1 else finding_id


def _python(value: object) -> str:
    """JSON is Python too, and has the usual quotes, as long as it holds only printable text."""
    is_plain = not isinstance(value, bool) and "\\" not in repr(value)
    return json.dumps(value, ensure_ascii=False) if is_plain else repr(value)
