"""`toolpairs watch` as a process: its output, its exit status, signals, the terminal and the app beside it."""

import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.chat_server import TEXT, ChatServer
from tests.watch.proxying import BROKEN, PATIENCE, SOUND, listens, refusing_port, until

WATCH = [sys.executable, "-m", "toolpairs", "watch"]
CLIENT = f"""
import http.client, json, os, sys, urllib.parse
SOUND, BROKEN = {SOUND!r}, {BROKEN!r}
def ask(body):
    url = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST", url.path + "/chat/completions", json.dumps(body))
    return connection.getresponse().status
"""


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


@pytest.fixture
def start(server, tmp_path):
    @contextmanager
    def start(*options, script=None, env=None, before=(), **streams):
        command = ["--", sys.executable, "-u", "-c", CLIENT + script] if script else []
        with subprocess.Popen(
            [*before, *WATCH, "--upstream", server.url, *options, *command],
            cwd=tmp_path,
            env={"HOME": str(tmp_path), "NO_COLOR": "1", "BROWSER": "true", "PATH": os.defpath} | (env or {}),
            text=True,
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture
def run(start):
    def run(*options, **given):
        with start("--no-app", *options, **given) as process:
            out, err = process.communicate(timeout=PATIENCE)
            return process.returncode, out, err

    return run


def test_faults_go_to_standard_error_once_and_the_status_is_the_commands(run, server, tmp_path):
    status, out, err = run(script="print(ask(SOUND), ask(BROKEN)); sys.exit(7)")

    assert (status, out) == (7, "200 400\n")
    assert f"OPENAI_BASE_URL → {server.url} (from --upstream)" in err
    assert re.findall(r"^Request \d\W\w*", err, re.MULTILINE) == ["Request 2:", "Request 2 was"]
    assert list(tmp_path.iterdir()) == []


def test_fix_shows_its_change(run):
    status, out, err = run("--fix", script="print(ask(BROKEN))")

    assert (status, out) == (0, "200\n")
    assert "call_7" in err


def test_python_sdks_litellm_and_langchain_are_served_each_by_its_own_variable(server, tmp_path):
    key = "a-key-of-no-known-shape"
    environ = {name: value for name, value in os.environ.items() if name.startswith(("LITELLM_LOCAL", "LITELLM_MODE"))}
    environ |= dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), key)
    environ |= {"OPENAI_BASE_URL": server.url, "GOOGLE_GEMINI_BASE_URL": server.root, "GEMINI_API_BASE": server.url}
    environ |= {"ANTHROPIC_BASE_URL": server.root}
    with ChatServer() as other, refusing_port() as port:
        environ |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{port}")
        environ |= {"OPENAI_API_BASE": other.url, "HOME": str(tmp_path)}
        script = (Path(__file__).parents[1] / "watch/clients.py").read_text()
        command = [*WATCH, "--no-app", "--fix", "--", sys.executable, "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environ, capture_output=True, text=True, check=False)

    assert done.stdout.splitlines() == [TEXT] * 9, done.stderr
    assert (len(server.requests), len(other.requests)) == (8, 1)
    assert all(key in str(request.headers) for request in server.requests)
    assert re.findall(r"Request (\d): Broken", done.stderr) == list("1234589")
    assert key not in done.stderr


def test_commands_own_options_are_left_alone_and_idleness_is_told(run):
    words = ["--port", "--fix", "-o=x", "--help"]
    _, out, err = run("--", sys.executable, "-c", "import sys; print(*sys.argv[1:])", *words)

    assert out.split() == words
    assert "No request passed" in err


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (["--", "./absent"], 127, "./absent: No such file"),
        (["--upstream", "https://me:hunter2@host.invalid"], 2, "--upstream must look like"),
        (["--upstream", "localhost:8000"], 2, "--upstream must look like"),
        (["--proxy-port", "70000"], 2, "--proxy-port"),
    ],
)
def test_wrong_usage_is_one_sentence(run, options, status, said):
    result = run(*options)

    assert result[0] == status
    assert said in result[2].splitlines()[-1]
    assert "hunter2" not in result[2]


def test_taken_port_is_refused(run, server):
    assert run("--proxy-port", str(server.server_port))[2].endswith("can't be used: Address already in use.\n")


def test_without_a_command_it_prints_the_base_url_and_serves_until_interrupted(start):
    with start("--no-app") as process:
        url = urlsplit(process.stdout.readline().strip())
        connection = HTTPConnection(url.netloc)
        connection.request("POST", f"{url.path}/chat/completions", json.dumps(SOUND))
        assert connection.getresponse().status == 200
        connection.close()
        process.send_signal(signal.SIGINT)

        assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_signal_is_passed_on(start, number):
    with start("--no-app", script="print('ready'); import time; time.sleep(60)") as process:
        process.stdout.readline()
        process.send_signal(number)

        assert process.wait(PATIENCE) == 128 + number


def test_full_screen_program_is_not_written_over_and_gets_ctrl_c_once(start):
    script = """
import signal, time, tty, termios
signal.signal(signal.SIGINT, lambda *_: print("SIGINT came"))
before = termios.tcgetattr(0)
tty.setcbreak(0)
print("drawing", ask(BROKEN))
sys.stdin.read(1)
time.sleep(0.4)
print("still served", ask(SOUND))
termios.tcsetattr(0, termios.TCSANOW, before)
"""
    own_terminal = (
        "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"
    )
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with start("--no-app", script=script, before=[sys.executable, "-c", own_terminal], **streams) as process:
        os.close(theirs)
        screen = b""
        for awaited, key in ((b"drawing 400", b"\x03"), (b"SIGINT came", b"q")):
            while awaited not in screen:
                screen += os.read(ours, 4096)
            os.write(ours, key)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                screen += chunk

        assert process.wait(PATIENCE) == 0
    assert screen.count(b"SIGINT came") == 1
    assert screen.index(b"still served 200") < screen.index(b"Request 1")


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 3), (signal.SIGKILL, -9)])
def test_app_opens_on_live_outlasts_the_command_and_ends_with_watch(start, tmp_path, number, status):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = "print('TOOLPAIRS_FEED' in os.environ); sys.exit(3)"
    with start("--port", str(port), script=script, env={"BROWSER": str(browser)}) as process:
        until(lambda: "stays open until Ctrl-C" in process.stderr.readline())

        assert until(lambda: opened.exists() and opened.read_text()) == f"http://127.0.0.1:{port}/live\n"
        assert process.stdout.readline() == "False\n"
        process.send_signal(number)
        assert process.wait(PATIENCE) == status
        until(lambda: not listens(port))


def test_a_crash_of_the_app_is_told_and_the_command_goes_on(start, tmp_path):
    (tmp_path / "streamlit.py").write_text("raise SystemError('This one is broken.')")
    script = "sys.stdin.readline(); print(ask(SOUND))"
    with start(script=script, env={"PYTHONPATH": str(tmp_path)}, stdin=subprocess.PIPE) as process:
        until(lambda: "The app has ended with status 1" in process.stderr.readline())
        until(lambda: "This one is broken." in process.stderr.readline())

        out, err = process.communicate("\n", PATIENCE)

    assert (process.returncode, out, "stays open" in err) == (0, "200\n", False)
