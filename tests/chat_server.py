"""A loopback OpenAI-compatible server that enforces OpenAI's pairing rules, in OpenAI's words.

    with ChatServer() as server:
        ...  # send to server.url, then look at server.requests

A sound request gets TEXT and USAGE, and also CALLS if it declares tools. These model names act otherwise:

    calls          CALLS, even without tools
    status-NNN     that status, with the Authorization header echoed in the body; 3xx redirects to this server
    slow           no answer
    html           a web page
    no-stream      a whole answer, even when asked to stream
    hang-up        half an answer, then a dropped connection
    stall          a stream that starts and then waits
    cut-off        a stream that ends cleanly, before its finish reason
    garbled        a stream with a chunk that is not JSON
    stream-error   a stream with an error event
    scripted       whatever is in `server.script`: a list is streamed, anything else sent whole
"""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

TEXT = "The transcript is sound, so here is an answer."
CALLS = [
    {"id": "call_paris", "type": "function", "function": {"name": "get_weather", "arguments": '{"city": "Paris"}'}},
    {"id": "call_tokyo", "type": "function", "function": {"name": "get_time", "arguments": '{"zone": "Asia/Tokyo"}'}},
]
USAGE = {"prompt_tokens": 42, "completion_tokens": 11, "total_tokens": 53}


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]  # with lowercase names
    body: dict[str, Any]


class ChatServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[Request] = []
        self.script: Any = None
        self.closing = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


def pairing_error(messages: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The body of OpenAI's 400 for the first pairing fault, if there is one."""
    called: list[str] = []
    answered: dict[str, int] = {}
    for index, message in enumerate([*messages, {}]):
        if message.get("role") == "tool":
            call_id = message.get("tool_call_id") or ""
            if not called:
                text = "messages with role 'tool' must be a response to a preceeding message with 'tool_calls'."
                return _error(f"Invalid parameter: {text}", f"messages.[{index}].role")
            if not call_id or call_id not in called:
                text = f"'tool_call_id' of '{call_id}' not found in 'tool_calls' of previous message."
                return _error(f"Invalid parameter: {text}", f"messages.[{index}].tool_call_id")
            if call_id in answered:
                places = f"messages[{answered[call_id]}] and messages[{index}]"
                text = f"Duplicate value for 'tool_call_id' of '{call_id}', in {places}."
                return _error(f"Invalid parameter: {text}", f"messages.[{index}].tool_call_id")
            answered[call_id] = index
            continue
        if missing := [call_id for call_id in called if call_id not in answered]:
            return _error(
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
                f"'tool_call_id'. The following tool_call_ids did not have response messages: {', '.join(missing)}",
                f"messages.[{index}].role" if message else "messages",
            )
        if message.get("tool_calls") == []:
            param = f"messages[{index}].tool_calls"
            text = "empty array. Expected an array with minimum length 1, but got an empty array instead."
            return _error(f"Invalid '{param}': {text}", param, "empty_array")
        called, answered = [call.get("id") or "" for call in message.get("tool_calls") or ()], {}
    return None


def chunk(delta: dict[str, Any], finish_reason: str | None = None) -> dict[str, Any]:
    return {
        "object": "chat.completion.chunk",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    }


def _error(message: str, param: str | None = None, code: str | None = None) -> dict[str, Any]:
    return {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}}


def _completion(calls: list[Any]) -> dict[str, Any]:
    message = {"role": "assistant", "content": TEXT, **({"tool_calls": calls} if calls else {})}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return {"object": "chat.completion", "choices": [choice], "usage": USAGE}


def _chunks(calls: list[Any], with_usage: bool) -> Iterator[dict[str, Any]]:
    yield chunk({"role": "assistant", "content": ""})
    for word in re.findall(r"\s*\S+", TEXT):
        yield chunk({"content": word})
    for index, call in enumerate(calls):
        yield chunk({"tool_calls": [{"index": index, **call, "function": {**call["function"], "arguments": ""}}]})
    for piece in (slice(5), slice(5, 12), slice(12, None)):
        for index, call in enumerate(calls):
            arguments = call["function"]["arguments"][piece]
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": arguments}}]})
    yield chunk({}, "tool_calls" if calls else "stop")
    if with_usage:
        yield {"object": "chat.completion.chunk", "choices": [], "usage": USAGE}


class _Handler(BaseHTTPRequestHandler):
    server: ChatServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.path, headers, body))
        with suppress(ConnectionError):  # the client may leave first
            self._answer(body)

    def _answer(self, body: dict[str, Any]) -> None:
        model = body["model"]
        calls = CALLS if body.get("tools") or model == "calls" else []
        if self.path != "/v1/chat/completions":
            self._send(404, _error(f"Invalid URL (POST {self.path})"))
        elif model.startswith("status-"):
            self._send(int(model.removeprefix("status-")), _error(f"Failed for {self.headers['Authorization']}."))
        elif model == "slow":
            self.server.closing.wait()
        elif model == "html":
            self._send(200, "<html>Please sign in</html>", "text/html")
        elif model == "scripted":
            script = self.server.script
            if isinstance(script, list):
                self._stream(script)
            else:
                self._send(200, script)
        elif error := pairing_error(body["messages"]):
            self._send(400, error)
        elif body.get("stream") and model != "no-stream":
            chunks = list(_chunks(calls, body.get("stream_options", {}).get("include_usage", False)))
            endings: dict[str, list[Any]] = {
                "garbled": ['{"choices": [{'],
                "stream-error": [_error("The server had an error.")],
            }
            is_broken = model in (*endings, "hang-up", "stall", "cut-off")
            self._stream([*chunks[:3], *endings.get(model, [])] if is_broken else [*chunks, "[DONE]"], model)
        else:
            self._send(200, _completion(calls), missing_bytes=100 if model == "hang-up" else 0)

    def _send(self, status: int, body: Any, content_type: str = "application/json", missing_bytes: int = 0) -> None:
        content = _text(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content) + missing_bytes))
        if 300 <= status < 400:
            self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, events: list[Any], model: str = "") -> None:
        self.protocol_version = "HTTP/1.1"  # for chunked encoding, which tells an end from a dropped connection
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        for event in events:
            data = f"data: {_text(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if model == "stall":
            self.server.closing.wait()
        elif model != "hang-up":
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the tests' output clean."""


def _text(body: Any) -> str:
    return body if isinstance(body, str) else json.dumps(body)
