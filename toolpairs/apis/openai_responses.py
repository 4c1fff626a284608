"""OpenAI's Responses API."""

from collections.abc import Sequence

from toolpairs.core.nodes import Node, dig, objects, without, word
from toolpairs.core.pieces import CALL
from toolpairs.formats import FORMATS

from .base import Api, Usage
from .fields import as_object, latest, says_something, whole_number

_FEWEST_TOKENS = 16  # "integer below minimum value. Expected a value >= 16"
_WAITING = ("response.queued", "response.in_progress")
_REASONS = {"max_output_tokens": "length"}


class ResponsesApi(Api):
    format = FORMATS["openai-responses"]
    base_url_variable = "OPENAI_BASE_URL"
    path_pattern = "/responses"
    answer_name = "a finished response"

    def url(self, base_url: str, model: str, *, stream: bool) -> str:
        return f"{base_url.rstrip('/')}/responses"

    def body(self, request: Node, model: str, *, stream: bool) -> Node:
        # In the background, the answer would have to be fetched with more requests.
        return without(request, "stream_options", "background") | {"model": model, "stream": stream}

    def capped(self, request: Node, answer_tokens: int) -> Node:
        return request | {"max_output_tokens": max(answer_tokens, _FEWEST_TOKENS)}

    def join(self, events: Sequence[Node]) -> Node:
        """The last event repeats the whole answer. Where it doesn't, or never came, the finished items stand in."""
        response = latest(as_object(event.get("response")) for event in events)
        done = {
            whole_number(event.get("output_index", position)): event.get("item")
            for position, event in enumerate(events)
            if event.get("type") == "response.output_item.done"
        }
        if events and self.is_last(events[-1]):  # Some hosts leave the status out.
            response["status"] = events[-1]["type"].removeprefix("response.")
        return response | {"output": response.get("output") or [done[index] for index in sorted(done)]}

    def has_ended(self, joined: Node) -> bool:
        return joined.get("status") in ("completed", "incomplete") and isinstance(joined.get("output"), list)

    def text_piece(self, event: Node) -> str:
        is_text = event.get("type") in ("response.output_text.delta", "response.refusal.delta")
        return word(event.get("delta")) if is_text else ""

    def advances(self, event: Node) -> bool:
        if "delta" in event:
            return says_something(event["delta"])
        return word(event.get("type")).startswith("response.") and event["type"] not in _WAITING

    def is_last(self, event: Node) -> bool:
        return event.get("type") in ("response.completed", "response.incomplete", "response.failed")

    def error_in(self, node: Node) -> Node | None:
        response = as_object(node.get("response")) or node
        if node.get("type") == "response.failed" or response.get("status") == "failed":
            return {"error": response.get("error")}  # the rest repeats the request's prompt and tools
        return super().error_in(node)

    def messages(self, answer: Node) -> list[Node]:
        return objects(answer.get("output"))

    def usage(self, answer: Node) -> Usage | None:
        if not (counts := as_object(answer.get("usage"))):
            return None
        prompt, completion = whole_number(counts.get("input_tokens")), whole_number(counts.get("output_tokens"))
        return Usage(prompt, completion, prompt + completion)

    def finish_reason(self, answer: Node) -> str:
        if answer.get("status") == "incomplete":
            reason = word(dig(answer, "incomplete_details", "reason")) or "incomplete"
            return _REASONS.get(reason, reason)
        return "tool_calls" if any(kind == CALL for kind, *_ in self.format.read(self.messages(answer))) else "stop"


API = ResponsesApi()
