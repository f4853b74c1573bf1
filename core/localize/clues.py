"""This module finds what an issue says about where its bug is: names, paths, frames, quoted lines and messages."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.issues.issue import Issue
from core.repo.outline import Element, Outline
from core.repo.paths import resolve_path

MAX_CLUES = 300
"""At most this many clues of each kind are taken from an issue."""
PHRASE_WORDS = 4
MIN_QUOTED_LINE = 16
"""A line with fewer characters than this is too common to count as a quote."""
MAX_MODULE_DEPTH = 8
_IDENTIFIER = re.compile(r"[A-Za-z_]\w+")
# This finds the camel case or the underscore in `roundUp` and `round_up`.
_SPELLED_AS_CODE = re.compile(r"[a-z\d][A-Z]|\w_|_\w")
# This finds a name after a backtick or a dot, or before a bracket or a backtick, as in `cart.total` and `total(`.
_USED_AS_CODE = re.compile(r"[`.]([A-Za-z_]\w*)|\b([A-Za-z_]\w*+)[(`]")
_PATH_CHARACTERS = re.compile(r"(?<![\w./\\-])[\w./\\-]+")
# This finds what a tracker's template adds, and links: comments, headings, check boxes, lines in bold, and URLs.
_BOILERPLATE = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)|https?://\S+|^[ \t]*+(?:#+ .*|[-*] \[[ xX]\].*|\*\*.*\*\*:?[ \t]*+)$", re.M
)
_CODE_OR_LOG_LINE = re.compile(r"\s|>>>|File |Traceback")

_PATH_AND_LINE = r"(?P<path>[^\s():]{1,300}\.\w+):(?P<line>\d{1,9})"
_FRAMES_INNERMOST_LAST = (
    # Python: File "shop/cart.py", line 3, in add
    re.compile(r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,9})(?:, in (?P<name>\w+))?'),
    # pytest and compilers: shop/cart.py:3: in add
    re.compile(rf"^{_PATH_AND_LINE}:(?!in [`'])(?: in (?P<name>\w+))?", re.M),
)
_FRAMES_INNERMOST_FIRST = (
    # JavaScript and Java: at Cart.total (/app/cart.js:7:3)
    re.compile(
        rf"^[ \t]*+at (?:async |new )?(?:[^\s(]{{0,300}}?(?P<name>\w{{0,99}}+) ?\()?(?:\w+://)?{_PATH_AND_LINE}", re.M
    ),
    # gdb and the sanitizers: #0 0x55d1 in total /app/cart.c:9
    re.compile(rf"^[ \t]*+#\d++ ++(?:0x\w++ in )?(?P<name>\w+)[^\n]{{0,300}}? {_PATH_AND_LINE}", re.M),
    # Ruby: from /app/cart.rb:7:in 'Cart#total'
    re.compile(rf"(?<![^\s(]){_PATH_AND_LINE}:in [`'](?:[\w:# ().]{{0,200}}[ #.])?(?P<name>\w*)"),
    # PHP: #0 /app/Cart.php(7): Tax->rate(). The name is that of the called function, which lies elsewhere.
    re.compile(r"#\d++ (?P<path>[^\s()]{1,300}\.php)\((?P<line>\d{1,9})\)(?P<name>)"),
    # Go: main.Total(0x1), and on the next line /app/cart.go:12. Rust: panicked at src/cart.rs:2
    re.compile(rf"(?:(?P<name>\b\w++)\([^\n()]*+\)\n\t|panicked at ){_PATH_AND_LINE}"),
)


@dataclass(frozen=True)
class Frame:
    """A Frame is one entry of a traceback that lies in the repository."""

    path: str
    line: int
    function: str
    """This is the function's name, or empty if the traceback gives none."""

    def element(self, outline: Outline) -> Element | None:
        """Returns the element in which the frame lies.

        It goes by the function's name if the frame has one, because the line number may come from another version.
        Of several functions with that name, it takes the one nearest to the line.
        """
        functions = [element for element in outline.elements if element.kind == "function"]
        named = [function for function in functions if function.short_name == self.function]
        if named:
            return min(named, key=lambda function: max(function.start - self.line, self.line - function.end))
        if self.function:
            return None
        enclosing = outline.around(self.line)
        return enclosing[-1] if enclosing else None


@dataclass(frozen=True)
class Clues:
    """Clues holds the parts of an issue that can point at code."""

    prose: str
    """This is the issue's text without its code, its logs, its links and the lines of the tracker's template."""
    names: tuple[str, ...]
    """These are the identifiers that the issue spells or uses as code."""
    files: tuple[str, ...]
    """These are the files that the issue names by their paths, outside a traceback."""
    modules: tuple[str, ...]
    """These are the files that the issue names as modules, such as `shop/tax.py` for `shop.tax.round_up`."""
    frames: tuple[Frame, ...]
    """These are the frames of the issue's tracebacks, innermost last."""
    lines: frozenset[str]
    """These are the issue's lines, stripped. They serve to find the code that it quotes."""
    phrases: frozenset[str]
    """These are the issue's runs of a few words. They serve to find the messages that it quotes."""


