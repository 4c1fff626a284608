"""Read where a request went and how it was answered, from its envelope or from the log around it."""

import base64
import json
import re
from dataclasses import replace
from itertools import islice
from typing import Any

from toolpairs.providers.error_text import read_error

from .captured import Captured
from .credentials import public_text, public_url, sender_of
from .literals import Gap

_LONGEST_ERROR = 20_000
_URL_KEYS = ("url", "uri", "api_base", "base_url", "endpoint", "upstream_base_url")
_STATUS_KEYS = ("status", "statusCode", "status_code")
_BODY_KEYS = ("responseBody", "response_body")
_ERROR_KEYS = (*_BODY_KEYS, "error", "exception", "error_str")
_OF_AN_ENVELOPE = {*_URL_KEYS, *_STATUS_KEYS, *_ERROR_KEYS, "response", "headers"}
_ERROR_FIELDS = ("error", "message", "type", "param", "code", "status", "detail")

_POSTED = re.compile(r"POST (https?://\S++)")
_REFUSED = re.compile(r"""HTTP/[\d.]++"? [45]\d\d\b""")
_ERROR_LINE = re.compile(
    r"(?:Error code: [45]\d\d|An error occurred \(|Error: [45]\d\d\b"
    r"|(?:BadRequest|InvalidRequest|UnprocessableEntity|API(?:Status|Call)?)Error\]?: |ValidationException: ).*"
)
_COMPLAINT = re.compile(
    r"(?:\b\w*(?:[eE]rror|ERROR|Exception)\b\W{0,3}[:(]|\b(?:400|422)\b|\bINVALID_ARGUMENT\b).*(?:\n(?![\s`]).+){0,4}"
)
_MOST_COMPLAINTS = 3
_ERROR_JSON = re.compile(r'\{\s*+"(?:type": ?"error"|object": ?"error"|error": ?[{"])')


def from_envelope(envelope: dict[str, Any], known: Captured) -> Captured:
    """`known`, with what one level of an envelope says about the requests inside it."""
    if envelope.keys().isdisjoint(_OF_AN_ENVELOPE):
        return known
    response = envelope.get("response")
    reply = response if isinstance(response, dict) else {}
    url = next(filter(None, (public_url(envelope.get(key)) for key in _URL_KEYS)), None)
    codes = (_scalar(part.get(key)) for part in (envelope, reply) for key in _STATUS_KEYS)
    status = max((int(code) for code in codes if re.fullmatch(r"[1-5]\d\d", code)), default=None)
    refused = bool(status and status >= 400)
    answer = _answer(reply) if reply else response
    if refused:
        error = _error_text(answer) or _error_text(envelope.get("message"))
    else:  # A stream can fail after its 200.
        error = _error_json(answer) if isinstance(answer, str) else _error_text(_field(answer, "error"))
    stated = (_error_text(envelope.get(key)) for key in _ERROR_KEYS if refused or not key.startswith("response"))
    error = next(filter(None, stated), error)
    answer = answer or next(filter(None, map(envelope.get, _BODY_KEYS)), None)
    if (sender := sender_of(envelope.get("headers"))) is not None:
        known = replace(known, sender=sender)
    if not (url or status or error or answer):
        return known
    return replace(
        known,
        url=url or known.url,
        status=status or known.status,
        response=answer or known.response,
        error=error or known.error,
        failed=known.failed or refused or bool(error),
    )


def from_log(log: str, known: Captured) -> Captured:
    """`known`, completed from the lines that follow it in a log."""
    posted, line = _POSTED.search(log), _ERROR_LINE.search(log)
    has_host = known.url and not known.url.startswith("/")
    error = known.error or (_error_text(line[0]) if line else _error_json(log) or _error_in_words(log))
    return replace(
        known,
        url=public_url(posted[1]) if posted and not has_host else known.url,
        error=error,
        failed=known.failed or bool(error or _REFUSED.search(log)),
    )


def _error_in_words(log: str) -> str | None:
    """A paragraph that calls itself an error, and reads as one about the history."""
    complaints = islice(_COMPLAINT.finditer(log, 0, _LONGEST_ERROR), _MOST_COMPLAINTS)
    return next((_error_text(own[0]) for own in complaints if read_error(own[0])), None)


def _scalar(value: Any) -> str:
    return str(value) if isinstance(value, str) or (isinstance(value, int) and 0 < value < 1000) else ""


def _field(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _answer(response: dict[str, Any]) -> Any:
    """The body of a response."""
    if "role" in response:  # Anthropic's answer itself, whose `content` is no envelope's
        return response
    body = next((response[key] for key in ("content", "body", "data", "text") if key in response), response)
    if not isinstance(text := _field(body, "text"), str):
        return body
    try:  # A HAR's `content`.
        return base64.b64decode(text).decode() if body.get("encoding") == "base64" else text
    except ValueError:
        return None


def _error_json(text: str) -> str | None:
    if not (opening := _ERROR_JSON.search(text)):
        return None
    rest = text[opening.start() : opening.start() + _LONGEST_ERROR]
    try:
        return _error_text(rest[: json.JSONDecoder().raw_decode(rest)[1]])
    except (ValueError, RecursionError):
        return None


def _error_text(error: Any) -> str | None:
    if isinstance(error, dict) and (fields := _error_fields(error)):
        error = json.dumps(fields, ensure_ascii=False)
    if not isinstance(error, str) or isinstance(error, Gap):
        return None
    return public_text(error[:_LONGEST_ERROR]) or None


def _error_fields(error: dict[str, Any]) -> dict[str, Any]:
    """Only what describes the error: the object that holds it may hold the request and its headers too."""
    fields = {key: error[key] for key in _ERROR_FIELDS if isinstance(error.get(key), str | dict)}
    fields = {key: _error_fields(value) if isinstance(value, dict) else value for key, value in fields.items()}
    return {key: value for key, value in fields.items() if value}
