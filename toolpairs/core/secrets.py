"""The one list of what counts as a credential, by its name or by its shape, and how it is masked."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

MASK = "***"

_KEY_KINDS = "api|access|secret|private|subscription|auth|account|client|master|license|admin|functions"
_CREDENTIAL_NAME = re.compile(
    rf"""(?ix) .*(?:
        (?:{_KEY_KINDS})[\W_]?key(?:[\W_]?id|s)? | (?<!eos_)(?<!bos_)(?<!pad_)(?<!unk_)(?<!stop_)(?<!page_)token
      | secret | password | passwd | passphrase | authorization | authentication | cookies? | credentials?
      | connection[\W_]?string | (?<![a-z])auth | (?<=[_-])(?:pass|pwd|pat) | (?-i:[A-Z]_KEY) )"""
)
# What each such name ends with, to search a text for.
_NAME_ENDINGS = ("key", "token", "secret", "_pat", "authorization", "cookie", "string")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "_pass", "_pwd")
_QUOTE = r"""\\*["']"""
_ASSIGNED = (
    rf"(?:{_QUOTE})?(?: provided)?(?:\s?[:=] ?|(?<=-key) |(?<=-token) )"
    rf"(?:{_QUOTE}(?:bearer |basic )?([^\s\"'\\]{{4,}}[^\"'\\]*)"
    r"|(?:bearer |basic )?((?=[\w.~+/=*-]*\d)[\w.~+/=*-]{8,}))"
)
# A password may be short, and have no digit. In code, though, what follows the name is a variable or a type.
_ASSIGNED_PASSWORD = (
    rf"(?:{_QUOTE})?\s?[:=] ?{_QUOTE}([^\"'\\]{{3,}})|=([^\s\"'\\;&,()$<{{=]{{3,}})(?=[\s\"'\\;&]|$)"
    r"|: ?((?=[^\s\"'\\]*\d)[^\s\"'\\,}]{4,})|>([^<\s\"\\]{3,})</"
)
_APART = r"(?:(?<![\w-]{0})|(?<=\\[bfnrt]{0}))"  # it opens a word, also after an escape such as a line break's

# Each pattern starts with a literal, which a regular expression finds far faster than a choice.
# Where it has a group, only that is secret.
_SHAPES = {
    "an API key": rf"sk-{_APART.format('sk-')}[\w*-]{{20,}}",
    "a Stripe key": rf"sk_{_APART.format('sk_')}(?:live|test)_\w{{16,}}",
    "an xAI key": rf"xai-{_APART.format('xai-')}\w{{40,}}",
    "an AWS access key": rf"A[KS]IA{_APART.format('A.IA')}[A-Z0-9]{{16}}\b",
    "a Google API key": rf"AIza{_APART.format('AIza')}[\w-]{{35}}\b",
    "a Google access token": r"ya29\.[\w-]{20,}",
    "a GitHub token": rf"gh[pousr]_{_APART.format('gh._')}[A-Za-z0-9]{{30,}}",
    "a GitHub access token": r"github_pat_\w{30,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Groq key": r"gsk_[A-Za-z0-9]{30,}",
    "a Hugging Face token": rf"hf_{_APART.format('hf_')}[A-Za-z0-9]{{30,}}",
    "a Slack token": r"xox[abprs]-[\w-]{15,}",
    "a bearer token": r"Bearer ((?=[\w.~+/-]*\d)[\w.~+/=-]{6,}|[\w.~+/=-]{16,})",
    "a JSON web token": r"eyJ[\w-]{10,2000}+\.eyJ[\w.-]{10,}",
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?:[\w+/=\s]|\\+[nr])+)",
    "a password in a URL": r"://[\w.%-]{0,64}:([^\s@/\\\"]{3,128})@",
    "a password in a command": r"curl [^\n\"]{0,200}?(?:-u|--user) ?'?[\w.@-]{1,64}:([^\s'\"\\$]{3,128})",
    "a token in a URL": r"://([\w-]{20,128})@",
}
_IN_QUERY = r"(?i:[\w-]{0,30}?(?:key|token|secret|password|signature|credential)|sig|auth|code)=([^\s\"'\\&#]+)"
_QUERIES = (rf"\?{_IN_QUERY}", rf"&{_IN_QUERY}")


class Secret(NamedTuple):
    what: str
    start: int
    end: int


def is_credential_name(name: str) -> bool:
    return len(name) < 100 and bool(_CREDENTIAL_NAME.fullmatch(name))


@cache
def _by_shape() -> list[tuple[str, re.Pattern[str]]]:
    patterns = [*_SHAPES.items(), *(("a key in a URL", query) for query in _QUERIES)]
    return [(what, re.compile(pattern)) for what, pattern in patterns]


def secrets_in(text: str, *, by_name: bool = True) -> list[Secret]:
    """Find the credentials in any text, JSON included. `by_name` adds whatever is assigned to a credential's name."""
    found = [
        Secret(what, *match.span(match.lastindex or 0))
        for what, pattern in _by_shape()
        for match in pattern.finditer(text)
    ]
    if by_name:
        found += _assigned(text)
    apart: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if apart and secret.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(apart[-1].end, secret.end))
        elif not text.startswith(MASK, secret.start):
            apart.append(secret)
    return apart


def _assigned(text: str) -> Iterator[Secret]:
    lowered = text.encode("ascii", "replace").lower().decode()  # unlike str.lower, this keeps every position
    for ending in filter(lowered.__contains__, _PASSWORD_ENDINGS):
        for match in re.finditer(f"{ending}(?:{_ASSIGNED_PASSWORD})", lowered):
            yield Secret("a password", *match.span(match.lastindex or 0))
    for ending in filter(lowered.__contains__, _NAME_ENDINGS):
        for match in re.finditer(ending + _ASSIGNED, lowered):
            name = re.search(r"[\w -]{0,40}\Z", text[max(match.start() - 40, 0) : match.start() + len(ending)])
            if name and is_credential_name(name[0]):
                yield Secret(f"a {'token' if ending == '_pat' else ending}", *match.span(match.lastindex or 0))


def masked(text: str, secrets: list[Secret]) -> str:
    """Secrets that differ get masks that differ, so that two texts don't become equal."""
    numbers: dict[str, int] = {}
    pieces, position = [], 0
    for _, start, end in secrets:
        number = numbers.setdefault(text[start:end], len(numbers) + 1)
        pieces += [text[position:start], MASK if number == 1 else f"{MASK}{number}"]
        position = end
    return "".join([*pieces, text[position:]])


def without_secrets(text: str) -> str:
    return masked(text, secrets_in(text))


def without_words(text: str, words: Iterable[str]) -> str:
    for word in words:
        text = text.replace(word, MASK)
    return text
