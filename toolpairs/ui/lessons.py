"""Teaches a rule on its example, and shows what each strategy makes of a small transcript."""

import streamlit as st

from toolpairs.api.repairing import repaired
from toolpairs.diagnosis.findings import Diagnosis
from toolpairs.diagnosis.verdict import describe, dismiss
from toolpairs.export.account import loss
from toolpairs.export.diff import Diff
from toolpairs.lessons.examples import example_of
from toolpairs.providers.error_text import read_error
from toolpairs.repair.strategies import STRATEGIES
from toolpairs.rules import RULES
from toolpairs.timeline.steps import Steps
from toolpairs.timeline.view import Column

from .doubts import show_recipes
from .shell import page
from .text import literal, short_verdict
from .timeline import Drawing, timeline

MENDING = [name for name, strategy in STRATEGIES.items() if strategy.mends_pairs]


def picture(steps: Steps, key: str, column: Column | None = None) -> None:
    timeline(Drawing(steps, [column or Column("")], plain=True), key)


def outcome(diagnosis: Diagnosis, strategy: str) -> Column:
    return Column.of(strategy, lambda: repaired(diagnosis, STRATEGIES[strategy]))


def show_outcome(steps: Steps, column: Column) -> None:
    st.markdown(f"**`{column.title}`** {STRATEGIES[column.title].promise}")
    if not (repair := column.repair):
        st.warning(f"Refused. {literal(column.note)}", icon=":material/block:")
        return
    picture(steps, f"outcome-{column.title}", column)
    reasons = " ".join(dict.fromkeys(change.reason for change in repair.changes)) or "No changes."
    st.markdown(f":small[{short_verdict(repair.after)} · **{loss(*repair.extent)}.** {literal(reasons)}]")


def show_outcomes(steps: Steps, columns: list[Column]) -> None:
    places = [place for _ in columns[::2] for place in st.columns(2)]
    for place, column in zip(places, columns, strict=False):
        with place, st.container(gap="xsmall"):
            show_outcome(steps, column)
    # Most rules other than pairing are about a field, which the timeline is too coarse to show.
    if len(columns) == 1 and (repair := columns[0].repair) and repair.changes:
        lines = list(Diff(repair).lines())
        places[1].code("\n".join(lines), "diff", wrap_lines=True, height=260 if len(lines) > 12 else "content")


def show_side_by_side(steps: Steps, columns: list[Column]) -> None:
    for place, column in zip(st.columns(len(columns), gap="xsmall"), columns, strict=True):
        repair = column.repair
        state = f"{short_verdict(repair.after)} · {loss(*repair.extent)}" if repair else ":orange[Refused]"
        place.markdown(f"**`{column.title}`** {STRATEGIES[column.title].promise}  \n:small[{state}]")
    timeline(Drawing(steps, columns, plain=True, headless=True), "outcomes")


def explain_error(text: str) -> None:
    """Most people have the error but not the request."""
    error = read_error(text)
    if error is None:
        st.subheader("This error does not point at the history", anchor=False)
        st.markdown(f"{dismiss(text)} Clear it in the sidebar, or load the request to have it checked anyway.")
    elif error.rule is None:
        st.subheader("This error is about the history", anchor=False)
        st.text(f"{describe(error)} The request will show more.")
    else:
        rule = RULES[error.rule]
        st.subheader(rule.sentence, anchor=False)
        st.text(describe(error))
        steps = Steps(example_of(rule))
        before, after = st.columns(2)
        with before, st.container(gap="xsmall"):
            st.markdown("**A small example** of this fault")
            picture(steps, "example")
            st.page_link(
                page("rules"),
                label=f"More on **{rule.id}**",
                icon=":material/menu_book:",
                query_params={"rule": rule.id},
            )
        with after, st.container(gap="xsmall"):
            show_outcome(steps, outcome(steps.diagnosis, "recover"))
    st.markdown(
        "#### See the request that failed\n"
        "In Python, `toolpairs.show(error)` opens its timeline in your browser, at the message that the error is about."
    )
    show_recipes(error.provider if error else None)
