"""The rows, counts and verdict that a page draws describe the bytes that its button serves."""

import json
import re
from dataclasses import replace

import pytest

from tests.conversations import EVERY_FORMAT, LOGS, ROUNDS, damaged, render, render_log, seeded
from tests.documents.files import jsonl
from toolpairs.core.marks import NO_RESULT
from toolpairs.diagnosis.target import Options
from toolpairs.documents import open_bytes
from toolpairs.export.plan import Plan
from toolpairs.export.snippet import snippet
from toolpairs.repair.choices import Choice, compatible, offers
from toolpairs.repair.strategies import STRATEGIES
from toolpairs.repair.trim import Budget
from toolpairs.timeline.steps import Steps
from toolpairs.ui.case import Case
from toolpairs.ui.files import File
from toolpairs.ui.timeline import Cursor


def some_file(rng, name):
    scripts = [damaged(rng, ids=rng.random() < 0.3) for _ in range(1 if name in LOGS else rng.choice([1, 1, 3]))]
    if name in LOGS:
        return scripts, render_log(scripts[0], name)
    bodies = [render(script, name) for script in scripts]
    return scripts, jsonl(*({"label": "row", "chat": body} for body in bodies) if len(bodies) > 1 else bodies)


def some_plan(rng, source):
    diagnosis = source.diagnosis(Options())
    choices = {
        key: Choice(rng.choice(fixes).name, "typed 7!")
        for key, found in diagnosis.found_by_id.items()
        if (fixes := offers(diagnosis, found)) and rng.random() < 0.4
    }
    choices = compatible(diagnosis, choices)
    budget = rng.choice([None, None, Budget(rng.randrange(4, 14)), Budget(rng.randrange(40, 160), "tokens")])
    switches = {name: rng.random() < 0.4 for name in ("to_chat", "redact")}
    return Plan(Options(), rng.choice(list(STRATEGIES)), budget, choices={source.key: choices}, **switches)


def cases(name):
    for rng in seeded(ROUNDS):
        scripts, data = some_file(rng, name)
        file = File(open_bytes("input", data))
        plan = some_plan(rng, source := rng.choice(file.sources))
        case = Case(file, source, Cursor(), redact=plan.redact)
        if not case.export(plan).refusal and case.outcome(plan).repair:
            yield scripts, case, plan


def drawn_rows(case, plan):
    payload = json.loads(case.drawing("page", {"column": plan}).json)
    (pane,), table = payload["panes"], payload["table"]
    cells = zip(pane["cells"], pane["indexes"], pane["marks"], strict=True)
    return [(index, table["roles"][cell], table["previews"][cell]) for cell, index, mark in cells if mark in ".acm"]


@pytest.mark.parametrize("name", [*EVERY_FORMAT, *LOGS])
def test_the_page_describes_the_download(name):
    tried = 0
    for scripts, case, plan in cases(name):
        export, after = case.export(plan), case.outcome(plan).repair.after
        (file_name, data), loaded = export.file(), b"".join(case.file.document.written(lambda _: None))
        if not after.transcript.messages:
            continue
        tried += 1

        sources = list(open_bytes(file_name, data).sources())
        own = sources[next(at for at, source in enumerate(case.file.sources) if source is case.real)]
        options = Options(after.target.provider if after.target.is_sent else None, after.target.model)
        again = replace(own, known=replace(own.known, saved=not after.target.is_sent)).diagnosis(options)
        steps, account = Steps(again), export.account

        rows = list(zip(steps.indexes, steps.roles, steps.table[1], strict=True))
        assert sorted(row[1:] for row in rows) == sorted(row[1:] for row in drawn_rows(case, plan))
        assert name in LOGS or rows == drawn_rows(case, plan)  # an agent may read one turn's lines in another order
        assert again.state == after.state
        assert len(sources) == account.states.total() == len(scripts)
        assert ("still-broken" in file_name) == ("Still broken" in account.remains())
        assert again.is_sound or not account.is_sound
        if plan.budget and plan.budget.unit == "messages":
            assert len(again.transcript.messages) <= plan.budget.size
        if plan.redact:
            assert b"!" not in data
        elif account.loss() == "No content lost":
            assert [text for text in re.findall(r"[a-z]+ \d+!", str(loaded)) if text.encode() not in data] == []
        if not plan.budget and "dropped" not in account.tally() and name != "vercel-ui":
            stubs = sum("outcome is unknown" in change.reason for *_, change in account.changes)
            assert data.count(NO_RESULT.encode()) == stubs
        if account.tally() == "No changes" and not (plan.to_chat or plan.redact):
            assert data == loaded
    assert tried > ROUNDS / 3


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_redaction_does_not_move_a_trim(name):
    for _, case, plan in cases(name):
        real = Case(case.file, case.real, Cursor(), redact=False).outcome(replace(plan, redact=False))

        assert case.outcome(plan).repair.transcript.kinds == real.repair.transcript.kinds


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_the_snippet_does_the_same(name):
    ran = 0
    for _, case, plan in cases(name):
        outcome = case.outcome(plan)
        if not plan.redact and (code := snippet(case.handover(plan))) and code.language == "python":
            (variable,) = re.findall(r"(\w+) = toolpairs", code.code)
            before, after = case.source.transcript, outcome.repair.transcript
            exec(code.code, names := {"request": before.data, "messages": before.messages})
            ran += 1

            assert names[variable] == (after.data if variable == "request" else after.messages)
    assert ran > ROUNDS / 10


@pytest.mark.parametrize("name", [*EVERY_FORMAT, *LOGS])
def test_every_change_has_its_diff(name):
    for _, case, plan in cases(name):
        changes = [own for own in case.outcome(plan).repair.changes if "Converting mends" not in own.reason]

        assert [change for change in changes if not case.diff(plan).of(change)] == []
