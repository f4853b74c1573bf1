"""Outside Python, the model's reproduction test joins the project's own tests, and runs with their runner."""

import shutil

import pytest

from core.repo import find_repository
from core.runs import Sampling, Setup, candidate_outcomes
from core.runs.outcome import reproduction_patch
from core.validate import CheckSettings
from tests.support.components import require, working_sandbox
from tests.support.endpoint import completion
from tests.support.repos import edit, write_files
from tests.support.runs import run_until

TEST = 'package calc\n\nimport "testing"\n\nfunc {name}(t *testing.T) {{\n\tif {wrong} {{\n\t\tt.Fail()\n\t}}\n}}\n'
PROJECT = {
    "go.mod": "module calc\n\ngo 1.18\n",
    "calc.go": "package calc\n\nfunc Half(n int) float64 {\n\treturn float64(n / 2)\n}\n",
    "calc_test.go": TEST.format(name="TestEven", wrong="Half(4) != 2"),
}


@pytest.mark.slow
def test_the_sampled_test_that_runs_and_fails_proves_the_fix(home, endpoint, tmp_path):
    require(None if shutil.which("go") else "Go is not installed")
    old = "\treturn float64(n / 2)"
    patches = [edit("calc.go", old, "\treturn float64(n) / 2"), edit("calc.go", old, "\treturn float64(n >> 1)")]
    tests = [TEST.format(name="TestOdd", wrong=wrong) for wrong in ("Third(3) != 1", "false", "Half(3) != 1.5")]

    def respond(request):
        prompt = request["messages"][0]["content"]
        if "<<<<<<< SEARCH" in prompt:
            return completion(*patches)
        if "You are writing a test" in prompt:
            return completion(*(f"```go\n{test}```" for test in tests))
        return completion(*["```\ncalc.go\nfunction: Half\n```"] * request.get("n", 1))

    endpoint.respond = respond
    folder = write_files(tmp_path / "calc", PROJECT)
    run = run_until(
        home,
        None,
        endpoint.settings(),
        Setup(repository=find_repository(str(folder)), issue="Half(3) gives 1, not 1.5"),
        sampling=Sampling(greedy=0, samples=2, reproductions=3),
        checks=CheckSettings(sandbox=working_sandbox("bubblewrap").name),
    )
    assert [attempt.reason for attempt in run.reproductions.attempts] == [
        "It cannot be compiled or loaded.",
        "It passes without a fix.",
        "It runs, and fails.",
    ]
    assert [outcome.finding for outcome in candidate_outcomes(run)] == ["fixes", "does_not_fix"]
    assert b"_test.go\n" in reproduction_patch(run)
