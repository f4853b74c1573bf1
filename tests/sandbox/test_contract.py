"""What every back end must do, and what every isolated one must do besides."""

import os
import secrets
import socket
import subprocess
import sys

import pytest

from sandbox import SANDBOXES, Command, SandboxError, choose_sandbox
from sandbox.interpreter import Interpreter
from sandbox.protocol import MAX_OUTPUT_BYTES
from tests.support.components import working_sandbox
from tests.support.waiting import eventually, processes_with

any_sandbox = pytest.mark.parametrize("name", SANDBOXES)
isolated = pytest.mark.parametrize("name", [name for name in SANDBOXES if SANDBOXES[name].isolated])


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def sleep():
    """A command that nothing else on this machine runs."""
    return f"300.{secrets.randbelow(10**9)}"


def run(name, work, script, cancelled=bool, **more):
    return working_sandbox(name).run(Command(("/bin/sh", "-c", script), work, work, **more), cancelled)


@any_sandbox
def test_a_command_gives_its_output_its_exit_code_and_its_files(name, work):
    result = run(name, work, "echo out; echo err >&2; echo $GIVEN > file; exit 3", env={"GIVEN": "value"})
    assert (result.ended, result.exit_code, result.output) == ("exit", 3, b"out\nerr\n")
    assert (work / "file").read_text() == "value\n"


@any_sandbox
def test_nothing_of_the_users_environment_gets_in(name, work, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    output = run(name, work, "env").output.decode()
    assert "sk-secret" not in output
    assert f"HOME={work}/home" in output


@any_sandbox
def test_endless_output_is_cut_in_the_middle(name, work):
    output = run(name, work, "echo first; yes | head -c 5000000; echo last").output
    assert len(output) < MAX_OUTPUT_BYTES + 100
    assert (output[:5], output[-5:]) == (b"first", b"last\n")


@any_sandbox
@pytest.mark.parametrize("ended", ["exit", "timeout", "cancelled"])
def test_nothing_is_left_running(name, work, sleep, ended):
    script = f"sleep {sleep} & touch started; " + ("true" if ended == "exit" else "wait")
    cancelled = (work / "started").exists if ended == "cancelled" else bool
    assert run(name, work, script, cancelled, timeout=2 if ended == "timeout" else 60).ended == ended
    eventually(lambda: not processes_with(sleep))


@any_sandbox
def test_nothing_is_left_running_when_patchbay_is_killed(name, work, sleep):
    working_sandbox(name)
    code = (
        "import os, pathlib, sandbox; work = pathlib.Path(os.environ['WORK'])\n"
        f"sandbox.SANDBOXES[{name!r}].run(sandbox.Command(('sh', '-c', os.environ['SCRIPT']), work, work))"
    )
    env = os.environ | {"WORK": str(work), "SCRIPT": f"sleep {sleep} & touch started; wait"}
    with subprocess.Popen([sys.executable, "-c", code], env=env) as patchbay:
        eventually((work / "started").exists)
        assert processes_with(sleep)
        patchbay.kill()
    eventually(lambda: not processes_with(sleep))


@isolated
def test_other_files_can_be_neither_read_nor_written(name, work, tmp_path):
    (tmp_path / "private").write_text("secret")
    (tmp_path / "lent").mkdir()
    (tmp_path / "lent" / "file").write_text("lent")
    script = f"cd {tmp_path}; cat private lent/file; echo x > private; echo x > lent/file; echo x > new"
    output = run(name, work, script, readable=(tmp_path / "lent",)).output
    assert b"secret" not in output
    assert b"lent" in output
    assert [(tmp_path / file).read_text() for file in ("private", "lent/file")] == ["secret", "lent"]
    assert not (tmp_path / "new").exists()


@isolated
def test_a_server_on_this_machine_cannot_be_reached(name, work):
    python = Interpreter.find(sys.executable)
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f'{python.executable} -c "import socket; socket.create_connection({server.getsockname()}, 5)"'
        assert run("local", work, script).exit_code == 0
        assert b"ConnectionRefusedError" in run(name, work, script, readable=python.folders).output


def test_auto_never_falls_back_to_no_isolation(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SandboxError, match="not installed"):
        choose_sandbox("auto")
