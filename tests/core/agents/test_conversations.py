import json

import pytest

from core import InputError
from core.agents import actions, handover, open_conversation
from core.agents.listing import list_conversations
from core.agents.rules import DEFAULT_RULES
from core.examples import example_conversation
from core.llm import ModelSettings
from core.llm.model import estimate_tokens
from core.runs import Stage, candidate_outcomes
from core.runs.actions import approve
from core.runs.conflicts import Conflict
from core.runs.listing import list_runs
from core.trajectories.own_conversations import conversation_as_atif, trajectory_of_conversation
from core.trajectories.reference import LabelledRun
from core.validate.settings import Repro
from tests.support.agents import FIX, calling, carry_on, converse_on, in_turn, outcomes, results, writing
from tests.support.endpoint import completion, refusal
from tests.support.repos import CALC, WRONG, write_files
from tests.support.runs import calc_setup, run_until, work_off
from tests.support.waiting import eventually

ASKING = "commands: {write: ask}"


def test_tool_calls_run_and_their_results_and_refusals_go_back(home, endpoint):
    endpoint.respond = in_turn(
        calling(("cat", {"path": "calc/ops.py"}), ("push", {"branch": "x"}), ("write", '{"path": '), text="Looking."),
        calling(("write", {"path": "a.txt", "content": "a"}), ("stop", {"summary": "Done"})),
    )
    conversation = converse_on(home, model=endpoint.settings())
    assert (conversation.standing, conversation.transcript.ending.words) == ("stop", "Done")
    assert (conversation.snapshot.read("a.txt"), conversation.ledger.spent().tokens) == (b"a", 2200)
    first, second = endpoint.requests
    offered = [tool["function"]["name"] for tool in first["tools"]]
    assert "write" in offered and "push" not in offered
    asked, read, denied, torn = second["messages"][2:]
    assert [call["id"] for call in asked["tool_calls"]] == [each["tool_call_id"] for each in (read, denied, torn)]
    assert "def half" in read["content"] and "deny you push" in denied["content"] and "JSON" in torn["content"]


@pytest.mark.parametrize("first", [refusal(400, "small does not support tools"), completion("Hello!")])
def test_a_model_without_tools_is_taught_the_commands_as_text(home, endpoint, first):
    endpoint.respond = in_turn(first, completion(f"Easy.\n{FIX}"), completion("/stop"))
    conversation = converse_on(home, model=endpoint.settings())
    assert outcomes(conversation) == [("edit", "done"), ("stop", "done")]
    assert ["/edit PATH" in each["messages"][0]["content"] for each in endpoint.requests] == [False, True, True]


def test_agents_have_their_own_models_and_see_each_others_work(home, endpoint):
    rules = "agents: [{name: a, persona: Be bold.}, {name: b, model: gpt-4o-mini, commands: [stop]}]"
    endpoint.respond = in_turn(calling(("cat", {"path": "calc/ops.py"})), calling(("stop", {})))
    converse_on(home, model=endpoint.settings(), rules=rules)
    first, second = endpoint.requests
    assert (first["model"], second["model"], len(second["tools"])) == ("gpt-4o", "gpt-4o-mini", 1)
    assert first["messages"][0]["content"].startswith("Be bold.")
    assert "[a]\n/cat calc/ops.py\n→ 1|def add" in second["messages"][-1]["content"]


def test_it_ends_at_each_limit_and_can_go_on(home, endpoint):
    limited = converse_on(home, "/ls", "/ls calc", "/stop", rules="limits: {steps: 2}")
    assert (limited.standing, carry_on(actions.go_on(limited)).standing) == ("max_steps", "stop")
    circling = converse_on(home, *["/ls", "/ls calc"] * 9)
    assert (circling.standing, len(circling.transcript.turns)) == ("stalled", 5)
    assert converse_on(home, *["/status", FIX, "/status", writing("a", "a"), "/status", "/stop"]).standing == "stop"

    endpoint.respond = lambda request: calling(("find", {"pattern": str(len(endpoint.requests))}))
    spent = converse_on(home, model=endpoint.settings(answer_tokens=100), rules="limits: {cost: 0.02}")
    assert spent.standing == "budget" and 0 < spent.ledger.spent().cost <= 0.02


