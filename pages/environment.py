"""Environment: how the project will be installed and tested."""

import streamlit as st

from core.environments.plan import Plan, PlanKind
from core.runs import Stage
from core.runs.overrides import change_plan
from pages.widgets.code import show_text
from pages.widgets.frame import Shown, stage_page
from pages.widgets.rows import Row, show_rows
from pages.widgets.session import doing
from pages.widgets.text import notice, write
from pages.widgets.visitor import is_student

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


def fields(kind: PlanKind, plan: Plan, key: str) -> dict[str, object]:
    python, changes = plan.python if kind == plan.kind else "", dict[str, object](kind=kind)
    if kind == "build":
        changes["python"] = st.text_input("Python version", python, placeholder="3.12", key=f"{key}:version").strip()
        install = st.text_area(
            "Install commands", "\n".join(plan.install), placeholder="uv pip install -e . pytest", key=f"{key}:install"
        )
        changes["install"] = tuple(filter(str.strip, install.splitlines()))
    elif kind == "image":
        changes["image"] = st.text_input("Image", plan.image, key=f"{key}:image").strip()
        changes["python"] = st.text_input(
            "Python in the image", python, placeholder="Found by itself", key=f"{key}:inside"
        ).strip()
    elif kind == "python":
        changes["python"] = st.text_input(
            "Interpreter", python, placeholder="Patchbay's own", key=f"{key}:python"
        ).strip()
    if kind != "off":
        changes["command"] = st.text_input("Test command", plan.command, key=f"{key}:command").strip()
    return changes


def show_form(shown: Shown[Plan]) -> None:
    run, plan = shown.run, shown.proposal
    key = f"plan:{run.revision(Stage.ENVIRONMENT)}"
    kind = st.segmented_control(
        "Where the tests run", KINDS, default=plan.kind, required=True, format_func=KINDS.__getitem__, key=key
    )
    write(EXPLAINED[kind], "small")
    changes = fields(kind, plan, key)
    if shown.editable and plan.but(**changes) != plan:
        notice("warning", "Approve takes the plan as it was, until you save these changes.", "Unsaved")
        st.button("Save the plan", on_click=doing(change_plan, run, **changes))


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


stage_page(Stage.ENVIRONMENT, "Is this how the project is installed and tested?", body)
