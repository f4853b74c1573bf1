"""A recipe is a project's own way to install and test, as its CI, tox or a script states it. It is read, never run."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

Words = tuple[str, ...]

_SUBSTITUTION = re.compile(r"\$\{\{.*?\}\}|\$\(.*?\)")
"""This finds `${{ matrix.extra }}` and `$(PYTHON)`, whose values are not known."""
_UNKNOWN = "$UNKNOWN"
_OPERATORS = frozenset("();<>|&")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")


@dataclass(frozen=True)
class Recipe:
    """A Recipe holds commands, each as its words, and the variables with which they run."""

    source: str
    """This names for the user where the recipe is stated, such as `tox.ini`."""
    commands: tuple[Words, ...]
    variables: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_shell(cls, source: str, lines: Iterable[str], variables: dict[str, str] | None = None) -> "Recipe":
        """Returns the recipe of some lines of shell. A variable that any of them sets counts for all."""
        variables = dict(variables or {})
        commands = []
        for line in lines:
            for words in _simple_commands(line):
                if words[0] in ("export", "env"):
                    words.pop(0)
                while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
                    variables[assignment[1]] = assignment[2]
                    words.pop(0)
                if words:
                    commands.append(tuple(words))
        return cls(source, tuple(commands), variables)


def is_literal(word: str) -> bool:
    """Returns False for a word that holds a variable or a substitution, such as `$TESTS` or `{posargs}`."""
    return not re.search(r"[${}`]", word)


def option_values(words: Words, *names: str) -> list[str]:
    """Returns each value of an option, whether it is written as `-r x`, `-rx` or `--requirement=x`."""
    values = []
    for word, following in zip(words, (*words[1:], ""), strict=False):
        for name in names:
            prefix = f"{name}=" if name.startswith("--") else name
            if word == name:
                values.append(following)
            elif word.startswith(prefix):
                values.append(word.removeprefix(prefix))
    return [value for value in values if value and is_literal(value)]


def strings_in(value: object) -> list[str]:
    """Returns the strings of a value in a configuration file, which may be one string, a list, or anything else."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def _simple_commands(line: str) -> Iterator[list[str]]:
    """Yields the words of each command in a line such as `cd app && pytest`. A line that cannot be read has none."""
    lexer = shlex.shlex(_SUBSTITUTION.sub(_UNKNOWN, line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:
        return
    words: list[str] = []
    for token in [*tokens, ";"]:
        if not token or not _OPERATORS.issuperset(token):
            words.append(token)
        elif words:
            yield words
            words = []
