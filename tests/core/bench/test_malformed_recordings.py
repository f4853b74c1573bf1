"""The reader of recordings names the column that is wrong, and does not pass off a bug of its own as bad input."""

import pytest

from core import InputError
from core.bench.recordings import read_recordings
from tests.support.bench import jsonl


def read_row(**cells):
    row = {"instance_id": "acme__calc-1", "found_files": ["a.py"], **cells}
    return read_recordings([("output.jsonl", jsonl([row]))])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"found_files": [1]}, "found_files must be a list of paths"),
        ({"found_related_locs": 5}, "found_related_locs must be an object or a list"),
        ({"found_edit_locs": {"a.py": [None]}}, "entry in found_edit_locs must be a text or a list of texts"),
        ({"raw_output": [{"text": "x"}]}, "raw_output must be a text or a list of texts"),
        ({"traj": ["x"]}, "traj must be an object or a list of objects"),
        ({"file_traj": {"usage": 5}}, "usage in file_traj must be an object"),
        ({"traj": {"usage": {"prompt_tokens": "many"}}}, "prompt_tokens"),
    ],
)
def test_a_malformed_row_is_refused_with_its_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        read_row(**cells)


@pytest.mark.parametrize("bug", [TypeError, AttributeError, ValueError])
def test_a_bug_in_the_reader_does_not_pass_for_bad_input(bug, monkeypatch):
    def broken_storable(text):
        raise bug

    monkeypatch.setattr("core.bench.recordings.storable", broken_storable)
    with pytest.raises(bug) as raised:
        read_row()
    assert raised.type is bug
