"""An agent's session that is only read. Its history is worked out as the agent would, and only that is exported."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from toolpairs.core.json_text import dump
from toolpairs.core.nodes import Json, Node
from toolpairs.diagnosis.target import Options
from toolpairs.documents.base import OUTER_PART, Aside, Document, Reviser, Source, Writing
from toolpairs.documents.redaction import redacted_twin
from toolpairs.formats import Format
from toolpairs.repair.revision import Change
from toolpairs.transcript.transcript import Transcript

UNKNOWN_ENTRY = "this seems to add to the history or change it, in a way that toolpairs doesn't know."
_MOST_UNREAD = 5


class SessionEntry(NamedTuple):
    """A record of a session, or a message that comes of it. `line` is None where it has no line of its own."""

    value: Node
    line: int | None
    place: str

    def holding(self, value: Json) -> "SessionEntry":
        return SessionEntry(value, self.line, self.place)


class History(NamedTuple):
    format: Format
    messages: list[SessionEntry]
    unread: Sequence[str] = ()
    model: str = ""


class Agent(NamedTuple):
    title: str
    on_resume: str  # what it does about a dangling call
    replay: Callable[[list[SessionEntry]], History]
    is_entry: Callable[[Node], bool]  # that only this agent's sessions have
    list_key: Callable[[Node], str | None] = lambda _: None  # of the entries, in an object that is a whole session


def source_of(name: str, history: History, place: str = "") -> Source:
    key = history.format.history
    t = Transcript({key: [own.value for own in history.messages]}, history.format, (key,))
    lines = [own.line for own in history.messages if own.line]
    known = Options(model=history.model or None, saved=True, unread=tuple(history.unread[:_MOST_UNREAD]))
    return Source(name, t, place, lines or None, known)


class Session(Document):
    kind = "session"
    is_read_only = True

    def __init__(self, name: str, agent: Agent, sources: list[Source]) -> None:
        super().__init__(name)
        self._agent, self._sources = agent, sources
        self.suffix = ".jsonl" if self.has_rows else ".json"
        self.notes.append(
            f"{agent.title} mends a dangling call by itself when it resumes a session: {agent.on_resume}. "
            "So toolpairs exports only the history, which is no session to resume."
        )

    def sources(self) -> Iterator[Source]:
        return iter(self._sources)

    def write(self, revise: Reviser) -> Writing:
        for source in self._sources:
            data = (revise(source) or source).transcript.data
            yield from (Aside(source, change) for change in self.left_behind(source))
            yield dump(data, indent=not self.has_rows)

    def left_behind(self, source: Source) -> list[Change]:
        reason = "Left out all that the session holds beside its history."
        return [Change(OUTER_PART, "dropped", None, "", None, reason, lost=True)]

    @property
    def has_rows(self) -> bool:
        return len(self._sources) > 1

    def holding(self, sources: list[Source]) -> "Session":
        return Session(self.name, self._agent, sources)

    def only(self, source: Source) -> "Session":
        return self.holding([source])

    def redacted(self, error: str | None = None) -> "Session":
        return self.holding([redacted_twin(own, error) for own in self._sources])
