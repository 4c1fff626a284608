"""Reads a printed value as data, and goes on past whatever is wrong with it. Nothing is evaluated.

Where the text has something other than data, the value holds a `Gap`. Where its syntax had to be forgiven, the reader
notes a slip. Libraries that repair JSON do neither, and know no reprs.
"""

import re
from collections import Counter
from typing import Any

from toolpairs.core.json_text import load_text, noting_repeats, number

from .literals import BrokenOff, Elided, Gap, Unknown, Unprinted, admits_a_gap
from .objects import UNSET, as_data, labelled
from .tokens import Token, token_at

Items = list[tuple[str | None, Any]]

_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_KEYS = ("string", "word", "symbol", "number")
_WORDS: dict[str, Any] = {
    **dict.fromkeys(["True", "true"], True),
    **dict.fromkeys(["False", "false"], False),
    **dict.fromkeys(["None", "null", "nil"]),
    **dict.fromkeys(["nan", "NaN"], number("NaN")),
    **dict.fromkeys(["inf", "Infinity"], number("Infinity")),
    **dict.fromkeys(["-inf", "-Infinity"], number("-Infinity")),
    **dict.fromkeys(["undefined", "NOT_GIVEN", "NotGiven", "omit", "OMIT", "UNSET"], UNSET),
}
_JSON_FRACTION = re.compile(r"-?(?:0|[1-9]\d*)(?=[.eE])(?:\.\d+)?(?:[eE][+-]?\d+)?")
_LIKE_JSON = re.compile(r'[\s\[{]{0,80}"')
# JSON Lines: a line that is followed by one that opens alike is a record by itself, even if it is cut short.
_RECORD = re.compile(r"""(?<![^\n])(\{ ?["']\w++["']:)[^\n]*+(?<!\[)(?=\n\1)""")
_ENUM = re.compile(r"<[\w.]++: (?:'([^'\\]*+)'|(\d{1,9}))>")
_ROLE = re.compile(r"(?i)[\w.]*role\w*\.(system|developer|user|assistant|model|tool|function)(?:\.value)?")
_OPERATORS = frozenset([*"+-*/%|&?!.", "or", "and", "if", "else", "for", "in", "not"])


def parse(source: str) -> Any:
    """The value that `source` spells without a slip. Raises ValueError if it spells none."""
    try:
        try:
            return load_text(source)
        except ValueError:
            reader = Reader(source)
            value = reader.value_at(0)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if reader.slips or source[reader.position :].strip():
        raise ValueError("not a literal")
    return value


class Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._awaited: Counter[str] = Counter()  # the closing brackets of the values that are open
        self._is_json = False
        self._next = Token("end", "", 0, 0)
        self._second: Token | None = None  # the one after the next, once it has been looked at
        self._limit = len(text)  # of the value
        self.position = 0  # after the last token that was taken
        self.slips: list[int] = []  # where the last value has them

    def value_at(self, start: int) -> Any:
        self._begin(start)
        return self._term()

    def fields_at(self, start: int) -> dict[str, Any]:
        """Read keys and values that have no bracket before them, for as long as they last."""
        self._begin(start)
        fields: dict[str, Any] = {}
        while self._is_at_key() and self._next.text not in fields:
            key = self._take().text
            self._take()
            fields[key] = self._term()
            while self._next.kind in ("comma", "comment", "note"):
                self._take()
        return {key: value for key, value in fields.items() if value is not UNSET}

    def _begin(self, start: int) -> None:
        self.position, self.slips = start, []
        self._is_json = bool(_LIKE_JSON.match(self._text, start))
        self._limit = record.end() if (record := _RECORD.match(self._text, start)) else len(self._text)
        self._next, self._second = token_at(self._text, start), None

    def _token_after(self, token: Token) -> Token:
        if token.kind != "last" and (following := token_at(self._text, token.end)).start <= self._limit:
            return following
        return Token("end", "", token.end, token.end)

    def _take(self) -> Token:
        token = self._next
        self.position = token.end
        if token.is_loose:
            self.slips.append(token.start)
        self._next, self._second = self._second or self._token_after(token), None
        return token

    def _slip(self) -> None:
        self.slips.append(self.position)

    def _is_at_key(self) -> bool:
        if self._next.kind not in _KEYS:
            return False
        self._second = self._second or self._token_after(self._next)
        return self._second.kind == "pair"

    def _is_on_this_line(self) -> bool:
        return self._text.find("\n", self.position, self._next.start) < 0

    def _items(self, opener: str) -> Items:
        """Read up to the closing bracket, or to where that is evidently missing."""
        closer, items, is_parted = _CLOSERS[opener], Items(), True
        self._awaited[closer] += 1
        while (token := self._next).text != closer or token.kind != "close":
            if token.kind == "comma":
                self._take()
                is_parted = True
            elif token.kind in ("comment", "note"):
                if self._take().kind == "note":
                    self._slip()
                if admits_a_gap(token.text):
                    items.append((None, Elided("...")))
            elif token.kind == "close" and not self._awaited[token.text]:
                self._take()
                self._slip()
            elif self._ends_unclosed(opener, items, is_keyed := self._is_at_key()):
                self._slip()
                if token.kind != "close":
                    items.append((None, BrokenOff()))
                break
            else:
                if not is_parted and token.kind != "elision":
                    self._slip()
                items.append(self._item(is_keyed))
                is_parted = token.kind == "elision"
        else:
            self._take()
        self._awaited[closer] -= 1
        return items

    def _ends_unclosed(self, opener: str, items: Items, is_keyed: bool) -> bool:
        token = self._next
        if token.kind in ("end", "close"):
            return True
        if opener == "{":
            return token.kind == "open" and token.text == "{" and bool(items)
        has_values = bool(items) and items[0][0] is None
        return opener == "[" and is_keyed and token.kind == "string" and has_values and bool(self._awaited["}"])

    def _item(self, is_keyed: bool) -> tuple[str | None, Any]:
        if not is_keyed:
            return None, self._term()
        key, _ = self._take(), self._take()
        return key.text.lstrip(":") if key.kind == "symbol" else key.text, self._term()

    def _term(self) -> Any:
        """A value, with whatever makes an expression of it."""
        start, parts = self._next.start, [self._primary()]
        while self._next.kind not in ("comma", "close") and self._awaited.total():
            token, last = self._next, parts[-1]
            if token.kind == "elision" and isinstance(last, str) and self._is_on_this_line():
                parts = [Elided(self._take().text)]
            elif (
                token.kind == "string"
                and isinstance(last, str)
                and not isinstance(last, Elided)
                and not self._is_at_key()
            ):
                if self._is_json:  # Python joins neighbouring strings, as pprint needs it to; JSON lacks a comma.
                    self._slip()
                parts.append(self._take().text)
            elif token.kind in ("stray", "word") and token.text in _OPERATORS and self._is_on_this_line():
                parts += [] if self._take().text == "+" else [Unknown()]
                parts.append(self._primary())
            elif token.kind == "open" and token.text != "{" and token.start == self.position and isinstance(last, Gap):
                parts.append(self._primary())
            else:
                break
        if len(parts) == 1:
            return parts[0]
        is_text = all(type(part) is str for part in parts)
        return "".join(parts) if is_text else Unknown(self._text[start : min(self.position, start + 40)])

    def _primary(self) -> Any:
        while self._next.kind in ("label", "comment"):
            self._take()
        if self._next.kind in ("end", "close", "comma"):
            self._slip()
            return BrokenOff() if self._next.kind == "end" else Elided("...")
        text = (token := self._take()).text
        match token.kind:
            case "string" | "last" | "symbol":
                return text
            case "open":
                return _container(text, self._items(text))
            case "word":
                return self._named(text)
            case "number":
                return _number(text)
            case "elision":
                return Elided(text)
            case "stack" if self._next.text == "{":
                return self._primary()
            case "stack" | "opaque":
                return _opaque(text)
        self._slip()
        return Unknown(text)

    def _named(self, word: str) -> Any:
        token, name = self._next, word.rpartition(".")[2]
        if token.kind == "open" and token.text == "(" and token.start == self.position:
            items = self._items(self._take().text)
            first = next(
                (at for at, (key, own) in enumerate(items) if key or (at and isinstance(own, Gap))), len(items)
            )
            return as_data(name, [own for _, own in items[:first] if own is not UNSET], _fields(items[first:]))
        if token.kind == "open" and token.text == "{" and self._is_on_this_line():
            return labelled(name, _fields(self._items(self._take().text)))
        if role := _ROLE.fullmatch(word):
            return role[1].lower()
        return _WORDS.get(name, Unknown(word))


def _container(opener: str, items: Items) -> Any:
    if opener == "{" and items and all(key is None for key, _ in items):
        is_set = not any(isinstance(value, Gap) for _, value in items)
        return [value for _, value in items] if is_set else Elided("{...}")
    if opener == "{" or (items and (first := items[0][0]) is not None and not first.isdigit()):
        return _fields(items)
    values = [None if value is UNSET else value for _, value in items]
    return values[0] if opener == "(" and len(values) == 1 and isinstance(values[0], str) else values


def _fields(items: Items) -> dict[str, Any]:
    """What has no key stands for fields that are not there, under a key that is a gap too."""
    pairs: list[tuple[str, Any]] = []
    for key, value in items:
        if key is None:
            gap = value if isinstance(value, Gap) else Unknown("...")
            pairs.append((gap, gap))
        elif value is not UNSET:
            pairs.append((key, value))
    return noting_repeats(pairs)


def _number(digits: str) -> Any:
    try:
        return number(digits) if _JSON_FRACTION.fullmatch(digits) else float(digits) if "." in digits else int(digits)
    except ValueError:
        return Unknown(digits[:40])


def _opaque(text: str) -> Any:
    if enum := _ENUM.fullmatch(text):
        return int(enum[2]) if enum[2] else enum[1]
    if text.startswith("<..."):
        return Elided(text)
    return UNSET if re.match(r"<[\w.]*\b(?:Omit|NotGiven) ", text) else Unprinted(text[:40])
