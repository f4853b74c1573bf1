import json
import subprocess

from tests.support.browser import BIN
from tests.support.repos import write_files
from tests.support.trajectories import SOUND, TEST, as_mini

FILES = {
    "run.json": as_mini([*SOUND, TEST, TEST]),
    "passes/a.json": as_mini(SOUND, "a"),
    "passes/b.json": as_mini(["ls", *SOUND], "b"),
}


def score(folder, *args, status=0):
    done = subprocess.run(
        [BIN / "patchbay", "score", *args, "--json"], cwd=write_files(folder, FILES), capture_output=True
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_without_two_references_there_are_only_the_signals_that_need_none(tmp_path):
    result = score(tmp_path, "run.json", "--reference", "passes/a.json", "--reference", "run.json")
    assert ([step["stage"] for step in result["steps"]], result["score"]) == ([*"EEIVVV"], None)
    assert result["signals"] == {"structure": None, "coverage": None, "coherence": 0.8, "temporal": None}
    assert (result["waste"][0]["steps"], result["notes"]) == ([6], ["A run is left out of its own reference."])


def test_references_are_files_or_a_folder_and_the_outcome_sets_only_the_tier(tmp_path):
    passed = score(
        tmp_path, "run.json", "--reference", "passes/b.json", "--reference", "passes/a.json", "--outcome", "pass"
    )
    failed = score(tmp_path, "run.json", "--reference", "passes", "--outcome", "fail")
    assert (passed["score"], passed["tier"], failed["tier"]) == (failed["score"], "Ideal", "Partial-fail")


def test_a_file_that_is_cut_off_is_refused_with_that_cause(tmp_path):
    (tmp_path / "cut.json").write_text(FILES["run.json"][:500])
    assert "cut.json is cut off" in score(tmp_path, "cut.json", status=2)["error"]
