"""Splits a printed value into tokens. JSON, Python and JavaScript are nearly one language."""

import re
from dataclasses import dataclass

from .literals import ANGLED, COMMENT, DOTS, ELISION, STACK_TRACE, STRING, Elided, Unknown, text_of

_BLANK = r"[\s\u200b\ufeff│┃║]"
_CLOSING_QUOTE = {"“": "”", "\u2018": "\u2019"}
# A fence, or an unindented line of prose or of a log, unless the value goes on after it.
_FOREIGN_LINE = r"""
    \n[ \t]*+```
  | \n(?=[A-Z\d]|[a-z][\w.]*+[ :]++[^\s'"\[{]|\[[\w-]++[\]:\ ])
    (?![\w.]++(?:\(|\ \{|=)|(?:new|true|false|null|None|True|False)\b|\[(?:Object|Array)\]|\w++:\ ?\S++\n|[^\n{]*,\n)
    (?![^\n{]*+\n\s*+["'{}\]])
"""
_TOKEN = re.compile(
    rf"""(?:\ ++|(?!{_FOREIGN_LINE}){_BLANK})*+(?:
      (?P<comma>[,;])
    | (?P<label>\[Object:\ null\ prototype\]|<ref\ \*\d++>|new\ (?=[A-Z])|as\ const\b|%(?=\{{)|\\\n)
    | (?P<string>(?P<prefix>[bruf])?(?:{STRING}|“[^”\n]*+”?|\u2018[^\u2019\n]*+\u2019?))
    | (?P<symbol>\[?Symbol\([^()\n]*+\)\]?|\[\w++\](?=:)|\d{{4}}-\d\d-\d\dT[\d:.]++Z|:(?<![^\s{{,>]:)[a-z_]++(?=\ ?=>))
    | (?P<pair>=>|[:=])
    | (?P<elision>(?:{ELISION})(?:[\ \t]*+(?:{DOTS}|[\w$.]++(?![(:=]|\ \{{)|\([^()\n]*+\)))*+)
    | (?P<note>(?:<[-=—\u2013]|<<|[←⬅⟵⇐👈👆❌✅✓✗⚠]|\^\^|-{{2,80}}+[\ >])(?:(?![,\ ]*+\{{\ ?["'])[^\n])*+)
    | (?P<opaque>{ANGLED}|\[(?:(?:Async)?Function|Getter|Setter|Circular|class|[A-Z]\w++(?=\]))(?![\w(])
        [^\[\]\n]*+\](?<!\[True\])(?<!\[False\])(?<!\[None\])(?<!\[NaN\]))
    | (?P<open>[\[{{(])
    | (?P<close>[\]}})])
    | (?P<comment>{COMMENT}|//[^\n]*+)
    | (?P<stack>\w{{0,40}}{STACK_TRACE})
    | (?P<number>-?\.?\d++\.?\d*+(?:[eE][+-]?\d++)?)n?(?![\w.])
    | (?P<word>-?[\w$]++(?:\??\.[\w$]++|'[a-z]++\b)*+)
    | (?P<end>(?=\n)|\Z)
    | (?P<stray>.)
    )""",
    re.VERBOSE,
)

_LONGEST_LOOSE = 5000  # Bounds each search for a quote, and so keeps the whole linear.
_VALUE_ENDS = r"""(?=\s*+(?:[}\])]\s*+(?:[,}\])\n`]|\Z|(?<=\n))|,[ \t]*+(?:\n|//|["']?\w++["']?\ ?[:=])))"""
# Markdown and some loggers swallow the backslashes of JSON in a string.
_BARE_JSON = re.compile(rf'"(\[?\s*+\{{\s*+".{{0,{_LONGEST_LOOSE}}}?[}}\]]\s*+)"{_VALUE_ENDS}', re.DOTALL)
_LOOSE = re.compile(rf"""(["'])(.{{0,{_LONGEST_LOOSE}}}?)(?<!\\)\1{_VALUE_ENDS}""", re.DOTALL)
_UNCLOSED_WORD = re.compile(r"""["']([\w-]++)(?=,\n[ \t]++["']\w++["']\ ?:)""")  # as when an id was masked by hand
_OF_ANOTHER_FIELD = re.compile(r"""(?:role|call_?[iI]d|_calls|_use_id)["']?\ ?[:=]|Message\(|\n\s*+(?:"\w++":|```)""")
# Where a logger cuts each record short, the next quote that ends a value is in the next record.
_IN_THE_NEXT_RECORD = re.compile(r"""\n[^\n{]*+\{\ ?["']?\w++["']?\ ?:[^\n}]*+\Z""")
_SHORTENED = re.compile(rf"""(?:(?!{DOTS}[ }}\])]*+(?:,\s*+(?:\{{|["']\w++["']:)|[}}\])],?$))[^\n])*+{DOTS}?""", re.M)
_VALUE_GOES_ON = re.compile(r"""[^\n]|\n(?:[ \t]++\S|["'}\]])""")
_GLUED = re.compile(r"[\w\\{(/@$]")


@dataclass(slots=True)
class Token:
    kind: str
    text: str  # of a string, what it says
    start: int
    end: int
    is_loose: bool = False  # a string whose end had to be guessed


def token_at(text: str, position: int) -> Token:
    match = _TOKEN.match(text, position)
    assert match and match.lastgroup
    kind = match.lastgroup
    return _string(match) if kind == "string" else Token(kind, match[kind], match.start(kind), match.end())


def _string(match: re.Match[str]) -> Token:
    text, prefix, (start, end) = match.string, match["prefix"] or "", match.span("string")
    quoted = text[start + len(prefix) : end]
    is_closed = len(quoted) > 1 and quoted[-1] == _CLOSING_QUOTE.get(quoted[0], quoted[0])
    if is_closed and not _GLUED.match(text, end):
        try:
            said = text_of(quoted, "" if prefix == "f" else prefix)
        except ValueError:
            return Token("string", Unknown(quoted), start, end)
        is_template = (prefix == "f" and "{" in said) or (quoted[0] == "`" and re.search(r"(?<!\\)\$\{", quoted))
        return Token("string", Unknown(quoted) if is_template else said, start, end)
    return _loose_string(text, start, start + len(prefix))


def _loose_string(text: str, start: int, quote: int) -> Token:
    """A string with bare quotes or line breaks in it, or else one that stops early."""
    if word := _UNCLOSED_WORD.match(text, quote):
        return Token("string", word[1], start, word.end(), is_loose=True)
    if (bare := _BARE_JSON.match(text, quote)) and '"role"' not in bare[1]:
        return Token("string", bare[1], start, bare.end(), is_loose=True)
    loose = _LOOSE.match(text, quote)
    if loose and not (_OF_ANOTHER_FIELD.search(loose[2]) or _IN_THE_NEXT_RECORD.search(loose[2])):
        try:
            return Token("string", text_of(f"“{loose[2]}”"), start, loose.end(), is_loose=True)
        except ValueError:
            return Token("string", Unknown(loose[0]), start, loose.end(), is_loose=True)
    rest = _SHORTENED.match(text, quote + 1)
    assert rest
    is_last = not _VALUE_GOES_ON.match(text, rest.end()) or bool(_OF_ANOTHER_FIELD.search(rest[0]))
    return Token("last" if is_last else "string", Elided("..."), start, rest.end(), is_loose=True)
