"""OpenAI's Chat Completions, which most other hosts speak too."""

from collections.abc import Sequence

from toolpairs.core.nodes import Node, objects, without, word
from toolpairs.formats import FORMATS

from .base import Api, Usage
from .chat_deltas import joined
from .fields import as_object, by_index, first_of, latest, says_something, whole_number


def map_openai_finish_reason(reason: str | None) -> str:
    """Reduce a finish reason to `tool_calls`, `length`, `content_filter` or `stop`."""
    if reason in ("tool_calls", "function_call"):
        return "tool_calls"
    return reason if reason in ("length", "content_filter") else "stop"


class ChatApi(Api):
    format = FORMATS["openai-chat"]
    base_url_variable = "OPENAI_BASE_URL"
    path_pattern = "/chat/completions"
    answer_name = "a chat completion"

    def url(self, base_url: str, model: str, *, stream: bool) -> str:
        return f"{base_url.rstrip('/')}/chat/completions"

    def body(self, request: Node, model: str, *, stream: bool) -> Node:
        body = without(request, "stream_options") | {"model": model, "stream": stream}
        return body | {"stream_options": {"include_usage": True}} if stream else body

    def capped(self, request: Node, answer_tokens: int) -> Node:
        return without(request, "max_tokens", "n") | {"max_completion_tokens": answer_tokens}

    def join(self, events: Sequence[Node]) -> Node:
        choices = by_index(choice for event in events for choice in objects(event.get("choices")))
        completion = without(latest(events), "obfuscation")
        return completion | {"object": "chat.completion", "choices": list(map(_joined_choice, choices))}

    def has_ended(self, joined: Node) -> bool:
        return bool(_choice(joined).get("finish_reason"))

    def text_piece(self, event: Node) -> str:
        delta = as_object(_choice(event).get("delta"))
        content = delta.get("content") or delta.get("refusal")
        return word(content) or "".join(word(part.get("text")) for part in objects(content))

    def advances(self, event: Node) -> bool:
        return any(says_something(choice.get("delta")) for choice in objects(event.get("choices")))

    def error_in(self, node: Node) -> Node | None:
        choice = _choice(node)
        return node if choice.get("error") or choice.get("finish_reason") == "error" else super().error_in(node)

    def is_answer(self, node: Node) -> bool:
        return isinstance(_choice(node).get("message"), dict)

    def messages(self, answer: Node) -> list[Node]:
        # A request may not have an empty list of calls, nor annotations, nor a refusal in place of content.
        said = without(as_object(_choice(answer).get("message")), "role", "annotations")
        message = {key: value for key, value in said.items() if value not in (None, [])}
        if message.get("refusal") and not message.get("content"):
            message["content"] = [{"type": "refusal", "refusal": message.pop("refusal")}]
        return [{"role": "assistant", "content": None} | message] if any(message.values()) else []

    def usage(self, answer: Node) -> Usage | None:
        if not (counts := as_object(answer.get("usage"))):
            return None
        prompt, completion = whole_number(counts.get("prompt_tokens")), whole_number(counts.get("completion_tokens"))
        return Usage(prompt, completion, whole_number(counts.get("total_tokens")) or prompt + completion)

    def finish_reason(self, answer: Node) -> str:
        return map_openai_finish_reason(_choice(answer).get("finish_reason"))


def _choice(node: Node) -> Node:
    return first_of(node.get("choices"))


def _joined_choice(pieces: list[Node]) -> Node:
    message = {"content": None} | joined(as_object(piece.get("delta")) for piece in pieces) | {"role": "assistant"}
    logprobs = joined({"logprobs": piece["logprobs"]} for piece in pieces if piece.get("logprobs"))
    return without(latest(pieces), "delta") | logprobs | {"message": message}


API = ChatApi()
