"""This module makes callbacks for controls that store their value as soon as a person changes it."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

Value = TypeVar("Value")


def when_changed(key: str, drawn_value: Value, store: Callable[[Value], object]) -> Callable[[], None]:
    """Returns an `on_change` callback that passes the control's value to `store`, unless it is still `drawn_value`.

    Streamlit also calls `on_change` when a late request repeats the value of a control that it has forgotten, so the
    call alone does not show that anyone touched the control.
    """

    def callback() -> None:
        value = st.session_state.get(key, drawn_value)
        if value != drawn_value:
            store(value)

    return callback
