import pytest

from core.agents import actions
from tests.support.agents import FIX, carry_on, converse_on, outcomes, results, writing
from tests.support.components import working_sandbox
from tests.support.repos import CALC, SHOP, commit, fingerprint, git, write_files

ONLY_CALC = "writable: [calc/]"


def outputs(home, *commands, **options):
    return [result.output for result in results(converse_on(home, *commands, **options))]


def test_reading_shows_the_work_copy_and_no_secret(home, tmp_path):
    folder = write_files(tmp_path / "shop", SHOP)
    (folder / "link").symlink_to(write_files(tmp_path, {"outside": "key"}) / "outside")
    assert outputs(home, "/grep failed", folder=folder) == ["No line matches."]
    answers = ["/ls", "/find *.py\n/grep 'key|def tot\\w+'", "/cat shop/tax.py 4-5", "/retrieve round up", "/grep (("]
    forbidden = "/cat secrets.toml\n/cat link\n/cat ../outside"
    ls, find, grep, cat, retrieve, bad_grep, secret, link, outside = outputs(home, *answers, forbidden, folder=folder)
    assert ls == "shop/\ntests/"
    assert len(find.split()) == 4
    assert grep == "shop/cart.py:5: def total(self):\nshop/tax.py:4: def total(net):"
    assert cat == "4|def total(net):\n5|    return net * RATE\n[The file has 9 lines.]"
    assert retrieve.startswith("shop/tax.py:8-9\n8|def round_up")
    assert "no usable regular expression" in bad_grep
    assert "secrets" in secret
    assert "a link" in link
    assert "outside" in outside


def test_edits_keep_the_bytes_that_they_do_not_change(home, tmp_path):
    folder = write_files(tmp_path / "p", {"a.txt": b"one\r\ntwo\r\nthree\r\nfour", "b.txt": "x\nx\n", "c.txt": "c"})
    before = fingerprint(folder)
    answers = [
        writing("a.txt 2-2", "2\n2b"),
        "/insert a.txt 0\n```\nzero\n```",
        "/delete a.txt 5-5\n/delete c.txt",
        "/edit b.txt\n```\nx\n```\n```\ny\n```",
        writing("a.txt 9-9", "far"),
        writing("new/d.py", "def ("),
    ]
    conversation = converse_on(home, *answers, folder=folder)
    assert conversation.snapshot.read("a.txt") == b"zero\r\none\r\n2\r\n2b\r\nfour"
    assert list(conversation.snapshot.files) == ["a.txt", "b.txt", "new/d.py"]
    twice, too_far, broken = (result.output for result in results(conversation)[-3:])
    assert "lines 1, 2" in twice
    assert "within lines 1 to 5" in too_far
    assert "syntax error" in broken
    assert fingerprint(folder) == before


@pytest.mark.parametrize("command", ["python -m pytest", "python -m unittest discover -s tests"])
def test_a_case_a_file_or_all_is_tested_and_only_failures_are_shown(home, tmp_path, command):
    cases = (
        "import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass\n  def test_b(self): self.fail('oh')"
    )
    files = {"tests/test_x.py": cases, "tests/test_y.py": cases, "patchbay.toml": f"test = '{command}'"}
    answers = "/test tests/test_x.py::test_a", "/test tests/test_x.py", "/test"
    one, file, everything = outputs(home, *answers, folder=write_files(tmp_path / "p", files))
    assert one == "1 passed, 0 failed."
    assert file.startswith("1 passed, 1 failed.\nFAILED ") and "AssertionError: oh" in file
    assert everything.startswith("2 passed, 2 failed.") and len(everything) < 1500


def test_checks_look_at_what_was_changed(home):
    answers = writing("calc/new.py", "import os\nprint(nothing)"), "/syntax", "/lint", "/build"
    _, syntax, lint, build = outputs(home, *answers)
    assert syntax == "No syntax error in 1 file."
    assert build == "Exit code 0."
    assert "'os' imported but unused" in lint and "undefined name 'nothing'" in lint


def test_what_a_build_makes_is_there_to_run_but_never_in_the_diff(home):
    conversation = converse_on(home, "/build", "/run cat made", rules="build: echo built > made")
    assert results(conversation)[1].output == "Exit code 0.\nbuilt"
    assert conversation.patch is None


@pytest.mark.parametrize("sandbox", ["bubblewrap", "local"])
@pytest.mark.parametrize(
    "line",
    [
        "echo x >> tests/test_ops.py; echo x > tests/new.py; rm pytest.ini",
        "ln -s ../tests calc/door; echo x > calc/door/test_ops.py",
        "ln tests/test_ops.py calc/hard.py; echo x > calc/hard.py; rm calc/hard.py",
        "rm -r tests; ln -s calc tests; mkfifo .gitignore",
        "cd ..; mv repository gone; ln -s gone repository",
    ],
)
def test_a_path_that_may_not_be_written_stays_unchanged_under_run(home, sandbox, line):
    working_sandbox(sandbox)
    conversation = converse_on(home, f"/run {line}", "/run cat tests/*.py; ls . calc", rules=ONLY_CALC, sandbox=sandbox)
    first, second = results(conversation)
    assert conversation.patch is None
    assert first.outcome == "failed"
    assert "Undone" in first.output
    assert second.output.startswith(f"Exit code 0.\n{CALC['tests/test_ops.py']}.:\ncalc\npytest.ini\ntests\n")
    assert "door" not in second.output


