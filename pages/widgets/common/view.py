"""Views: HTML from an escaping template in `views/`, whose buttons call back into Python.

A button says `{{ does("name", argument) }}`, and a click calls the handler of that name with the argument.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import streamlit as st
from markupsafe import Markup, escape

from core.wording import count
from pages.widgets.common.refusals import guarded

_FOLDER = Path(__file__).parents[1] / "views"
Handlers = Mapping[str, Callable[..., object]]


def view(
    template: str,
    key: str,
    handlers: Handlers | None = None,
    *,
    height: int | None = None,
    growth: float = 1,
    scroll_to: object = None,
    script: str = "view.js",
    **values: Any,
) -> None:
    """Without handlers the view is read-only. Whenever `scroll_to` changes, its `.here` is scrolled into sight."""

    def does(name: str, *arguments: object) -> Markup:
        known = name in (handlers or {})
        return Markup(f'data-do="{escape(json.dumps([name, *arguments]))}"' if known else "disabled")

    def dispatch() -> None:
        name, *arguments = st.session_state[key].act or [None]
        if handlers and name in handlers:
            guarded(handlers[name])(*arguments)

    html = _templates().get_template(f"{template}.html").render(does=does, can=list(handlers or ()), **values)
    mount = st.components.v2.component(
        script.removesuffix(".js"), html='<div class="root"></div>', css=_styles(), js=_asset(script)
    )
    mount(
        key=key,
        data={"html": html, "height": height, "growth": growth, "scrollTo": str(scroll_to)},
        on_act_change=dispatch,
    )


@cache
def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


@cache
def _styles() -> str:
    others = sorted(path.name for path in _FOLDER.glob("*.css") if path.name != "view.css")
    return "".join(map(_asset, ["view.css", *others]))


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(_FOLDER)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.globals["count"] = count
    return templates
