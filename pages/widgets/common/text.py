"""Text from users, repositories and models, shown as text: Streamlit would read it as Markdown."""

import re
from html import escape
from typing import Any, Literal

import streamlit as st

Tone = Literal["info", "success", "warning", "error"]
_MARKS = {"info": "Note", "success": "Done", "warning": "Warning", "error": "Problem"}


def plain(text: str) -> str:
    """For the label of a widget."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def write(text: str, style: Literal["title", "question", "label", "small"]) -> None:
    tag = "h1" if style == "title" else "div"
    st.html(f'<{tag} class="pb-{style}">{escape(text)}</{tag}>')


def notice(tone: Tone, text: str, mark: str = "") -> None:
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="pb-notice {tone}" role="{role}"><b>{mark or _MARKS[tone]}</b> {escape(text)}</div>')


def code_area(label: str, text: str, *, labelled: bool = False, **options: Any) -> str:
    """A text area in which indentation can be seen."""
    with st.container(key=f"code-{label}"):
        return str(st.text_area(label, text, label_visibility="visible" if labelled else "collapsed", **options))
