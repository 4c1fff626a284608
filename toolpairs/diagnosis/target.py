"""Where a transcript is going, and so which requirements it has to meet."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from toolpairs.core.errors import UsageError
from toolpairs.formats import FORMATS, Format
from toolpairs.formats.any_format import model_in
from toolpairs.formats.recognition import SAVED_HOMES, could_be
from toolpairs.providers import LOCAL, OTHER, PROVIDERS, is_among, is_of_known_family, provider_at, speakers
from toolpairs.providers.base import NAMED, STRONG, Provider, Requirement
from toolpairs.providers.error_text import read_error
from toolpairs.providers.everywhere import EVERYWHERE, IN_STORES, REUSED_IDS, UNPARSABLE
from toolpairs.providers.wordings import named_by, worded
from toolpairs.rules.base import ProviderError, Reach
from toolpairs.transcript.missing import Missing
from toolpairs.transcript.past import Past
from toolpairs.transcript.transcript import Transcript

_UNIVERSAL = {requirement.check for requirement in EVERYWHERE}
_EVERY_HOSTS = _UNIVERSAL | {REUSED_IDS.check, UNPARSABLE.check}
# How many vendors require each check. OpenAI's two APIs are at the same hosts, and count once.
_VENDORS = Counter(
    check for _, check in {(own.hosts, row.check) for own in PROVIDERS.values() for row in own.all_requirements}
)


@dataclass(frozen=True)
class Options:
    """What the user said, and what the file says about itself. `saved` marks training data and agents' records."""

    provider: str | None = None
    model: str | None = None
    error: str | None = None
    strict: bool = False
    url: str | None = None
    saved: bool = False
    unread: tuple[str, ...] = ()  # what the file has of this history that could not be read
    missing: Missing | None = None  # what a paste lacks
    past: Past | None = None  # what the earlier requests of its conversation show


class Enforced(NamedTuple):
    """A requirement as it weighs for one target."""

    requirement: Requirement
    is_error: bool
    is_named: bool = False  # by the provider's own error
    is_eager: bool = True  # mended if toolpairs' own edit breaks it
    doubt: str = ""  # why it is only a warning
    is_borrowed: bool = False  # from a known host, for an unknown one


@dataclass(frozen=True)
class Target:
    format: Format
    provider: str = OTHER.name
    model: str | None = None
    error: ProviderError | None = None
    strict: bool = False
    is_sent: bool = True  # otherwise only pairing is checked, and open calls at the end are pending
    unread: tuple[str, ...] = ()
    missing: Missing | None = None
    past: Past | None = None
    meant: tuple[Requirement, ...] = ()  # what an error in unknown words turned out to mean here

    @classmethod
    def of(cls, t: Transcript, options: Options) -> "Target":
        if options.provider is not None and options.provider not in PROVIDERS:
            raise UsageError(f"Unknown provider {options.provider!r}. Choose from {', '.join(PROVIDERS)}.")
        error = read_error(options.error) if options.error else None
        is_saved = options.saved or t.format.is_store or t.home in SAVED_HOMES
        is_sent = bool(options.provider or error) or not is_saved
        fmt = _format_for(t, options.provider) if is_sent else t.format.when_saved(t.messages)
        model = options.model or t.model or model_in(options.url)
        provider = options.provider or _infer(fmt, model, error, options.url)
        if PROVIDERS[provider].hosts == PROVIDERS[fmt.provider].hosts:
            provider = fmt.provider  # one vendor's two APIs differ in their format
        if provider in (LOCAL.name, OTHER.name) or not (options.provider or error or model):
            fmt = fmt.when_local(t.messages)
        error = error and _as_evidence(_with_ids_of(t, error), fmt, provider, is_chosen=bool(options.provider))
        past = options.past if fmt is t.format else None  # it is known by this format's pieces
        return cls(fmt, provider, model or None, error, options.strict, is_sent, options.unread, options.missing, past)

    @property
    def takes_error_flag(self) -> bool:
        model = (self.model or "").lower()
        return PROVIDERS[self.provider].takes_error_flag(model) or not is_of_known_family(model)

    @cached_property
    def enforced(self) -> list[Enforced]:
        """The requirements that apply, with the pairing faults first."""
        if self.error:
            return self.weigh_all()
        return _enforced_by(Target(self.format, self.provider, self.model, strict=self.strict, is_sent=self.is_sent))

    def weigh_all(self) -> list[Enforced]:
        named = [*named_by(self.error), *self.meant] if self.error else []
        named_checks = {own.check for own in named}
        found = [Enforced(own, True, own.check in named_checks) for own in EVERYWHERE]
        found += [Enforced(own, True, True) for own in named if own.check not in _UNIVERSAL and self.reaches(own)]
        weighed = [*map(self._weigh, self._of_every_host()), *self._providers_own()]
        found += [item for item in weighed if item and item.requirement not in named]
        return [item for item in found if item.requirement.check.suits(self.format)]

    def reaches(self, requirement: Requirement) -> bool:
        """Say whether a requirement that an error names can be checked and mended in this format."""
        fmt, reach = self.format, requirement.check.reach
        if requirement.survives_gateways or reach is Reach.ANY_FORMAT:
            return True
        if reach is Reach.ANY_REQUEST and not fmt.is_store:
            return True
        return any(requirement in own.requirements.get(fmt.wire or fmt.name, ()) for own in PROVIDERS.values())

    def _of_every_host(self) -> list[Requirement]:
        found = [UNPARSABLE] if self.is_sent else []
        if not PROVIDERS[self.provider].reuses_ids:
            found.append(REUSED_IDS)
        found += PROVIDERS[self.format.provider].after_edits
        if self.format.is_store:
            found += IN_STORES
        return found

    def _providers_own(self) -> list[Enforced | None]:
        if not self.is_sent:
            return []
        name, provider = self.format.name, PROVIDERS[self.provider]
        if provider is OTHER:
            return self._borrowed()
        if name in provider.requirements:
            return [self._weigh(own) for own in provider.requirements[name] if own.check not in _UNIVERSAL]
        return [self._through_a_gateway(own) for own in provider.all_requirements]

    def _through_a_gateway(self, requirement: Requirement) -> Enforced | None:
        if requirement.survives_gateways:
            return self._weigh(requirement)
        if requirement.check.reach is Reach.ANY_FORMAT and (weighed := self._weigh(requirement)):
            return weighed._replace(is_error=False, doubt="What converts this history may mend that.")
        return None

    def _borrowed(self) -> list[Enforced | None]:
        """An unknown host surely requires what all known ones do, and perhaps what several do."""
        name = self.format.name
        hosts = [PROVIDERS[host] for host in speakers(name)]
        checks = [{type(own.check) for own in host.requirements[name]} for host in hosts]
        return [
            self._weigh(own, borrowed=not all(type(own.check) in known for known in checks))
            for host in (*hosts, OTHER)
            for own in host.requirements.get(name, ())
            if own.check not in _EVERY_HOSTS and not own.is_peculiar and self._may_share(host, own)
        ]

    def _may_share(self, host: Provider, requirement: Requirement) -> bool:
        """One vendor's rule concerns other hosts only where they serve that vendor's model."""
        serves_its_model = host.families and re.search(host.families, (self.model or "").lower())
        return self.strict or host is OTHER or bool(serves_its_model) or _VENDORS[requirement.check] > 1

    def _weigh(self, requirement: Requirement, *, borrowed: bool = False) -> Enforced | None:
        models = requirement.models
        applies = is_among(self.model, models) if models else True
        if requirement.evidence is NAMED or applies is False:
            return None
        if applies is None and models:
            if models.rare or borrowed:
                return None
            doubt = f"This holds for {models.label}: name the model to be sure."
            return Enforced(requirement, False, is_eager=requirement.mends_in_doubt, doubt=doubt)
        if borrowed:
            doubt = "Only some hosts refuse this."
            return Enforced(requirement, False, is_eager=bool(models), doubt=doubt, is_borrowed=True)
        return Enforced(requirement, requirement.evidence is STRONG)


