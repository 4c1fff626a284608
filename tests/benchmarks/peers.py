"""toolpairs beside its peers, through the library and the command line."""

import json
import logging
import os
import sys
from functools import partial
from pathlib import Path

import orjson

import toolpairs
from tests.conversations import LOGS, WIRE, render, render_log, session
from toolpairs.core.app_files import SAMPLES
from toolpairs.documents import open_bytes
from toolpairs.export.outcome import export
from toolpairs.export.plan import Plan

from .inputs import run
from .timing import OFFLINE, TOOLPAIRS, best, collector_paused, command, fastest, head, ratio

COLUMNS = ("Work", "toolpairs", "Peer", "Ratio", "Goal", "")
SIZES = (1_000, 10_000, 100_000)


def chat(size, seed):
    """Parsed afresh, so that its objects lie in memory as a user's would."""
    return json.loads(json.dumps(render(run(size, seed), "openai-chat")))


def _litellm():
    os.environ.update(OFFLINE)
    import litellm

    litellm.modify_params = True
    logging.disable()
    return litellm


def library(seed, _):
    _litellm()
    from litellm.litellm_core_utils.prompt_templates.factory import sanitize_messages_for_tool_calling

    head("Beside litellm's `sanitize_messages_for_tool_calling`", *COLUMNS)
    for size in SIZES:
        body = chat(size, seed)
        messages = body["messages"]
        works = {
            "find_dangling_messages": (partial(toolpairs.find_dangling_messages, messages), 0.5),
            "remove_dangling_messages": (partial(toolpairs.remove_dangling_messages, messages), 0.5),
            "repair_tool_message_history": (partial(toolpairs.repair_tool_message_history, messages), 0.5),
            "normalize_tool_transcript": (partial(toolpairs.normalize_tool_transcript, messages), 0.5),
            "find_safe_trim_index": (partial(toolpairs.find_safe_trim_index, messages, size // 2), 0.5),
            "fix": (partial(toolpairs.fix, body, provider="openai"), 1),
        }
        peer = partial(sanitize_messages_for_tool_calling, messages)
        *ours, theirs = best(*(work for work, _ in works.values()), peer, repeats=max(20_000 // size, 1))
        for (name, (_, goal)), seconds in zip(works.items(), ours, strict=True):
            ratio(f"`{name}`, {size:,}", seconds, theirs, goal)


def guards(seed, _):
    _litellm()
    from litellm.litellm_core_utils.prompt_templates.factory import sanitize_messages_for_tool_calling

    head("`fix` on a sound history, beside the same", *COLUMNS)
    for size in (10, 50, 200, 500):
        body = json.loads(json.dumps(render(run(size, seed, faults=0), "openai-chat")))
        ours, peer = partial(toolpairs.fix, body), partial(sanitize_messages_for_tool_calling, body["messages"])
        ratio(f"{size} messages", *best(ours, peer, repeats=20_000 // size), 0.5, lambda own: f"{own * 1e6:,.0f} µs")


def objects(seed, _):
    from pydantic_ai.messages import ModelMessagesTypeAdapter

    from tests.api.test_objects import AS_OBJECTS, messages_of

    head("`check` on 200 live objects, beside dumping them with their own library", *COLUMNS)
    for name, make in AS_OBJECTS.items():
        history = make(messages_of(run(200, seed), name))

        def dump(name=name, history=history):
            if name == "pydantic-ai":
                return ModelMessagesTypeAdapter.dump_python(history)
            return [own if isinstance(own, dict) else own.model_dump() for own in history]

        ratio(name, *best(partial(toolpairs.check, history), dump, repeats=50), 2)


def trimming(seed, _):
    from ctx_compact import compact

    head("Trimming to half, beside ctx-compact (messages) and litellm's `trim_messages` (tokens)", *COLUMNS)
    for size in SIZES:
        messages = toolpairs.fix(chat(size, seed)).data["messages"]
        half = compact(messages, max_tokens=10**12).tokens_before // 2
        ours = partial(toolpairs.fix, messages, strategy="none", keep_messages=size // 2)
        ratio(
            f"by messages, {size:,}",
            *best(ours, partial(compact, messages, max_tokens=half), repeats=max(20_000 // size, 1)),
            0.2,
        )
    messages = toolpairs.fix(chat(1_000, seed)).data["messages"]
    litellm = _litellm()
    half = litellm.token_counter(model="gpt-4", messages=messages) // 2
    (ours,) = best(partial(toolpairs.fix, messages, strategy="none", keep_tokens=half))
    (theirs,) = best(partial(litellm.utils.trim_messages, messages, model="gpt-4", max_tokens=half), rounds=1)
    ratio("by tokens, 1,000", ours, theirs, 0.01)


def files(seed, _):
    head("Bytes in, fixed bytes out, at 100,000 messages, beside `orjson.loads` and `dumps`", *COLUMNS)
    script = run(100_000, seed)
    for name in [*WIRE, "langchain", "vercel-model", "pydantic-ai", *LOGS[1:]]:
        data = render_log(script[1:], name) if name in LOGS else json.dumps(render(script, name)).encode()
        pieces = data.splitlines()

        @collector_paused()  # as the command line does
        def ours(data=data):
            return list(export(open_bytes("input", data), Plan()))

        @collector_paused()
        def theirs(pieces=pieces):
            return [orjson.dumps(value) for value in [orjson.loads(piece) for piece in pieces]]

        ratio(name, *best(ours, theirs, rounds=3), 2)


def commands(seed, folder):
    head("The command line", *COLUMNS)
    check = fastest(TOOLPAIRS, "check", SAMPLES / "long-agent-run.json", home=folder, rounds=9)
    ratio(
        "`check` on a small file, beside `import litellm`",
        check[0],
        fastest(sys.executable, "-c", "import litellm", home=folder)[0],
        0.05,
    )

    log, own, other = folder / "session.jsonl", folder / "own.html", folder / "other.html"
    extra = {"isSidechain": False, "userType": "external", "cwd": "/demo", "version": "2.1.22"}
    records = [record | extra for record in session(run(8_600, seed)[1:]) if "message" in record]
    for before, record in zip([None, *records], records, strict=False):
        record["parentUuid"] = before and before["uuid"]
        record["timestamp"] = "2026-01-01T00:00:00Z"
        record["message"] |= {"type": "message", "model": "claude-sonnet-4-5"} if record["type"] == "assistant" else {}
    log.write_text("".join(json.dumps(record) + "\n" for record in records[:10_000]))
    peer = Path(TOOLPAIRS).with_name("claude-code-log")
    theirs = min(
        command(peer, log, "-o", other, "--no-cache", home=folder)[0]
        for _ in range(2)
        if not other.unlink(missing_ok=True)
    )
    ratio(
        "`report`, 10,000 lines, beside claude-code-log",
        fastest(TOOLPAIRS, "report", log, "-o", own, home=folder)[0],
        theirs,
        0.2,
    )
    ratio("its size", own.stat().st_size / 1e6, other.stat().st_size / 1e6, 0.5, "{:.1f} MB".format)

    body, megabytes = folder / "body.json", "{:.0f} MB".format
    body.write_text(json.dumps(chat(100_000, seed)))
    parsed = command(sys.executable, "-c", f"import json; json.loads(open({str(body)!r}, 'rb').read())", home=folder)
    ratio(
        "peak memory of `fix`, 100,000, beside `json.loads`",
        command(TOOLPAIRS, "fix", body, home=folder)[1],
        parsed[1],
        2,
        megabytes,
    )
    peaks = []
    for lines in (100_000, 1_000):
        examples = [json.dumps({"messages": chat(8, seed + n)["messages"]}) + "\n" for n in range(100)]
        (folder / "set.jsonl").write_text("".join(examples) * (lines // 100))
        peaks.append(command(TOOLPAIRS, "fix", folder / "set.jsonl", home=folder)[1])
    ratio("peak memory of `fix`, a dataset of 100,000 lines beside 1,000", *peaks, 1.2, megabytes)
