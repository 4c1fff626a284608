"""What a rule is made of: its words, its checks, the faults that they find and the fixes that those offer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import ClassVar, NamedTuple

from toolpairs.core.nodes import Node
from toolpairs.core.pieces import PieceIndex
from toolpairs.formats import Format
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.pairing import Pairing
from toolpairs.transcript.past import Hindsight, Past
from toolpairs.transcript.transcript import Transcript

from .shared.relink import is_alike, relinks


class Stage(IntEnum):
    """The order of mending. Dropping content changes the order of roles, and any edit can make reasoning stale."""

    PAIRS = auto()
    CONTENT = auto()
    SYSTEM_MESSAGES = auto()
    RESULT_TURNS = auto()
    ROLES = auto()
    ENDING = auto()
    STALE_REASONING = auto()
    MISSING_REASONING = auto()


class Example(NamedTuple):
    """`error` is given where the transcript alone shows no sign; `strict` where the evidence makes only a warning."""

    provider: str
    body: Node
    error: str | None = None
    strict: bool = False


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    noun: str
    sentence: str
    default_fix: str
    example: Example
    other_examples: tuple[Example, ...] = ()  # for the providers in whose terms the first can't be told
    stage: Stage = Stage.CONTENT
    badge: str = ""  # its word on the timeline, if not its id
    is_pairing: bool = False
    means: tuple[str, ...] = ()  # what an error about it says, in the terms of providers/vocabulary.py
    # Providers have few wordings for many faults: these are the rules in whose words this one may be reported.
    reported_as: tuple[str, ...] = ()
    corrections: Mapping[str, str] = field(default_factory=dict)  # what to say when one of those words misleads
    has_own_wording: bool = True  # if not, providers answer in the words of the first of `reported_as`
    is_about_call_ids: bool = True  # an id in its error is that of the call at fault


class Fix(NamedTuple):
    """One way to mend a fault. It is applied to the piece at which the fault was found."""

    name: str
    title: str
    apply: Callable[[Draft, PieceIndex], None]


def named_fix(name: str, title: str) -> Callable[[Callable[[Draft, PieceIndex], None]], Fix]:
    return lambda apply: Fix(name, title, apply)


@dataclass(slots=True)
class Fault:
    """A place that breaks a rule. The first fix is the default, and there is none where no honest one exists."""

    piece: PieceIndex
    text: str = ""
    fixes: Sequence[Fix] = ()
    cause: str = ""  # what probably happened
    call_id: str | None = None
    tolerated: bool = False  # a shape that providers often accept, so never more than a warning
    is_echo: bool = False  # it follows from a fault of another rule, which is reported in its place


@dataclass(frozen=True)
class ProviderError:
    """What an error's text says. `index` is as the provider counted, which a gateway may have shifted.

    `rule` is None where the error is about the history, but fits no known rule.
    """

    provider: str | None
    rule: str | None
    index: int | None = None
    call_ids: tuple[str, ...] = ()
    indexes: tuple[int, ...] = field(default=(), repr=False)
    names: tuple[str, ...] = field(default=(), repr=False, compare=False)  # its words, of which any may be an id
    key: str | None = field(default=None, repr=False)  # a field that it refuses
    role: str | None = field(default=None, repr=False)  # one that it refuses
    allowed_roles: tuple[str, ...] = field(default=(), repr=False)
    limit: int | None = field(default=None, repr=False)  # the longest id that it takes
    wordings: tuple[str, ...] = field(default=(), repr=False, compare=False)  # the known ones that it matched
    maybe: tuple[str, ...] = field(default=(), repr=False, compare=False)  # the rules that other words may mean

    def may_mean(self, rule: Rule) -> bool:
        return self.rule == rule.id or self.rule in rule.reported_as or rule.id in self.maybe


class Edited(NamedTuple):
    """How a transcript came from another: every message that is not among the `rebuilt` was there `before`."""

    before: "Context"
    rebuilt: Transcript


class Context:
    """What a check is given. `original` is the transcript before toolpairs edited it."""

    def __init__(
        self,
        pairing: Pairing,
        error: ProviderError | None = None,
        original: Transcript | None = None,
        past: Past | None = None,
        edited: Edited | None = None,
    ) -> None:
        self.transcript = pairing.transcript
        self.pairing = pairing
        self.error = error
        self.original = original
        self.hindsight = Hindsight(past, original or self.transcript) if past else None
        self._edited = edited
        self._local_faults: dict[LocalCheck, list[Fault]] = {}

    def local_faults(self, check: "LocalCheck") -> list[Fault]:
        """A check that passed before an edit still does, if it passes on what the edit rebuilt."""
        if check not in self._local_faults:
            edited = self._edited
            passes = edited and not (edited.before.local_faults(check) or any(check.faults_in(edited.rebuilt)))
            self._local_faults[check] = [] if passes else list(check.faults_in(self.transcript))
        return self._local_faults[check]

    def forget_edit(self) -> None:
        self._edited = None

    def error_about(self, rule: Rule) -> ProviderError | None:
        return self.error if self.error and self.error.rule == rule.id else None

    @cached_property
    def blamed(self) -> Node:
        """The message at the error's index, as it was sent: an edit may have moved it. Empty if there is none."""
        messages, index = (self.original or self.transcript).messages, self.error.index if self.error else None
        message = messages[index] if index is not None and index < len(messages) else None
        return message if isinstance(message, dict) else {}

    @cached_property
    def links(self) -> dict[PieceIndex, PieceIndex]:
        """For a dangling call or an orphan, the other half that it was evidently meant for."""
        links = relinks(self.pairing)
        if hindsight := self.hindsight:  # what is known to have had another half is no guess's to take
            t = self.transcript
            links = {
                orphan: call
                for orphan, call in links.items()
                if is_alike(t.ids[orphan], t.ids[call])
                or not (hindsight.other_half(t, orphan) or hindsight.other_half(t, call))
            }
        return links | {call: orphan for orphan, call in links.items()}


class Reach(Enum):
    """Where a check still makes sense when an error from behind a gateway names it."""

    OWN_FORMAT = auto()
    ANY_REQUEST = auto()
    ANY_FORMAT = auto()


@dataclass(frozen=True)
class Check(ABC):
    """One way to break a rule. The fields of a subclass are the limits that differ between providers."""

    rule: ClassVar[Rule]
    reach: ClassVar = Reach.OWN_FORMAT

    def __hash__(self) -> int:
        return hash(type(self))  # the hash of their fields would be the same for all that have none

    @property
    def stage(self) -> Stage:
        return self.rule.stage

    def suits(self, fmt: Format) -> bool:
        return True

    @abstractmethod
    def faults(self, context: Context) -> Iterable[Fault]: ...

    def other_fixes(self, context: Context, fault: Fault) -> Iterable[Fix]:
        """Yield the fixes that no strategy takes, but that a user may choose."""
        return ()

    def words(self, context: Context, fault: Fault) -> tuple[str, str]:
        """Return a fault's text and cause. The checks of pairs word theirs only here, since a repair needs no words."""
        return fault.text, fault.cause


class LocalCheck(Check):
    """A check for which each message is right or wrong by itself, whatever the others and the request are."""

    def faults(self, context: Context) -> Iterable[Fault]:
        return context.local_faults(self)

    @abstractmethod
    def faults_in(self, t: Transcript) -> Iterable[Fault]: ...
