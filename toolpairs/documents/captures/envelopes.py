"""Find the requests inside a parsed value: a wrapper, an SDK's error, a proxy's record or a HAR."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from toolpairs.core.nodes import objects

from . import outcomes, traces
from .captured import Captured, IsTranscript

# An answer can look like a history, but it was never sent as one.
_NOT_SENT = frozenset({"response", "responseBody", "response_body", "output", "choices", "candidates", "headers"})
_MODEL_PATH = re.compile(
    r"(/chat/completions|/v1/messages|/responses|/converse(-stream)?|:\w*[gG]enerateContent)(\?|$)"
)


def unwrap(
    value: Any, is_transcript: IsTranscript, read_text: Callable[[str, IsTranscript], list[Captured]]
) -> list[Captured]:
    """The requests in `value`, each with what its envelope says of it. `read_text` looks inside strings."""

    def walk(node: Any, known: Captured) -> Iterator[Captured]:
        if isinstance(node, str) and "{" in node:
            yield from (_within(known, inner) for inner in read_text(node, is_transcript))
        elif isinstance(node, list):
            if is_transcript(node):
                yield replace(known, body=node)
            else:
                for item in node:
                    yield from walk(item, known)
        elif isinstance(node, dict):
            known = outcomes.from_envelope(node, known)
            if is_transcript(node):
                yield replace(known, body=node)
            elif (traced := traces.requests_in_span(node, known, is_transcript)) is not None:
                yield from traced
            elif not _is_message(node):
                inner = [own for key, item in node.items() if key not in _NOT_SENT for own in walk(item, known)]
                inner = inner or traces.unread_in_span(node, known)
                yield from inner
                if not inner and (_is_model_call(node) or _is_foreign_request(node)):
                    yield replace(known, problem="its body is not in the capture, or not in a known format.")

    found = list(walk(value, Captured(None)))
    # Beside a whole body, a bare list is a copy or a part of it.
    has_body = any(isinstance(request.body, dict) for request in found)
    return [request for request in found if not (has_body and isinstance(request.body, list))]


def _is_model_call(node: dict[str, Any]) -> bool:
    url = node.get("url")
    return str(node.get("method")).upper() == "POST" and isinstance(url, str) and bool(_MODEL_PATH.search(url))


def _is_foreign_request(node: dict[str, Any]) -> bool:
    histories = (own for key, own in node.items() if key not in _NOT_SENT)
    return "model" in node and any("role" in message for history in histories for message in objects(history))


def _is_message(node: dict[str, Any]) -> bool:
    """A transcript that a message quotes is not a request."""
    return "additional_kwargs" in node or ("role" in node and ("content" in node or "parts" in node))


def _within(outer: Captured, inner: Captured) -> Captured:
    return replace(
        inner,
        url=inner.url or outer.url,
        status=inner.status or outer.status,
        response=inner.response or outer.response,
        error=inner.error or outer.error,
        failed=inner.failed or outer.failed,
        sender=inner.sender or outer.sender,
        line=None,
    )
