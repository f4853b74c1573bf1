"""This module reads what the commands of a recipe install."""

import posixpath
import re
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from core.environments.python.recipes import Recipe, Words, is_literal, option_values

_PIP_INSTALL = re.compile(r"\bpip3? install\b")
_TOOL_INSTALL = re.compile(r"\b(uv (sync|run)|poetry (install|sync)|pdm (install|sync))\b")
_OWN_EXTRAS = re.compile(r"\./?\[([\w,.\s-]+)\]")
_PIP_OPTION_WITH_VALUE = re.compile(
    r"-[rcifpC]|--(requirement|constraint|group|extra|python.*|.*index-url|index|find-links|(no|only)-binary"
    r"|upgrade-strategy|resolution|prerelease|progress-bar|timeout|retries|cache-dir|target|trusted-host|exclude-newer)"
)


@dataclass
class Needs:
    """Needs lists what the tests need beside the project and its dependencies."""

    extras: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list, compare=False)
    """These sentences tell the user why the rest was chosen."""

    def __bool__(self) -> bool:
        return any((self.extras, self.groups, self.files, self.packages))

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(
            extras=list(dict.fromkeys(self.extras + other.extras)),
            groups=list(dict.fromkeys(self.groups + other.groups)),
            files=list(dict.fromkeys(self.files + other.files)),
            packages=list(dict.fromkeys(self.packages + other.packages)),
            reasons=list(dict.fromkeys(self.reasons + other.reasons)),
        )


def needs_stated_in(recipe: Recipe, all_extras: list[str], all_groups: list[str]) -> Needs:
    """Returns what a recipe installs. `all_extras` and `all_groups` give the meaning of options like `--all-extras`."""
    needs = Needs()
    for words in recipe.commands:
        line = " ".join(words)
        if _PIP_INSTALL.search(line) and "install" in words:
            needs |= _installed_by_pip(words[words.index("install") + 1 :])
        elif _TOOL_INSTALL.search(line):
            needs |= _installed_by_tool(words)
        else:
            continue
        if "--all-extras" in words:
            needs |= Needs(extras=all_extras)
        if "--all-groups" in words:
            needs |= Needs(groups=all_groups)
    return needs


def package_name(requirement: str) -> str:
    """Returns the normalised name in a requirement. It is empty for a path, a URL, or anything else."""
    try:
        parsed = Requirement(requirement)
    except InvalidRequirement:
        return ""
    is_file = parsed.name.endswith((".txt", ".whl", ".gz", ".toml"))
    return "" if parsed.url or is_file else canonicalize_name(parsed.name)


def _installed_by_pip(arguments: Words) -> Needs:
    needs = Needs(
        extras=option_values(arguments, "--extra"),
        groups=option_values(arguments, "--group"),
        files=[posixpath.normpath(path) for path in option_values(arguments, "-r", "--requirement")],
    )
    for previous, word in zip(("", *arguments), arguments, strict=False):
        if _PIP_OPTION_WITH_VALUE.fullmatch(previous) or not is_literal(word):
            continue
        if extras := _OWN_EXTRAS.fullmatch(word.removeprefix("-e")):
            needs.extras += _names_in([extras[1]])
        elif package_name(word) and previous not in ("-e", "--editable"):
            needs.packages.append(word)
    return needs


def _installed_by_tool(words: Words) -> Needs:
    needs = Needs(
        extras=_names_in(option_values(words, "--extra", "--extras", "-E")),
        groups=_names_in(option_values(words, "--group", "--only-group", "-G", "-dG")),
    )
    if "uv" in words:
        needs.packages += [word for word in option_values(words, "--with") if package_name(word)]
    else:
        needs.groups += _names_in(option_values(words, "--with", "--only"))
    return needs


def _names_in(values: list[str]) -> list[str]:
    return re.findall(r"[\w.-]+", " ".join(values))
