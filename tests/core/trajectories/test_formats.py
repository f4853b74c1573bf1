import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.trajectories.assessment import assess
from core.trajectories.files import find_trajectories, read_trajectories
from core.trajectories.outcomes import ReportedOutcome, apply_outcomes
from core.trajectories.reference import LabelledRun
from core.trajectories.trajectory import Trajectory
from tests.support.repos import write_files
from tests.support.trajectories import SOUND, TEST, as_mini

VIEW = {"command": "view", "path": "/testbed/calc/ops.py"}
REPLACE = {"command": "str_replace", "path": "/testbed/calc/ops.py", "old_str": "n // 2", "new_str": "n / 2"}
CALLS = [("str_replace_editor", VIEW), ("str_replace_editor", REPLACE), ("execute_bash", {"command": TEST})]


def atif(calls=CALLS, version="1.6", **more):
    steps = [{"source": "user", "message": [{"type": "text", "text": "Fix it"}, {"type": "image"}]}]
    steps += [
        {
            "source": "agent",
            "message": "",
            "tool_calls": [{"tool_call_id": "c", "function_name": tool, "arguments": arguments}],
            "observation": {"results": [{"content": f"out{n}"}]},
        }
        for n, (tool, arguments) in enumerate([*calls, ("finish", {})])
    ]
    return {"schema_version": f"ATIF-v{version}", "agent": {"name": "a", "model_name": "m"}, "steps": steps} | more


def events(flat=False):
    """Returns an OpenHands event stream. A flat one has no ids, keeps arguments in the event, and calls skills."""
    actions = [("read", VIEW), ("edit", REPLACE), ("run", {"command": TEST})]
    if flat:
        skills = ["open_file('calc/ops.py')", "edit_file_by_replace('calc/ops.py', to_replace='a', new_content='b')"]
        actions[:2] = [("run_ipython", {"code": code}) for code in skills]
    stream = [{"action": "message", "source": "user", "args": {"content": "Fix it"}}]
    for n, (action, arguments) in enumerate(actions):
        if flat:
            stream.append({"action": action, **arguments})
            stream.append({"observation": action, "content": f"out{n}"})
        else:
            stream.append({"action": action, "id": n, "args": arguments})
            stream.append({"observation": action, "content": f"out{n}", "cause": n})
    return stream


def sdk_events():
    stream = [{"kind": "MessageEvent", "source": "user", "llm_message": {"content": [{"text": "Fix it"}]}}]
    for n, (tool, arguments) in enumerate(CALLS):
        observation = {"content": [{"text": f"out{n}"}]}
        stream.append({"kind": "ActionEvent", "tool_name": tool, "tool_call_id": f"c{n}", "action": arguments})
        stream.append({"kind": "ObservationEvent", "tool_call_id": f"c{n}", "observation": observation})
    return stream


def messages(calls=CALLS, **more):
    chat = [{"role": "user", "content": "Fix it"}]
    for n, (tool, arguments) in enumerate(calls):
        call = {"id": n + 1, "function": {"name": tool, "arguments": json.dumps(arguments)}}
        chat.append({"role": "assistant", "content": None, "tool_calls": [call]})
        chat.append({"role": "tool", "tool_call_id": n + 1, "content": f"OBSERVATION:\nout{n}"})
    return {"messages": chat} | more


def swe_agent(*actions):
    steps = [{"action": action, "observation": f"out{n}"} for n, action in enumerate([*actions, TEST])]
    return {"trajectory": [*steps, {"action": ""}], "history": [{"role": "user", "content": "Fix it"}], "info": {}}


def agentlens():
    tools = [
        ("read_file", {"filePath": "/calc/ops.py"}),
        ("replace_string_in_file", {"filePath": "/calc/ops.py", "newString": "b"}),
    ]
    states = {
        f"s{n}": {
            "step": n,
            "tool_used": tool,
            "intent_stage": "orchestration",
            "log_entry": {"args": args, "response_preview": f"out{n}"},
        }
        for n, (tool, args) in enumerate([*tools, ("run_in_terminal", {"command": TEST})])
    }
    return {"initial_state": "s", "states": {"s": {"step": -1}} | states, "metadata": {"task_description": "Fix it"}}


