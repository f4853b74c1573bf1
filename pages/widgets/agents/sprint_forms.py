"""Where the product owner speaks: starting a project, deciding on what waits, and taking the result."""

import streamlit as st

from core import Home
from core.agents import Brief
from core.agents.conversation import Conversation
from core.repo import find_repository
from core.repo.capture import empty_repository
from core.runs.settings import changed, default_settings
from core.server.policy import policy
from core.sprints import Terms, actions
from core.sprints.agendas import TEAM
from core.sprints.project import Project
from core.sprints.records import Backlog, Decidable, SprintPlan, SprintReview
from core.sprints.requirements import read_requirements
from core.wording import count, list_first_few
from pages.widgets.agents.conversation import doing, submitting
from pages.widgets.common import forms
from pages.widgets.common.figures import download_button
from pages.widgets.common.navigation import go_to_project
from pages.widgets.common.refusals import refusals
from pages.widgets.common.text import code_area, notice, write
from pages.widgets.repair.branch import apply_dialog

_EXAMPLE = "# A title\n\nWhat the program is for.\n\n- One requirement\n- Another, which you can tick off at the end"


def start_form(home: Home) -> None:
    settings = default_settings(home)
    what, how = st.columns(2, gap="large")
    with what:
        text = st.text_area("Requirements", height=400, placeholder=_EXAMPLE)
        file = st.file_uploader("Or a file that holds them", max_upload_size=1)
    with how:
        location, most = st.columns([3, 1])
        folder = location.text_input("Repository to add to", placeholder="None, for a new project")
        sprints = most.number_input("Sprints at most", 1, 20, Terms().max_sprints)
        model = forms.model_fields(settings.model, "sprints")
        checks = forms.environment_fields(settings.checks, "sprints")
        with st.expander("The team: personas, models and rights"):
            team = code_area("Team", TEAM, height=300)
        if st.button("Start", type="primary", icon=":material/play_arrow:"):
            with refusals():
                brief = Brief(
                    repository=find_repository(folder) if folder.strip() else empty_repository(home),
                    goal=read_requirements(file.getvalue(), file.name) if file else text,
                )
                chosen = settings.but(model=changed(settings.model, **model), checks=changed(settings.checks, **checks))
                go_to_project(actions.start_project(home, brief, chosen, Terms(max_sprints=sprints), team).id)
                st.rerun()


def show_decision(project: Project, pending: Decidable) -> None:
    conversation, replay = project.conversation, project.conversation.settings.model.kind == "recorded"
    fixed = "A replay cannot answer anew. Choose another model in its settings." if replay else None
    question, approval, effect = _words(project, pending)
    with st.container(border=True):
        write(question, "label")
        with st.container(horizontal=True, vertical_alignment="center"):
            if approval:
                st.button(
                    approval, type="primary", icon=":material/check:", on_click=doing(actions.approve, conversation)
                )
            else:
                _take_result(project)
            if isinstance(pending, SprintReview) and project.pool.unfinished:
                other = "Another sprint" if pending.deliver else "Deliver now"
                st.button(other, disabled=replay, help=fixed, on_click=doing(actions.overrule, conversation))
            key = f"back:{conversation.head}"
            back = st.popover("Send back", icon=":material/undo:", disabled=replay, help=fixed, key=f"open:{key}")
            with back, st.form(f"form:{key}", border=False):
                st.text_area("What must change?", key=key, width=420, placeholder=effect)
                st.form_submit_button("Send it back", on_click=submitting(actions.send_back, conversation, key))
            if approval and st.button(
                "Edit the backlog", type="tertiary", icon=":material/edit:", disabled=replay, help=fixed
            ):
                _backlog_dialog(conversation, "\n".join(map(str, project.pool.tasks)))


def _words(project: Project, pending: Decidable) -> tuple[str, str, str]:
    """The question, the button that says yes, and what sending back does."""
    pool = project.pool
    done = f"{len(pool.tasks) - len(pool.unfinished)} of {count(len(pool.tasks), 'task')} done"
    match pending:
        case Backlog():
            return "Are these the right tasks?", "Approve the backlog", "The Product Manager writes it anew."
        case SprintPlan():
            tasks = list_first_few([task.number for task in pool.planned], 12) or "none"
            return f"Sprint {pool.sprint}: {pending.goal} · tasks {tasks}", "Approve the plan", "It is planned anew."
        case SprintReview():
            then = "deliver" if pending.deliver or not pool.unfinished else "go on"
            return f"Sprint {pool.sprint} ends with {done}.", f"Approve and {then}", "It goes to the Developer."
    return f"Delivered, with {done}.", "", "It goes into the backlog, for more sprints."


@st.dialog("The backlog", width="large")
def _backlog_dialog(conversation: Conversation, text: str) -> None:
    write(
        "A numbered line for each task, and a dash for each criterion. A task that you reword is open again.", "small"
    )
    text = code_area("Backlog", text, height=480)
    if st.button("Save the backlog", type="primary"):
        with refusals():
            actions.edit_backlog(conversation, text)
            st.rerun()


def _take_result(project: Project) -> None:
    origin, patch = project.pool.transcript.opening.origin, project.conversation.patch
    if project.is_new and policy():
        download_button("Download the project", "project.zip", project.as_zip)
    elif project.is_new:
        if st.button("Write to a folder", type="primary", icon=":material/create_new_folder:"):
            _folder_dialog(project)
    elif st.button("Apply to a new branch", type="primary", icon=":material/fork_right:"):
        apply_dialog(origin, patch or b"", project.conversation.id, project.changes)


def show_downloads(project: Project) -> None:
    if patch := project.conversation.patch:
        name = f"patchbay-{project.conversation.id}"
        download_button("Project", f"{name}.zip", project.as_zip)
        download_button("Diff", f"{name}.diff", lambda: patch)


@st.dialog("Write to a folder", width="medium")
def _folder_dialog(project: Project) -> None:
    repository = project.conversation.brief.repository
    folder = st.text_input(
        "An empty or a new folder", repository.location * (repository != empty_repository(project.pool.home))
    )
    write("It becomes a git repository, with a commit for each sprint.", "small")
    if st.button("Write the project", type="primary"):
        with refusals():
            notice("success", actions.apply(project, folder, ""))
