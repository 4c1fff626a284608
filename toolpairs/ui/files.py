"""A loaded file, with the settings and the choices that are its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar
from uuid import uuid4

import streamlit as st

from toolpairs.core.progress import doing, measured
from toolpairs.diagnosis.target import Options
from toolpairs.documents import Document, Source, Unread
from toolpairs.export.outcome import Outcome
from toolpairs.export.plan import Plan
from toolpairs.export.survey import Tally
from toolpairs.export.whole import Export
from toolpairs.repair.choices import Choice, compatible, still_open
from toolpairs.repair.strategies import NONE
from toolpairs.repair.trim import Budget

from .progress import give_way

T = TypeVar("T")
LARGE = 10_000  # messages; past this, a repair takes long enough to notice
_MOST_PLANS = 8  # Compare has six columns


class ByPlan(Generic[T]):
    """What was worked out for the latest few plans."""

    def __init__(self, work: str) -> None:
        self._work = work
        self._kept: list[tuple[Plan, T]] = []

    def known(self, plan: Plan) -> T | None:
        return next((made for own, made in self._kept if own == plan), None)

    def get(self, plan: Plan, make: Callable[[], T]) -> T:
        with doing(self._work):
            entry = next((own for own in self._kept if own[0] == plan), None) or (plan, make())
        self._kept = [entry, *(own for own in self._kept if own is not entry)][:_MOST_PLANS]
        return entry[1]


class File:
    def __init__(self, document: Document) -> None:
        self.id, self.document = uuid4().hex, document
        entries = list(document.sources())
        self.sources = [entry for entry in entries if isinstance(entry, Source)]
        self.unread = [entry for entry in entries if isinstance(entry, Unread)]
        self._is_large = sum(len(source.transcript.messages) for source in self.sources) > LARGE
        self.options = Options()
        self.choices: dict[str, dict[str, Choice]] = {}  # by the key of a source, and then the id of a finding
        self._valid: dict[str, tuple[object, dict[str, Choice]]] = {}
        self._exports = ByPlan[Export]("Repairing")
        self._tally: tuple[Options, Tally] | None = None

    def conversation_of(self, source: Source) -> dict[int, Source]:
        """Return the requests of a source's conversation, by their numbers."""
        number = source.step and source.step.conversation
        return {own.step.number: own for own in self.sources if own.step and own.step.conversation == number}

    def key(self, option: str) -> str:
        """Name the widget of one of this file's options."""
        return f"{option}-{self.id}"

    def set(self, **options: Any) -> None:
        """Change options from elsewhere than their widgets, before those are drawn."""
        self.options = replace(self.options, **options)
        st.session_state.update(
            {self.key(name): own or (None if name == "provider" else "") for name, own in options.items()}
        )

    def plan(self, strategy: str | None = None, budget: Budget | None = None) -> Plan:
        state = st.session_state
        choices = {
            source.key: own
            for source in (self.sources if self.choices else ())
            if source.key in self.choices and (own := self._valid_choices(source))
        }
        switches = {name: bool(state.get(name)) for name in ("to_chat", "redact")}
        return Plan(self.options, strategy or state.get("strategy", "recover"), budget, choices=choices, **switches)

    def _valid_choices(self, source: Source) -> dict[str, Choice]:
        """Other options may have taken a finding away, or set two choices against each other."""
        asked, known = (self.options, self.choices[source.key]), self._valid.get(source.key)
        if not known or known[0] != asked:
            diagnosis = source.diagnosis(self.options)
            known = self._valid[source.key] = asked, compatible(diagnosis, still_open(diagnosis, asked[1]))
        return known[1]

    def is_slow(self, plan: Plan) -> bool:
        """Say whether the export would keep a page waiting."""
        return self._is_large and not ((export := self._exports.known(plan)) and export.is_done)

    def export(self, plan: Plan, done: Outcome | None = None) -> Export:
        export = self._exports.get(plan, lambda: Export(self.document, plan, done))
        with doing(f"Making the download of {plan.strategy}" if plan.strategy != NONE.name else "Making the download"):
            for _ in export.steps:
                give_way()
        return export

    def tally(self) -> Tally:
        if not self._tally or self._tally[0] != self.options:
            with doing("Checking"):
                tally = Tally(own.diagnosis(self.options).state for own in measured(self.sources, len(self.sources)))
            tally.update(entry.state for entry in self.unread)
            self._tally = self.options, tally
        return self._tally[1]
