import pytest

from tests.conversations import EVERY_FORMAT, ROUNDS, STRATEGIES, chat, damaged, render, seeded
from toolpairs.api.repairing import repaired
from toolpairs.diagnosis.findings import diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.formats.conversation import user
from toolpairs.repair.strategies import STRATEGIES as BY_NAME
from toolpairs.repair.trim import Budget
from toolpairs.timeline.payload import Payload
from toolpairs.timeline.steps import Steps
from toolpairs.timeline.view import Column, View
from toolpairs.transcript.transcript import Transcript


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_the_comparison_shows_every_row_once_and_marks_every_difference(name):
    for rng in seeded(ROUNDS // 2):
        diagnosis = diagnose(Transcript.of(render(damaged(rng, ids=True), name)), Options())
        columns = [Column.of(s, lambda s=s, d=diagnosis: repaired(d, BY_NAME[s])) for s in STRATEGIES]
        columns.append(Column.of("trim", lambda d=diagnosis: repaired(d, trim=Budget(6))))

        view = View(Steps(diagnosis), columns)

        for pane, drawn in zip(view.panes, Payload(view).panes, strict=True):
            assert [row for row in pane.rows if row >= 0] == list(range(len(pane.steps)))
            for line, mark in enumerate(drawn.get("marks", "")):
                if mark == ".":
                    assert pane.steps.blocks(pane.rows[line]) == view.original.blocks(view.original_at[line])
                elif mark != " ":
                    assert view.reasons(pane, line)
                    assert mark != "t" or pane.column.title == "trim"


def test_a_sketch_is_the_payload_with_the_texts_of_some_lines():
    for rng in seeded(ROUNDS // 2):
        diagnosis = diagnose(Transcript.of(render(damaged(rng, ids=True), "anthropic")), Options())
        view = View(Steps(diagnosis), [Column("as it is"), Column("fixed", repaired(diagnosis)), Column("", note="No")])

        sketch, payload = Payload(view).sketch(range(-2, 5)), Payload(view).whole()

        cells = {cell for pane in payload["panes"][:2] for cell in pane["cells"][:5] if cell >= 0}
        assert sketch["panes"] == payload["panes"]
        for name in ("tools", "previews"):
            assert sketch["table"][name] == {str(cell): payload["table"][name][cell] for cell in cells}


@pytest.mark.parametrize(("length", "preview"), [(180, "a" * 180), (181, "a" * 180 + "…")], ids=["whole", "cut"])
def test_a_preview_shows_that_it_is_cut(length, preview):
    steps = Steps(diagnose(Transcript.of(chat(user("a" * length))), Options()))

    assert steps.preview(0) == preview
