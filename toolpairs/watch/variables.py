"""The base-URL variables: where each pointed before, so that the proxy can forward there."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import SplitResult

from toolpairs.core.loopback import LOOPBACK
from toolpairs.core.words import joined

from .dotenvs import Dotenv, Dotenvs
from .routes import VERSION, Route, address

OPENAI = "https://api.openai.com/v1"
_GOOGLE = "https://generativelanguage.googleapis.com"
_GOOGLE_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")


@dataclass(frozen=True)
class Variable:
    name: str
    vendor: str = ""  # where its clients go while it is unset; without one, it is redirected only where it is set
    version: str = ""  # that some of its clients leave out
    hides: tuple[str, ...] = ()  # variables that some client reads only while this one is unset
    keys: tuple[str, ...] = ()  # the variables of its vendor's key

    @property
    def key_names(self) -> tuple[str, ...]:
        return self.keys or (re.sub("(API_BASE|API_URL|ENDPOINT)$", "API_KEY", self.name),)


ANTHROPIC = Variable(
    "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "/v1", keys=("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
)
VARIABLES = (
    Variable("OPENAI_BASE_URL", OPENAI, hides=("OPENAI_API_BASE", "AZURE_OPENAI_ENDPOINT"), keys=("OPENAI_API_KEY",)),
    ANTHROPIC,
    Variable("GOOGLE_GEMINI_BASE_URL", _GOOGLE, "/v1beta", keys=_GOOGLE_KEYS),
    Variable("GEMINI_API_BASE", _GOOGLE, "/v1beta", keys=_GOOGLE_KEYS),
    Variable("OPENAI_API_BASE"),
    Variable("ANTHROPIC_API_BASE"),
    Variable("ANTHROPIC_API_URL"),
    Variable("AZURE_OPENAI_ENDPOINT"),
    *(
        Variable(f"{provider}_API_BASE")
        for provider in ("AZURE", "DEEPSEEK", "GROQ", "HOSTED_VLLM", "LITELLM_PROXY", "MISTRAL", "OPENROUTER", "XAI")
    ),
)


class Unwatched(NamedTuple):
    """A setting that is left as it is, because nobody can say where its requests would have gone."""

    name: str
    reason: str


def routes_of(
    environ: Mapping[str, str], dotenvs: Dotenvs, upstream: SplitResult | None = None, *, is_known: bool = False
) -> Iterator[Route | Unwatched]:
    """Unless the command `is_known`, it may load its key from an unseen place, and a gateway's address with it."""

    def settings(name: str) -> dict[str, str]:
        """Each value that a variable may have for the command, with its source."""
        if environ.get(name, "").strip():
            return {environ[name]: ""}
        return {value: source for source, file in dotenvs.items() if (value := file.values.get(name))}

    def is_loaded(file: Dotenv, keys: tuple[str, ...]) -> bool:
        """A program that has its key without the file may never load it, and so never send that key to its address."""
        return file.is_named or (any(map(file.values.get, keys)) and not any(map(environ.get, keys)))

    for variable in VARIABLES:
        found = settings(variable.name)
        if not found and not variable.vendor:
            continue
        if upstream:
            yield to_upstream(variable, upstream)
        elif len(found) > 1:
            yield Unwatched(variable.name, f"{' and '.join(found.values())} disagree; export the one that counts")
        elif any(source and not is_loaded(dotenvs[source], variable.key_names) for source in found.values()):
            yield Unwatched(
                variable.name, f"the command may not load {''.join(found.values())}; export it if it counts"
            )
        elif not found and (hidden := next(filter(settings, variable.hides), None)):
            yield Unwatched(variable.name, f"setting it would hide {hidden}")
        elif not (found or is_known or any(map(settings, variable.keys))):
            yield Unwatched(variable.name, f"neither it nor {variable.keys[0]} is set")
        else:
            yield to_setting(variable, *next(iter(found.items()), (variable.vendor, "")))


def to_setting(variable: Variable, url: str, source: str) -> Route | Unwatched:
    if not (upstream := address(url)):
        return Unwatched(variable.name, "it is no http or https URL")
    return Route(variable.name, upstream, source, variable.version if url.rstrip("/") == variable.vendor else "")


def to_upstream(variable: Variable, upstream: SplitResult) -> Route:
    """One URL serves all clients, though some add the version and some expect it in the base URL."""
    version = variable.version or ("/v1" if variable.name.startswith("ANTHROPIC") else "")
    if version and (given := re.search(f"({VERSION})/?$", upstream.path)):
        upstream, version = upstream._replace(path=upstream.path[: given.start()]), given[1]
    return Route(variable.name, upstream, "--upstream", version)


def past_http_proxy(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables that keep a request for this proxy, with its key, from going to the company's."""
    if not any(value and name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name, value in environ.items()):
        return {}
    lower, upper = environ.get("no_proxy"), environ.get("NO_PROXY")
    exempt = {"no_proxy": lower or upper, "NO_PROXY": upper or lower}
    return {name: joined(",", hosts, LOOPBACK) for name, hosts in exempt.items() if hosts != "*"}
