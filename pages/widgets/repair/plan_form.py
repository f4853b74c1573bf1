"""This form shows the Environment stage's plan in the words of the project's language, and lets a person edit it."""

from dataclasses import dataclass

import streamlit as st

from core.environments.ecosystems import ECOSYSTEMS
from core.environments.plan import Plan, PlanKind
from core.environments.plan_edits import editable_texts, kinds_for, plan_changes, starting_plan
from core.runs import Stage
from core.runs.plan_results import working_plan
from core.runs.run import Run
from core.runs.stages.environment import change_plan
from pages.widgets.common.text import code_area, write


@dataclass(frozen=True)
class PlanField:
    label: str
    placeholder: str = ""


KIND_LABELS: dict[PlanKind, str] = {
    "build": "A new environment",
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
_PYTHON_FIELD_BY_KIND = {
    "build": PlanField("Python version", "3.12"),
    "image": PlanField("Python in the image", "Found by itself"),
    "python": PlanField("Interpreter", "Patchbay's own"),
}


class PlanForm:
    """A PlanForm holds what a person has chosen and typed. It starts from the plan as it was really built."""

    def __init__(self, run: Run, plan: Plan, key: str) -> None:
        self.plan = plan
        self._key = key
        self._language = st.session_state.get(f"{self._key}:language", self.plan.language)
        self._kinds = kinds_for(self._language)
        self._default_kind: PlanKind = self.plan.kind if self.plan.kind in self._kinds else "build"
        self._kind_key = f"{self._key}:{self._language}:kind"
        kind = st.session_state.get(self._kind_key, self._default_kind)
        self.start = starting_plan(self.plan, self._language, kind, run.snapshot_to_build(plan))

    @property
    def unsaved_changes(self) -> dict[str, object]:
        typed = {
            name: st.session_state.get(self._field_key(name), initial_text)
            for name, initial_text in editable_texts(self.start).items()
        }
        return plan_changes(self.plan, self.start, typed)

    def show(self, *, editable: bool) -> None:
        languages = list(dict.fromkeys([*(ecosystem.language for ecosystem in ECOSYSTEMS), self.plan.language]))
        with st.container(horizontal=True, vertical_alignment="top"):
            st.selectbox(
                "Language",
                languages,
                index=languages.index(self.plan.language),
                key=f"{self._key}:language",
                disabled=not editable,
                width=170,
            )
            st.segmented_control(
                "Where the tests run",
                self._kinds,
                default=self._default_kind,
                required=True,
                format_func=lambda option: KIND_LABELS[option],
                key=self._kind_key,
                disabled=not editable,
            )
        write(KIND_EXPLANATIONS[self.start.kind], "small")
        for name, text in editable_texts(self.start).items():
            field = plan_field(self.start, name)
            key = self._field_key(name)
            if name == "install":
                code_area(field.label, text, labelled=True, key=key, disabled=not editable, height="content")
                continue
            with st.container(key=f"code-{name}"):
                st.text_input(field.label, text, placeholder=field.placeholder, key=key, disabled=not editable)

    def _field_key(self, name: str) -> str:
        return f"{self._kind_key}:{self.start.kind}:{name}"


def plan_field(plan: Plan, name: str) -> PlanField:
    fields = {
        "toolchain": PlanField(f"{plan.toolchain_name} version", "The one on your PATH"),
        "install": PlanField("Install commands"),
        "image": PlanField("Image"),
        "command": PlanField("Test command"),
    }
    return _PYTHON_FIELD_BY_KIND[plan.kind] if name == "python" else fields[name]


def environment_form(run: Run) -> PlanForm:
    """Returns the Environment page's form. Its keys change with each revision and each mend, which resets it."""
    plan = working_plan(run)
    return PlanForm(run, plan, key=f"plan:{run.revision(Stage.ENVIRONMENT)}:{plan == run.plan}")


def save_form(run: Run) -> Run:
    changes = environment_form(run).unsaved_changes
    return change_plan(run, **changes) if changes else run
