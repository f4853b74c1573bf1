"""A reader names the field that is wrong in a file, and does not pass off a bug of its own as bad input."""

import json

import pytest

from core import InputError
from core.trajectories.files import read_trajectories
from core.trajectories.formats import FORMATS


def atif(**turn):
    return {"schema_version": "ATIF-v1.6", "steps": [{"source": "agent", **turn}]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"schema_version": "ATIF-v1.6"}, "ATIF, but a field 'steps' is missing"),
        (atif(tool_calls=["ls"]), "'tool_calls' has the wrong type: it must be a list of objects"),
        (atif(metrics={"prompt_tokens": "many"}), "'prompt_tokens' has the wrong type: it must be a number"),
        ({"initial_state": "a", "states": {"a": {"step": None}}}, "AgentLens-Bench, but a field 'step' has the wrong"),
        ({"trajectory": [{}], "info": {}}, "SWE-agent, but a field 'action' is missing"),
        ([{"action": "run", "id": []}], "OpenHands events, but a field 'id' has the wrong type"),
        ([{"action": "run"}, 5], "OpenHands events, but its item 2 is not an object"),
        ([{"kind": "ActionEvent"}], "OpenHands SDK, but a field 'tool_name' is missing"),
        ([{"role": "assistant", "tool_calls": [{"function": "ls"}]}], "'function' has the wrong type"),
    ],
)
def test_a_malformed_run_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_trajectories(json.dumps(content).encode(), "run.json")


@pytest.mark.parametrize("bug", [KeyError, TypeError, AttributeError, ValueError])
def test_a_bug_in_a_reader_does_not_pass_for_bad_input(bug, monkeypatch):
    def broken_reader(data):
        raise bug

    monkeypatch.setitem(FORMATS, "ATIF", broken_reader)
    with pytest.raises(bug) as raised:
        read_trajectories(b"{}", "run.json")
    assert raised.type is bug
