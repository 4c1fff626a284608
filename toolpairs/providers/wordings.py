"""From a fault to the provider's words for it, and from an error back to the requirements that it names."""

import re
from functools import cache
from typing import NamedTuple

from toolpairs.formats import FORMATS
from toolpairs.rules.base import ProviderError

from . import OTHER, PROVIDERS
from .base import Provider, Requirement
from .error_details import squash


def readable(says: str) -> str:
    return says.replace("«", "").replace("»", "")


def answer_of(requirement: Requirement, provider: str) -> str:
    """Find the provider's words for a fault, or for the fault that it takes it for."""
    if requirement.says:
        return readable(requirement.says[0])
    own, rule = PROVIDERS[provider], requirement.rule
    known = [] if own is OTHER else own.all_requirements
    # A compatible host copies the words of the format's own vendor.
    known += [other for name in own.requirements for other in PROVIDERS[FORMATS[name].provider].all_requirements]
    if rule.has_own_wording and requirement.has_own_wording:
        alike = [other for other in known if other.check == requirement.check]
    else:
        alike = [other for other in known if other.rule.id == rule.reported_as[0]]
    return next((readable(other.says[0]) for other in alike if other.says), "")


def named_by(error: ProviderError) -> list[Requirement]:
    """Return the speaker's requirements that have the error's words, or else those of the host that it copied."""
    speakers = (PROVIDERS[error.provider or OTHER.name], *PROVIDERS.values())
    return next(filter(None, (worded(speaker, error) for speaker in speakers)), [])


def worded(provider: Provider, error: ProviderError) -> list[Requirement]:
    return [own for own in provider.all_requirements if not {*own.says, *own.implied_by}.isdisjoint(error.wordings)]


class Wording(NamedTuple):
    says: str
    pattern: str
    size: int
    provider: str
    rule: str


def wordings_in(text: str) -> list[tuple[Wording, re.Match[str]]]:
    """Each match is in the squashed text."""
    lowered = squash(text).lower()
    return [(wording, hit) for wording in _wordings() if (hit := _search(wording.pattern, lowered))]


@cache
def _wordings() -> list[Wording]:
    """Turn each wording into a pattern: its marked fragments in order and close together, with N as a number."""
    found = []
    for name, provider in PROVIDERS.items():
        for requirement in provider.all_requirements:
            for says in requirement.says:
                fragments = [squash(re.sub(r"\bN\b", "0", part)).lower() for part in re.findall("«(.*?)»", says)]
                pattern = ".{0,400}?".join(re.escape(fragment).replace("0", r"\d+") for fragment in fragments)
                found.append(Wording(says, pattern, sum(map(len, fragments)), name, requirement.rule.id))
    return found


def _search(pattern: str, text: str) -> re.Match[str] | None:
    """Compiling every pattern would take longer than the rest of a run, so its first letters are looked for first."""
    start = re.match(r"\w*", pattern)
    return re.search(pattern, text) if start and start[0] in text else None
