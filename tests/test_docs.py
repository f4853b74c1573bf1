"""The manual against the product: its commands, its links and its example in Python."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from cli import app
from tests.support.components import working_sandbox
from tests.support.repos import CALC, write_files

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_command_is_understood_and_each_link_leads_somewhere(page):
    for block in re.findall(r"```sh\n(.*?)```", PAGES[page].replace("\\\n", ""), re.S):
        for line in re.findall(r"(?m)^patchbay (.*?)(?: &&.*| >.*)?$", block):
            command, words = get_command(app), shlex.split(line, comments=True)
            while words and words[0] in getattr(command, "commands", ()):
                command = command.commands[words.pop(0)]
            assert not hasattr(command, "commands") and not command.make_context("patchbay", words).args
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", PAGES[page])):
        file = (page.parent / target).resolve() if target else page
        assert file.exists()
        headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(file, ""))
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.slow
def test_the_example_in_python_runs(tmp_path, endpoint, monkeypatch):
    working_sandbox("bubblewrap")
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    write_files(tmp_path / "path" / "to" / "repo", CALC)
    [code] = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "python.md"], re.S)
    assert "return n / 2" in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
