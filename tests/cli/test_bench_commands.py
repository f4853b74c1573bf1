"""`patchbay bench` and `patchbay labels`, run as a user would run them."""

import json
import os
import subprocess
from hashlib import sha256

import pytest

from tests.support.bench import GOOD, USELESS, clones, jsonl, row
from tests.support.browser import BIN
from tests.support.interpreter import plain_python


@pytest.fixture
def patchbay(tmp_path):
    def run(*args, status=0, **env):
        done = subprocess.run(
            [BIN / "patchbay", *args], cwd=tmp_path, capture_output=True, text=True, env=os.environ | env
        )
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout

    return run


def test_run_evaluate_report_and_export(patchbay, tmp_path, endpoint):
    base = clones(tmp_path / "clones")
    (tmp_path / "calc.jsonl").write_bytes(jsonl([row(1, base), row(2, base), row(3, base, repo="acme/gone")]))
    theirs = {
        f"acme__calc-{n}": {"instance_id": f"acme__calc-{n}", "model_patch": patch}
        for n, patch in ((1, GOOD), (2, USELESS))
    }
    (tmp_path / "theirs.json").write_text(json.dumps(theirs))
    asking = ("--base-url", endpoint.url, "--model", "mine", "--samples", "2", "--tests", "none")
    ran = patchbay("bench", "run", "calc.jsonl", "--repos", "clones", *asking, "--json", status=1)
    assert [each["state"] for each in ran["instances"]] == ["done", "done", "failed"]

    patchbay("bench", "import", "calc", "--predictions", "theirs.json")
    graded = patchbay(
        "bench", "evaluate", "calc", "--repo", "calc", "--sandbox=local", "--python", plain_python(), "--json"
    )
    assert [(each["system"], each["resolved"], each["judged"]) for each in graded["systems"]] == [
        ("mine", 2, 2),
        ("theirs", 1, 2),
    ]
    report = patchbay("bench", "report", "calc", "--output", "tables", "--json")
    assert [each["count"] for each in report["figures"]["funnel"]] == [2] * 4
    assert "acme__calc-2" in (tmp_path / "tables" / "unique.csv").read_text()
    assert "50.0% (1 of 2)" in patchbay("bench", "report", "calc")
    assert (
        "It has: mine, theirs" in patchbay("bench", "evaluate", "calc", "--system", "no", "--json", status=2)["error"]
    )
    exported = [json.loads(line) for line in patchbay("bench", "export", "calc", "--system", "mine").splitlines()]
    assert [sorted(each) for each in exported] == [["instance_id", "model_name_or_path", "model_patch"]] * 2


def test_a_data_set_comes_from_the_hub_by_its_name(patchbay, endpoint, tmp_path):
    files = {
        "data/test-0.jsonl": jsonl([row(1)]),
        "data/test-1.jsonl": jsonl([row(2)]),
        "data/dev-0.jsonl": jsonl([row(3)]),
    }

    def hub(path):
        if path.startswith("/api/datasets/acme/calc/tree/"):
            return 200, [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in [*files, "test.py"]]
        name = path.partition("/resolve/main/")[2]
        if name in files:
            return 200, files[name], {"X_Repo_Commit": "a" * 40, "ETag": f'"{sha256(files[name]).hexdigest()}"'}
        return 404, {}, {"X_Error_Code": "RepoNotFound"}

    endpoint.respond = hub
    env = {
        "HF_ENDPOINT": f"http://{endpoint.address}",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }
    assert patchbay("bench", "import", "acme/calc", "--json", **env)["instances"] == ["acme__calc-1", "acme__calc-2"]
    assert patchbay("bench", "import", "acme/calc:dev", "--json", **env)["instances"] == ["acme__calc-3"]
    assert "neither a file nor" in patchbay("bench", "import", "acme/none", "--json", status=2, **env)["error"]


def test_labels_are_summarised_imported_compared_and_exported(patchbay, tmp_path):
    header = "Instance ID;Description Quality;Solution in description;Line location;Function location;File location\n"
    rows = ["x-1;Info in NL;No solution;None;None;None", "x-2;Info in NL;Exact patch;None;None;Keywords"]
    (tmp_path / "first.csv").write_text("Our labels\n\n" + header + "\n".join(rows))
    (tmp_path / "second.csv").write_text(header + "\n".join(rows).replace("Keywords", "None"))
    summary = patchbay("labels", "summary", "first.csv", "--json")
    assert (summary["total"], summary["lite_s"], summary["counts"]["line location"]) == (2, ["x-1"], {"None": 2})

    patchbay("labels", "agreement", status=1)
    for file in ("first.csv", "second.csv"):
        patchbay("labels", "import", file)
    stored = patchbay("labels", "agreement", "--json")
    assert [each["pairs"][0]["cohen"] for each in stored["dimensions"]] == [None, 1, None, None, 0]
    patchbay("labels", "export", "--output", "all.jsonl")
    assert patchbay("labels", "agreement", "all.jsonl", "--json") == stored
    assert patchbay("labels", "subset", "told", "--keep", "exact patch") == "x-2\n"
