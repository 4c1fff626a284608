"""Tells a record of HTTP traffic, a log's record or a trace from a file that merely has other fields."""

import re

from toolpairs.core.nodes import Json, Node, dig, word
from toolpairs.documents.slots import Slot

from .credentials import has_credentials

_TELLING_KEYS = (
    {"postData"},
    {"requestBodyValues"},
    {"json_data"},
    {"proxy_server_request"},
    {"litellm_params"},
    {"request_body", "response_body"},
    {"status_code"},
    {"statusCode"},
    {"levelname"},
    {"traceId", "spanId"},
    {"trace_id", "span_id"},
    {"attributes", "context"},
    {"resourceSpans"},
    {"gen_ai.input.messages"},
)
_LOG_LEVEL = re.compile(r"(?i)trace|debug|info|warn(ing)?|error|fatal|critical|[1-6]0")
_OF_A_RECORD = ("msg", "message", "request", "timestamp", "time")
BATCH_LABELS = ("custom_id", "key", "recordId")  # that name a line for a provider's batch API


def is_har(value: Json) -> bool:
    return isinstance(dig(value, "log", "entries", 0, "request", "method"), str)


def is_traffic(record: Json, slots: list[Slot]) -> bool:
    """Look at the objects on the way to each history."""
    holders = {slot.history[:length]: None for slot in slots for length in range(len(slot.history))}
    nodes = [node for path in holders if isinstance(node := dig(record, *path), dict)]
    return any(map(_is_envelope, nodes)) or has_credentials(nodes, [slot.transcript for slot in slots])


def _is_envelope(node: Node) -> bool:
    return node.keys().isdisjoint(BATCH_LABELS) and (_is_exchange(node) or _is_logged(node))


def _is_exchange(node: Node) -> bool:
    """A dataset may have columns of these names too, so their values have to look the part."""
    if word(node.get("method")).upper() == "POST" or (
        "body" in node and word(node.get("url")).startswith(("http", "/"))
    ):
        return True
    has_failed = node.get("error") or dig(node, "response", "error")
    statuses = (node.get("status"), dig(node, "response", "status"))
    has_status = any(isinstance(own, int) and 100 <= own < 600 for own in statuses)
    is_posted = word(node.get("url")).startswith(("http", "/")) and bool(dig(node, "request", "model"))
    return "request" in node and bool(has_failed or has_status or is_posted)


def _is_logged(node: Node) -> bool:
    if "level" in node and _LOG_LEVEL.fullmatch(str(node["level"])) and not node.keys().isdisjoint(_OF_A_RECORD):
        return True
    return any(keys <= node.keys() for keys in _TELLING_KEYS)
