import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.environments.build import prepare_environment
from core.environments.plan import Plan
from core.errors import InputError
from core.issue_examples.reading import example_from_issue
from core.issue_examples.shell.programs import programs_of
from core.issue_examples.shell.reading import script_example
from core.issue_examples.statements import statements_of, written_example
from core.repo.capture import capture, find_repository
from core.validate.example_claims import why_it_does_not_run
from core.validate.example_runs import TIMEOUT_ERROR, run_example
from core.validate.runner import open_runner
from sandbox import Limits
from tests.support.built_projects import changed, snapshot_with
from tests.support.components import working_sandbox
from tests.support.interpreter import plain_python
from tests.support.repos import write_files

TALLY = """\
import sys, time
def main():
    print(len(open(sys.argv[1]).read().split()), "words in %.6fs" % (time.time() % 1))
    return {}[sys.argv[2]] if sys.argv[2:] else 3
"""
PROJECT = {"pyproject.toml": '[project.scripts]\ntally = "tally:main"\n[tool.other]\na = "b:c"\n', "tally.py": TALLY}


def read(home, issue, files=PROJECT):
    return example_from_issue(f"A title\n\n{issue}", snapshot_with(home, files))


def test_programs_are_read_from_each_kind_of_manifest(home):
    files = PROJECT | {
        "setup.cfg": "[options.entry_points]\nconsole_scripts =\n    b = m:b\npytest11 =\n    x = m:x\n",
        "setup.py": "setup(entry_points={'console_scripts': ['c=m.n:c'], 'other': ['y = m:y']})",
        "package.json": json.dumps({"name": "@scope/d", "bin": "cli.js"}),
    }
    programs = programs_of(snapshot_with(home, files))
    assert programs.python == {"tally": "tally:main", "b": "m:b", "c": "m.n:c"}
    assert programs.node == {"d": "cli.js"}


def test_a_session_keeps_its_calls_and_files_but_not_what_installs(home):
    session = "$ pip install tally\n$ tally --version\n1.0\n$ cat a.txt\nx y\n(env) $ uv run tally \\\n> a.txt\n3 words"
    example = read(home, f"```\n{session}\n```")
    assert example.script == "tally \\\na.txt\n# reported: 3 words\n"
    assert example.files == {"a.txt": "x y\n"}
    assert "pip install" in example.notes[0]


@pytest.mark.parametrize(
    "shown",
    ["Given `a.py`:\n```\nx = 1\n```", "```\n# a.py\nx = 1\n```", "```python\nx = 1\n```\n```ini\n[x]\ny=1\n```"],
)
def test_an_input_file_is_found_by_its_name_or_as_the_only_one_that_fits(home, shown):
    assert read(home, f"{shown}\nRun this:\n```sh\ntally a.py\n```").files["a.py"].endswith("x = 1\n")


def test_a_command_whose_input_is_missing_is_no_example(home):
    assert read(home, "```sh\ntally a.py\n```") is None
    assert read(home, "```python\nx = 1\n```\n```python\nx = 2\n```\n```sh\ntally a.py\n```") is None


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ("Expected output:\n```\n$ tally -h\nnew\n```", "new"),
        ("Expected output:\n```\nnew\n```", ""),
        ("Expected output:\n```\n$ tally -h\nnew ...\n```", ""),
        ("It could look like this:\n```\n$ tally -h\nnew\n```", ""),
    ],
)
def test_only_a_whole_session_states_an_expected_output(home, wish, expected):
    [statement] = statements_of(read(home, f"```\n$ tally -h\nold\n```\n{wish}"))
    assert (statement.reported, statement.expected) == ("old", expected)


def test_a_plugin_of_pytest_gets_the_command_for_a_test_that_a_report_quotes(home):
    report = "```\n    def test_it():\n>       assert 1 == 2\nE       assert 1 == 2\n```"
    example = read(home, report, {"pyproject.toml": "[project.entry-points.pytest11]\n", "plugin.py": ""})
    assert example.script == "pytest test_example_1.py\n"
    assert example.files == {"test_example_1.py": "def test_it():\n    assert 1 == 2\n"}


@pytest.mark.parametrize(("script", "words"), [("echo a\necho 'b\n", "Line 2"), ("tally &\n", "background")])
def test_a_script_that_cannot_be_split_is_refused(script, words):
    with pytest.raises(InputError, match=words):
        written_example(script, "shell")


LINES = [
    "```",
    "```sh",
    "$ tally a.txt",
    "tally -h \\",
    "$ cat a.txt",
    "$ cd ..",
    "cat > b <<EOF",
    "EOF",
    "'",
    "$ ",
    "x",
]


@pytest.fixture
def project(home):
    return snapshot_with(home, PROJECT)


@settings(max_examples=30)
@given(lines=st.lists(st.sampled_from(LINES), max_size=10))
def test_any_mixture_of_lines_gives_a_script_that_can_be_split_or_none(project, lines):
    example = script_example("\n".join(lines), project)
    assert example is None or statements_of(example)


@pytest.fixture
def run(home, tmp_path):
    origin = capture(home, find_repository(str(write_files(tmp_path / "project", PROJECT))))
    snapshot = origin.snapshot(home)
    plan = Plan(kind="python", python=plain_python())
    environment = prepare_environment(plan, origin, snapshot, working_sandbox("bubblewrap"))
    with open_runner(home, environment, Limits(seconds=120), parallel=1) as runner:

        def run(script, code=TALLY, **options):
            example = written_example(script, "shell", {"in/a.txt": "x y"})
            return example, run_example(runner, changed(snapshot, {"tally.py": code}), example, "pytest", **options)

        yield run


def test_commands_share_their_folder_and_variables_and_run_the_work_copy(run):
    script = "cd in\nFILE=b.txt\ncat > $FILE <<EOF\nx\nEOF\nPYTHONPATH=. tally $FILE\nexit 4\npwd\ntally a.txt key\n"
    _, result = run(script, TALLY.replace("words", "items"))
    *observations, failure = result.observations.values()
    assert [each.result for each in observations[3:]] == [
        "prints 1 items in (duration)\nexit status 3",
        "exit status 4",
        "prints in\nexit status 0",
    ]
    assert (failure.raised, failure.raised_at) == ("KeyError: 'key'", "tally.py:main")


def test_a_command_that_hangs_is_stopped_and_a_missing_program_is_told(run):
    example, result = run("sleep 100\nno-such-program\n", statement_seconds=1)
    assert next(iter(result.observations.values())).raised == TIMEOUT_ERROR
    assert "no-such-program: command not found" in why_it_does_not_run(example, result)