SAMPLES = {
    "ATIF 1.0": atif(version="1.0"),
    "ATIF 1.8": atif(version="1.8"),
    "OpenHands events": events(),
    "OpenHands output.jsonl": {"history": events()},
    "OpenHands resolver": {"history": events(flat=True)},
    "OpenHands SDK": sdk_events(),
    "chat": messages(),
    "mini 2": messages(
        [("bash", {"command": command}) for command in SOUND[1:]], trajectory_format="mini-swe-agent-1.1"
    ),
    "SWE-agent 0": swe_agent("open calc/ops.py 5\n", "edit 6:6\n    return n / 2  # it's\nend_of_edit"),
    "SWE-agent 1": swe_agent(
        "str_replace_editor view /testbed/calc/ops.py --view_range 1 9",
        "str_replace_editor str_replace /testbed/calc/ops.py --old_str 'it'\"'\"'s' --new_str 'b\n'",
    ),
    "AgentLens": agentlens(),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_one_run_reads_the_same_in_every_format(name):
    [run] = read_trajectories(json.dumps(SAMPLES[name]).encode(), "a.txt")
    labels = LabelledRun(run).labels
    assert [(label.stage, label.path) for label in labels] == [
        ("E", "calc/ops.py"),
        ("I", "calc/ops.py"),
        ("V", "tests/test_ops.py"),
    ]
    assert run.request == "Fix it"
    assert [step.output for step in run.steps] == ["out0", "out1", "out2"]


def test_an_answer_with_no_command_or_two_makes_no_step():
    data = json.loads(as_mini(SOUND))
    data["messages"][1]["content"] *= 2
    data["messages"][3]["content"] = "Let me think."
    assert LabelledRun(read_trajectories(json.dumps(data).encode(), "a")[0]).stages == "IV"


def test_atif_subagents_continuations_and_rewards_are_part_of_the_run(tmp_path):
    first = atif(CALLS[:1], subagent_trajectories=[atif(CALLS[1:2], trajectory_id="child")])
    first["steps"][1]["observation"]["results"][0]["subagent_trajectory_ref"] = [{"trajectory_id": "child"}]
    typed = {"source": "agent", "message": json.dumps({"commands": [{"keystrokes": f"{TEST}\n"}]})}
    second = atif() | {"steps": [typed | {"is_copied_context": True}, typed]}
    files = {"agent/trajectory.json": json.dumps(first), "agent/trajectory.cont-1.json": json.dumps(second)}
    [run] = find_trajectories([write_files(tmp_path / "trial", files | {"verifier/reward.txt": "0\n"})]).trajectories
    assert (LabelledRun(run).stages, run.passed) == ("EIV", False)


def test_a_folder_loads_around_its_bad_files_and_takes_its_outcomes(tmp_path):
    files = {f"sdk/events/event-{n:05}-x.json": json.dumps(event) for n, event in enumerate(sdk_events())}
    files |= {
        "sdk/base_state.json": json.dumps({"agent": {"llm": {"model": "sdk-model"}}}),
        "a/run.traj.json": as_mini(SOUND),
        "b/run.traj.json": as_mini(SOUND[1:]),
        "many.jsonl": "\n".join(json.dumps({"history": events(), "instance_id": f"acme__calc-{n}"}) for n in (7, 8)),
        "outcomes.csv": "File;Resolved;Model\na\\run.traj.json;Yes;first\nb/run.traj.json;FALSE;",
        "report.json": json.dumps({"resolved_ids": ["acme__calc-7"], "unresolved_ids": ["acme__calc-8"]}),
        "cut.json": as_mini(SOUND)[:-30],
        "other.json": '{"name": "x"}',
        "spoiled.json": json.dumps(atif() | {"steps": [{}]}),
    }
    found = find_trajectories([write_files(tmp_path / "runs", files)])
    assert [(run.name, run.model, run.passed) for run in found.with_outcomes()] == [
        ("runs/many.jsonl:1", "unknown", True),
        ("runs/many.jsonl:2", "unknown", False),
        ("runs/a/run.traj.json", "first", True),
        ("runs/b/run.traj.json", "some-model", False),
        ("runs/sdk", "sdk-model", None),
    ]
    causes = ["cut.json is cut off", "other.json is in no format", "spoiled.json looks like ATIF, but a field 'source'"]
    for cause, problem in zip(causes, found.problems, strict=True):
        assert cause in problem


def test_an_outcome_for_a_run_that_is_missing_is_not_given_to_another_models():
    runs = [Trajectory((), name="A/t1.traj", task="t1"), Trajectory((), name="B/t2.traj", task="t2")]
    outcomes = [
        ReportedOutcome(False, "A.run.json", task="t2"),
        ReportedOutcome(False, "all.csv", "A/t2.traj", model="A"),
    ]
    assert apply_outcomes(runs, outcomes) == runs
    assert apply_outcomes(runs, [ReportedOutcome(True, "B.run.json", task="t2")])[1].passed


def test_a_report_that_could_mean_either_of_two_runs_is_refused(tmp_path):
    files = {
        "a.json": as_mini(SOUND, "a"),
        "b.json": as_mini(SOUND, "b"),
        "r.json": '{"resolved_ids": ["acme__calc-1"]}',
    }
    found = find_trajectories([write_files(tmp_path / "runs", files)])
    assert [run.passed for run in found.with_outcomes()] == [None, None]
    assert "2 runs fit" in found.problems[0]
    (tmp_path / "runs" / "r.json").rename(tmp_path / "runs" / "b.run1.json")
    assert [run.passed for run in find_trajectories([tmp_path / "runs"]).with_outcomes()] == [None, True]


def keys_of(container):
    return st.sampled_from(list(container) if isinstance(container, dict) else range(len(container)))


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_spoiled_field_gives_a_run_that_can_be_scored_or_a_message(name, data):
    whole = json.loads(json.dumps(SAMPLES[name]))
    # Walk down to a random field, stopping at each level with a chance of one in five.
    holder = whole
    key = data.draw(keys_of(holder))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 4)):
        holder = holder[key]
        key = data.draw(keys_of(holder))
    holder[key] = data.draw(st.sampled_from([None, 7, "", "x", [], [None], {}, True]))
    try:
        runs = read_trajectories(json.dumps(whole).encode(), "a.json")
    except InputError as error:
        assert str(error).startswith("a.json")
    else:
        assert 0 <= assess(LabelledRun(runs[0])).signals["coherence"] <= 1
