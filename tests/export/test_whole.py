import pytest

from tests.documents.files import BROKEN, SOUND, jsonl
from toolpairs.documents import open_bytes
from toolpairs.export.plan import Plan
from toolpairs.export.whole import Export


def test_an_export_that_broke_off_is_refused_and_not_offered_in_part(monkeypatch):
    def run_out(*_):
        raise MemoryError

    export = Export(open_bytes("set.jsonl", jsonl(SOUND, BROKEN)), Plan())
    next(export.steps)
    monkeypatch.setattr("toolpairs.export.outcome.apply_plan", run_out)

    with pytest.raises(MemoryError):
        list(export.steps)

    assert (export.is_done, bool(export.refusal)) == (True, True)
