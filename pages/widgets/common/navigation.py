"""Which pages there are, and moving between them."""

from pathlib import Path

import streamlit as st

from core import Home
from core.runs import Stage
from core.server import permissions
from core.server.access import Person
from core.worker.process import ensure_worker
from pages.widgets.common.fragments import forget_fragments
from pages.widgets.common.refusals import refusals
from pages.widgets.common.visitor import show_sign_in, signed_in, visitor

_PAGES = Path(__file__).parents[2]


def _menu_for(person: Person) -> dict[str, dict[str, str]]:
    """Returns the titles of the pages that the person may open, by section and name. No link reaches another page."""
    first_section = {"home": "Home"}
    if permissions.may_bring_own_input(person):
        first_section["new"] = "New run"
    if permissions.may_change_settings(person):
        first_section["settings"] = "Settings"
    stage_pages = {stage.definition.page: stage.label for stage in Stage}
    menu = {"": first_section, "Repair": stage_pages | {"graph": "Dependency graph", "history": "History"}}
    if permissions.may_use_benchmarks(person):
        menu["Benchmarks"] = {name: name.capitalize() for name in ("batches", "report", "annotate", "settle", "labels")}
    if permissions.may_use_agents(person):
        menu["Agents"] = {"conversation": "Conversation", "sprints": "Sprints", "trajectories": "Trajectories"}
    return menu


def page_file(page: Stage | str) -> Path:
    return _PAGES / f"{page.definition.page if isinstance(page, Stage) else page}.py"


def switch_page(page: Stage | str, query: dict[str, str] | None = None) -> None:
    """Leaves the current page at once. Use it in place of `st.switch_page`, for the reason given in `fragments.py`."""
    forget_fragments()
    st.switch_page(page_file(page), query_params=query)


def go(page: Stage | str, run: str) -> None:
    """For callbacks: the switch happens as the script starts again."""
    st.session_state["go"] = page, {"run": run}


def go_home() -> None:
    st.session_state["go"] = "home", {}


def settings_link(label: str, **about: str) -> None:
    if permissions.may_change_settings(visitor()):
        st.page_link(page_file("settings"), label=label, icon=":material/tune:", query_params=about)


def go_to_conversation(key: str) -> None:
    st.session_state["go"] = "conversation", {"conversation": key}


def go_to_project(key: str) -> None:
    st.session_state["go"] = "sprints", {"project": key}


def follow(stage: Stage, run: str) -> None:
    """Go to a stage that has just started, and on from there if it has approved itself meanwhile."""
    go(stage, run)
    st.session_state["following"] = True


def show_page() -> None:
    """Every page is reached through here, a deep link to a fresh process too."""
    st.html(_PAGES / "widgets" / "app.css")
    if signed_in() is None:
        return show_sign_in()
    menu = {
        section: [
            st.Page(page_file(name), title=title, url_path=name, default=name == "home")
            for name, title in pages.items()
        ]
        for section, pages in _menu_for(visitor()).items()
    }
    page = st.navigation(menu, position="top")
    for passed in ("acted", "in_dialog"):
        st.session_state.pop(passed, None)
    if target := st.session_state.pop("go", None):
        switch_page(*target)
    with refusals():
        ensure_worker(Home.default())
        page.run()
    return None
