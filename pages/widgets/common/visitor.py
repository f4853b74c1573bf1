"""Who is at this browser tab."""

import streamlit as st

from core import Home
from core.server.access import LOCAL_USER, Person, person_at, person_with
from core.server.policy import policy
from pages.widgets.common.server import COOKIE
from pages.widgets.common.text import notice


def signed_in() -> Person | None:
    if (rules := policy()) is None:
        return LOCAL_USER
    if person := person_with(Home.default(), rules, st.context.cookies.get(COOKIE, "")):
        return person
    vouched = rules.oidc_users and st.user.get("is_logged_in") and st.user.get("email_verified", True) is True
    return person_at(rules, str(st.user.get("email") or "")) if vouched else None


def visitor() -> Person:
    """For the pages, which nobody reaches without signing in."""
    person = signed_in()
    assert person
    return person


def is_student() -> bool:
    return visitor().role == "student"


def show_sign_in() -> None:
    st.title("Patchbay")
    if st.user.get("is_logged_in"):
        notice("error", f"{st.user.get('email') or 'This account'} has no access. Ask the server's operator.")
        st.button("Sign out", on_click=st.logout)
    else:
        notice("info", "This server is shared. Sign in to use it.")
        st.button("Sign in", type="primary", on_click=st.login)
