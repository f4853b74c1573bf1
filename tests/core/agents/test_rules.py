import pytest

from core import InputError
from core.agents.rules import PRESETS, read_rules, with_limits
from core.agents.schedulers import SCHEDULERS
from core.agents.steps import CommandCall, CommandResult, Reply, Turn, WorkCopyState


def rights(text, *commands, agent=0):
    rules = read_rules(text)
    return [rules.right(rules.agents[agent], command) for command in commands]


def test_the_presets_grant_what_they_say():
    assert rights(PRESETS["Developer"], "cat", "write", "test", "merge", "push") == ["allow"] * 3 + ["ask", "deny"]
    assert rights(PRESETS["Developer and reviewer"], "write", "stop", "push") == ["allow", "deny", "deny"]
    assert rights(PRESETS["Developer and reviewer"], "write", "stop", agent=1) == ["deny", "allow"]
    rules = read_rules(PRESETS["Test writer"])
    paths = "tests/a/data.json", "pkg/test_a.py", "a.test.ts", "pkg/a.py", "latest/a.py"
    assert [rules.may_write(rules.agents[0], path) for path in paths] == [True, True, True, False, False]


def test_the_stricter_rule_wins_and_a_name_beats_its_group():
    text = "commands: {editing: ask, delete: deny}\nagents:\n- {name: a, commands: {all: allow, run: ask, edit: deny}}"
    assert rights(text, "write", "delete", "run", "edit", "cat") == ["ask", "deny", "ask", "deny", "allow"]
    assert rights("commands: [cat, stop]", "cat", "ls", "commit") == ["allow", "deny", "deny"]
    assert rights("git: [status]", "status", "commit", "cat") == ["allow", "deny", "allow"]
    assert rights("commands: reading, stop", "cat", "write", "stop") == ["allow", "deny", "allow"]


@pytest.mark.parametrize("protected", ["tests", "tests/", "./tests", "tests/*", "/tests/**"])
def test_a_folder_is_protected_however_it_is_written(protected):
    rules = read_rules(f"writable: ['*.py', '!{protected}', tests/new.py]")
    paths = "a.py", "tests/a.py", "tests/unit/a.py", "tests/new.py"
    assert [rules.may_write(rules.agents[0], path) for path in paths] == [True, False, False, True]


def test_push_needs_its_own_name_and_never_goes_without_asking():
    assert rights("commands: {all: allow, git: allow}", "push") == ["deny"]
    assert rights("git: {push: allow}", "push") == ["ask"]


def test_rules_as_people_type_them_are_the_same():
    typed = "Scheduler: Token-Based\r\nWritable: ./src/, tests/\r\nGit:\r\n  Git Commit: No\r\n"
    typed += "Limits:\r\n  Steps: 5\r\n  cost:\r\n"
    clean = "scheduler: token\nwritable: [/src/, tests/]\ngit: {commit: deny}\nlimits: {steps: 5}"
    assert read_rules(typed) == read_rules(clean)
    nothing = read_rules("writable:")
    assert not nothing.may_write(nothing.agents[0], "a.py")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agents:\n  - name: a\n  - name: b\n    commands:\n      wrte: allow", "line 5: there is no command “wrte”"),
        ("turn: 1\ncommands:\n  run: maybe", "line 3: run: it must be allow, ask or deny"),
        ("limits:\n  steps: 5\n  step: 4", "line 3: there is no setting “step”"),
        ("limits:\n  steps: many", "line 2: steps: input should be a valid integer"),
        ("turn: 1\nagents:\n  - persona: x", "line 3: “name” is missing"),
        ("turn: 1\nagents:\n  - name: a\n  - name: A", "line 2: two agents are named a"),
        ("turn: 1\nscheduler: random", "line 2: scheduler: input should be 'round_robin'"),
        ("agents:\n\t- name: a", "line 2: this is not valid YAML"),
        ("turn: 1\nturn: 2", "line 2: “turn” is there twice"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_rules(text)


def test_a_limit_from_outside_replaces_just_its_own():
    text = "Limits: {steps: 5, tokens: 70}\ngit: {commit: ask}"
    assert read_rules(with_limits(text, steps=2, cost=None)) == read_rules(text.replace("5", "2"))


def speakers(scheduler, *commands):
    """Returns the agents that a scheduler picks, as one letter each, if they give these commands one after another.

    A command is its name and perhaps an addressee, as in "talk a".
    """
    agents = "agents: [{name: a, priority: 1}, {name: b, priority: 3}, {name: c, priority: 2}]"
    rules = read_rules(f"turn: 2\n{agents}")
    turns = []
    for command in commands:
        name, _, addressee = command.partition(" ")
        call = CommandCall(name=name, arguments={"to": addressee})
        new_state = WorkCopyState(tree="new") if name == "write" else None
        result = CommandResult(call=call, outcome="done", output="", state=new_state)
        agent = SCHEDULERS[scheduler](rules, turns)
        turns.append(Turn(Reply(agent=agent.name), tree="", results=[result]))
    return "".join(turn.reply.agent for turn in turns)


def test_each_scheduler_gives_the_turn_in_its_own_way():
    assert speakers("round_robin", *["ls"] * 7) == "aabbcca"
    assert speakers("token", "ls", "ls", "talk", "ls", "talk a", "talk c", "talk", "ls") == "aaabbaca"
    assert speakers("priority", "ls", "talk", "talk", "write", "talk", "talk b", "ls") == "bbcabcb"
