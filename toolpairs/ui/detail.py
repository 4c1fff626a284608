"""The panel for the selected step, and the table of findings."""

import streamlit as st

from toolpairs.core.json_text import dump
from toolpairs.core.nodes import clean
from toolpairs.diagnosis.findings import Finding
from toolpairs.timeline.steps import Steps

from .case import Case
from .choosing import choose_fix
from .shell import page
from .tables import Cells, picked_row
from .text import literal, long_text

_MOST_SHOWN = 12
_MOST_PARTNERS = 3
_MOST_FINDINGS = 30


def show_finding(finding: Finding, case: Case | None = None) -> None:
    """With its case, the finding's fix can be chosen."""
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.badge(finding.severity, color="red" if finding.severity == "error" else "gray")
            st.page_link(
                page("rules"),
                label=f"**{finding.rule}**",
                icon=":material/menu_book:",
                icon_position="right",
                query_params={"rule": finding.rule},
            )
        st.text(clean(finding.text))
        if finding.cause:
            st.markdown(f"**{finding.cause_title}.** {literal(finding.cause)}")
        if case and not case.diagnosis.is_partial:
            choose_fix(case, finding)
        if finding.answer:
            st.caption(f"The provider answers along these lines: {literal(finding.answer)}")


def heading(steps: Steps, row: int) -> str:
    return "the system prompt" if steps.indexes[row] < 0 else f"message {steps.indexes[row]} · {steps.role(row)}"


def show_blocks(steps: Steps, row: int, key: str, query: str = "") -> None:
    blocks = steps.blocks(row)
    if query:
        blocks.sort(key=lambda block: query.casefold() not in block.text.casefold())
    with st.container(gap="xsmall"):
        for number, (label, text) in enumerate(blocks[:_MOST_SHOWN]):
            if label:
                st.caption(literal(label[:200]))
            long_text(text, f"{key}-{row}-{number}", query=query)
        if len(blocks) > _MOST_SHOWN:
            st.caption(f"{len(blocks) - _MOST_SHOWN:,} more are in the raw JSON.")


def show_step(steps: Steps, row: int, key: str, query: str = "") -> None:
    readable, raw = st.tabs(["Readable", "Raw JSON"])
    with readable:
        show_blocks(steps, row, key, query)
    with raw:
        long_text(dump(steps.raw(row), indent=True).decode().rstrip(), f"{key}-{row}-raw", "json")


def show_selected(case: Case, row: int) -> None:
    steps, lines = case.steps, case.source.lines
    line = f" · line {lines[steps.indexes[row]]}" if lines and steps.indexes[row] >= 0 else ""
    st.markdown(f"**{heading(steps, row).capitalize()}**{line}")
    query, findings = case.cursor.query, steps.findings.get(row, [])
    first, second = st.container(gap="xsmall"), st.container(gap="xsmall")
    is_match = bool(query) and any(query.casefold() in text.casefold() for _, text in steps.blocks(row))
    with second if is_match else first:
        for finding in findings[:_MOST_FINDINGS]:
            show_finding(finding, case)
        if len(findings) > _MOST_FINDINGS:
            st.caption(f"{len(findings) - _MOST_FINDINGS:,} more are in the table below.")
    with first if is_match else second:
        show_step(steps, row, "step", query)
    for partner in steps.partners(row)[:_MOST_PARTNERS]:
        label = f"Its {'call' if steps.role(partner) == 'assistant' else 'result'}: {heading(steps, partner)}"
        st.button(
            label,
            key=f"partner-{partner}",
            type="tertiary",
            icon=":material/link:",
            on_click=case.cursor.jump_to,
            args=(partner,),
        )
        show_blocks(steps, partner, "partner")


def findings_table(case: Case) -> None:
    def cells(finding: Finding) -> Cells:
        return {
            "Message": finding.index,
            "Line": case.source.line_of(finding.index),
            "Severity": finding.severity,
            "Rule": finding.rule,
            "What is wrong": clean(finding.text),
        }

    if findings := case.diagnosis.findings:
        st.markdown("**Findings** · select one to see its message and its cause")
        picked_row(
            findings, cells, f"findings-{id(case)}", 925, lambda own: case.cursor.jump_to(case.steps.row_of[own.piece])
        )
