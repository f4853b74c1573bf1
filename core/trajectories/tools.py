"""What agents' tools do. Their names are not standardised, so a tool is known by the words in its name."""

import re
import shlex
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from core.trajectories.effects import Effect, Kind
from core.trajectories.programs import shell_effects
from core.trajectories.scripts import patch_effects
from core.trajectories.trajectory import Step

_KINDS: dict[Kind, str] = {
    "think": "think plan todo todowrite task tracker finish stop ask talk",
    "test": "test tests pytest",
    "review": "lint errors syntax diagnostics diff",
    "chore": "commit merge push",
    "search": "search grep find retrieve query",
    "list": "list ls glob tree",
    "create": "create write",
    "edit": "edit multiedit replace insert undo patch append delete",
    "read": "read view open scroll goto cat",
    "run": "bash shell terminal run execute exec command cmd ipython python",
}
_PATHS = ("path", "filePath", "file_path", "file", "filename", "file_name", "target_file", "target")
_NEW = ("file_text", "new_str", "newString", "new_string", "new_content", "content", "text", "patch", "input", "new")
_OLD = ("old_str", "oldString", "old_string", "to_replace", "old")
_COMMANDS = ("command", "keystrokes", "cmd")
_REFUSED = re.compile(
    r"ERROR:|\bError: |No replacement was performed|Invalid `|Your proposed edit has introduced|command not found"
    r"|error: (unrecognized input|corrupt patch|No valid patches|patch )|Hunk #\d+ FAILED|^sed: "
    r"|No such file or directory",
    re.M,
)


def effects_of(step: Step) -> Sequence[Effect]:
    arguments, kind = step.arguments, _kind_of(step.tool)
    path, command = _first(arguments, _PATHS), _first(arguments, _COMMANDS)
    if path and command in ("view", "create", "str_replace", "insert", "undo_edit"):  # One editor that does them all.
        kind = _kind_of(command)
    if kind in ("run", "other") and command:
        return shell_effects(command)
    if kind == "run" and (code := _first(arguments, ("code",))):
        return [Effect("run", text=code)]
    if kind == "read":
        is_folder = step.output.startswith("Here's the files and directories")
        return [
            Effect("list", path)
            if is_folder
            else Effect("read", path, lines=(0, 0) if step.tool in ("open", "scroll") else _lines(arguments))
        ]
    if kind in ("create", "edit"):
        new = _first(arguments, _NEW)
        return (
            [Effect(kind, path, new, _first(arguments, _OLD))]
            if path
            else patch_effects(new or command) or [Effect(kind)]
        )
    return [Effect(kind, path, _first(arguments, ("query", "pattern", "regex")))]


def was_refused(step: Step) -> bool:
    """Of a step that was to change a file. Few formats keep an exit code, so this goes by how its output starts."""
    start = step.output[:300].partition("Traceback (most recent call last)")[0]  # Of a program that ran after it.
    return _REFUSED.search(start) is not None and "has been edited" not in start


def in_words(step: Step) -> str:
    """The call as a person would read it."""
    arguments, path = step.arguments, _first(step.arguments, _PATHS)
    said = _first(arguments, (*_COMMANDS, "code")) or _first(arguments, ("thought",)) * (not path)
    if said and not path:
        return said.strip()
    verb = said if said.isidentifier() else "" if said else step.tool
    lines, query = _lines(arguments), _first(arguments, ("query", "pattern", "regex"))
    head = (
        " ".join(filter(None, [verb, query, path, f"{lines[0]}-{lines[1] or ''}" if lines else ""])) if verb else said
    )
    old, new = _first(arguments, _OLD), _first(arguments, _NEW)
    body = [f"{sign} {line}" for sign, given in (("-", old), ("+", new)) if given for line in given.split("\n")]
    rest = [] if path or query or body else [f"{name}: {value}" for name, value in arguments.items()]
    return "\n".join([head, *body, *rest])


@lru_cache(maxsize=256)
def _kind_of(tool: str) -> Kind:
    if tool in ("status", "build"):  # As parts of longer names, these say little.
        return "review"
    words = set(re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool).lower()))
    return next((kind for kind, names in _KINDS.items() if not words.isdisjoint(names.split())), "other")


def _first(arguments: Mapping[str, Any], names: Sequence[str]) -> str:
    for name in names:
        if value := arguments.get(name):
            return shlex.join(map(str, value)) if isinstance(value, list) else str(value)
    return ""


def _lines(arguments: Mapping[str, Any]) -> tuple[int, int] | None:
    span: Any = arguments.get("view_range") or (
        arguments.get("startLine") or arguments.get("start_line"),
        arguments.get("endLine") or arguments.get("end_line"),
    )
    try:
        first, last = map(int, span)
    except (TypeError, ValueError, OverflowError):
        return (0, 0) if arguments.get("offset") else None
    return max(first, 1), max(last, 0)