def test_stop_waits_for_the_failure_before_it_to_be_read(home):
    assert outcomes(converse_on(home, "/run false\n/stop", "/stop")) == [
        ("run", "failed"),
        ("stop", "refused"),
        ("stop", "done"),
    ]


def test_a_long_conversation_keeps_its_goal_its_remarks_and_its_end(home, endpoint, tmp_path):
    folder = write_files(tmp_path / "p", {f"{n}.txt": f"file {n}\n" * 200 for n in range(30)})
    endpoint.respond = lambda request: calling(("cat", {"path": f"{len(endpoint.requests)}.txt"}))
    model = endpoint.settings(context_tokens=3000, answer_tokens=200)
    conversation = converse_on(home, model=model, folder=folder, rules="commands: [cat]\nlimits: {steps: 12}")
    carry_on(actions.remark(conversation, "Mind the gap"))
    messages = endpoint.requests[-1]["messages"]
    text = "\n".join(message["content"] for message in messages)
    assert all(part in text for part in ("Make half exact", "Mind the gap", "left out here", "200|file 23"))
    assert estimate_tokens(text) < 2800
    assert sum(message["role"] == "tool" for message in messages) == sum(
        "tool_calls" in message for message in messages
    )


def test_a_prompt_that_the_server_finds_too_long_is_cut(home, endpoint, tmp_path):
    folder = write_files(tmp_path / "p", {"a.txt": "some words\n" * 900})
    too_long = refusal(400, "maximum context length exceeded")
    endpoint.respond = in_turn(calling(("cat", {"path": "a.txt"})), too_long, calling(("stop", {})))
    assert converse_on(home, model=endpoint.settings(), folder=folder).standing == "stop"
    assert len(json.dumps(endpoint.requests[2])) < 0.7 * len(json.dumps(endpoint.requests[1]))


def test_a_waiting_command_is_approved_edited_or_denied(home):
    conversation = converse_on(home, "\n".join(writing(name, "x") for name in "abc"), "/stop", rules=ASKING)
    assert (conversation.standing, conversation.patch, list_conversations(home)[0].standing) == (
        "approval",
        None,
        "approval",
    )
    stale, conversation = conversation, carry_on(actions.approve(conversation))
    with pytest.raises(Conflict):
        actions.approve(stale)
    with pytest.raises(InputError, match="one /write"):
        actions.approve(conversation, "/run rm -r .")
    conversation = carry_on(actions.approve(conversation, writing("better", "y")))
    conversation = carry_on(actions.deny(conversation, "Enough."))
    assert (conversation.standing, conversation.start.changed(conversation.snapshot)) == ("stop", ["a", "better"])
    [(request, _)] = conversation.ledger.exchanges([conversation.transcript.turns[-1].reply.answer])
    assert "The user changed it to:\n/write better" in request.prompt and "denied this. Enough." in request.prompt
    assert list_runs(home) == []


def test_unattended_nothing_waits(home):
    conversation = converse_on(home, writing("a", "x"), "/ask Which?", "/stop", rules=ASKING, attended=False)
    assert (outcomes(conversation)[0], conversation.standing, conversation.patch) == (
        ("write", "refused"),
        "stop",
        None,
    )


def test_a_question_is_answered_and_a_remark_drops_what_waits(home):
    conversation = converse_on(home, "/ask Round it?", writing("a", "x"), "/stop", rules=ASKING)
    conversation = carry_on(actions.answer(conversation, "No"))
    conversation = carry_on(actions.remark(conversation, "Leave it"))
    assert (results(conversation)[0].output, conversation.standing, conversation.patch) == ("No", "stop", None)


