"""Undoes what a logger, a terminal or a web page did to every line of a text."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from ..captures.literals import without_colour

# What stands before the first brace or repr of a line, or before a bracket that is all the rest of it.
_LEAD = re.compile(r"""^[^\n{}"']{0,200}?(?=[{}]|\b[A-Z]\w++(?:\(\w++=|\ \{$)|(?<!\S)[\[\]],?$)""", re.MULTILINE)
_CHANGING = re.compile(r"[a-f\d]*\d[a-f\d]*")  # a time, a counter or an id
_ESCAPED = re.compile(r"""\\(?:["']role\\+["']|n *role:)""")
_NARROWEST_TERMINAL = 60


def spellings(text: str) -> Iterator[str]:
    """Yield the text, and then each other thing that it may have been."""
    yield (text := without_colour(text))
    for undo in (_without_entities, _unwrapped, _without_prefix, _unescaped):
        if (undone := undo(text)) != text:
            yield undone
            text = text if undo is _unwrapped else undone


def _without_entities(text: str) -> str:
    return html.unescape(text) if re.search(r"&(?:quot|#34|#39|#x27);role", text) else text


def _unwrapped(text: str) -> str:
    """A terminal breaks every long line at the same column."""
    lengths = Counter(map(len, lines := text.split("\n")))
    width = max(lengths)
    if width < _NARROWEST_TERMINAL or lengths[width] < 2:
        return text
    return "".join(line if len(line) == width else f"{line}\n" for line in lines)


def _without_prefix(text: str) -> str:
    leads = Counter(" ".join(_CHANGING.sub("0", lead).split()) for lead in _LEAD.findall(text))
    lead, count = leads.most_common(1)[0] if leads else ("", 0)
    if count < 2 or not lead or lead.count("(") != lead.count(")"):
        return text
    pattern = r"[ \t]++".join(r"[a-f\d]++".join(map(re.escape, word.split("0"))) for word in lead.split())
    return re.sub(rf"(?m)^[ \t]*+{pattern} ?", "", text)


def _unescaped(text: str) -> str:
    """A value that was printed inside a string."""
    return re.sub(r"""\\(["'\\n])""", lambda own: own[1].replace("n", "\n"), text) if _ESCAPED.search(text) else text
