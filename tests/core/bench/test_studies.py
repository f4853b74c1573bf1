import json
from itertools import combinations

import pytest

from core import InputError, PatchbayError
from core.bench.functions.figures import pass_at, summary
from core.bench.functions.problems import read_problems
from core.bench.functions.study import RULES, Study
from core.bench.functions.tasks import TASKS
from core.llm import ModelSettings
from core.runs import Settings
from core.validate import CheckSettings
from tests.support.agents import calling, in_turn
from tests.support.endpoint import completion

ROW = {
    "task_id": "Sign/0",
    "prompt": 'def sign(n):\n    """Minus one below zero, or else one."""\n',
    "entry_point": "sign",
    "canonical_solution": "    if n < 0:\n        return -1\n    return 1\n",
    "test": "def check(candidate):\n    assert [candidate(-77), candidate(77)] == [-1, 1]\n",
}
PROBLEMS = read_problems(json.dumps(ROW).encode(), "signs.jsonl")


def study(home, task, solver, model=None, samples=1):
    settings = Settings(model=model or ModelSettings(), checks=CheckSettings(sandbox="local"))
    return Study(home, TASKS[task], solver, settings, RULES).carry_out(PROBLEMS, samples, 1)


def test_pass_at_k_is_the_mean_over_all_draws():
    for passing in range(7):
        draws = [min(draw) < passing for draw in combinations(range(6), 3)]
        assert pass_at(3, 6, passing) == pytest.approx(sum(draws) / len(draws))


@pytest.mark.parametrize("task", TASKS)
def test_the_reference_passes_and_nothing_fails(home, task):
    assert [study(home, task, solver)[0].verdict.passed for solver in ("reference", "empty")] == [True, False]


def test_single_answers_are_judged_and_paid_for_once(home, endpoint):
    answers = (
        "```python\ndef sign(n):\n    return -1 if n < 0 else 1\n```",
        "    return 1",
        "    import os; os._exit(0)",
    )
    endpoint.respond = in_turn(*map(completion, answers))
    for _ in range(2):
        figures = summary(study(home, "code", "one-shot", endpoint.settings(), samples=3))
        assert (figures["pass_at"], figures["tokens_per_task"]) == ({1: pytest.approx(1 / 3), 3: 1}, 1100)


def test_agents_never_see_the_hidden_tests_and_their_commands_are_counted(home, endpoint):
    write = "write", {"path": "solution.py", "content": ROW["prompt"] + ROW["canonical_solution"]}
    endpoint.respond = in_turn(calling(("run", {"command": "cat *"}), write, ("ls", {})), calling(("stop", {})))
    for _ in range(2):
        figures = summary(study(home, "code", "agents", endpoint.settings()))
        assert (figures["pass_at"], figures["ended"]) == ({1: 1}, {"stop": 1})
        assert figures["commands_per_task"] == {"run": 1, "write": 1, "(refused)": 1, "stop": 1}
    assert "77" not in json.dumps(endpoint.requests)


def test_written_tests_must_pass_and_call_the_real_function(home, endpoint):
    test = "def test_it():\n    assert sign(2) == {}"
    real = "from solution import sign\n"
    endpoint.respond = in_turn(
        *map(completion, [real + test.format(1), real + test.format(0), "sign = abs\n" + test.format(2)])
    )
    verdicts = [each.verdict for each in study(home, "tests", "one-shot", endpoint.settings(), samples=3)]
    assert [(each.passed, each.tests_pass, each.calls) for each in verdicts] == [
        (True, True, True),
        (False, False, True),
        (False, True, False),
    ]
    assert verdicts[0].coverage == pytest.approx(2 / 3)


def test_a_file_of_other_fields_is_refused():
    with pytest.raises(InputError, match="problem 1 has no entry_point"):
        read_problems(b'{"task_id": 2, "prompt": "Write it"}', "other.jsonl")


def test_a_study_stops_at_its_total_and_goes_on_under_a_larger_one(home, endpoint):
    endpoint.respond = in_turn(calling(("stop", {})))
    with pytest.raises(PatchbayError, match="total budget"):
        study(home, "code", "agents", endpoint.settings(max_cost=0.001))
    assert study(home, "code", "agents", endpoint.settings())[0].ended == "stop"