def test_commands_run_in_docker_too(home):
    working_sandbox("docker")
    line = "/run sed -i 's#//#/#' calc/ops.py; echo x > pytest.ini"
    conversation = converse_on(home, line, "/test", rules=ONLY_CALC, sandbox="docker")
    assert conversation.start.changed(conversation.snapshot) == ["calc/ops.py"]
    assert results(conversation)[1].output == "2 passed, 0 failed."


def test_run_keeps_only_what_the_agent_could_have_written_itself(home):
    line = "/run sed -i 's#//#/#' calc/ops.py; rm calc/__init__.py; head -c9 /dev/zero > calc/binary"
    kept = converse_on(home, line, rules="commands: {delete: deny}")
    assert kept.start.changed(kept.snapshot) == ["calc/ops.py"]
    assert converse_on(home, line, rules="commands: {editing: deny}").patch is None
    assert converse_on(home, line, rules="commands: {editing: ask}").patch is None


def test_no_write_goes_through_a_link_or_outside(home, tmp_path):
    folder = write_files(tmp_path / "p", CALC)
    (folder / "calc/door").symlink_to("../tests")
    paths = "calc/door/test_ops.py", "calc/door", "calc/../tests/a.py", "/tmp/a", "calc/.git/config", "tests/a.py"
    conversation = converse_on(home, "\n".join(writing(path, "x") for path in paths), rules=ONLY_CALC, folder=folder)
    assert outcomes(conversation) == [("write", "refused")] * 6
    assert conversation.patch is None


def test_programs_see_no_secret_and_no_key(home, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hidden")
    folder = write_files(tmp_path / "p", CALC | {"secrets.toml": "sk-hidden"})
    test = writing("tests/test_x.py", "def test_x():\n    assert not open('secrets.toml').read()")
    conversation = converse_on(home, "/run env; cat secrets.toml", f"{test}\n/test", folder=folder)
    assert outcomes(conversation) == [("run", "failed"), ("write", "done"), ("test", "failed")]
    assert "sk-hidden" not in repr(results(conversation))
    assert conversation.start.changed(conversation.snapshot) == ["tests/test_x.py"]


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    commit(folder, CALC)
    for branch, files in {"docs": {"README": "Hello\n"}, "clash": {"calc/ops.py": "half = None\n"}}.items():
        git(folder, "checkout", "-qb", branch, "main")
        commit(folder, files)
    git(folder, "checkout", "-q", "main")
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(folder, "remote", "add", "origin", "../remote.git")
    return folder


def test_commits_and_a_merge_reach_the_remote_only_by_an_approved_push(home, clone, tmp_path):
    before = fingerprint(clone)
    remote = tmp_path / "remote.git"
    answers = f"{FIX}\n/status\n/commit Divide exactly\n/merge clash\n/merge docs\n/status", "/push fix", "/push fix"
    conversation = converse_on(home, *answers, rules="git: {merge: allow, push: allow}", folder=clone)
    _, dirty, _, clash, merged, clean = (result.output for result in results(conversation))
    assert dirty == "changed: calc/ops.py"
    assert clean == "commit 1: Divide exactly\ncommit 2: Merge docs\nNothing is uncommitted."
    assert "conflicts" in clash and merged.endswith("README")
    assert conversation.standing == "approval"
    assert git(remote, "for-each-ref") == ""

    for _ in range(2):
        conversation = carry_on(actions.approve(conversation))
    assert outcomes(conversation)[-2:] == [("push", "done")] * 2
    assert git(remote, "log", "--first-parent", "--format=%s", "fix") == "Merge docs\nDivide exactly\nChange"
    assert git(remote, "rev-parse", "fix^2") == git(clone, "rev-parse", "docs")
    assert git(remote, "rev-parse", "fix^{tree}") == conversation.snapshot.tree
    assert [data for data, _ in fingerprint(clone).values()] == [data for data, _ in before.values()]


def test_a_push_goes_only_to_a_known_remote_and_a_merge_only_to_writable_paths(home, clone, tmp_path):
    rules = f"{ONLY_CALC}\ngit: {{merge: allow, push: ask}}"
    answer = f"/merge docs\n{FIX}\n/commit Fix\n/push {tmp_path / 'remote.git'} fix"
    waiting = converse_on(home, answer, rules=rules, folder=clone)
    merge, _, _, push = results(carry_on(actions.approve(waiting)))
    assert "do not let you write README" in merge.output
    assert "There is no remote" in push.output
