"""These dialogs are for pages that poll. Redrawing a page closes its dialog, so the polling waits while one is open."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec

import streamlit as st

P = ParamSpec("P")


def dialog(
    title: str, width: Literal["small", "medium", "large"] = "small"
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Returns a decorator like `st.dialog`, which also records that the dialog is open."""

    def decorate(draw: Callable[P, None]) -> Callable[P, None]:
        @st.dialog(title, width=width, on_dismiss="rerun")
        @wraps(draw)
        def draw_dialog(*args: P.args, **kwargs: P.kwargs) -> None:
            st.session_state["in_dialog"] = True
            draw(*args, **kwargs)

        return draw_dialog

    return decorate


def in_dialog() -> bool:
    """Returns whether a dialog has been opened since the whole page was last drawn."""
    return "in_dialog" in st.session_state
