"""The smallest parts of a printed value: strings, comments, and the marks that stand where the text has no data."""

import ast
import base64
import json
import re
from collections.abc import Iterator
from typing import Any


class Gap(str):
    """Stands where the text has no data. Its own text is what was printed there."""


class Elided(Gap):
    """Content that the printer or a person left out, such as `[Object]`."""


class Unprinted(Gap):
    """An object that doesn't print its content, such as `<Client object at 0x1>`."""


class Unknown(Gap):
    """A variable, an expression, or a slip of the hand."""


class BrokenOff(Gap):
    """The rest of a value whose text stops early."""


# Every repeat is possessive and the closing quote is optional, so that no text is searched twice.
STRING = "|".join(
    [rf"{q * 3}(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q * 2}))*+(?:{q * 3})?|{q}(?:[^{q}\\\n]++|\\[\s\S])*+{q}?" for q in "'\""]
    + [r"`(?:[^`\\]++|\\[\s\S])*+`?"]
)
COMMENT = r"(?<![^\s,\[{])(?:(?://|\#)[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?)"
ANGLED = r"<(?:[^<>\n]++|<(?:[^<>\n]++|<[^<>\n]*+>)*+>)*+>"
STACK_TRACE = r"Error(?:\ \[\w++\])?:\ [^\n]{0,1000}+(?:\n\ ++(?:at|\.\.\.\ \d++\ lines)\ [^\n{,]*+)++"
DOTS = r"(?:\.{3,}+|[…⋮]++)"
ELISION = rf"\[(?:Object|Array)\]|{DOTS}(?:\ ?\d++\ more\ \w++)?"
_ADMISSION = re.compile(
    rf"(?i){DOTS}|\b(?:omit|truncat|elid|snip|skipp|left out|brevity|etc\b|rest of|and so on"
    r"|(?:more|other|earlier|previous|prior|later|further|remaining|\d+) (?:\w+ )?(?:messages|turns|items|history))"
    r"|^(?!.*\b(?:no|not|never|missing|should|without|lacks?)\b).*\b(?:result|response|output)s (?:go )?(?:here|for)\b"
)
_ESCAPE = re.compile(
    r"""\\(?:\\|(?P<json>u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|u\{(?P<point>[0-9a-fA-F]{1,5})\}"""
    r"""|(?P<plain>[/`$])|(?![\n'"abfnrtvxuU0-3]))"""
)
_NOT_IN_SOURCE = re.compile(r"[\0\ud800-\udfff]")


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*+m", "", text).replace("\r\n", "\n")


def gaps_in(value: Any) -> Iterator[Gap]:
    """Every gap in `value`, in order."""
    if isinstance(value, Gap):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from gaps_in(item)


def admits_a_gap(remark: str) -> bool:
    """Whether a comment or a note says that something was left out."""
    return bool(_ADMISSION.search(remark))


def text_of(quoted: str, prefix: str = "") -> str:
    """What a string of JSON, Python or JavaScript says. Raises ValueError if its escapes make no sense."""
    if quoted[0] in "`“\u2018":
        quoted = '"""' + re.sub(r'(?s)(\\.)|"', lambda match: match[1] or r"\"", quoted[1:-1]) + '"""'
    if "\\" not in quoted and prefix != "b":
        return quoted[3:-3] if quoted.startswith(('"""', "'''")) else quoted[1:-1]
    if prefix != "r":
        quoted = _NOT_IN_SOURCE.sub(lambda raw: f"\\u{ord(raw[0]):04x}", _ESCAPE.sub(_respell_escape, quoted))
    if prefix == "b":  # Bytes have no Unicode escapes, and Python warns of them.
        quoted = re.sub(r"\\(?:\\|(?=[uU]))", r"\\\\", quoted)
    try:
        value = ast.literal_eval(prefix + quoted)
    except SyntaxError as error:
        raise ValueError("not a string") from error
    return _bytes(value) if isinstance(value, bytes) else str(value)


def _respell_escape(escape: re.Match[str]) -> str:
    match escape.lastgroup:
        case "json":
            return str(json.loads(f'"{escape[0]}"'))
        case "point":
            return f"\\U{escape['point']:0>8}"
        case "plain":
            return escape["plain"]
    return "\\\\"


def _bytes(data: bytes) -> str:
    """A body as text; other bytes, such as images and signatures, as the base64 that an SDK would send."""
    if data.endswith(b"..."):
        return Elided("...")
    if re.match(rb'\s*(?:\[\s*)?\{\s*"', data):
        return data.decode()
    return base64.b64encode(data).decode()
