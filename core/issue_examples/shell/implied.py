"""In a project that extends pytest, reporters often show only a test file. This module supplies the command."""

import re

from core.issue_examples.blocks import Block
from core.issue_examples.python_syntax import parsed
from core.issue_examples.shell.programs import Programs

_TEST = re.compile(r"^[ \t]*(async )?def test\w*\(", re.M)
_FAILURE_REPORT = re.compile(r"^E {3,}\S", re.M)
_PLUGIN_HOOK = re.compile(r"^def pytest_\w+\(", re.M)


def implied_commands(blocks: list[Block], files: dict[str, str], programs: Programs) -> list[str]:
    """Returns the commands, and adds to `files` what they read."""
    if programs.offers("pytest") or programs.extends_pytest:
        return _test_run(blocks, files)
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
