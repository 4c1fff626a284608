"""The one boundary between what running code holds, objects and exceptions, and the JSON that all else works on.

No SDK is imported here. JSON is read as it is, and searched for objects only where that leaves a doubt or a fault.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from toolpairs.core.errors import NotUnderstoodError, UnreadableError, UsageError
from toolpairs.core.nodes import Json, dig, replaced, word
from toolpairs.core.pieces import MALFORMED, USER, PieceIndex
from toolpairs.diagnosis.findings import Diagnosis, diagnose
from toolpairs.diagnosis.target import Options, Target
from toolpairs.formats.recognition import recognise
from toolpairs.transcript.transcript import Transcript

from .dumping import Dump
from .failures import Failure, failure_of
from .reviving import Revival

Error = str | BaseException


@dataclass(frozen=True)
class Given:
    """What a caller gave, understood. `dump` is there if it held objects."""

    diagnosis: Diagnosis
    dump: Dump | None = None

    def returned(self, after: Transcript, origins: Callable[[], list[int | None]]) -> Any:
        """Return a repaired history in the form that this one came in."""
        before = self.diagnosis.transcript
        if not self.dump:
            return after.data
        if after.data is before.data:
            return self.dump.original(before.data)
        return Revival(self.dump, before, after, origins()).data


def as_failure(error: Error) -> Failure:
    if isinstance(error, BaseException):
        return failure_of(error)
    if not isinstance(error, str):
        raise UsageError(f"An error is a text or an exception, and not a {type(error).__name__}.")
    return Failure(error)


def with_options(data: Any, error: Error | None, options: Options) -> tuple[Any, Options]:
    """An exception stands for its request, and as an error it also tells the model and the host."""
    if isinstance(data, BaseException):
        failure = failure_of(data)
        if failure.body is None:
            raise UnreadableError(
                f"This {type(data).__name__} holds no request. Pass the history, with the exception as `error=`."
            )
        return failure.body, replace(options, error=as_failure(error or failure.text).text, url=failure.url)
    if not error:
        return data, options
    failure = as_failure(error)
    model = options.model or word(dig(failure.body, "model")) or None
    return data, replace(options, error=failure.text, url=failure.url, model=model)


def understood(data: Any, options: Options | None = None, *, reads_all: bool = False) -> Given:
    """Without `options`, only pairing counts. `reads_all` is for work that looks at every value."""

    def examined(t: Transcript) -> Diagnosis:
        return Diagnosis(t, Target(t.format)) if options is None else diagnose(t, options)

    plain = None if reads_all or _starts_with_objects(data) else _examined_as_json(data, examined)
    if plain and not plain.doubts and (options is None or _has_plain_faults(plain)):
        return Given(plain)
    dump = Dump(data)
    diagnosis = plain if plain and dump.was_plain else examined(_transcript_of(dump))
    diagnosis.refuse_doubts()
    if dump.was_plain:
        return Given(diagnosis)
    odd = [own.fault.piece for own in diagnosis.found if not own.rule.is_pairing] if options else []
    _refuse_strangers(dump, diagnosis.transcript, odd)
    return Given(diagnosis, dump)


def _starts_with_objects(data: Any) -> bool:
    return isinstance(data, list) and not set(map(type, data[:8])) <= {dict}


def _examined_as_json(data: Any, examined: Callable[[Transcript], Diagnosis]) -> Diagnosis | None:
    if not (found := recognise(data)):
        return None
    t = Transcript(data, *found)
    return examined(t) if _are_plain(map(t.message, t.where(MALFORMED))) else None


def _has_plain_faults(diagnosis: Diagnosis) -> bool:
    t = diagnosis.transcript
    return not diagnosis.found or _are_plain([*(t.message(own.fault.piece) for own in diagnosis.found), t.holding([])])


def _are_plain(nodes: Iterable[Json]) -> bool:
    """One message may have thousands of faults, and is searched once."""
    return Dump(list({id(node): node for node in nodes}.values())).was_plain


def _transcript_of(dump: Dump) -> Transcript:
    """Among objects, SDKs take a bare text for a user's message."""
    t = Transcript.of(dump.plain)
    if MALFORMED not in t.kinds or all(dump.original(message) is message for message in t.messages):
        return t
    messages = [dump.remember(t.format.new_text(USER, m, {}), m) if isinstance(m, str) else m for m in t.messages]
    data = dump.remember(replaced(t.data, t.home, messages), dump.original(t.data))
    dump.remember(messages, dump.original(t.messages))
    return Transcript(data, t.format, t.home)


def _refuse_strangers(dump: Dump, t: Transcript, odd: list[PieceIndex]) -> None:
    """What looks wrong only because it is an object that was not understood must not be repaired."""
    malformed = t.where(MALFORMED)
    unread = [piece for piece in malformed if not isinstance(dump.original(t.nodes[piece]), dict | str | None)]
    if dump.has_strangers:
        unread += [piece for piece in (*malformed, *odd) if Dump(t.nodes[piece]).has_strangers]
    if unread:
        place = t.path(min(unread))
        text = f"{place}: This is or holds an object that toolpairs can't read as part of a message."
        raise NotUnderstoodError(f"Can't tell whether this is sound. {text}", [text])
