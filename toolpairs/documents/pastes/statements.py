"""What the source code between two printed values does to a list of messages."""

import re

_ADDS = r"\.(?:append|push|extend|concat|add|add_messages?)\(|\+="
_ADDED = re.compile(rf"(?:{_ADDS}|\][ \t]*+\+)\s*+(?:new )?$")
_JOINED = re.compile(r"(?:[\w)][ \t]*+\+|\.concat\()\s*+$")
_ASSIGNED = re.compile(r"\b(\w++)(?::[\w\[\]., |]{1,60})?\s*+=\s*+(?:new )?$")
_GOES_ON = re.compile(r"[ \t]*+(?:\+|\.concat\()\s*+[\w(*]")
_ADDED_TO = re.compile(rf"\b(\w++) ?(?:{_ADDS})\s*+(?!new $)(?=\S)")
_REARRANGES = r"\.(?:insert|unshift|splice|pop|shift|remove|reverse|sort|clear)\(|\[[^\]\n]*+\]\s*+=(?!=)"
_REARRANGED = re.compile(rf"\bdel (\w++)|\b(\w++)(?={_REARRANGES})")


def is_added(lead: str) -> bool:
    """Whether the value after this text is added to a list."""
    return bool(_ADDED.search(lead))


def follows_unknown_items(lead: str) -> bool:
    return bool(_JOINED.search(lead))


def name_given(lead: str) -> str:
    return found[1] if (found := _ASSIGNED.search(lead)) else ""


def adds_unknown_items(code: str, name: str) -> bool:
    """`code` starts right after a list, and stops where the next value begins."""
    return bool(_GOES_ON.match(code)) or _is_named(_ADDED_TO, code, name)


def rearranges(code: str, name: str) -> bool:
    return _is_named(_REARRANGED, code, name)


def _is_named(statement: re.Pattern[str], code: str, name: str) -> bool:
    return bool(name) and any(name in found.groups() for found in statement.finditer(code))
