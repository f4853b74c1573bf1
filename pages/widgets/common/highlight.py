"""This module colours source line by line, with classes that `view.css` maps to the theme."""

from functools import cache, lru_cache
from html import escape
from pathlib import PurePosixPath

from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

MAX_HIGHLIGHTED_CHARACTERS = 600_000
MAX_LINE_LENGTH = 2000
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
# The lexer or the browser would drop these or break the line at them, which git does not.
_VISIBLE_SYMBOLS = str.maketrans({"\r": "␍", "\f": "␌", "\ufeff": "␣"})

Tokens = list[tuple[str, str]]
"""A line's tokens each have a CSS class and a text."""


@lru_cache(maxsize=128)
def tokens_by_line(path: str, text: str) -> list[Tokens]:
    """Returns the tokens of each line, in the language that the path suggests. A very long text gets no colours."""
    file = PurePosixPath(path)
    if len(text) >= MAX_HIGHLIGHTED_CHARACTERS:
        lexer = _lexer_for("")
    elif file.suffix == ".py":
        lexer = _lexer_for("file.py")  # All Python files share one cached lexer.
    else:
        lexer = _lexer_for(file.name)
    lines: list[Tokens] = [[]]
    for token_type, token_text in lexer.get_tokens(text.translate(_VISIBLE_SYMBOLS) + "\n"):
        css_class = _css_class(token_type)
        first_part, *later_parts = token_text.split("\n")
        lines[-1].append((css_class, first_part))
        lines += [[(css_class, part)] for part in later_parts]
    return lines


@cache
def _css_class(token_type: _TokenType) -> str:
    for parent_type, css_class in _CLASSES:
        if is_token_subtype(token_type, parent_type):
            return css_class
    return ""


@lru_cache(maxsize=256)
def _lexer_for(file_name: str) -> Lexer:
    """Returns the file's lexer. Finding one searches every installed package, so the result is cached."""
    try:
        return get_lexer_for_filename(file_name, stripnl=False)
    except ClassNotFound:
        return get_lexer_by_name("text", stripnl=False)


def as_html(tokens: Tokens, marked: range = range(0)) -> Markup:
    """Returns one line as HTML, with the columns in `marked` emphasised. A very long line is cut."""
    parts = []
    column = 0
    for css_class, text in tokens:
        if column > MAX_LINE_LENGTH:
            parts.append("…")
            break
        start = max(0, marked.start - column)
        stop = max(0, marked.stop - column)
        if start < min(stop, len(text)):
            html = f"{escape(text[:start])}<mark>{escape(text[start:stop])}</mark>{escape(text[stop:MAX_LINE_LENGTH])}"
        else:
            html = escape(text[:MAX_LINE_LENGTH])
        parts.append(f'<span class="{css_class}">{html}</span>' if css_class else html)
        column += len(text)
    return Markup("".join(parts))
