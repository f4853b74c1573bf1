"""A fragment is a part of a page that is redrawn alone, after a click inside it or at an interval.

Each request to redraw a fragment names the page that the browser showed when it was sent. On a slow machine, it can
arrive after the server has switched to another page. If Streamlit accepts it, the browser is told to return to the old
page, clears the screen, and gets only that fragment: the page stays blank. Streamlit ignores a request for a fragment
that it does not know. So `forget_fragments` is called before each switch, and no later fragment reuses an earlier id.
"""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

_PAGE_SWITCHES = "page_switches"


def show_fragment(draw: Callable[[], object], *, poll_seconds: float | None = None, key: str | None = None) -> None:
    """Calls `draw` as a fragment. Use it in place of `st.fragment`.

    With `poll_seconds`, it is redrawn at that interval. With a `key`, a callback can redraw it by `st.rerun(key)`.
    """

    def fragment() -> None:
        draw()

    # Streamlit makes the id from the function's name and its position, and those are equal on all stages' pages.
    fragment.__qualname__ = f"fragment_after_{st.session_state.get(_PAGE_SWITCHES, 0)}_switches"
    st.fragment(fragment, run_every=poll_seconds, key=key)()


def forget_fragments() -> None:
    """Makes Streamlit ignore all requests that are still to come from the fragments of the current page."""
    st.session_state[_PAGE_SWITCHES] = st.session_state.get(_PAGE_SWITCHES, 0) + 1
    # Streamlit itself forgets them only when the next page is complete, and has no public way to do it sooner.
    if context := get_script_run_ctx():
        context.fragment_storage.clear()
