import pytest
import streamlit as st

from pages.widgets.common.controls import when_changed


@pytest.mark.parametrize(
    ("state", "expected"),
    [({"teach": True}, [True]), ({"teach": False}, []), ({}, [])],
    ids=["flipped", "repeated by a late request", "forgotten"],
)
def test_a_value_is_stored_only_if_it_differs_from_the_drawn_one(state, expected, monkeypatch):
    monkeypatch.setattr(st, "session_state", state)
    stored = []
    when_changed("teach", False, stored.append)()
    assert stored == expected
