"""Dialogs on pages that poll. Redrawing the page closes a dialog and drops what it holds, so the polling waits."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec

import streamlit as st

P = ParamSpec("P")


def dialog(
    title: str, width: Literal["small", "medium", "large"] = "small"
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    def decorate(draw: Callable[P, None]) -> Callable[P, None]:
        @st.dialog(title, width=width, on_dismiss="rerun")
        @wraps(draw)
        def opened(*args: P.args, **kwargs: P.kwargs) -> None:
            st.session_state["in_dialog"] = True
            draw(*args, **kwargs)

        return opened

    return decorate


def in_dialog() -> bool:
    """Until the page is next drawn."""
    return "in_dialog" in st.session_state
