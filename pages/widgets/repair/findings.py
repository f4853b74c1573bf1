"""These widgets show a patch's finding, in the same words and colours on every page. Only "Fixes it" is green."""

from html import escape

import streamlit as st

from core.validate.findings import FINDING_LABELS, Finding
from pages.widgets.common.rows import Tag, TagTone
from pages.widgets.common.text import Tone

_MARKS_AND_TONES: dict[Finding, tuple[str, TagTone]] = {
    "fixes": ("✓", "good"),
    "fixes_with_changed_tests": ("!", "warn"),
    "unproven": ("○", "note"),
    "untested": ("?", "warn"),
    "does_not_fix": ("✗", "bad"),
    "breaks": ("✗", "bad"),
    "invalid": ("✗", "bad"),
}
_BANNER_TONES: dict[TagTone, Tone] = {"good": "success", "warn": "warning", "note": "info", "bad": "error", "": "info"}


def finding_tag(finding: Finding) -> Tag:
    mark, tone = _MARKS_AND_TONES[finding]
    return f"{mark} {FINDING_LABELS[finding]}", tone


def show_finding(tag: Tag, reason: str) -> None:
    """Shows a finding as a banner, with its reason below it."""
    text, tone = tag
    st.html(
        f'<div class="pb-notice pb-finding {_BANNER_TONES[tone]}" role="status">'
        f"<b>{escape(text)}</b> {escape(reason)}</div>"
    )
