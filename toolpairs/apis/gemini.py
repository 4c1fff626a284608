"""Gemini's generateContent."""

import re
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from toolpairs.core.errors import UsageError
from toolpairs.core.nodes import Node, dig, objects, without, word
from toolpairs.formats import FORMATS

from .base import Api, Usage
from .fields import as_object, by_index, first_of, latest, says_something, whole_number

_FILTERS = "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION"
_REASONS = {"STOP": "stop", "MAX_TOKENS": "length", **dict.fromkeys(_FILTERS.split(), "content_filter")}
_FAILURES = ("MISSING_THOUGHT_SIGNATURE", "MALFORMED_RESPONSE")


class GeminiApi(Api):
    format = FORMATS["gemini"]
    base_url_variable = "GOOGLE_GEMINI_BASE_URL"
    path_pattern = ":(generateContent|streamGenerateContent)"
    answer_name = "generated content"

    def url(self, base_url: str, model: str, *, stream: bool) -> str:
        if ".." in model:  # it could lead out of the base URL, and take the key along
            raise UsageError("A Gemini model's name goes into the URL, so it can't have `..` in it.")
        base = base_url.rstrip("/")
        version = "" if re.search(r"/v1(alpha|beta)?$", base) else "/v1"
        name = model if model.startswith("tunedModels/") else f"models/{model.rpartition('models/')[2]}"
        method = "streamGenerateContent?alt=sse" if stream else "generateContent"
        return f"{base}{version}/{quote(name, errors='replace')}:{method}"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def body(self, request: Node, model: str, *, stream: bool) -> Node:
        return without(request, "model", "stream")  # the URL says both

    def capped(self, request: Node, answer_tokens: int) -> Node:
        key = "generation_config" if request.get("generation_config") else "generationConfig"
        config = without(as_object(request.get(key)), "max_output_tokens", "candidateCount", "candidate_count")
        return request | {key: config | {"maxOutputTokens": answer_tokens}}

    def join(self, events: Sequence[Node]) -> Node:
        candidates = by_index(candidate for event in events for candidate in objects(event.get("candidates")))
        return latest([*events, {"candidates": list(map(_joined_candidate, candidates))} if candidates else {}])

    def has_ended(self, joined: Node) -> bool:
        return bool(_candidate(joined).get("finishReason")) or _is_blocked(joined)

    def text_piece(self, event: Node) -> str:
        return "".join(word(part.get("text")) for part in _parts(_candidate(event)) if not part.get("thought"))

    def advances(self, event: Node) -> bool:
        return any(says_something(_parts(candidate)) for candidate in objects(event.get("candidates")))

    def error_in(self, node: Node) -> Node | None:
        return node if _candidate(node).get("finishReason") in _FAILURES else super().error_in(node)

    def messages(self, answer: Node) -> list[Node]:
        parts = _parts(_candidate(answer))
        return [{"role": "model", "parts": parts}] if parts else []

    def usage(self, answer: Node) -> Usage | None:
        if not (counts := as_object(answer.get("usageMetadata"))):
            return None
        prompt = sum(whole_number(counts.get(name)) for name in ("promptTokenCount", "toolUsePromptTokenCount"))
        completion = sum(whole_number(counts.get(name)) for name in ("candidatesTokenCount", "thoughtsTokenCount"))
        return Usage(prompt, completion, prompt + completion)

    def finish_reason(self, answer: Node) -> str:
        if _is_blocked(answer):
            return "content_filter"
        candidate = _candidate(answer)
        reason = word(candidate.get("finishReason"))
        has_calls = any(part.get("functionCall") for part in _parts(candidate))
        return "tool_calls" if has_calls and reason == "STOP" else _REASONS.get(reason, reason)


def _candidate(node: Node) -> Node:
    return first_of(node.get("candidates"))


def _parts(candidate: Node) -> list[Node]:
    return objects(dig(candidate, "content", "parts"))


def _is_blocked(answer: Node) -> bool:
    return bool(dig(answer, "promptFeedback", "blockReason"))


def _joined_candidate(pieces: list[Node]) -> Node:
    parts: list[Node] = []
    for kind, group in groupby((part for piece in pieces for part in _parts(piece)), _kind_of_text):
        run = list(group)
        if not kind:
            parts += run
        elif text := "".join(part["text"] for part in run):
            parts.append(run[0] | {"text": text})
    return latest(pieces) | {"content": {"role": "model", "parts": parts}}


def _kind_of_text(part: Node) -> str | None:
    """Only bare texts are joined: a signature must go back in the very part that it came in."""
    if isinstance(part.get("text"), str) and part.keys() <= {"text", "thought"}:
        return "thought" if part.get("thought") else "text"
    return None


API = GeminiApi()
