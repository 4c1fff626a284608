"""Send the original and the fixed transcript to an endpoint."""

import streamlit as st

from toolpairs.core.nodes import clean
from toolpairs.core.progress import doing
from toolpairs.replay.endpoints import allowed_endpoints, default_base_url, endpoint
from toolpairs.replay.requests import ANSWER_TOKENS, Replay, api_of
from toolpairs.ui.exports import switches
from toolpairs.ui.replaying import Sending, is_shared, show_reply
from toolpairs.ui.shell import page
from toolpairs.ui.state import workspace
from toolpairs.ui.text import literal

state = st.session_state
if state.pop("leaves_replay", False):
    st.switch_page(page("inspect"))
case = workspace().case
plan, target, shared = case.file.plan(), case.diagnosis.target, is_shared()
st.subheader("Prove the fix", anchor=False)
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(
        f"Send the transcript as it is and as `{plan.strategy}` leaves it. Tools are never run.", width="stretch"
    )
    switches()
if shared:
    endpoint(None, provider=target.provider, shared=True)  # refuses unless the operator has listed endpoints

api = api_of(target, to_chat=plan.to_chat, has_address=shared or bool(state.get("base_url", "").strip()))
address, model_place, key_place, length = st.columns([3, 2, 2, 1.3])
if shared:
    base_url = address.selectbox("Base URL", allowed_endpoints())
else:
    usual = default_base_url(target.provider, api=api)
    hint = usual or "http://127.0.0.1:8000/v1"
    base_url = (
        address.text_input("Base URL", placeholder=hint, key="base_url", persist_state="session").strip() or usual
    )
known = clean(case.real.diagnosis(case.options).target.model or "")
model = model_place.text_input("Model to ask", placeholder=known, key="replay_model", persist_state="session") or known
typed_key = key_place.text_input(
    "API key",
    type="password",
    autocomplete="off",
    placeholder="optional",
    help="Used for these requests, and never stored.",
)
answer_tokens = length.number_input(
    "Answer limit", 1, 100_000, ANSWER_TOKENS, key="answer_tokens", persist_state="session"
)
if not base_url or not model:
    st.info("Give a base URL and a model.")
    st.stop()

config = endpoint(base_url, provider=target.provider, api=api, typed_key=typed_key, shared=shared)
settings = (case, plan, api, config.base_url, model)
if state.get("replay_settings") != settings:
    with doing("Preparing the requests"):
        state.update(replay=Replay(case.source, plan, api, config.base_url or "", model), replay_settings=settings)
replay, sending = state.replay, state.get("sending")
key = "the key typed above" if typed_key.strip() else "a key from the environment" if config.api_key else "no key"
with st.container(horizontal=True, vertical_alignment="center"):
    label = "Send both" if len(replay.bodies) > 1 else "Send"
    if st.button(label, key="send", type="primary", icon=":material/send:") and not (sending and sending.is_busy):
        sending = state.sending = Sending(replay, config, answer_tokens)
    size = f"About **{replay.tokens:,} {'redacted ' if plan.redact else ''}tokens**"
    st.markdown(f"{size} go to **{literal(config.base_url or '')}** as {api.format.title}, with {key}.")
for note in replay.notes[:10]:
    st.caption(literal(note))

for place, title in zip(st.columns(2), replay.bodies, strict=False):
    with place, st.container(border=True, key=f"reply-{title}"):
        st.markdown(f"**{title}**")
        if sending and sending.replay is replay and (reply := sending.wait_for(title)):
            show_reply(case, replay, title, reply)
        else:
            st.caption("Nothing has been sent.")
