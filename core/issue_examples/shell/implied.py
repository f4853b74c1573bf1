"""Some tools are always started the same way, so reporters show only the files. This module supplies the command.

It applies to the repository that offers the tool, and to a plugin of pytest.
"""

import re

from core.issue_examples.blocks import Block
from core.issue_examples.python_syntax import parsed
from core.issue_examples.shell.input_files import is_result
from core.issue_examples.shell.programs import Programs

_TEST = re.compile(r"^[ \t]*(async )?def test\w*\(", re.M)
_FAILURE_REPORT = re.compile(r"^E {3,}\S", re.M)
_PLUGIN_HOOK = re.compile(r"^def pytest_\w+\(", re.M)
_MARKUP = re.compile(r"^[ \t]*\.\. [\w:-]+::|:[\w:]{1,40}:`", re.M)
"""This finds a directive such as `.. note::`, or a role."""
_SHOW_MAIN_PART = """sed -n '/role="main"/,/sphinxsidebar/p'"""
_FURTHER_BUILDERS = {"latex": "*.tex", "man": "*.1", "texinfo": "*.texi", "gettext": "*.pot"}
_EXTENSIONS_BY_SIGN = {".. auto": "sphinx.ext.autodoc", ".. autosummary::": "sphinx.ext.autosummary"}


def implied_commands(blocks: list[Block], files: dict[str, str], programs: Programs, issue_text: str) -> list[str]:
    """Returns the commands, and adds to `files` what they read."""
    if programs.offers("pytest") or programs.extends_pytest:
        return _test_run(blocks, files)
    if programs.offers("sphinx-build"):
        return _documentation_build(blocks, files, issue_text)
    return []


def _tests_in(block: Block) -> str:
    """Returns the tests in a block. pytest's report of a failure quotes its test, up to the line that failed."""
    text = block.text
    if report := _FAILURE_REPORT.search(text):
        lines = [re.sub("^>", " ", line) for line in text[: report.start()].split("\n")]
        start = next((number for number, line in enumerate(lines) if line.startswith(("    def ", "    @"))), 0)
        text = "\n".join(line.removeprefix("    ") for line in lines[start:])
    return text.strip("\n") + "\n" if _TEST.search(text) and parsed(text) else ""


def _test_run(blocks: list[Block], files: dict[str, str]) -> list[str]:
    if not any(_TEST.search(content) for content in files.values()):
        whole_tests = [block for block in blocks if not _FAILURE_REPORT.search(block.text) and _tests_in(block)]
        tests = dict.fromkeys(filter(None, map(_tests_in, whole_tests or blocks)))
        for number, code in enumerate(tests, 1):
            lacks_import = "pytest." in code and "import pytest" not in code
            files[f"test_example_{number}.py"] = f"import pytest\n{code}" if lacks_import else code
    for block in blocks:
        if _PLUGIN_HOOK.search(block.text) and parsed(block.text):
            files.setdefault("conftest.py", block.text + "\n")
    test_files = [name for name, content in files.items() if _TEST.search(content)]
    return [f"pytest {' '.join(test_files)}"] if test_files else []


def _documentation_build(blocks: list[Block], files: dict[str, str], issue_text: str) -> list[str]:
    settings_file = next((name for name in files if name.endswith("conf.py")), "conf.py")
    folder = settings_file.removesuffix("conf.py")
    index = f"{folder}index.rst"
    if index not in files:
        markup = [block.text for block in blocks if _is_document(block)][:1]
        markup = markup or [content for name, content in files.items() if name.endswith(".rst")][:1]
        if not any(".. auto" in text for text in markup):
            markup = _pages_of_modules(blocks, files) or markup
        if not markup:
            return []
        files[index] = "\n\n".join(markup) + "\n"
    files[settings_file] = _settings(files.get(settings_file, ""), "\n".join(files.values()), issue_text)
    source = folder.rstrip("/") or "."
    commands = [
        f"sphinx-build -q -b text {source} _build/text && find _build/text -name '*.txt' | sort | xargs cat",
        f"sphinx-build -q -b html {source} _build/html && {_SHOW_MAIN_PART} _build/html/index.html",
    ]
    for builder, pattern in _FURTHER_BUILDERS.items():
        if re.search(rf"\b{builder}\b", issue_text, re.I):
            commands.append(f"sphinx-build -q -b {builder} {source} _build/{builder} && cat _build/{builder}/{pattern}")
    return commands


def _is_document(block: Block) -> bool:
    is_wish = re.search("expected", f"{block.heading} {block.lead_in}", re.I)
    return bool(_MARKUP.search(block.text)) and not parsed(block.text) and not is_result(block) and not is_wish


def _pages_of_modules(blocks: list[Block], files: dict[str, str]) -> list[str]:
    """Returns the markup that documents the issue's Python code. A block without a name becomes `example.py`."""
    modules = [name[:-3] for name in files if re.fullmatch(r"(?!conf\.|setup\.|__)\w+\.py", name)]
    if not modules:
        code = [block.text for block in blocks if re.search(r"^(class|def) ", block.text, re.M) and parsed(block.text)]
        if not code or re.search(r"\b(from|import) (sphinx|docutils)\b", code[0]):  # Such code calls the tool itself.
            return []
        files["example.py"] = code[0] + "\n"
        modules = ["example"]
    return [f".. automodule:: {module}\n   :members:\n   :undoc-members:" for module in modules]


def _settings(shown: str, all_files: str, issue_text: str) -> str:
    """The reporter's settings come last, so that they win. Only a `__future__` import would have to come first."""
    extensions = re.findall(r"\bsphinx\.ext\.[a-z_]+", issue_text)
    extensions += [extension for sign, extension in _EXTENSIONS_BY_SIGN.items() if sign in all_files]
    extensions += ["sphinx.ext.napoleon"] if "napoleon" in issue_text.lower() else []
    start = 'import os, sys\nsys.path.insert(0, os.getcwd())\nmaster_doc = "index"\n'
    start += f"templates_path = ['_templates']\nextensions = {sorted(set(extensions))}\n"
    return shown if "__future__" in shown else start + shown
