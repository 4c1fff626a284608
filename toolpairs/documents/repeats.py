"""An object that repeats a key keeps only the last value once it is written again. That is listed as a change."""

import re

from toolpairs.core.json_text import Collapsed, decode, dump, load_text
from toolpairs.core.nodes import Json, JsonPath, spell
from toolpairs.repair.revision import Change

REPEATED_KEY = "repeated-key"  # stands for the rule in its changes
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")


def collapsed_in(value: Json, path: JsonPath = ()) -> list[Change]:
    found = []
    if isinstance(value, Collapsed):
        reason = "This key stood more than once in its object. Only the last value counts, and only that is kept."
        keys = dict.fromkeys(key for key, _ in value.overwritten)
        found += [Change(REPEATED_KEY, "dropped", None, spell((*path, key)), None, reason, lost=True) for key in keys]
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(child, dict | list):
                found += collapsed_in(child, (*path, key))
    return found


def may_repeat_keys(text: bytes, value: Json) -> bool:
    """Each key has its colon, so a value that has lost one has fewer than its text. An escaped colon hides that."""
    return text.count(b":") != dump(value).count(b":") or bool(_ESCAPED_COLON.search(text))


def collapsed_by_loading(text: bytes, value: Json) -> list[Change]:
    return collapsed_in(load_text(decode(text))) if may_repeat_keys(text, value) else []
