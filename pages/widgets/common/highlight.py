"""Syntax colours, line by line, as classes that `view.css` maps to the theme."""

from functools import cache, lru_cache
from html import escape
from pathlib import PurePosixPath

from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

MAX_HIGHLIGHTED = 600_000
MAX_LINE = 2000
_CLASSES = (
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.String, "s"),
    (Token.Number, "m"),
    (Token.Name.Function, "d"),
    (Token.Name.Class, "d"),
    (Token.Name.Decorator, "b"),
    (Token.Name.Builtin, "b"),
)
# Line breaks to the lexer or the browser, though not to git.
_VISIBLE = str.maketrans({"\r": "␍", "\f": "␌", "\ufeff": "␣"})

Tokens = list[tuple[str, str]]


@lru_cache(maxsize=128)
def tokens_by_line(path: str, text: str) -> list[Tokens]:
    name = PurePosixPath(path if len(text) < MAX_HIGHLIGHTED else "")
    lexer = _lexer("file.py" if name.suffix == ".py" else name.name)
    lines: list[Tokens] = [[]]
    for kind, value in lexer.get_tokens(text.translate(_VISIBLE) + "\n"):
        style, (first, *rest) = _style(kind), value.split("\n")
        lines[-1].append((style, first))
        lines += [[(style, part)] for part in rest]
    return lines


@cache
def _style(kind: _TokenType) -> str:
    return next((name for parent, name in _CLASSES if is_token_subtype(kind, parent)), "")


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer:
    """Finding one searches every installed package, and takes longer than a diff does to colour."""
    try:
        return get_lexer_for_filename(name, stripnl=False)
    except ClassNotFound:
        return get_lexer_by_name("text", stripnl=False)


def as_html(tokens: Tokens, marked: range = range(0)) -> Markup:
    """`marked` are the columns to emphasise."""
    html, column = [], 0
    for style, text in tokens:
        if column > MAX_LINE:
            html.append("…")
            break
        start, stop = max(0, marked.start - column), max(0, marked.stop - column)
        inside = f"<mark>{escape(text[start:stop])}</mark>" if start < min(stop, len(text)) else ""
        inner = f"{escape(text[:start])}{inside}{escape(text[stop:MAX_LINE])}" if inside else escape(text[:MAX_LINE])
        html.append(f'<span class="{style}">{inner}</span>' if style else inner)
        column += len(text)
    return Markup("".join(html))
