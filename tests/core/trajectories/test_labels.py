import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.trajectories.reference import LabelledRun
from tests.support.trajectories import EDIT, READ, TEST, run_of

PATCH = "--- a/calc/ops.py\n+++ b/calc/ops.py\n@@ -1 +1 @@\n-a\n+b\n"
REWRITE = "p = Path('calc/ops.py')\np.write_text(p.read_text().replace('a', 'b'))\n"


@pytest.mark.parametrize(
    "commands",
    [
        [EDIT],
        ["cd /testbed/calc && sed -E -i.bak -e 's/a/b/' ops.py && python -m pytest 2>&1 | tail"],
        ["perl -0777 -pi -e 's/a/b/' calc/ops.py"],
        ["cat > calc/ops.py <<'EOF'\npytest && rm x > y\nEOF"],
        ["cat <<EOF >> /testbed/calc/ops.py\nx\nEOF"],
        ["printf 'x' | tee -a calc/ops.py > /dev/null"],
        [f"git apply -p1 <<'EOF' && git diff\n{PATCH}EOF"],
        [f"cat <<'EOF' | patch -p1\n{PATCH}EOF"],
        [f"cat > /tmp/fix.patch <<'EOF'\n{PATCH}EOF", "git apply /tmp/fix.patch"],
        ["apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: calc/ops.py\n-a\n+b\n*** End Patch\nEOF"],
        [f"python3 - <<'PY'\n{REWRITE}PY"],
        [f"cat > fix.py <<'PY'\n{REWRITE}PY", "timeout 9 python fix.py"],
        ["awk '{print}' calc/ops.py > /tmp/new && mv /tmp/new calc/ops.py"],
        [f'bash -lc "{EDIT}"'],
    ],
)
def test_every_way_of_editing_through_the_shell_is_implementation(commands):
    *before, edit, look = run_of([READ, *commands, "grep -n half calc/ops.py"]).labels
    assert "I" not in [label.stage for label in before]
    assert (edit.stage, edit.path, look.stage) == ("I", "calc/ops.py", "V")


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("nl -ba calc/ops.py | sed -n '1,80p'", "E", "V"),
        ("grep -A 3 -e half /testbed/calc/ops.py 2>/dev/null", "E", "V"),
        ("cat calc/other.py", "E", "E"),
        ("grep -rn 'sed -i' . | grep -v pytest", "E", "E"),
        ("find . -name '*.py' | xargs grep -l half", "E", "E"),
        ("git log -3 --stat", "E", "E"),
        ("python -c \"print(open('calc/ops.py').read())\"", "E", "V"),
        ("git diff", "E", "V"),
        (TEST, "V", "V"),
        ("PYTHONPATH=. uv run ./tests/runtests.py calc | tail -5", "V", "V"),
        ("npm test", "V", "V"),
        ("cat > reproduce.py <<'EOF'\nassert half(3) == 1.5\nEOF\npython reproduce.py", "V", "V"),
        ("echo done > SUMMARY.md", "O", "O"),
        ("rm reproduce.py; pip install -e .", "O", "O"),
        ("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git add -A && git diff --cached", "O", "O"),
    ],
)
def test_a_commands_stage_follows_from_its_history(command, before, after):
    assert run_of([READ, command]).stages[-1] == before
    assert run_of([READ, EDIT, command]).stages[-1] == after


def test_a_new_file_is_the_solution_in_a_package_or_in_an_empty_folder():
    assert run_of([READ, "echo x > calc/new.py", "echo x > try_it.py"]).stages == "EIV"
    assert run_of(["ls", "echo x > game.py"]).stages == "EI"


def test_an_edit_that_failed_makes_no_later_read_a_verification():
    assert run_of([EDIT, READ], {EDIT: "sed: -e expression #1, char 7: unterminated"}).stages == "IE"


def test_a_correction_changes_what_follows_from_the_step():
    run = run_of([EDIT, READ]).trajectory
    assert LabelledRun(run).stages == "IV"
    assert LabelledRun(run, {0: "O"}).stages == "OE"


SHELL_PUNCTUATION = [*"|;&<>'\"\n(){}\\é-", " ", " ", "<<", "$("]
SHELL_ARGUMENTS = ["EOF", "-c", "-e", "-i", "-m", "a.py"]
SHELL_PROGRAMS = ["cd", "sed", "git", "grep", "bash", "python", "xargs", "tee", "uv run", "mv"]


@given(st.lists(st.sampled_from(SHELL_PUNCTUATION + SHELL_ARGUMENTS + SHELL_PROGRAMS), max_size=14))
def test_any_line_of_shell_gets_a_stage(parts):
    run = run_of([" ".join(parts), "".join(parts)])
    assert set(run.stages) <= {"E", "I", "V", "O"}


def test_a_wrapper_with_nothing_to_run_is_still_a_step():
    assert len(run_of(["python -m coverage run --help"]).labels) == 1


def test_an_edit_has_not_failed_because_the_script_after_it_has():
    command = f"{EDIT} && python repro.py"
    script_failed = "Traceback (most recent call last):\n  ...\nOSError: No such file or directory"
    assert not run_of([command], {command: script_failed}).labels[0].failed
    assert run_of([command], {command: "sed: no input files"}).labels[0].failed
