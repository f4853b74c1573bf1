"""This module finds the files that an issue shows, and their names."""

import posixpath
import re

from core.issue_examples.blocks import Block
from core.issue_examples.python_syntax import parsed
from core.issue_examples.statements import is_safe_path

_SUFFIXES = "pyi?|[cm]?[jt]sx?|json|toml|ini|cfg|ya?ml|rst|md|txt|html|css|scss|vue|xml|csv|sql|j2|conf"
_FILE_NAME = (
    rf"(?:\./)?((?:[\w.-]{{1,60}}/){{0,8}}(?:[\w.-]{{1,60}}\.(?:{_SUFFIXES})|\.?\w{{1,30}}lintrc|\.\w{{1,30}}rc))"
)
_NAME_IN_PROSE = re.compile(rf"(?<![\w./:-]){_FILE_NAME}(?![\w/-]|\.\w)")
"""This finds `src/a.py` in "Given `src/a.py`:"."""
_NAME_IN_COMMENT = re.compile(
    rf"(?:#|//|\.\.|;|<!--|/\*) ?(?:in |file(?:name)?: ?|contents? of )?{_FILE_NAME}:? ?(?:-->|\*/)?", re.I
)
"""This matches `# a.py`, `// file: a.js` and `# content of test_a.py`."""
_SHOWS_A_RESULT = re.compile(
    r"\b(output|got|get|results?|generate[sd]|produces?|expected|error|prints?|traceback)\b", re.I
)
_LANGUAGES_BY_SUFFIX = {
    ".py": ("python", "py", "python3"),
    ".js": ("js", "javascript"),
    ".mjs": ("js", "javascript"),
    ".cjs": ("js", "javascript"),
    ".ts": ("ts", "typescript"),
    ".yaml": ("yaml", "yml"),
    ".yml": ("yaml", "yml"),
    ".md": ("md", "markdown"),
    ".rst": ("rst", "restructuredtext", "rest"),
}
_FILES_BY_FIRST_SECTION = {"[tool.": "pyproject.toml", "[pytest]": "pytest.ini", "[tool:": "setup.cfg"}


def is_file_name(word: str) -> bool:
    return re.fullmatch(_FILE_NAME, word) is not None and is_safe_path(word.removeprefix("./"))


def files_in(block: Block) -> dict[str, str]:
    """Returns the files that a block holds, if it or the line before it names them."""
    if is_result(block):
        return {}
    lines = block.text.split("\n")
    if _NAME_IN_COMMENT.fullmatch(lines[0]):
        return _files_named_in_comments(lines)
    names = _NAME_IN_PROSE.findall(block.lead_in[-300:])
    fitting = [name for name in names if is_safe_path(name) and can_be_file(block, name)]
    if fitting:
        return {fitting[-1]: block.text + "\n"}
    settings = [line for line in lines if line and not line.startswith("#")]
    for section, name in _FILES_BY_FIRST_SECTION.items():
        if settings and settings[0].startswith(section):
            return {name: block.text + "\n"}
    return {}


def is_result(block: Block) -> bool:
    """Tells whether the words just before a block announce what a program has written, or should."""
    last_sentence = re.split(r"[.!?] ", block.lead_in[-300:])[-1]
    return bool(_SHOWS_A_RESULT.search(_NAME_IN_PROSE.sub("", last_sentence))) and block.language not in (
        "python",
        "py",
    )


def _files_named_in_comments(lines: list[str]) -> dict[str, str]:
    """In Python and JavaScript the comment stays, since the issue's line numbers count it."""
    contents: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        named = _NAME_IN_COMMENT.fullmatch(line)
        if named:
            current = contents.setdefault(named[1], [])
        if not named or (named[1].endswith(".py") and line.startswith("#")) or re.fullmatch(r"//.*[jt]s", line):
            current.append(line)
    return {name: "\n".join(content).strip("\n") + "\n" for name, content in contents.items() if is_safe_path(name)}


def can_be_file(block: Block, name: str) -> bool:
    """Tells whether a block's language fits a file's name."""
    suffix = posixpath.splitext(name)[1]
    if block.text.startswith(("Traceback", ">>> ", "diff --git")):
        return False
    if block.language in ("", "text", "txt"):
        return suffix != ".py" or parsed(block.text) is not None
    if suffix in (".ini", ".cfg", ".toml", ""):
        return block.language in ("ini", "cfg", "toml", "json", "yaml") and any(sign in block.text for sign in "=:")
    return block.language in _LANGUAGES_BY_SUFFIX.get(suffix, (suffix[1:],))


def block_for_file(name: str, blocks: list[Block]) -> Block | None:
    """Returns the block that a command's file must mean: the only one that fits, or the only one marked as such."""
    fitting = [block for block in blocks if can_be_file(block, name) and not is_result(block)]
    fitting = [block for block in fitting if not re.search(r"expected|output|version", block.heading, re.I)]
    marked = [block for block in fitting if block.language not in ("", "text", "txt")]
    candidates = marked or fitting
    return candidates[0] if len(candidates) == 1 else None
