"""The Environment page shows how the project will be installed and tested, and lets a person change that plan."""

from dataclasses import dataclass

import streamlit as st

from core.environments.plan import Plan, PlanKind
from core.environments.plan_edits import editable_texts, plan_changes
from core.runs import Stage
from core.runs.run import Run
from core.runs.stages.environment import change_plan
from core.server.permissions import may_change_settings
from pages.widgets.common.code import show_text
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import action_callback
from pages.widgets.common.text import notice, write
from pages.widgets.common.visitor import visitor
from pages.widgets.repair.frame import StageView, stage_page


@dataclass(frozen=True)
class PlanField:
    label: str
    placeholder: str = ""


KIND_LABELS: dict[PlanKind, str] = {
    "build": "Build it with uv",
    "python": "An interpreter",
    "image": "A Docker image",
    "off": "No tests",
}
KIND_EXPLANATIONS = {
    "build": "It is built once, in the sandbox, and kept. Only the build may use the network.",
    "python": "Nothing is installed. The interpreter must have the project's dependencies.",
    "image": "If the image holds the project in its working folder, each patched copy takes that place.",
    "off": "The patches will be ranked by votes alone.",
}
FIELDS = {
    "install": PlanField("Install commands", "uv pip install -e . pytest"),
    "image": PlanField("Image"),
    "command": PlanField("Test command"),
}
PYTHON_FIELD_BY_KIND = {
    "build": PlanField("Python version", "3.12"),
    "image": PlanField("Python in the image", "Found by itself"),
    "python": PlanField("Interpreter", "Patchbay's own"),
}


def kind_key(run: Run) -> str:
    """Returns the widget key of the choice of kind. It changes with each revision, which resets the form."""
    return f"plan:{run.revision(Stage.ENVIRONMENT)}"


def field_key(run: Run, kind: PlanKind, name: str) -> str:
    return f"{kind_key(run)}:{kind}:{name}"


def unsaved_changes(run: Run) -> dict[str, object]:
    """Returns the changes to the plan that the form holds."""
    kind = st.session_state.get(kind_key(run), run.plan.kind)
    typed = {
        name: st.session_state.get(field_key(run, kind, name), initial_text)
        for name, initial_text in editable_texts(run.plan, kind).items()
    }
    return plan_changes(run.plan, kind, typed)


def save_form(run: Run) -> Run:
    changes = unsaved_changes(run)
    return change_plan(run, **changes) if changes else run


def show_form(shown: StageView[Plan]) -> None:
    run = shown.run
    plan = shown.proposal
    kind = st.segmented_control(
        "Where the tests run",
        KIND_LABELS,
        default=plan.kind,
        required=True,
        format_func=lambda option: KIND_LABELS[option],
        key=kind_key(run),
    )
    write(KIND_EXPLANATIONS[kind], "small")
    for name, initial_text in editable_texts(plan, kind).items():
        field = PYTHON_FIELD_BY_KIND[kind] if name == "python" else FIELDS[name]
        widget = st.text_area if name == "install" else st.text_input
        widget(field.label, initial_text, placeholder=field.placeholder, key=field_key(run, kind, name))
    if shown.editable and unsaved_changes(run):
        is_approved = run.state(Stage.ENVIRONMENT) == "approved"
        consequence = "The later stages keep the old plan." if is_approved else "Approve saves them too."
        notice("info", consequence, "Unsaved changes")
        st.button("Save the plan", on_click=action_callback(save_form, run))


def show_body(shown: StageView[Plan]) -> None:
    plan = shown.proposal
    plan_column, reasons_column = st.columns([3, 2], gap="large")
    with plan_column:
        if not may_change_settings(visitor()):
            show_text("plan", "\n".join(plan.summary()), height=300)
        else:
            show_form(shown)
    with reasons_column:
        write("Why this plan", "label")
        rows = [Row(reason) for reason in plan.why]
        show_rows("why", rows, {}, height=400, empty="Tests are turned off in the settings.")
        write("A patchbay.toml in the repository can state the plan for every run.", "small")


stage_page(Stage.ENVIRONMENT, show_body, save_form)
