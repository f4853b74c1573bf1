"""Whole runs on projects that are not Python's, with their real tools in a real sandbox."""

import shutil
import subprocess

import pytest

from core.repo import find_repository
from core.runs import Sampling, Setup, candidate_outcomes
from core.validate import CheckSettings, Repro
from tests.support.components import require, working_sandbox
from tests.support.endpoint import completion
from tests.support.repos import edit, git, write_files
from tests.support.runs import run_until

pytestmark = pytest.mark.slow
JAVASCRIPT = {
    "package.json": '{"scripts": {"test": "node test/calc.test.js"}, "dependencies": {"two": "file:vendor/two"}}',
    "vendor/two/package.json": '{"name": "two", "version": "1.0.0"}',
    "vendor/two/index.js": "module.exports = 2;\n",
    "src/calc.js": "const two = require('two');\n\nexports.half = (n) => {\n  return Math.floor(n / two);\n};\n",
    "src/greet.js": "exports.greet = () => 'Hello';\n",
    "test/calc.test.js": "require('assert').equal(require('../src/calc').half(4), 2);\n",
}
C = {
    "Makefile": "test:\n\tcc -o check tests/test_calc.c src/calc.c && ./check\n",
    "src/calc.h": "double half(int n);\n",
    "src/calc.c": '#include "calc.h"\n\ndouble half(int n)\n{\n  return n / 2;\n}\n',
    "tests/test_calc.c": '#include "../src/calc.h"\nint main(void) { return half(4) != 2; }\n',
}
C_REPRO = "echo 'double half(int); int main(void) { return half(3) != 1.5; }' >r.c && cc -o r r.c src/calc.c && ./r"
JS_REPRO = "require('assert').equal(require('../src/calc').half(3), 1.5);"


@pytest.mark.parametrize(
    ("files", "command", "path", "old", "right", "repro"),
    [
        (JAVASCRIPT, "npm test", "src/calc.js", "Math.floor(n / two)", "n / two", ("repro.js", JS_REPRO)),
        (C, "make test", "src/calc.c", "n / 2", "n / 2.0", ("repro.sh", C_REPRO)),
    ],
    ids=["javascript", "c"],
)
def test_a_project_is_repaired_from_the_issue_to_the_patch(home, endpoint, files, command, path, old, right, repro):
    require(None if shutil.which("npm") and shutil.which("cc") else "npm or a C compiler is not installed")
    bodies = [right, f"{right} /* exact */", "1.5", f"0 + {old}", f"({right}"]
    patches = [edit(path, f"  return {old};", f"  return {body};") for body in bodies]

    def respond(request):
        repairs = "<<<<<<< SEARCH" in request["messages"][0]["content"]
        return completion(*(patches if repairs else [f"```\n{path}\nfunction: half\n```"] * request.get("n", 1)))

    endpoint.respond, folder = respond, write_files(home.path.parent / "project", files)
    test = Repro(name=repro[0], content=repro[1].encode())
    run = run_until(
        *(home, None, endpoint.settings()),
        Setup(repository=find_repository(str(folder)), issue="half(3) gives 1, not 1.5", repro=test),
        sampling=Sampling(greedy=0, samples=5),
        checks=CheckSettings(sandbox=working_sandbox("bubblewrap").name),
    )
    assert (run.files.ranking[0].path, run.elements.ranking[0].element.name, run.plan.command) == (
        path,
        "half",
        command,
    )
    assert [(each.status, each.votes) for each in candidate_outcomes(run)] == [
        ("passed", 2),
        ("passed", 2),
        ("failed", 1),
        ("failed", 1),
        ("invalid", 0),
    ]
    git(folder, "apply", stdin=run.patch)
    assert f"return {right};" in (folder / path).read_text()
    by_hand = " && ".join([*run.plan.install, command])
    assert subprocess.run(by_hand, shell=True, cwd=folder, capture_output=True).returncode == 0
