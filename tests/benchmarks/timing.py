"""Measures two things side by side, and prints their ratio against its goal."""

import gc
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

TOOLPAIRS = str(Path(sys.executable).with_name("toolpairs"))
# LiteLLM would otherwise fetch its tables when it is imported.
OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}


@contextmanager
def collector_paused():
    gc.disable()
    yield
    gc.enable()


def best(*works, rounds=5, repeats=1):
    """Return the least CPU time of each, taken in turns so that both meet the same noise."""
    times = [[] for _ in works]
    for _ in range(rounds):
        for own, work in zip(times, works, strict=True):
            gc.collect()
            start = time.process_time()
            kept = [work() for _ in range(repeats)]
            own.append((time.process_time() - start) / repeats)
            del kept
    return [min(own) for own in times]


def command(*arguments, home):
    """Return the seconds and the peak megabytes of a command. It is started from a small process of its own,
    because a child's peak includes its parent's."""
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, done.returncode)"
    )
    environment = os.environ | OFFLINE | {"HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}  # as once installed
    output = subprocess.check_output([sys.executable, "-c", measure, *map(str, arguments)], env=environment, text=True)
    seconds, peak, status = map(float, output.split())
    assert status in (0, 1), f"{arguments} ended with status {status}"
    return seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def fastest(*arguments, home, rounds=3):
    return min(command(*arguments, home=home) for _ in range(rounds))


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def head(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def ratio(work, ours, theirs, goal, unit=ms):
    """`goal` is the most that ours may be, as a share of theirs."""
    share = ours / theirs

    def said(value):
        return f"{1 / value:,.1f} times less" if value < 1 else f"{value:.2f} times"

    row(
        work,
        unit(ours),
        unit(theirs),
        said(share),
        "no more" if goal == 1 else said(goal),
        "met" if share <= goal else "**missed**",
    )
