"""This module runs each command that has `--json` on a tiny input, and describes the fields that it prints."""

import json
import shlex
from contextlib import chdir

from core import Home
from tests.promises.in_process import patchbay, succeed
from tests.support import bench, sprints
from tests.support.agents import FIX, in_turn, writing
from tests.support.endpoint import Endpoint, completion, repairing
from tests.support.interpreter import plain_python
from tests.support.repos import CALC, CALC_ISSUE, RIGHT, WRONG, commit, edit, write_files
from tests.support.trajectories import READ, SEARCH, SOUND, TEST, as_mini

LABEL_COLUMNS = "Instance ID;Description Quality;Solution in description;Line location;Function location;File location"
PROBLEM = {
    "task_id": "Sign/0",
    "prompt": 'def sign(n):\n    """Minus one below zero, or else one."""\n',
    "entry_point": "sign",
    "canonical_solution": "    return -1 if n < 0 else 1\n",
    "test": "def check(candidate):\n    assert [candidate(-7), candidate(7)] == [-1, 1]\n",
}
ONE_SPRINT = [*sprints.BACKLOG, *sprints.sprint(1, "double", "2 * n", 4), *sprints.DELIVERY]


def describe_json_output(folder):
    """Returns the exit status and the fields of each sample, by a name that starts with the sample's command."""
    with chdir(folder), Endpoint() as endpoint:
        samples = _Samples(folder, endpoint)
        samples.repair()
        samples.triage()
        samples.agents()
        samples.benchmark()
        samples.studies()
        samples.labels()
        samples.trajectories()
    return samples.described


