"""The Settings page sets the model, the budget, the sandbox and the sampling, for the open run or for new runs."""

from collections.abc import Callable

import streamlit as st

from core import Home, InputError, PatchbayError, doctor
from core.agents import actions, open_conversation
from core.llm.keys import endpoints_with_saved_keys, environment_key, key_for, remove_key, save_key
from core.llm.settings import ModelSettings
from core.runs import Settings, Stage
from core.runs.actions import configure
from core.runs.settings import changed, default_settings, save_default_settings
from core.store.cleaning import CACHES, cache_sizes, clear_caches
from core.wording import megabytes
from pages.widgets.common import forms
from pages.widgets.common.navigation import go, go_to_conversation
from pages.widgets.common.refusals import guarded, refusals, show_refusal
from pages.widgets.common.session import find_run
from pages.widgets.common.text import Tone, notice, write
from pages.widgets.common.visitor import visitor

TONES: dict[str, Tone] = {"ok": "success", "warning": "warning", "problem": "error"}


@st.dialog("Clear caches")
def caches_dialog() -> None:
    write("Runs stay whole. What is cleared is made again when it is needed.", "small")
    sizes = cache_sizes(home)
    ticked = [
        name
        for name, what in CACHES.items()
        if st.checkbox(f"{what} · up to {megabytes(sizes[name])}", True, key=f"cache:{name}")
    ]
    if st.button("Clear", type="primary", disabled=not ticked):
        with refusals():
            with st.spinner("Clearing"):
                clear_caches(home, ticked)
            notice("success", f"{megabytes(max(0, sum(sizes.values()) - sum(cache_sizes(home).values())))} are freed.")


def endpoint_on_page(saved_model: ModelSettings, base_url: str) -> str:
    """Returns the endpoint that the Base URL field names, spelled as keys are saved, or else the field's text."""
    try:
        return changed(saved_model, base_url=base_url).endpoint
    except InputError:
        return base_url


def key_field(endpoint: str, form_key: str) -> str:
    """Draws the field for an endpoint's API key, and returns what was typed into it for that endpoint.

    The field is emptied when its key has been saved, and when the endpoint changes, so that a key never reaches another
    endpoint. It stays the same widget throughout, so that it keeps the focus when a person tabs into it from the URL.
    """
    field = f"{form_key}:key"
    if field not in st.session_state:
        st.session_state["key_field"] = {"endpoint": endpoint, "warning": ""}
    state = st.session_state["key_field"]
    if st.session_state.pop("key_was_saved", False):
        st.session_state[field] = ""
    if st.session_state.get(field):
        state["warning"] = ""
        if state["endpoint"] != endpoint:
            st.session_state[field] = ""
            state["warning"] = f"The key that you typed was for {state['endpoint']}, so it has been cleared."
    state["endpoint"] = endpoint

    if environment_key(endpoint):
        hint = "OPENAI_API_KEY is used for this endpoint, before any key saved here."
    elif key_for(home, endpoint):
        hint = "This endpoint has a key. Type to replace it."
    else:
        hint = "None yet. A local server may need none."
    typed_key = st.text_input("API key", type="password", placeholder=hint, autocomplete="off", key=field)
    with st.container():
        if state["warning"]:
            notice("warning", state["warning"])
    return typed_key.strip()


def saved_keys() -> None:
    """Lists the endpoints that have a saved key, each with a button that removes the key."""
    endpoints = endpoints_with_saved_keys(home)
    if not endpoints:
        return
    with st.container(border=True):
        st.subheader("Saved keys")
        for endpoint in endpoints:
            with st.container(horizontal=True, vertical_alignment="center"):
                write(endpoint, "small")
                st.button(
                    "Remove", key=f"remove-key:{endpoint}", size="small", on_click=guarded(on_remove), args=[endpoint]
                )


def on_remove(endpoint: str) -> None:
    remove_key(home, endpoint)
    st.session_state["settings_outcome"] = f"The key for {endpoint} is removed."


home = Home.default()
run = find_run() if "run" in st.query_params else None
conversation = open_conversation(home, st.query_params["conversation"]) if "conversation" in st.query_params else None
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Settings")
    scopes = ["The open run", "New runs"]
    if (
        run
        and st.segmented_control("Settings for", scopes, default=scopes[0], required=True, label_visibility="collapsed")
        != scopes[0]
    ):
        run = None
    if run:
        st.button("Back to the run", on_click=go, args=(run.stage, run.id))
    if conversation:
        st.button("Back to the conversation", on_click=go_to_conversation, args=[conversation.id])
    if st.button("Clear caches", icon=":material/cleaning_services:"):
        caches_dialog()
    save = st.button("Save", type="primary", icon=":material/save:")
