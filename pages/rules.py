"""One rule at a time: its smallest example, what each strategy does about it, and who enforces it."""

from difflib import get_close_matches

import streamlit as st

from toolpairs.core.json_text import dump
from toolpairs.core.words import quoted
from toolpairs.lessons.examples import example_of
from toolpairs.lessons.manual import entries, rules_of
from toolpairs.providers import PROVIDERS
from toolpairs.rules import RULES
from toolpairs.timeline.steps import Steps
from toolpairs.ui.lessons import MENDING, outcome, picture, show_outcomes
from toolpairs.ui.text import literal


def filter_by_provider() -> None:
    if provider := st.session_state.rules_provider:
        st.query_params["provider"] = provider
    else:
        st.query_params.pop("provider", None)


def choose(rule_id: str | None = None) -> None:
    st.query_params["rule"] = rule_id or st.session_state.rule_choice


wanted, wanted_provider = st.query_params.get("rule"), st.query_params.get("provider")
for what, name, known in (("rule", wanted, RULES), ("provider", wanted_provider, PROVIDERS)):
    if name and name not in known:
        nearest = "".join(f" Did you mean `{own}`?" for own in get_close_matches(name, known, 1))
        st.warning(f"The link names the {what} {literal(quoted(name))}, which toolpairs doesn't have.{nearest}")
st.session_state.rules_provider = wanted_provider if wanted_provider in PROVIDERS else None

with st.container(horizontal=True, vertical_alignment="bottom"):
    provider = st.selectbox(
        "Show the rules of",
        list(PROVIDERS),
        index=None,
        format_func=lambda name: PROVIDERS[name].title,
        placeholder="All providers",
        width=200,
        key="rules_provider",
        on_change=filter_by_provider,
    )
    choices = [rule.id for rule in rules_of(provider)]
    if wanted in RULES and wanted not in choices:
        st.toast(f"`{wanted}` is not a rule of that provider.")
    rule = RULES[wanted if wanted in choices else choices[0]]
    st.query_params["rule"] = st.session_state.rule_choice = rule.id
    st.selectbox(
        "Rule",
        choices,
        format_func=lambda name: f"{'Pairing' if RULES[name].is_pairing else 'Other'} · {name}",
        key="rule_choice",
        on_change=choose,
    )
    at = choices.index(rule.id)
    st.button("Previous", icon=":material/arrow_back:", on_click=choose, args=(choices[at - 1],))
    st.button("Next", icon=":material/arrow_forward:", on_click=choose, args=(choices[(at + 1) % len(choices)],))

st.subheader(rule.sentence, anchor=False)
steps = Steps(example_of(rule, provider))
shown_for = PROVIDERS[steps.diagnosis.target.provider].title
finding = next(finding for finding in steps.diagnosis.findings if finding.rule == rule.id)
example, story = st.columns(2)
with example:
    picture(steps, "example")
with story, st.container(gap="xsmall"):
    st.markdown(f"{literal(finding.text)} {literal(finding.cause)}")
    st.markdown(f"**The default fix.** {rule.default_fix}")
    with st.popover(f"The request, for {shown_for}", type="tertiary", icon=":material/data_object:"):
        st.code(dump(steps.transcript.data, indent=True).decode(), "json", height=420)

outcomes = [outcome(steps.diagnosis, strategy) for strategy in MENDING]
idle = [column for column in outcomes[1:] if column.repair and not column.repair.changes]
show_outcomes(steps, [column for column in outcomes if column not in idle])
if idle:
    st.caption(f"Left as it is by {', '.join(f'`{column.title}`' for column in idle)}, which mend only the pairs.")

if found := [entry for entry in entries(rule) if not provider or entry.provider == PROVIDERS[provider].title]:
    st.markdown("#### What the providers say")
    st.table(
        [
            {
                "Provider": literal(entry.who),
                "Its error": literal(entry.says) or ":gray[Its wording is not known]",
                "Finding": entry.effect,
                "Evidence": f"[{entry.evidence}]({entry.source})"
                if "://" in entry.source
                else literal(f"{entry.evidence}: {entry.source or 'no link'}"),
            }
            for entry in found
        ],
        border="horizontal",
    )