class _Samples:
    def __init__(self, folder, endpoint):
        self.described = {}
        self._folder = folder
        self._endpoint = endpoint
        self._model = f"--base-url {endpoint.url} --model gpt-4o"
        self._tests = f"--sandbox local --python {shlex.quote(plain_python())}"
        commit(folder / "repo", CALC)
        self._write({"issue.md": CALC_ISSUE})
        # `doctor` has no flag for the sandbox, and its result must not depend on the machine.
        Home.default().write("settings.json", json.dumps({"checks": {"sandbox": "local"}}))

    def _write(self, files):
        write_files(self._folder, files)

    def _answer_with(self, *answers):
        self._endpoint.respond = in_turn(*map(completion, answers))

    def _sample(self, command, arguments, variant=""):
        finished = patchbay(*command.split(), *shlex.split(arguments), "--json")
        name = f"{command}, {variant}" if variant else command
        self.described[name] = {"status": finished.status, "fields": json_fields(finished.json)}
        return finished.json

    def repair(self):
        with_warning = edit("tests/test_ops.py", "    assert half(4) == 2", "    assert half(8) == 4")
        responses = [RIGHT, WRONG, "No idea.", with_warning]
        answers = [{"stage": "repair", "sample_index": i, "response": text} for i, text in enumerate(responses)]
        repro = "from calc.ops import half\n\n\ndef test_odd():\n    assert half(3) == 1.5\n"
        self._write({"answers.jsonl": bench.jsonl(answers), "test_odd.py": repro})
        run = self._sample("fix", f"repo --issue issue.md --answers answers.jsonl --repro test_odd.py {self._tests}")
        self._sample("fix", "nowhere --issue issue.md", "refused")
        self._sample("demo", "--sandbox local --stop-at votes")
        self._sample("replay", f"{run['run']} --sandbox local")
        succeed("export", run["run"], "--output", "run.patchbay")
        self._sample("import", "run.patchbay")
        self._sample("doctor", self._model)

    def triage(self):
        traceback = 'Traceback (most recent call last):\n  File "calc/ops.py", line 6, in half\nTypeError: no\n'
        same_issue = "half gives the wrong result for odd numbers;half(3) gives 1, and I expect 1.5"
        self._write(
            {
                "traceback.txt": traceback,
                "imports.diff": edit("tests/test_ops.py", "from calc.ops import add, half", "import calc"),
                "issues.csv": f"Number;Title;Body\n4;{same_issue}\n5;{same_issue}\n6;add is slow;Very slow\n",
            }
        )
        self._sample("locate", "repo --issue issue.md")
        self._sample("graph", "repo --changed calc/ops.py --patch imports.diff --traceback traceback.txt")
        self._sample("inbox", "repo issues.csv")

    def agents(self):
        self._answer_with(FIX, "/stop")
        self._sample("agent", f"repo --goal Divide {self._model} {self._tests}")
        self._write({"wanted/numbers.md": sprints.REQUIREMENTS})
        (self._folder / "new").mkdir()
        self._answer_with(*ONE_SPRINT)
        self._sample("sprint", f"new --requirements wanted/numbers.md --max-sprints 1 {self._model} {self._tests}")

    def benchmark(self):
        base = bench.clones(self._folder / "clones")
        theirs = {"instance_id": "acme__calc-1", "model_name_or_path": "theirs", "model_patch": bench.USELESS}
        self._write(
            {
                "calc.jsonl": bench.jsonl([bench.row(1, base), bench.row(2, base)]),
                "theirs.jsonl": bench.jsonl([theirs]),
                "report.json": json.dumps({"resolved_ids": [], "unresolved_ids": ["acme__calc-1"]}),
            }
        )
        self._endpoint.respond = repairing
        self._sample("bench import", "calc.jsonl --repos clones --predictions theirs.jsonl")
        self._sample("bench run", f"calc --limit 1 --samples 1 --tests none --grade {self._model} {self._tests}")
        self._sample("bench evaluate", f"calc --system theirs --limit 1 {self._tests}")
        self._sample("bench evaluate", "calc --system theirs --harness-report report.json", "from a harness's report")
        self._sample("bench report", "calc")

    def studies(self):
        self._write({"problems.jsonl": bench.jsonl([PROBLEM])})
        arguments = f"problems.jsonl --sandbox local {self._model}"
        self._answer_with(writing("solution.py", PROBLEM["prompt"] + PROBLEM["canonical_solution"]), "/stop")
        self._sample("bench codegen", arguments)
        self._answer_with(*ONE_SPRINT)
        self._sample("bench codegen", f"{arguments} --solver sprints --max-sprints 1", "in sprints")
        self._answer_with("from solution import sign\ndef test_it():\n    assert sign(2) == 1")
        self._sample("bench testgen", f"{arguments} --solver one-shot")
        self._answer_with(*ONE_SPRINT)
        self._sample("bench projects", f"wanted --max-sprints 1 {self._model} {self._tests}")

    def labels(self):
        rows = [
            "acme__calc-1;Info in NL;No solution;None;None;None",
            "acme__calc-2;Info in NL;Exact patch;None;None;Keywords",
        ]
        table = "\n".join([LABEL_COLUMNS, *rows])
        self._write({"first.csv": table, "second.csv": table.replace("Keywords", "None")})
        self._sample("labels summary", "first.csv")
        self._sample("labels import", "first.csv")
        self._sample("labels suggestions", "calc")
        succeed("labels", "import", "second.csv")
        self._sample("labels agreement", "")
        self._sample("labels subset", "told --keep 'exact patch'")

    def trajectories(self):
        self._write(
            {
                "runs/wasteful.json": as_mini([*SOUND, TEST, TEST]),
                "runs/astray.json": as_mini([SEARCH, READ, READ, "sed -i 's|a|b|' other.py"]),
                "passes/a.json": as_mini(SOUND, "a"),
                "passes/b.json": as_mini(["ls", *SOUND], "b"),
            }
        )
        self._sample("score", "runs/wasteful.json --reference passes --outcome pass")
        self._sample("score", "runs --reference passes --outcome pass", "of several runs")


def json_fields(document):
    """Returns the JSON types at each path. `{"a": [1, null]}` gives `{"a": "array", "a[]": "null or number"}`."""
    types = {}
    pending = list(document.items())
    while pending:
        path, value = pending.pop()
        types.setdefault(path, set()).add(_json_type(value))
        if isinstance(value, dict):
            pending += [(f"{path}.{key}", item) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(f"{path}[]", item) for item in value]
    return {path: " or ".join(sorted(types[path])) for path in sorted(types)}


def _json_type(value):
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
    return "null" if value is None else names[type(value)]


def json_breaks(released, today):
    """Returns a sentence for each changed exit status, and for each field that is gone or has another type."""
    breaks = []
    for name, old in released.items():
        new = today[name]
        if new["status"] != old["status"]:
            breaks.append(f"{name}: the exit status is {new['status']} instead of {old['status']}.")
        for path, old_types in old["fields"].items():
            new_types = new["fields"].get(path)
            if new_types is None:
                breaks.append(f"{name}: {path} is gone.")
            elif old_types != "null" and new_types not in (old_types, old_types.replace("null or ", "")):
                breaks.append(f"{name}: {path} is {new_types} instead of {old_types}.")
    return breaks
