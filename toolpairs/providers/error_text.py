"""Reads a pasted error: by a wording that some provider is known to use, or else by what its words mean."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from toolpairs.formats import FORMATS
from toolpairs.rules.base import ProviderError
from toolpairs.rules.unsupported_role import UNSUPPORTED_ROLE

from . import LOCAL, OTHER, PROVIDERS
from .error_details import PREFIXED_ID, details_of, unwrapped
from .meaning import Meaning, meaning_of
from .wordings import wordings_in

_LONGEST = 200_000  # characters; a longer paste is a log, and its end holds the error
# A traceback's frames, and the request where an error repeats it.
_FRAMES = re.compile(
    r'^\s*File "[^"\n]*", line \d+.*\n(?:[ \t]{2,}(?!File ").*\n)*|^\s+at \S.*[:(]\d*.*\n', re.MULTILINE
)
_ECHO = re.compile(
    r"""(?:\b(?:input|input_value|messages|contents)["']?\s*[:=]\s*[\[{]|[{,]\s*["']?role["']?\s*:).*""", re.DOTALL
)
_NEW_PASSAGE = re.compile(r"\n\s*\n|\n(?=\W*\d\d[\d:/-]{5}|\W*(?:INFO|DEBUG|WARN|ERROR)|[\w.]+(?:Error|Exception):)")
_LONGEST_PASSAGE = 1500
_MOST_PASSAGES = 200


@lru_cache(maxsize=16)
def read_error(text: str) -> ProviderError | None:
    """Say which provider and rule an error's text points at, and where. None: it doesn't speak of the history."""
    readable = unwrapped(text[-_LONGEST:])
    return _by_wording(readable) or _by_meaning(readable)


def topic_of(text: str) -> str:
    """Say what an error is about that is not about the history, if that is plain."""
    return next((meaning.elsewhere for _, meaning in _passages(unwrapped(text[-_LONGEST:])) if meaning.elsewhere), "")


def _by_wording(text: str) -> ProviderError | None:
    if not (matches := wordings_in(text)):
        return None
    best, hit = max(matches, key=lambda match: match[0].size)
    alike = sorted((own for own, _ in matches if own.rule == best.rule), key=lambda own: own.size)
    sizes = {own.provider: own.size for own in alike}
    named = _providers_named(text)
    others = [name for name in named if name in sizes or _may_copy(name, best.provider)]
    return replace(
        details_of(text, hit.span()),
        provider=best.provider if best.provider in named else next(iter(others), best.provider),
        rule=best.rule,
        wordings=tuple(dict.fromkeys(own.says for own in reversed(alike) if own.size == sizes[own.provider])),
    )


def _may_copy(name: str, vendor: str) -> bool:
    """Compatible hosts copy the words of a format's own vendor, and anyone may run the same server."""
    own_format = next(iter(PROVIDERS[vendor].requirements))
    return own_format in PROVIDERS[name].requirements and vendor in (OTHER.name, FORMATS[own_format].provider)


def _by_meaning(text: str) -> ProviderError | None:
    """The last passage that tells anything decides. A place in the history overrules any other topic."""
    for passage, meaning in _passages(text):
        details = details_of(passage)
        rules = meaning.rules or ([UNSUPPORTED_ROLE.id] if _refuses_a_role(details, passage) else [])
        if meaning.speaks_of_history or details.indexes or (details.call_ids and not meaning.elsewhere):
            return replace(
                details,
                provider=next(iter(_providers_named(text)), None),
                rule=next(iter(rules), None),
                maybe=tuple(rules or meaning.related_rules),
            )
        if meaning.elsewhere:
            break
    return None


def _refuses_a_role(details: ProviderError, passage: str) -> bool:
    """It names one, or lists the values that a message's `role` may have."""
    if details.role:
        return "role" in passage.lower()
    return bool(details.allowed_roles and details.indexes and ".role" in passage)


def _passages(text: str) -> Iterator[tuple[str, Meaning]]:
    for passage in reversed(_NEW_PASSAGE.split(_FRAMES.sub("\n", f"{text}\n"))[-_MOST_PASSAGES:]):
        said = _ECHO.sub("", passage)[:_LONGEST_PASSAGE]
        yield said, meaning_of(re.sub(PREFIXED_ID, " ", said))


def _providers_named(text: str) -> list[str]:
    """Find the hosts and SDKs that an error names. OpenAI's SDK serves any host, so it tells nothing."""
    lowered, vendor = text.lower(), FORMATS["openai-chat"].provider
    return [
        name
        for name, own in PROVIDERS.items()
        if own not in (LOCAL, OTHER)
        and (
            own.is_at(lowered)
            or (name != vendor and re.search(rf"\b{name}(?:ai)?(?:exception|\w*error|\.\w)", lowered))
        )
    ]