def find_clues(issue: Issue, paths: Collection[str]) -> Clues:
    """Returns the issue's clues. `paths` are the repository's files."""
    text = issue.text
    files, modules = _named_files_and_modules(text, paths)
    return Clues(
        prose=_prose_of(issue),
        names=_code_names(text),
        files=files,
        modules=modules,
        frames=find_frames(text, paths),
        lines=_quotable_lines(text),
        phrases=frozenset(phrase for line in text.split("\n") for phrase in phrases_in(line)),
    )


def find_frames(text: str, paths: Collection[str]) -> tuple[Frame, ...]:
    """Returns the frames of the text's tracebacks that lie in one of the paths, innermost last."""
    matches: list[re.Match[str]] = []
    for pattern in _FRAMES_INNERMOST_LAST:
        matches += list(pattern.finditer(text))[-MAX_CLUES:]
    for pattern in _FRAMES_INNERMOST_FIRST:
        matches += reversed(list(pattern.finditer(text))[:MAX_CLUES])
    if not matches:
        return ()
    finder = _PathFinder(paths)
    frames = []
    for match in matches:
        if path := finder.resolve(match["path"]):
            frames.append(Frame(path, int(match["line"]), match["name"] or ""))
    return tuple(frames)


def phrases_in(line: str) -> list[str]:
    """Returns each run of `PHRASE_WORDS` words in the line that has only letters, in lower case."""
    words = [word.strip(".,:;'\"") for word in line.lower().split()]
    runs = (words[first : first + PHRASE_WORDS] for first in range(len(words) - PHRASE_WORDS + 1))
    return [" ".join(run) for run in runs if "".join(run).isalpha()]


def _prose_of(issue: Issue) -> str:
    """The first line is kept, since a title may be written as a heading."""
    first_line, _, body = "".join(issue.text.split("```")[::2]).partition("\n")
    lines = _BOILERPLATE.sub("", body).split("\n")
    return "\n".join([first_line, *(line for line in lines if not _CODE_OR_LOG_LINE.match(line))])


def _code_names(text: str) -> tuple[str, ...]:
    names = [name for name in _IDENTIFIER.findall(text) if _SPELLED_AS_CODE.search(name)]
    names += [after_mark or before_mark for after_mark, before_mark in _USED_AS_CODE.findall(text)]
    return tuple(dict.fromkeys(names))[:MAX_CLUES]


def _quotable_lines(text: str) -> frozenset[str]:
    """Returns the text's longer lines, without the marks of quotes and diffs. Imports are too common to count."""
    lines = (line.strip(" \t>+-`") for line in text.split("\n"))
    long_lines = (line for line in lines if len(line) >= MIN_QUOTED_LINE)
    return frozenset(line for line in long_lines if not line.startswith(("from ", "import ")))


def _named_files_and_modules(text: str, paths: Collection[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns the files that the text names by path, and those that it names as modules. Frames do not count."""
    for pattern in (*_FRAMES_INNERMOST_LAST, *_FRAMES_INNERMOST_FIRST):
        text = pattern.sub("", text)
    tokens = dict.fromkeys(token.strip(".") for token in _PATH_CHARACTERS.findall(text))
    dotted_tokens = [token for token in tokens if "." in token]
    finder = _PathFinder(paths)
    files = []
    modules = []
    for token in dotted_tokens[:MAX_CLUES]:
        if file := finder.resolve(token):
            files.append(file)
        elif module := finder.resolve_module(token):
            modules.append(module)
    return tuple(dict.fromkeys(files)), tuple(dict.fromkeys(modules))


class _PathFinder:
    """This groups the repository's paths by file name, so that resolving a word need not look through all of them."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths_by_name: dict[str, list[str]] = {}
        for path in paths:
            self._paths_by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def resolve(self, written: str) -> str | None:
        file_name = re.split(r"[/\\]", written)[-1]
        return resolve_path(written, self._paths_by_name.get(file_name, ()))

    def resolve_module(self, dotted_name: str) -> str | None:
        """Returns the Python or Java file of the longest start of the name that has two parts or more."""
        parts = dotted_name.split(".")[:MAX_MODULE_DEPTH]
        for length in range(len(parts), 1, -1):
            for suffix in (".py", ".java"):
                ending = "/".join(parts[:length]) + suffix
                path = self.resolve(ending)
                if path and path.endswith(ending):
                    return path
        return None
