"""Reads a pasted error, through whatever an SDK, a proxy and a terminal have done to it."""

import html
import re
from functools import cache

from .providers import PROVIDERS, demands_of
from .scene import Demand, ProviderError

_LONGEST = 200_000  # characters; a longer paste is a log, and its end holds the error
_GUTTERS = "│▏⎿┃║"
_QUOTES = "'\"`‘’“”"  # noqa: RUF001
_ID = r"[\w.:|+=/-]+"
_ID_PREFIXES = ("call", "toolu", "srvtoolu", "mcptoolu", "tooluse")
_PREFIXED_ID = rf"(?<![\w.])(?:{'|'.join(_ID_PREFIXES)})_(?!ids?\b|output\b)[\w-]+"
_BEFORE_IDS = (
    "response messages:",
    "immediately after:",
    "tool_result blocks:",
    "Ids:",
    "with id:",
    "tool use with id",
    "tool_call_id of",
    "with call_id",
    "for call_id",
    "found for function call",
    "found for tool call",
    "found for custom tool call",
    "found for apply patch call",
    "tool call id was",
    "Unexpected tool call id",
    "Duplicate tool call id",
    "duplicate tool ids",
    "tool id(",
)
_NOT_IDS = {"in", "is", "not", "but", "output", "was"}
_INDEX = re.compile(r"(?:messages?|input|contents)(?:\.?\[|[.,])(\d{1,9})|(?:messageindex|atindex|atposition)(\d{1,9})")
_KEYS = (
    r"unknownparameter:\w+\[\d+\][\w.\[\]]*\.(\w+)",
    r"\.(\w+):extrainputsarenotpermitted",
    r"unknownname(\w+?)at(?:request\.)?contents",
    r"property(\w+?)isunsupported",
    r"\((\w+?)wasunexpected",
    r"loc:\[body,messages,[\w,\[\]]*?(\w+)\]",
)


def read_error(text: str) -> ProviderError | None:
    """Say which provider and rule an error's text points at, and where. None: it is not about the history."""
    readable = _unwrapped(text[-_LONGEST:])
    squashed = _squash(readable)
    lowered = squashed.lower()
    matches = [(size, provider, row) for fragments, size, provider, row in _wordings() if _holds(lowered, fragments)]
    if not matches:
        return None
    best, provider, row = max(matches, key=lambda match: match[0])
    index = _INDEX.search(lowered)
    limit = re.search(r"maximumlength(\d{1,6})", lowered)
    keys = (found[1] for pattern in _KEYS if (found := re.search(pattern, squashed, re.IGNORECASE)))
    return ProviderError(
        provider,
        row.rule,
        int(index[1] or index[2]) if index else None,
        _call_ids(readable),
        tuple(re.findall(r"\b(?:rs|fc|msg|ctc)_[\w-]+", _rejoined(readable))),
        next(keys, None) if row.rule == "unknown-field" else None,
        int(limit[1]) if limit else None,
        tuple(other for size, name, other in matches if (size, name) == (best, provider)),
    )


def wording(says: str) -> str:
    """Return a row's wording as a person would read it."""
    return says.replace("«", "").replace("»", "")


def answer_of(row: Demand, provider: str) -> str:
    """Find the provider's words for a fault, or for the fault that it takes it for."""
    if row.says:
        return wording(row.says[0])
    rows = demands_of(provider) if provider != "other" else []
    rows += demands_of("openai") if "openai-chat" in PROVIDERS[provider].demands else []
    mistaken_for = "dangling-call" if row.rule in ("displaced-result", "result-not-first", "call-not-last") else ""
    same = [other for other in rows if other.check is row.check and other.rule != "result-not-first"]
    return next((wording(r.says[0]) for r in (*same, *(r for r in rows if r.rule == mistaken_for)) if r.says), "")


@cache
def _wordings() -> list[tuple[list[str], int, str, Demand]]:
    found = []
    for provider in PROVIDERS:
        for row in demands_of(provider):
            for says in row.says:
                fragments = [_squash(fragment).lower() for fragment in re.findall("«(.*?)»", says)]
                found.append((fragments, sum(map(len, fragments)), provider, row))
    return found


def _holds(text: str, fragments: list[str]) -> bool:
    position = 0
    for fragment in fragments:
        if (position := text.find(fragment, position)) < 0:
            return False
        position += len(fragment)
    return True


def _unwrapped(text: str) -> str:
    """Undo colours, escapes at any depth, HTML entities and a terminal's gutters."""
    text = re.sub(r"(?:\x1b|\\+u001b|\\+x1b)\[[0-9;]*m", "", re.sub(r"\\+", r"\\", text))
    text = re.sub(r"\\(?:u00|x)([2-7][0-9a-fA-F])", lambda code: chr(int(code[1], 16)), text)
    text = re.sub(r"\\[nrt]", "\n", html.unescape(text)).replace("\\", "")
    return re.sub(rf"[{_GUTTERS}]|^>", " ", text, flags=re.MULTILINE)


def _squash(text: str) -> str:
    """Terminals wrap inside words and Markdown eats quotes, so neither spaces nor quotes count."""
    return re.sub(rf"[\s{_QUOTES}]+", "", text)


def _rejoined(text: str) -> str:
    """Join an id that a terminal wrapped. What continues an id is no plain word, or ends the sentence or the list."""
    lines = "\n".join(line.strip() for line in text.splitlines())
    prefixes = "|".join("\n?".join(f"{prefix}_") for prefix in _ID_PREFIXES)
    lines = re.sub(rf"(?<![\w.])(?:{prefixes})\n?", lambda prefix: prefix[0].replace("\n", ""), lines)
    tail = rf"(?=[\w-]{{0,80}}(?:\d|[a-z][A-Z]|[A-Z]{{2}}[a-z])|[\w-]{{1,80}}(?:[,.{_QUOTES}]|$))"
    wrapped = rf"(?<![\w-])[a-z]+[_-][\w-]*+(?:(?<!_id)(?<!_ids)\n{tail}[\w-]++)+"
    return re.sub(wrapped, lambda call_id: call_id[0].replace("\n", ""), lines)


def _call_ids(text: str) -> tuple[str, ...]:
    text = _rejoined(text)
    gap = rf"[\s{_QUOTES}]*"
    lead = "|".join(gap.join(map(re.escape, _squash(words))) for words in _BEFORE_IDS)
    lists = re.findall(rf"(?:{lead}){gap}({_ID}(?:\s*,\s*{_ID})*+)(?![\w\[])", text, re.IGNORECASE)
    listed = [call_id.strip().rstrip(".") for found in lists for call_id in found.split(",")]
    parts = {part for call_id in listed for part in re.findall(_PREFIXED_ID, call_id)}
    found = listed + [call_id for call_id in re.findall(_PREFIXED_ID, text) if call_id not in parts]
    return tuple(dict.fromkeys(call_id for call_id in found if call_id and call_id not in _NOT_IDS))
