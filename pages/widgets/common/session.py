"""The run that a browser tab is looking at, and carrying out what the person does to it."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

import streamlit as st

from core import Home, InputError, PatchbayError
from core.runs import open_run
from core.runs.conflicts import Conflict, keep_aside
from core.runs.run import Run
from core.server import permissions
from pages.widgets.common.fragments import show_fragment
from pages.widgets.common.navigation import page_file
from pages.widgets.common.refusals import guarded, refusals, with_typed
from pages.widgets.common.text import notice
from pages.widgets.common.visitor import visitor

P = ParamSpec("P")


def find_run() -> Run | None:
    """The URL holds its id, so that a reload keeps it. The session carries it over a change of page."""
    run_id = st.query_params.get("run") or st.session_state.get("run")
    try:
        run = open_run(Home.default(), run_id, visitor().name) if run_id else None
    except InputError:
        run = None
    if run and not permissions.may_see_run(visitor(), run.owner):
        run = None
    st.session_state["run"] = run.id if run else None
    if run and st.query_params.get("run") != run.id:
        st.query_params["run"] = run.id
    return run


def current_run() -> Run:
    run = find_run()
    if run is None:
        notice("info", "This link's run is not here." if "run" in st.query_params else "No run is open.")
        st.page_link(page_file("home"), label="Open a run, or start one", icon=":material/arrow_forward:")
        st.stop()
    return run


def act(action: Callable[Concatenate[Run, P], Run], run: Run, *args: P.args, **kwargs: P.kwargs) -> Run | None:
    """Do something to the run as the page drew it. A refusal is shown on the page."""
    # A second click can land before the first is drawn. That is no conflict: both are this person's.
    st.session_state["acted"] = True
    try:
        latest = run.reloaded()
        run = action(latest if st.session_state.get("own") == _state(latest) else run, *args, **kwargs)
    except (PatchbayError, OSError) as error:
        if isinstance(error, Conflict) and error.decision:
            keep_aside(run, error.decision)
        st.session_state["refusal"] = str(error)
        return None
    if _state(run) != _state(latest):
        st.session_state["own"] = _state(run)
    return run


def _state(run: Run) -> tuple[int | None, int | None]:
    return run.head, run.job.id if run.job else None


def doing(
    action: Callable[Concatenate[Run, P], Run], run: Run, *args: P.args, **kwargs: P.kwargs
) -> Callable[[], None]:
    """`act`, as a widget's callback."""

    def callback() -> None:
        act(action, run, *args, **kwargs)

    return callback


def submitting(action: Callable[..., Run], run: Run, *args: object, key: str) -> Callable[[], None]:
    """`doing`, with what the widget of that key then holds as the last argument."""
    return with_typed(key, lambda text: act(action, run, *args, text))


def deciding(action: Callable[[], object]) -> Callable[[], None]:
    """A widget's callback that changes something other than a run. A refusal is shown on the page."""

    def callback() -> None:
        st.session_state["acted"] = True
        guarded(action)()

    return callback


def in_place(draw: Callable[[], object], key: str | None = None) -> None:
    """A click inside that only looks at something redraws only this part. One that decides redraws the page.

    With a key, a callback elsewhere can redraw it alone, by `st.rerun(key)`.
    """
    show_fragment(lambda: _drawn_or_page(draw), key=key)


def _drawn_or_page(draw: Callable[[], object]) -> None:
    if st.session_state.pop("acted", False) or "go" in st.session_state or "refusal" in st.session_state:
        st.rerun()
    with refusals():
        draw()


def remembered(run: Run, name: str) -> dict[str, Any]:
    """What a page keeps about how it is being looked at: the open file, the selected candidate."""
    state: dict[str, Any] = st.session_state.setdefault(f"{run.id}:{name}", {})
    return state