def test_new_rules_hold_for_the_command_that_waits(home):
    conversation = converse_on(home, writing("a", "x"), "/stop", rules=ASKING)
    assert outcomes(carry_on(actions.change_rules(conversation, "writable: [b]")))[0] == ("write", "refused")


def test_a_rewind_brings_back_the_files_loses_nothing_and_asks_anew(home, endpoint):
    said = [writing("a", "1"), f"{writing('b', '2')}\n/commit Both", "/stop", writing("c", "3"), "/stop"]
    endpoint.respond = in_turn(*map(completion, said))
    first = converse_on(home, model=endpoint.settings(tool_calls=False))
    back = actions.rewind(first, first.path[2].id)
    assert (back.standing, back.start.changed(back.snapshot), back.transcript.state.commits) == ("cancelled", ["a"], ())
    second = carry_on(actions.go_on(back))
    assert second.start.changed(second.snapshot) == ["a", "c"]
    assert actions.rewind(second, second.left_branches[0].id).patch == first.patch


def test_an_answer_that_arrives_during_a_pause_is_not_paid_for_again(home, endpoint):
    def pausing(request):
        actions.pause(open_conversation(home, list_conversations(home)[0].id))
        return completion("/stop")

    endpoint.respond = pausing
    paused = converse_on(home, model=endpoint.settings())
    assert (paused.standing, len(paused.path)) == ("cancelled", 1)
    eventually(lambda: paused.ledger.spent().tokens)
    assert (carry_on(actions.go_on(paused)).standing, len(endpoint.requests)) == ("stop", 1)


def test_a_chat_window_can_be_the_model(home):
    conversation = converse_on(home, model=ModelSettings(kind="paste"))
    assert "/write PATH" in conversation.job.awaited.request.prompt
    assert carry_on(actions.paste_answer(conversation, f"{FIX}\n/stop")).standing == "stop"


@pytest.mark.slow
def test_the_example_mends_two_faults_and_exports_with_its_stages(home):
    brief, settings, rules = example_conversation()
    conversation = carry_on(actions.start_conversation(home, brief, settings, rules))
    conversation = carry_on(actions.approve(conversation))
    tests = [result.output.splitlines()[0] for result in results(conversation) if result.call.name == "test"]
    assert [test.endswith(" 0 failed.") for test in tests] == [False, True, True, True]
    assert "('cy', 'bo', 0)" in next(result.output for result in results(conversation) if result.call.name == "run")
    assert conversation.standing == "stop"
    assert LabelledRun(trajectory_of_conversation(conversation)).stages.startswith("EEI")
    sources = [step["source"] for step in json.loads(conversation_as_atif(conversation))["steps"]]
    assert (sources.count("agent"), sources.count("user")) == (10, 2)


@pytest.mark.slow
def test_a_stuck_run_gets_the_agents_diff_as_a_candidate_that_is_tested(home, endpoint):
    repro = Repro(name="repro.py", content=b"from calc.ops import half\nassert half(3) == 1.5\n")
    run = run_until(home, Stage.DECISION, setup=calc_setup(home, candidates=[WRONG.encode()], repro=repro))
    cheat = writing("tests/test_reproduction_of_issue.py", "pass")
    endpoint.respond = in_turn(completion(f"{cheat}\n{FIX}"), completion("/stop"))
    conversation = carry_on(handover.hand_over(run, DEFAULT_RULES, endpoint.settings(), "Use true division"))
    goal = endpoint.requests[0]["messages"][1]["content"]
    assert all(
        part in goal for part in ("half(3) gives 1", "calc/ops.py:", "+    return 1.5", "test_half", "true division")
    )
    assert outcomes(conversation)[0] == ("write", "refused")

    run = work_off(approve(run.reloaded(), Stage.PATCHES))
    assert [each.status for each in candidate_outcomes(run)] == ["failed", "passed"]
    assert (run.patch, handover.returned_as(conversation).number) == (conversation.patch, 2)
    assert run.snapshot.read("calc/ops.py").decode() == CALC["calc/ops.py"]
