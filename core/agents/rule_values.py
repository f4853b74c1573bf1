"""These types read the rights and the path patterns in the rules, in the spellings that people type."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BeforeValidator

from core.agents.commands import COMMANDS
from core.agents.effective_rules import Right
from core.formats.tables import column_name

_SPELLINGS: dict[Right, tuple[str, ...]] = {
    "allow": ("allow", "allowed", "yes", "true", "on"),
    "ask": ("ask", "approve", "approval"),
    "deny": ("deny", "denied", "no", "false", "off"),
}
_GROUPS = ["all", *dict.fromkeys(command.group for command in COMMANDS.values())]
_LEADING_DOT_SLASH = re.compile(r"^(?P<negation>!?)\./")
"""This matches the start of `./src` and of `!./src`."""


def _read_right(written: Any) -> Right:
    spelling = str(written).strip().lower()
    for right, spellings in _SPELLINGS.items():
        if spelling in spellings:
            return right
    raise ValueError("it must be allow, ask or deny")


def _read_command_or_group(written: str) -> str:
    name = column_name(written).removeprefix("git_")
    if name not in COMMANDS and name not in _GROUPS:
        raise ValueError(f"there is no command “{name}”. Choose from {', '.join([*COMMANDS, *_GROUPS])}")
    return name


def split_commas(written: Any) -> Any:
    """Turns a string such as "cat, ls" into a list, and returns any other value as it is."""
    if not isinstance(written, str):
        return written
    return [part.strip() for part in written.split(",") if part.strip()]


def _allow_listed(written: Any) -> Any:
    """Turns a plain list of commands into a mapping that allows each of them."""
    names = split_commas(written)
    if not isinstance(names, list):
        return written
    return {str(name): "allow" for name in names}


def _read_pattern(written: str) -> str:
    """Returns the pattern as .gitignore spells it: `.` becomes `**`, and `./src` becomes `/src`."""
    pattern = "**" if written == "." else _LEADING_DOT_SLASH.sub(r"\g<negation>/", written)
    GitIgnoreSpec.from_lines([pattern])  # This raises ValueError if the pattern is malformed.
    return pattern


_CommandOrGroup = Annotated[str, AfterValidator(_read_command_or_group)]
_WrittenRight = Annotated[Right, BeforeValidator(_read_right)]
_Pattern = Annotated[str, AfterValidator(_read_pattern)]
Rights = Annotated[dict[_CommandOrGroup, _WrittenRight], BeforeValidator(_allow_listed)]
PathPatterns = Annotated[tuple[_Pattern, ...], BeforeValidator(split_commas)]


def patterns_admit(patterns: Sequence[str], path: str) -> bool:
    """Returns whether a path matches the patterns, of which the last one that matches decides.

    Unlike in .gitignore, `!folder/` excludes everything in that folder.
    """
    matching = [pattern for pattern in patterns if _compiled(pattern.removeprefix("!")).match_file(path)]
    return bool(matching) and not matching[-1].startswith("!")


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([pattern])
