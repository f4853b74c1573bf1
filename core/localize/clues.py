"""What an issue says about where its bug is: names, paths, traceback frames, quoted lines and messages."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.issues import Issue
from core.repo.outline import Element, Outline
from core.repo.paths import resolve

MAX_CLUES = 300
"""Of each kind."""
PHRASE_WORDS = 4
_IDENTIFIER = re.compile(r"[A-Za-z_]\w+")
_CODE_LIKE = re.compile(r"[a-z\d][A-Z]|\w_|_\w")
_USED_AS_CODE = re.compile(r"[`.]([A-Za-z_]\w*)|\b([A-Za-z_]\w*+)[(`]")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]+")
_PLACE = r"(?P<path>[^\s():]{1,300}\.\w+):(?P<line>\d{1,9})"
_INNERMOST_LAST = (
    re.compile(r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,9})(?:, in (?P<name>\w+))?'),
    re.compile(rf"^{_PLACE}:(?: in (?P<name>\w+))?", re.M),  # pytest, and compilers.
)
_INNERMOST_FIRST = (
    # JavaScript and Java; gdb and the sanitizers; Go and Rust.
    re.compile(rf"^[ \t]*+at (?:async |new )?(?:[^\s(]{{0,300}}?(?P<name>\w{{0,99}}+) ?\()?(?:\w+://)?{_PLACE}", re.M),
    re.compile(rf"^[ \t]*+#\d++ ++(?:0x\w++ in )?(?P<name>\w+)[^\n]{{0,300}}? {_PLACE}", re.M),
    re.compile(rf"(?:(?P<name>\b\w++)\([^\n()]*+\)\n\t|panicked at ){_PLACE}"),
)


@dataclass(frozen=True)
class Frame:
    path: str
    line: int
    function: str

    def element(self, outline: Outline) -> Element | None:
        """By name where the frame has one, since the reporter's line numbers may be of another version."""
        named = [each for each in outline.elements if each.short_name == self.function and each.kind == "function"]
        by_line = outline.around(self.line)[-1:] if not self.function else []
        return min(named or by_line, key=lambda each: max(each.start - self.line, self.line - each.end), default=None)


@dataclass(frozen=True)
class Clues:
    prose: str
    """The issue without its code and its logs."""
    names: tuple[str, ...]
    """Identifiers that it uses as code."""
    files: tuple[str, ...]
    """Named by their paths, outside a traceback."""
    modules: tuple[str, ...]
    """The files of the dotted names."""
    frames: tuple[Frame, ...]
    lines: frozenset[str]
    """Its own lines, stripped, for finding code that it quotes."""
    phrases: frozenset[str]
    """Each few words in a row, for finding a message that it quotes."""


def find_clues(issue: Issue, paths: Collection[str]) -> Clues:
    text, frames = issue.text, find_frames(issue.text, paths)
    unframed = text
    for pattern in (*_INNERMOST_LAST, *_INNERMOST_FIRST):
        unframed = pattern.sub("", unframed)
    dotted = list(dict.fromkeys(token for found in _PATH.findall(unframed) if "." in (token := found.strip("."))))
    by_name = _ByName(paths)
    files = {token: by_name.resolve(token) for token in dotted[:MAX_CLUES]}
    modules = (_module_file(token, by_name) for token, file in files.items() if not file)
    names = [name for name in _IDENTIFIER.findall(text) if _CODE_LIKE.search(name)]
    names += [before or after for before, after in _USED_AS_CODE.findall(text)]
    outside_fences = "".join(text.split("```")[::2])
    lines = (raw.strip(" \t>+-`") for raw in text.split("\n"))
    return Clues(
        prose="\n".join(line for line in outside_fences.split("\n") if not re.match(r"\s|>>>|File |Traceback", line)),
        names=tuple(dict.fromkeys(names))[:MAX_CLUES],
        files=tuple(dict.fromkeys(filter(None, files.values()))),
        modules=tuple(dict.fromkeys(filter(None, modules))),
        frames=frames,
        lines=frozenset(line for line in lines if len(line) > 15 and not line.startswith(("from ", "import "))),
        phrases=frozenset(phrase for line in text.split("\n") for phrase in phrases_in(line)),
    )


def find_frames(text: str, paths: Collection[str]) -> tuple[Frame, ...]:
    """Those in the repository, innermost last."""
    matches = [match for pattern in _INNERMOST_LAST for match in list(pattern.finditer(text))[-MAX_CLUES:]]
    matches += [match for pattern in _INNERMOST_FIRST for match in list(pattern.finditer(text))[:MAX_CLUES][::-1]]
    by_name = _ByName(paths if matches else ())
    found = ((by_name.resolve(match["path"]), match) for match in matches)
    return tuple(Frame(path, int(match["line"]), match["name"] or "") for path, match in found if path)


def phrases_in(line: str) -> list[str]:
    spoken = [word.strip(".,:;'\"") for word in line.lower().split()]
    runs = (spoken[first : first + PHRASE_WORDS] for first in range(len(spoken) - PHRASE_WORDS + 1))
    return [" ".join(run) for run in runs if "".join(run).isalpha()]


class _ByName:
    """Spares looking through every path for each word with a dot."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths: dict[str, list[str]] = {}
        for path in paths:
            self._paths.setdefault(path.rpartition("/")[2], []).append(path)

    def resolve(self, written: str) -> str | None:
        return resolve(written, self._paths.get(re.split(r"[/\\]", written)[-1], ()))


def _module_file(token: str, by_name: _ByName) -> str | None:
    parts = token.split(".")[:8]
    modules = ("/".join(parts[:length]) + suffix for length in range(len(parts), 1, -1) for suffix in (".py", ".java"))
    return next((path for module in modules if (path := by_name.resolve(module)) and path.endswith(module)), None)
