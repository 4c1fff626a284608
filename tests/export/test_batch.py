import io
import json
import zipfile

import pytest

from tests.conversations import ASK, CALL, NEXT, RESULT, chat, claude, render_log
from tests.documents.files import BROKEN, SOUND, found, jsonl
from toolpairs.core.marks import NO_RESULT
from toolpairs.documents import open_bytes
from toolpairs.export.archive import fixed_archive
from toolpairs.export.batch import Unopened
from toolpairs.export.findings import all_rows, findings_csv
from toolpairs.export.plan import Plan
from toolpairs.repair.trim import Budget

ADDED = "added messages[1].tool_calls[0]: Added an error result that says the outcome is unknown."
NO_TRANSCRIPT = "this holds no transcript in a format that toolpairs knows."
AMBIGUOUS = chat(ASK, CALL, CALL, RESULT)


def archived(*files, **plan):
    documents = [
        open_bytes(name, data if isinstance(data, bytes) else json.dumps(data).encode()) for name, data in files
    ]
    with zipfile.ZipFile(io.BytesIO(fixed_archive([(own, Plan(**plan)) for own in documents]))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def notes(files):
    return files["changes.txt"].decode().splitlines()


def test_text_stays_text_in_a_spreadsheet():
    rows = findings_csv([("=cmd()", 3, " +1", "a;@b", "-\ud83d")]).decode("utf-8-sig").splitlines()

    assert rows[1] == '''"'=cmd()",3,"' +1","a;'@b","'-?"'''


def test_an_archive_holds_each_file_fixed_and_a_list_of_the_changes():
    sound = json.dumps(SOUND, indent=7).encode()

    files = archived(
        ("broken.json", BROKEN), ("sound.json", sound), ("log.jsonl", render_log([ASK, CALL, NEXT], "codex"))
    )

    assert list(files) == ["1-broken.fixed.json", "2-sound.json", "3-log.fixed.jsonl", "changes.txt"]
    assert json.loads(files["1-broken.fixed.json"])["messages"][2]["content"] == NO_RESULT
    assert files["2-sound.json"] == sound
    assert (found(files["3-log.fixed.jsonl"]), b"session_meta" in files["3-log.fixed.jsonl"]) == ([[]], True)
    assert notes(files)[:3] == [
        "1-broken.fixed.json: 1 added. No content lost. No known rule is broken.",
        f"1-broken.fixed.json: {ADDED}",
        "2-sound.json: No changes. No content lost. No known rule is broken.",
    ]


def test_files_of_one_name_are_all_kept_without_their_folders():
    files = archived(("a/chat.json", SOUND), ("../../chat.json", BROKEN))

    assert list(files) == ["1-chat.json", "2-chat.fixed.json", "changes.txt"]


@pytest.mark.parametrize(
    ("plan", "name"),
    [
        ({}, "log.fixed.jsonl"),
        ({"strategy": "remove"}, "log.remove.jsonl"),
        ({"budget": Budget(9)}, "log.fixed.trimmed.jsonl"),
        ({"to_chat": True}, "log.fixed.chat.json"),
        ({"redact": True}, "transcript.fixed.redacted.jsonl"),
    ],
)
def test_a_lone_file_has_no_number_and_its_name_says_what_was_done(plan, name):
    assert list(archived(("log.jsonl", render_log([ASK, CALL, NEXT], "codex")), **plan)) == [name, "changes.txt"]


@pytest.mark.parametrize("to_chat", [False, True])
def test_a_line_that_is_refused_or_unreadable_stays_and_is_listed(to_chat):
    rest = jsonl(AMBIGUOUS) + b"[1]\n"

    files = archived(("set.jsonl", jsonl(BROKEN) + rest), strategy="repair", to_chat=to_chat)

    (name, data), _ = files.items()
    assert (name.startswith("set.repair.partly-checked."), data.split(b"\n", 1)[1]) == (True, rest)
    assert [note.removeprefix(f"{name}: ") for note in notes(files)] == [
        "1 added. No content lost. 2 parts of the file could not be checked or repaired.",
        ADDED.replace("added ", "added line 1, "),
        "set.jsonl, line 2: 2 calls have the id 'call_1', so the repair strategy can't tell which result is whose. "
        "Use recover.",
        f"set.jsonl, line 3: {NO_TRANSCRIPT}",
    ]


def test_a_file_that_is_still_broken_or_was_refused_is_not_called_fixed():
    unfixable = BROKEN | {"messages": [*BROKEN["messages"], None]}

    files = archived(("a.json", unfixable), ("b.json", AMBIGUOUS), strategy="repair")

    assert list(files) == ["1-a.repair.still-broken.json", "2-b.unrepaired.json", "changes.txt"]
    assert "Still broken: 1 error (malformed-message)." in notes(files)[0]
    assert json.loads(files["2-b.unrepaired.json"]) == AMBIGUOUS


@pytest.mark.parametrize(("redact", "names"), [(False, ["notes.unreadable.txt"]), (True, [])])
def test_an_unreadable_file_is_named_in_the_archive_and_the_findings(redact, names):
    unopened = [Unopened("notes.txt", "notes.txt: it is no transcript.", lambda: b"Buy milk")]

    with zipfile.ZipFile(io.BytesIO(fixed_archive([], unopened, redact=redact))) as archive:
        assert archive.namelist() == [*names, "changes.txt"]
        assert b"unreadable" in archive.read("changes.txt")
    assert [row.severity for row in all_rows([], unopened, redact=redact)] == ["unreadable"]


def test_the_findings_of_a_dataset_have_their_lines():
    document = open_bytes("set.jsonl", jsonl(SOUND, BROKEN) + b"[1]\n")

    rows = all_rows([(document, Plan())], [], redact=False)

    assert [(row.line, row.severity) for row in rows] == [(2, "error"), ("", "unreadable")]


def test_a_line_of_a_batch_is_converted_in_its_place():
    data = jsonl(*[{"custom_id": name, "params": claude(ASK, CALL, RESULT, top_k=3)} for name in "ab"])

    files = archived(("set.jsonl", data), to_chat=True)

    lines = list(map(json.loads, files["set.chat.jsonl"].splitlines()))
    assert [(line["custom_id"], line["params"]["messages"]) for line in lines] == [
        (name, SOUND["messages"]) for name in "ab"
    ]
    assert "the setting top_k (2 times)" in notes(files)[0]


def test_a_redacted_archive_holds_neither_the_words_nor_the_names_of_the_files():
    files = archived(("zebra.json", BROKEN), ("zebra.jsonl", jsonl(BROKEN, BROKEN) + b"Oslo\n"), redact=True)

    assert [word for word in ("zebra", "Oslo") if word in repr(files)] == []
    assert len(notes(files)) == 6


def test_a_name_that_is_not_unicode_does_not_stop_the_archive():
    files = archived(("caf\udce9.jsonl", jsonl(BROKEN, SOUND) + b"[1]\n"))

    name, _ = files
    assert [note.partition(":")[0] for note in notes(files)] == [name] * 3