@lru_cache(maxsize=64)
def _enforced_by(bare: Target) -> list[Enforced]:
    """A guard checks for the same target before every request. The key holds nothing of a transcript but its model."""
    return bare.weigh_all()


def _format_for(t: Transcript, named: str | None) -> Format:
    """Plain messages fit several formats, and then the provider that the user names decides."""
    if named is None or t.format.name in PROVIDERS[named].requirements:
        return t.format
    own = FORMATS[next(iter(PROVIDERS[named].requirements))]
    return own if could_be(own, t.format, t.body, t.messages) else t.format


def _with_ids_of(t: Transcript, error: ProviderError) -> ProviderError:
    """An id of an unusual shape is known by being the transcript's. A plain word or number may be there by chance."""
    if error.call_ids:
        return error
    ids = set(t.ids)
    found = (name for name in error.names if name in ids and not (name.isalpha() and name.islower()) and len(name) > 4)
    return replace(error, call_ids=tuple(found))


def _as_evidence(error: ProviderError, fmt: Format, provider: str, *, is_chosen: bool) -> ProviderError:
    if error.provider not in (provider, fmt.provider) and {provider, error.provider} <= set(speakers(fmt.name)):
        if is_chosen and not worded(PROVIDERS[provider], error):
            return replace(error, wordings=(), maybe=())  # what one host refused is no evidence against another
        error = replace(error, provider=provider)
    if error.key == "type" and error.provider != fmt.provider:
        return replace(error, key=None)  # a gateway failed to convert a part, whose type this format needs
    return error


def _infer(fmt: Format, model: str, error: ProviderError | None, url: str | None) -> str:
    host = provider_at(url)
    guess = host.name if host else _provider_of(model.lower(), fmt)
    if not (error and error.provider):
        return guess or fmt.provider
    # Compatible hosts copy the wording of the format's own vendor, so that wording yields to any other clue.
    is_shared = error.provider in (fmt.provider, OTHER.name) or (guess and worded(PROVIDERS[guess], error))
    families = PROVIDERS[error.provider].families if PROVIDERS[error.provider].models else ""
    is_anothers_model = families and is_of_known_family(model.lower()) and not re.search(families, model.lower())
    return guess if guess and (is_shared or is_anothers_model) else error.provider


@lru_cache(maxsize=64)
def _provider_of(model: str, fmt: Format) -> str | None:
    if not model or not PROVIDERS[fmt.provider].models:  # no name can rule such a vendor out
        return None
    hosts = speakers(fmt.wire or fmt.name)
    return next((name for name in hosts if (own := PROVIDERS[name].models) and re.match(own, model)), OTHER.name)
