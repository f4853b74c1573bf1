"""What Patchbay refuses to do is said on the page, and loses nothing that was typed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec

import streamlit as st

from core import PatchbayError
from pages.widgets.common.text import notice

P = ParamSpec("P")


@contextmanager
def refusals() -> Iterator[None]:
    """Shows bad input where it was given, so that the form keeps what was typed."""
    try:
        yield
    except (PatchbayError, OSError) as error:
        notice("error", str(error))


def guarded(callback: Callable[P, object]) -> Callable[P, None]:
    """A widget's callback runs before the page, so its refusal is kept for `show_refusal`."""

    def call(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            callback(*args, **kwargs)
        except (PatchbayError, OSError) as error:
            st.session_state["refusal"] = str(error)

    return call


def with_typed(key: str, callback: Callable[[str], object]) -> Callable[[], None]:
    """A callback that gets what a field holds. A refusal repeats that, since the field may be gone by then."""

    def call() -> None:
        guarded(callback)(text := st.session_state[key])
        if "refusal" in st.session_state and text.strip():
            st.session_state["refusal"] += f" You wrote: {text}"

    return call


def show_refusal() -> None:
    # In a container that is always there, so that the elements below keep their places and their state.
    with st.container():
        if refusal := st.session_state.pop("refusal", None):
            notice("error", refusal)
