"""Stopping a command's work by a signal, by a kill or by `patchbay cancel`, and going on with `patchbay resume`."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from core.runs import Stage, open_run
from tests.promises.in_process import patchbay, succeed
from tests.support.agents import FIX
from tests.support.bench import runnable
from tests.support.endpoint import completion, repairing
from tests.support.interpreter import plain_python
from tests.support.repos import CALC, CALC_ISSUE, RIGHT, commit, write_files
from tests.support.runs import calc_setup, run_until
from tests.support.waiting import eventually, processes_with

PROGRAM = Path(sys.executable).with_name("patchbay")
FIX_COMMAND = ("fix", "repo", "--issue", "issue.md", "--samples", "1")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, endpoint):
    commit(tmp_path / "repo", CALC)
    write_files(tmp_path, {"issue.md": CALC_ISSUE})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)


@pytest.fixture
def start():
    """Starts the real program, and returns its process."""
    processes = []

    def start_program(*arguments):
        processes.append(subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return processes[-1]

    yield start_program
    for process in processes:
        process.kill()
        process.communicate()


class Stall:
    """Makes the endpoint hold back its answer to the request of this number, until the test ends."""

    def __init__(self, endpoint, number, respond=repairing):
        self.reached = threading.Event()

        def stalling(request):
            if len(endpoint.requests) == number:
                self.reached.set()
                threading.Event().wait()
            return respond(request)

        endpoint.respond = stalling

    def wait(self):
        assert self.reached.wait(120)


def only_run():
    [listed] = succeed("runs", "--json").json["runs"]
    return listed


@pytest.mark.slow
@pytest.mark.parametrize(("stop_signal", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_says_how_to_go_on_and_resuming_pays_for_nothing_twice(
    home, endpoint, start, tmp_path, monkeypatch, stop_signal, status
):
    stall = Stall(endpoint, 3)
    process = start(*FIX_COMMAND, "--no-tests", "--output", "fix.diff", "--json")
    stall.wait()
    assert only_run()["state"] == "running"
    process.send_signal(stop_signal)
    stdout, stderr = process.communicate(timeout=60)

    run_id = json.loads(stdout)["run"]
    assert process.returncode == status
    assert f"patchbay resume {run_id}" in stderr.decode()
    assert only_run() == {"run": run_id, "title": open_run(home, run_id).title, "state": "cancelled", "kind": "repair"}
    assert open_run(home, run_id).settings.auto == ()

    monkeypatch.chdir(tmp_path / "repo")  # The diff still goes where the first command was to write it.
    result = succeed("resume", run_id).json
    assert result["patch"] == (tmp_path / "fix.diff").read_text()
    assert "n / 2" in result["patch"]
    answered = [json.dumps(request) for request in endpoint.requests]
    del answered[2]
    assert len(answered) == len(set(answered))
    assert only_run()["state"] == "finished"
    assert succeed("resume", run_id).json == result


@pytest.mark.slow
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_cleaning_spares_a_living_command_and_does_not_wait_for_a_dead_one(home, start, tmp_path, stop_signal):
    marker = tmp_path / "in-the-tests"
    test_command = f"test -e {marker} || {{ touch {marker}; sleep 600; }}; python -m pytest"
    (tmp_path / "right.txt").write_text(RIGHT)
    given = ("--samples", "0", "--candidate", "right.txt", "--sandbox", "local", "--python", plain_python())
    process = start("fix", "repo", "--issue", "issue.md", *given, "--test-cmd", test_command)
    eventually(marker.exists, 120)
    run_id = only_run()["run"]
    assert "under way" in patchbay("clean").stderr
    assert "running already" in patchbay("resume", run_id).stderr
    assert any(home.folder("work").iterdir())

    process.send_signal(stop_signal)
    process.communicate(timeout=60)
    eventually(lambda: not processes_with(str(marker)))
    assert only_run()["state"] == ("interrupted" if stop_signal == signal.SIGKILL else "cancelled")
    succeed("clean")
    assert not any(home.folder("work").iterdir())
    assert "n / 2" in succeed("resume", run_id).stdout


@pytest.mark.slow
def test_cancel_stops_another_command_and_resume_keeps_its_stop(home, endpoint, start):
    stall = Stall(endpoint, 2)
    process = start(*FIX_COMMAND, "--stop-at", "patches")
    stall.wait()
    run_id = only_run()["run"]
    assert succeed("cancel", run_id, "--json").json == {"run": run_id, "cancelled": True}
    assert process.wait(60) == 2
    assert succeed("cancel", run_id, "--json").json["cancelled"] is False
    assert succeed("resume", run_id, "--json").json["stage"] == "patches"
    assert only_run()["state"] == "waiting"


def test_resume_decides_nothing_in_a_run_that_no_command_started(home):
    run = run_until(home, Stage.FILES, setup=calc_setup(home))
    finished = patchbay("resume", run.id)
    assert finished.status == 1
    assert "waits at Repo tree" in finished.stderr
    assert run.reloaded().revisions == run.revisions


@pytest.mark.slow
def test_agents_go_on_after_a_signal(endpoint, start):
    def next_answer(request):
        answers_so_far = sum(message["role"] == "assistant" for message in request["messages"])
        return completion([FIX, "/stop"][answers_so_far])

    stall = Stall(endpoint, 2, next_answer)
    process = start("agent", "repo", "--goal", "Make half exact", "--sandbox", "local", "--no-tool-calls")
    stall.wait()
    process.terminate()
    assert process.wait(60) == 143
    listed = only_run()
    assert (listed["kind"], listed["state"]) == ("conversation", "cancelled")
    result = succeed("resume", listed["run"], "--json").json
    assert (result["ended"], result["steps"], len(endpoint.requests)) == ("stop", 2, 3)
    assert succeed("resume", listed["run"], "--json").json == result


@pytest.mark.slow
def test_a_killed_batch_holds_up_no_cleaning_and_goes_on(home, endpoint, start):
    runnable(home, 1)
    stall = Stall(endpoint, 2)
    process = start("bench", "run", "calc", "--samples", "1", "--tests", "none", "--workers", "1", "--json")
    stall.wait()
    process.kill()
    process.wait()
    assert only_run() == {"run": "batch-1", "title": "gpt-4o on calc", "state": "interrupted", "kind": "batch"}
    succeed("clean")
    assert [item["state"] for item in succeed("resume", "batch-1").json["instances"]] == ["done"]


@pytest.mark.slow
def test_a_study_goes_on_after_a_signal(endpoint, start, tmp_path):
    problem = {
        "task_id": "One/0",
        "prompt": 'def one():\n    """Returns 1."""\n',
        "entry_point": "one",
        "canonical_solution": "    return 1\n",
        "test": "def check(candidate):\n    assert candidate() == 1\n",
    }
    (tmp_path / "problems.jsonl").write_text(json.dumps(problem))
    stall = Stall(endpoint, 2, lambda request: completion("    return 1"))
    options = ("--solver", "one-shot", "--samples", "2", "--workers", "1", "--sandbox", "local", "--json")
    process = start("bench", "codegen", "problems.jsonl", *options)
    stall.wait()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert succeed("resume", only_run()["run"]).json["pass_at"] == {"1": 1, "2": 1}
    assert len(endpoint.requests) == 3


def test_the_ranking_of_an_inbox_prints_the_same_when_it_is_resumed():
    printed = succeed("inbox", "repo", "issue.md", "--json").json
    assert succeed("resume", only_run()["run"]).json == printed


def test_runs_lists_the_newest_first(home):
    assert succeed("runs", "--json").json == {"runs": []}
    ids = [run_until(home, Stage.ISSUE).id for _ in range(3)]
    assert [listed["run"] for listed in succeed("runs", "--json").json["runs"]] == ids[::-1]


@pytest.mark.parametrize("command", ["resume", "cancel"])
def test_an_unknown_id_is_refused(command):
    finished = patchbay(command, "0123456789", "--json")
    assert finished.status == 2
    assert "There is no run" in finished.json["error"]