subject = run or conversation
write(f"For “{subject.title}”, from its next job on." if subject else "Each new run starts from these.", "small")
saved, key = (subject.settings, subject.id) if subject else (default_settings(home), "defaults")
outcome = st.container()
with outcome:
    show_refusal()
    if last_outcome := st.session_state.pop("settings_outcome", None):
        notice("success", last_outcome)
checks_asked: list[tuple[st.delta_generator.DeltaGenerator, Callable[[Settings], doctor.DoctorCheck]]] = []


def heading(title: str, check: Callable[[Settings], doctor.DoctorCheck]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title)
        asked = st.button("Check", key=f"check:{title}", size="small")
    place = st.container()
    if asked:
        checks_asked.append((place, check))


left, right = st.columns(2)
with left.container(border=True):
    heading("Model", lambda settings: doctor.check_model(home, settings.model, new_key))
    recorded = bool((run and run.setup.recording) or (conversation and conversation.brief.recording))
    model: forms.Fields = {"kind": forms.model_kind(saved.model.kind, key, recorded=recorded)}
    new_key = ""
    if model["kind"] == "endpoint":
        model |= forms.endpoint_fields(saved.model, key)
        endpoint = endpoint_on_page(saved.model, model["base_url"])
        if visitor().role == "operator":
            new_key = key_field(endpoint, key)
        elif key_for(home, endpoint):
            write("The server has a key for this endpoint. Its operator keeps the keys.", "small")
        else:
            write("The server has no key for this endpoint. Its operator keeps the keys.", "small")
        model |= forms.numbers(
            saved.model,
            key,
            context_tokens="Context tokens",
            answer_tokens="Tokens per answer",
            concurrency="Requests at once",
            samples_per_request="Samples per request",
        )
        model["tool_calls"] = st.checkbox(
            "Offer agents their commands as tool calls", saved.model.tool_calls, key=f"{key}:tool_calls"
        )
    elif model["kind"] == "paste":
        model |= forms.numbers(saved.model, key, context_tokens="Tokens that your chat window takes")
with left.container():
    if visitor().role == "operator":
        saved_keys()
with left.container(border=True):
    heading("Budget", lambda settings: doctor.check_budget(settings.model))
    model |= forms.numbers(
        saved.model,
        key,
        max_cost="Dollars per run",
        max_tokens="Tokens per run",
        prompt_price="Dollars per million in",
        answer_price="Dollars per million out",
    )
    for stage, usage in subject.ledger.spent_by_stage().items() if subject else ():
        if usage.tokens:
            write(f"Spent on {stage}: {usage}", "small")
with right.container(border=True):
    heading("Sandbox and tests", lambda settings: doctor.check_sandbox(home, settings.checks))
    checks: forms.Fields = {"sandbox": forms.sandbox_field(saved.checks, key)}
    if run and run.newest(Stage.ENVIRONMENT):
        write("This run's interpreter and test command are set at its Environment stage.", "small")
    elif conversation and conversation.brief.plan:
        write("The interpreter and the test command are those of the run that this comes from.", "small")
    else:
        checks |= (forms.environment_fields if conversation else forms.test_fields)(saved.checks, key)
    checks |= forms.numbers(
        saved.checks,
        key,
        timeout="Seconds per command",
        memory_mb="Memory, MB",
        processes="Processes",
        parallel="Tests at once",
    )
    checks["network"] = st.checkbox(
        "Let the tests use the network, if they need a service", saved.checks.network, key=f"{key}:network"
    )
sampling, auto = forms.Fields(), list(saved.auto)
if not conversation:
    with right.container(border=True):
        sampling = forms.sampling_fields(saved.sampling, key)
    with left.container(border=True):
        auto = forms.auto_field(saved.auto, key)

try:
    settings = saved.but(
        model=changed(saved.model, **model),
        checks=changed(saved.checks, **checks),
        sampling=changed(saved.sampling, **sampling),
        auto=tuple(auto),
    )
    for place, check in checks_asked:
        with place, st.spinner("Checking"):
            finding = check(settings)
        with place:
            notice(TONES[finding.status], finding.detail, "Works" if finding.status == "ok" else "")
    if save:
        if run:
            configure(run, settings)
        elif conversation:
            actions.configure(conversation, settings)
        else:
            save_default_settings(home, settings)
        if new_key:
            save_key(home, settings.model.endpoint, new_key)
            st.session_state["key_was_saved"] = True
        st.session_state["settings_outcome"] = "The settings are saved."
        st.rerun()  # The key's field has been drawn already, and can be emptied only before it is drawn.
    elif settings != saved or new_key:
        with outcome:
            write("There are unsaved changes.", "small")
except PatchbayError as error:
    with outcome:
        notice("error", str(error))
