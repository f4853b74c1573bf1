"""Environment: how the project will be installed and tested."""

import streamlit as st

from core.environments.plan import Plan, PlanKind
from core.runs import Stage
from core.runs.run import Run
from core.runs.stages.environment import change_plan
from pages.widgets.common.code import show_text
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import doing
from pages.widgets.common.text import notice, write
from pages.widgets.common.visitor import is_student
from pages.widgets.repair.frame import Shown, stage_page

KINDS: dict[PlanKind, str] = {
    "build": "Build it with uv",
    "python": "An interpreter",
    "image": "A Docker image",
    "off": "No tests",
}
EXPLAINED = {
    "build": "It is built once, in the sandbox, and kept. Only the build may use the network.",
    "python": "Nothing is installed. The interpreter must have the project's dependencies.",
    "image": "If the image holds the project in its working folder, each patched copy takes that place.",
    "off": "The patches will be ranked by votes alone.",
}


def fields(kind: PlanKind, plan: Plan) -> dict[str, tuple[str, str, str]]:
    """Each with its label, its placeholder, and what the plan has."""
    python = plan.python if kind == plan.kind else ""
    particular = {
        "build": {
            "python": ("Python version", "3.12", python),
            "install": ("Install commands", "uv pip install -e . pytest", "\n".join(plan.install)),
        },
        "image": {"image": ("Image", "", plan.image), "python": ("Python in the image", "Found by itself", python)},
        "python": {"python": ("Interpreter", "Patchbay's own", python)},
    }
    return {} if kind == "off" else particular[kind] | {"command": ("Test command", "", plan.command)}


def form_key(run: Run) -> str:
    return f"plan:{run.revision(Stage.ENVIRONMENT)}"


def unsaved(run: Run) -> dict[str, object]:
    """What the form holds, if that is not the plan."""
    key = form_key(run)
    kind = st.session_state.get(key, run.plan.kind)
    changes = dict[str, object](kind=kind)
    for name, (*_, value) in fields(kind, run.plan).items():
        typed = st.session_state.get(f"{key}:{kind}:{name}", value)
        if typed != value or name == "python":
            changes[name] = tuple(filter(str.strip, typed.splitlines())) if name == "install" else typed.strip()
    return changes if run.plan.but(**changes) != run.plan else {}


def saved(run: Run) -> Run:
    return change_plan(run, **changes) if (changes := unsaved(run)) else run


def show_form(shown: Shown[Plan]) -> None:
    run, plan, key = shown.run, shown.proposal, form_key(shown.run)
    kind = st.segmented_control(
        "Where the tests run", KINDS, default=plan.kind, required=True, format_func=KINDS.__getitem__, key=key
    )
    write(EXPLAINED[kind], "small")
    for name, (label, placeholder, value) in fields(kind, plan).items():
        field = st.text_area if name == "install" else st.text_input
        field(label, value, placeholder=placeholder, key=f"{key}:{kind}:{name}")
    if shown.editable and unsaved(run):
        approved = run.state(Stage.ENVIRONMENT) == "approved"
        notice(
            "info", "The later stages keep the old plan." if approved else "Approve saves them too.", "Unsaved changes"
        )
        st.button("Save the plan", on_click=doing(saved, run))


def body(shown: Shown[Plan]) -> None:
    plan = shown.proposal
    form, reasons = st.columns([3, 2], gap="large")
    with form:
        show_text("plan", "\n".join(plan.summary()), height=300) if is_student() else show_form(shown)
    with reasons:
        write("Why this plan", "label")
        show_rows(
            "why", [Row(reason) for reason in plan.why], {}, height=400, empty="Tests are turned off in the settings."
        )
        write("A patchbay.toml in the repository can state the plan for every run.", "small")


stage_page(Stage.ENVIRONMENT, body, saved)
