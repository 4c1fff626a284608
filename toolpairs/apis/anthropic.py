"""Anthropic's Messages API."""

from collections.abc import Sequence

from toolpairs.core.nodes import Node, dig, objects, parsed, without, word
from toolpairs.formats import FORMATS

from .base import Api, Usage
from .fields import as_object, latest, says_something, whole_number

# Not the newest, 2026-10-21, which refuses any request that has `temperature`, `top_p` or `top_k`.
_VERSION = "2023-06-01"
_PROMPT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}


class MessagesApi(Api):
    format = FORMATS["anthropic"]
    base_url_variable = "ANTHROPIC_BASE_URL"
    path_pattern = "^(?!.*/threads/).*/messages"  # OpenAI's threads have messages too
    answer_name = "a message"

    def url(self, base_url: str, model: str, *, stream: bool) -> str:
        return f"{base_url.rstrip('/').removesuffix('/v1')}/v1/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return super().headers(key) | {"anthropic-version": _VERSION}

    def body(self, request: Node, model: str, *, stream: bool) -> Node:
        # Only Vertex and Bedrock take the version in the body.
        return without(request, "anthropic_version") | {"model": model, "stream": stream}

    def capped(self, request: Node, answer_tokens: int) -> Node:
        """The cap includes thinking, and must exceed its budget. The request's own cap is one that the model allows."""
        budget, own = whole_number(dig(request, "thinking", "budget_tokens")), whole_number(request.get("max_tokens"))
        cap = budget + answer_tokens
        return request | {"max_tokens": min(cap, own) if 0 < budget < own else cap}

    def join(self, events: Sequence[Node]) -> Node:
        message: Node = {}
        blocks: dict[int, list[Node]] = {}  # each block as it started, and then its deltas
        for event in events:
            index, delta = whole_number(event.get("index")), as_object(event.get("delta"))
            match event.get("type"):
                case "message_start":
                    message = dict(as_object(event.get("message")))
                case "content_block_start":
                    blocks[index] = [as_object(event.get("content_block"))]
                    if model := dig(event, "content_block", "to", "model"):  # a fallback takes over
                        message["model"] = model
                case "content_block_delta" if index in blocks:
                    blocks[index].append(delta)
                case "content_block_stop" if event.get("incomplete"):
                    blocks.pop(index, None)
                case "message_delta":
                    usage = latest([as_object(message.get("usage")), as_object(event.get("usage"))])
                    message = latest([message, delta, without(event, "type", "delta"), {"usage": usage}])
        return message | {"content": objects(message.get("content")) + [_block(*own) for own in blocks.values()]}

    def has_ended(self, joined: Node) -> bool:
        return bool(joined.get("stop_reason")) and isinstance(joined.get("content"), list)

    def text_piece(self, event: Node) -> str:
        return word(dig(event, "delta", "text") or dig(event, "content_block", "text"))

    def advances(self, event: Node) -> bool:
        is_boundary = event.get("type") in ("message_start", "content_block_start", "content_block_stop")
        return is_boundary or says_something(event.get("delta"))

    def is_last(self, event: Node) -> bool:
        return event.get("type") == "message_stop"

    def messages(self, answer: Node) -> list[Node]:
        content = objects(answer.get("content"))
        return [{"role": "assistant", "content": content}] if content else []

    def usage(self, answer: Node) -> Usage | None:
        if not (counts := as_object(answer.get("usage"))):
            return None
        prompt = sum(whole_number(counts.get(name)) for name in _PROMPT_COUNTS)
        completion = whole_number(counts.get("output_tokens"))
        return Usage(prompt, completion, prompt + completion)

    def finish_reason(self, answer: Node) -> str:
        reason = word(answer.get("stop_reason"))
        return _REASONS.get(reason, reason)


def _block(start: Node, *deltas: Node) -> Node:
    def continued(key: str) -> str:
        return "".join(word(node.get(key)) for node in (start, *deltas))

    # What is not joined below, such as a signature, comes whole.
    block = latest([start, *(without(delta, "type", "partial_json", "citation") for delta in deltas)])
    block |= {key: continued(key) for key in ("text", "thinking") if key in block}
    if citations := [delta["citation"] for delta in deltas if "citation" in delta]:
        block["citations"] = objects(start.get("citations")) + citations
    if isinstance(arguments := parsed(continued("partial_json")), dict):  # unless the cap cut them off
        block["input"] = arguments
    return block


API = MessagesApi()
