import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

import pytest

from tests.conversations import ASK, NEXT, chat
from toolpairs import fix
from toolpairs.cli import main
from toolpairs.cli.terminal import showing_progress
from toolpairs.formats.conversation import call

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

CONTROLS = "\x1b\x07\x9b\u202e\x7f"
EVIL = "\x1b]0;owned\x07\x9b2J\u202e\x7f"
BODY = chat(ASK, call(EVIL, EVIL), NEXT, model=EVIL)
FILES = {
    "evil.json": json.dumps(BODY),
    "sound.json": json.dumps(chat(ASK, model=EVIL), ensure_ascii=False),
    "cut.jsonl": f"{json.dumps(BODY)}\n{json.dumps(BODY)}\n{EVIL}\n",
    "cut.log": f"request {json.dumps(BODY)[: json.dumps(BODY).index('role')]}\nError code: 400 - {EVIL}\n",
    "unknown.json": json.dumps([{"role": "user", "content": "", EVIL: "Is it dry today?"}]),
    "setting.json": json.dumps({"system": "Hi", "messages": [{"role": "user", "content": "Hi", EVIL: 1}], EVIL: 1}),
    f"{EVIL}.json": json.dumps(BODY),
}


@pytest.fixture
def on_terminal(folder, monkeypatch):
    """Run a command with both its outputs on a terminal, and return what that was sent. TTY names the terminal."""
    monkeypatch.setenv("NO_COLOR", "1")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")

    def read(screen):
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:  # Linux ends it with an error
            while chunk := stream.read(1 << 16):
                shown += chunk
        return shown.decode()

    def run(*words):
        screen, device = os.openpty()
        with ThreadPoolExecutor() as pool:
            shown = pool.submit(read, screen)
            with os.fdopen(device, "w", 1, encoding="utf-8") as terminal, monkeypatch.context() as patch:
                patch.setattr(sys, "stdout", terminal)
                patch.setattr(sys, "stderr", terminal)
                main([os.ttyname(device) if word == "TTY" else word for word in words])
            return shown.result()

    return run


@pytest.mark.parametrize(
    "words",
    [
        *[f"{command} {name}" for command in ("check", "fix") for name in FILES],
        "check evil.json --json",
        "check sound.json --model EVIL",
        "check EVIL",
        "check --EVIL",
        "fix setting.json --to openai-chat",
        "fix evil.json -o TTY",
        "fix evil.json -o EVIL",
        "report evil.json -o report.html",
        "report evil.json -o -",
    ],
    ids=ascii,
)
def test_no_control_character_reaches_a_terminal(on_terminal, words):
    shown = on_terminal(*words.replace("EVIL", EVIL).split(" "))

    assert ("owned" in shown, set(CONTROLS) & set(shown)) == (True, set())


def test_json_on_a_terminal_means_what_it_would_in_a_file(on_terminal):
    (line,) = (line for line in on_terminal("fix", "evil.json").splitlines() if line.startswith("{"))

    assert json.loads(line) == fix(BODY).data


@pytest.mark.parametrize("command", ["check", "fix"])
def test_the_line_of_progress_leaves_no_trace_among_the_output(on_terminal, folder, monkeypatch, command):
    (folder / "set.jsonl").write_text(f"{json.dumps(chat(ASK, call('call_1', 'f'), NEXT))}\n" * 400)
    monkeypatch.setattr("toolpairs.core.progress._PAUSE", 60)
    quiet = on_terminal(command, "set.jsonl")
    monkeypatch.setattr("toolpairs.core.progress._PATIENCE", 0)
    monkeypatch.setattr("toolpairs.core.progress._PAUSE", 0.001)

    shown = on_terminal(command, "set.jsonl")

    assert "%, " in shown
    assert [line.rpartition("\r")[2] for line in shown.split("\r\n")] == quiet.split("\r\n")


def test_no_progress_is_shown_while_the_output_goes_down_a_pipe(monkeypatch):
    screen, terminal = os.openpty()
    reader, writer = os.pipe()
    with os.fdopen(screen), os.fdopen(reader), os.fdopen(terminal, "w") as stderr, os.fdopen(writer, "w") as pipe:
        monkeypatch.setattr("sys.stderr", stderr)
        is_quiet = []
        for stdout in (pipe, stderr):
            monkeypatch.setattr("sys.stdout", stdout)
            is_quiet.append(isinstance(showing_progress(), nullcontext))
        monkeypatch.undo()

    assert is_quiet == [True, False]
