"""These tests state what every back end must do, and what every isolated one must do besides."""

import os
import secrets
import shlex
import socket
import subprocess
import sys

import pytest

from sandbox import SANDBOXES, Command, Limits, SandboxError, choose_sandbox
from sandbox.disk import LIST_OPEN_FILES, deleted_files_in_listing
from sandbox.interpreter import Interpreter
from sandbox.protocol import MAX_OUTPUT_BYTES
from tests.support.components import working_sandbox
from tests.support.repos import write_files
from tests.support.waiting import eventually, processes_with

any_sandbox = pytest.mark.parametrize("name", SANDBOXES)
isolated = pytest.mark.parametrize("name", [name for name in SANDBOXES if SANDBOXES[name]().isolated])


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def sleep():
    """Returns an argument for `sleep` that no other process has, so that the test can find its own."""
    return f"300.{secrets.randbelow(10**9)}"


def run(name, work, script, cancelled=bool, **more):
    sandbox = working_sandbox(name)
    try:
        return sandbox.run(Command(("/bin/sh", "-c", script), work, work, **more), cancelled)
    finally:
        sandbox.release(work)


def python_in(name):
    """Returns an interpreter for that sandbox, and the paths that it must be able to read."""
    python = Interpreter.find(sys.executable)
    return ("python3", ()) if SANDBOXES[name]().image else (python.executable, python.folders)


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
    sandbox = working_sandbox(name)
    limits = Limits(seconds=2 if ended == "timeout" else 60)
    assert sandbox.run(Command(("/bin/sh", "-c", script), work, work, limits=limits), cancelled).ended == ended
    eventually(lambda: not processes_with(sleep))
    sandbox.release(work)


@any_sandbox
def test_nothing_is_left_running_when_patchbay_is_killed(name, work, sleep):
    working_sandbox(name)
    code = (
        "import os, pathlib, sandbox; work = pathlib.Path(os.environ['WORK'])\n"
        f"sandbox.SANDBOXES[{name!r}]().run(sandbox.Command(('sh', '-c', os.environ['SCRIPT']), work, work))"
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
def test_a_server_on_this_machine_is_reached_only_if_the_network_is_allowed(name, work):
    python, readable = python_in(name)
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f'{python} -c "import socket; socket.create_connection({server.getsockname()}, 5)"'
        assert b"ConnectionRefusedError" in run(name, work, script, readable=readable).output
        assert run(name, work, script, readable=readable, limits=Limits(network=True)).exit_code == 0


@isolated
def test_an_alias_shows_the_work_copy_in_place_of_the_original(name, work, tmp_path):
    for folder in (work / "copy", tmp_path / "original"):
        write_files(folder, {"file": folder.name})
    aliases = {tmp_path / "original": work / "copy"}
    assert run(name, work, f"cat {tmp_path}/original/file", aliases=aliases).output == b"copy"


@any_sandbox
def test_a_command_cannot_keep_more_memory_than_its_limit(name, work):
    python, readable = python_in(name)
    script = f'{python} -c \'import time; kept = b"x" * (400 << 20); time.sleep(2); print("kept")\''
    assert run(name, work, script, readable=readable, limits=Limits(memory_mb=100)).ended == "memory"
    assert run(name, work, script, readable=readable, limits=Limits(memory_mb=1000)).output == b"kept\n"


@any_sandbox
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells which pages are shared.")
def test_memory_that_forked_processes_share_counts_once(name, work):
    python, readable = python_in(name)
    (work / "pool.py").write_text(
        "import multiprocessing, time\n"
        "kept = b'x' * (60 << 20)\n"
        "with multiprocessing.get_context('fork').Pool(8) as pool:\n"
        "    pool.map(time.sleep, [0.7] * 8)\n"
    )
    result = run(name, work, f"{python} pool.py", readable=readable, limits=Limits(memory_mb=300))
    assert (result.ended, result.exit_code) == ("exit", 0)


@any_sandbox
@pytest.mark.parametrize(
    "script",
    [
        "for i in 1 2 3; do head -c 4000000 /dev/urandom > $i; done",
        pytest.param(
            "exec 4> $TMPDIR/capture; rm $TMPDIR/capture; head -c 12000000 /dev/urandom >&4",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists deleted files."),
        ),
    ],
    ids=["several files", "a deleted file"],
)
def test_a_command_cannot_fill_more_disk_than_its_limit(name, work, script):
    assert run(name, work, f"{script}; sleep 60", limits=Limits(disk_mb=10)).ended == "disk"


@any_sandbox
def test_files_that_were_there_before_links_and_holes_take_no_disk(name, work):
    (work / "old").write_bytes(os.urandom(3_000_000))
    script = "dd of=holes bs=1 seek=900000000 count=0; head -c 900000 old > new; ln new twin; ln new triplet; sleep 0.6"
    assert run(name, work, script, limits=Limits(disk_mb=2)).ended == "exit"


def test_the_listing_for_a_container_shows_each_deleted_file_once(work):
    """Like a container, bubblewrap shows a command only its own processes."""
    script = (
        f"exec 4> gone 5> kept; rm gone; head -c 1048576 /dev/urandom | tee kept >&4; {shlex.join(LIST_OPEN_FILES)}"
    )
    assert deleted_files_in_listing(run("bubblewrap", work, script).output) == pytest.approx(1 << 20, rel=0.1)


@any_sandbox
def test_a_command_cannot_keep_more_processes_than_its_limit(name, work):
    script = "for i in $(seq 40); do sleep 2 & done; wait; echo kept"
    assert b"kept" not in run(name, work, script, limits=Limits(processes=20)).output
    assert b"kept" in run(name, work, script, limits=Limits(processes=100)).output


def test_auto_never_falls_back_to_no_isolation(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    with pytest.raises(SandboxError, match="not installed"):
        choose_sandbox("auto")
