"""One transcript as it is made for other people: apart from its neighbours, and with its keys masked."""

import io
from collections import Counter
from dataclasses import replace

from toolpairs.core.errors import refusing_depth
from toolpairs.core.json_text import as_text, decode, load
from toolpairs.core.nodes import Json
from toolpairs.core.secrets import masked, secrets_in, without_secrets
from toolpairs.core.words import counted
from toolpairs.documents import Document, Source
from toolpairs.documents.capture import CREDENTIAL
from toolpairs.documents.lines import LineLog
from toolpairs.documents.record import Record
from toolpairs.documents.sessions import Session
from toolpairs.documents.single import JsonFile
from toolpairs.repair.strategies import NONE
from toolpairs.transcript.transcript import Transcript

from .account import Account
from .naming import fixed_name
from .outcome import apply_plan, export
from .plan import Plan


class Handover:
    """An agent's log stays whole, a dataset or a capture doesn't. `masked` is a sentence on the keys, if any."""

    @refusing_depth()
    def __init__(self, document: Document, source: Source, plan: Plan) -> None:
        if source.known.missing and source.diagnosis(plan.options).is_partial:  # it can be shown, though not repaired
            plan = replace(plan, strategy=NONE.name, choices={})
        self.plan, self.masked = plan, ""
        place = f"line {source.line}" if plan.redact and source.line else "one" if plan.redact else source.place
        self.scope = f"only {place}, of a file with more transcripts" if document.has_rows and source.place else ""
        self.document = plan.shown(document.only(source))
        self.source = self.document.source_with(source.key)
        if not plan.keep_keys:
            self._mask()
        self.outcome = apply_plan(self.source, self.plan)
        self.repair, self.account = self.outcome.checked(), Account()
        self.data = b"".join(export(self.document, self.plan, self.account.add, done=self.outcome))
        self.file_name = fixed_name(self.document, self.plan, self.account)

    def _mask(self) -> None:
        """Mask the file's whole text and read it again, so that nothing which is made from it can hold a key."""
        plan, chunks = self.plan, self.document.write(lambda _: None)
        text = decode(b"".join(own for own in chunks if isinstance(own, bytes)), "replace")
        secrets, error = secrets_in(text), self.source.options(plan.options).error
        typed = [choice.text for choices in plan.choices.values() for choice in choices.values()]
        past = self.source.known.past
        typed += [as_text(excerpt.data) for excerpt in past.excerpts()] if past else []
        beside = [] if plan.redact else [secret for own in (error or "", *typed) for secret in secrets_in(own)]
        if not (kinds := Counter(secret.what for secret in [*secrets, *beside])):
            return
        choices = {
            key: {finding: choice._replace(text=without_secrets(choice.text)) for finding, choice in own.items()}
            for key, own in plan.choices.items()
        }
        self.plan = replace(
            plan, options=replace(plan.options, error=error and without_secrets(error)), choices=choices
        )
        if past:
            known = replace(self.source.known, past=past.rewritten(_masked))
            self.source = replace(self.source, known=known)
        if secrets or past:
            self._read_again(masked(text, secrets).encode(errors="backslashreplace"))
        noun = "more text" if any(change.rule == CREDENTIAL for change in self.source.changes) else "text"
        self.masked = f"Masked {counted(kinds.total(), noun)} with the look of a credential: {', '.join(kinds)}."

    def _read_again(self, data: bytes) -> None:
        document, source, t = self.document, self.source, self.source.transcript
        if isinstance(document, LineLog):
            self.document = document.twin_from(io.BytesIO(data).readlines())
        elif isinstance(document, Session):
            self.document = document.holding(
                [replace(source, transcript=Transcript(load(data), t.format, t.home), real=source)]
            )
        else:
            record = Record(source.name, load(data))
            is_alone = len(record.slots) == 1  # or else a row, with its other histories
            t = record.slots[0].transcript.read_as(t.format) if is_alone else Transcript(record.value, t.format, t.home)
            twin = replace(source, transcript=t, real=source)
            record.sources = [twin]
            self.document = JsonFile(record if is_alone else Record.of(twin))
        self.document.is_redacted = document.is_redacted
        self.source = self.document.source_with(source.key)


def _masked(t: Transcript) -> Json:
    return load(without_secrets(as_text(t.data)).encode(errors="backslashreplace"))
