import json
from itertools import combinations

import pytest

from core import InputError, PatchbayError
from core.bench.functions.figures import pass_at, study_figures
from core.bench.functions.problems import read_problems
from core.bench.functions.study import RULES, FunctionStudyJob, carry_out_study
from core.bench.functions.tasks import TASKS
from core.bench.projects import ProjectStudyJob, build_projects, figures, requirement_files
from core.jobs.running import run_here
from core.llm import ModelSettings
from core.runs import Settings
from core.sprints import Terms, actions
from core.sprints.agendas import TEAM
from core.validate import CheckSettings
from tests.support import sprints
from tests.support.agents import calling, in_turn, writing
from tests.support.endpoint import completion
from tests.support.repos import write_files

ROW = {
    "task_id": "Sign/0",
    "prompt": 'def sign(n):\n    """Minus one below zero, or else one."""\n',
    "entry_point": "sign",
    "canonical_solution": "    if n < 0:\n        return -1\n    return 1\n",
    "test": "def check(candidate):\n    assert [candidate(-77), candidate(77)] == [-1, 1]\n",
}
PROBLEMS = read_problems(json.dumps(ROW).encode(), "signs.jsonl")


MBPP = {
    "task_id": 7,
    "prompt": "Write a function to check for a sign.",
    "code": "import math\ndef check(n):\n  return math.copysign(1, n)",
    "test_imports": ["import math"],
    "test_list": ["assert check(2) == 1", "assert math.isclose(check(-77), -1)"],
}


def study(home, task, solver, model=None, samples=1, problems=PROBLEMS, **more):
    settings = Settings(model=model or ModelSettings(), checks=CheckSettings(sandbox="local"))
    rules = TEAM if solver == "sprints" else RULES
    job = FunctionStudyJob(
        settings=settings, workers=1, task=task, solver=solver, problems=problems, samples=samples, rules=rules, **more
    )
    return run_here(home, job.subject, job, carry_out_study)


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
        found = study_figures(study(home, "code", "one-shot", endpoint.settings(), samples=3))
        assert (found["pass_at"], found["tokens_per_task"]) == ({1: pytest.approx(1 / 3), 3: 1}, 1100)


def test_agents_never_see_the_hidden_tests_and_their_commands_are_counted(home, endpoint):
    write = "write", {"path": "solution.py", "content": ROW["prompt"] + ROW["canonical_solution"]}
    endpoint.respond = in_turn(calling(("run", {"command": "cat *"}), write, ("ls", {})), calling(("stop", {})))
    for _ in range(2):
        found = study_figures(study(home, "code", "agents", endpoint.settings()))
        assert (found["pass_at"], found["ended"]) == ({1: 1}, {"stop": 1})
        assert found["commands_per_task"] == {"run": 1, "write": 1, "(refused)": 1, "stop": 1}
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


def test_mbpp_shows_its_first_test_and_is_judged_by_all(home):
    [problem] = problems = read_problems(json.dumps(MBPP).encode(), "mbpp.jsonl")
    assert ("assert check(2) == 1" in problem.stub, "77" in problem.stub) == (True, False)
    assert [study(home, "code", solver, problems=problems)[0].verdict.passed for solver in ("reference", "empty")] == [
        True,
        False,
    ]


def test_sprints_are_judged_by_the_hidden_tests_and_not_by_their_own(home, endpoint):
    code = writing("solution.py", 'def solution(n):\n    """Twice."""\n    return 2 * n')
    work = [*sprints.coding(code), *sprints.REVIEWS, *sprints.checking(1, "solution", 4), *sprints.review()]
    endpoint.respond = in_turn(*map(completion, [*sprints.BACKLOG, *sprints.planning(1), *work, *sprints.DELIVERY]))
    found = study_figures(study(home, "code", "sprints", endpoint.settings(), terms=Terms(max_sprints=1)))
    assert (found["pass_at"], found["ended"], found["sprints_per_task"]) == ({1: 0}, {"max_steps": 1}, 1)


@pytest.mark.slow
def test_a_study_of_programs_counts_errors_and_takes_the_owners_ticks(home, endpoint, tmp_path):
    folder = write_files(tmp_path / "wanted", {"a.md": sprints.REQUIREMENTS, "b.TXT": "Anything", "README.md": "About"})
    said = [*sprints.BACKLOG, *sprints.sprint(1, "double", "2 * n", 4), *sprints.DELIVERY, "a", "b", "c"]
    endpoint.respond = in_turn(*map(completion, said))
    settings = Settings(model=endpoint.settings(), checks=CheckSettings(sandbox="local"))
    job = ProjectStudyJob(
        settings=settings, workers=1, requirements=requirement_files(folder), terms=Terms(max_sprints=1), team=TEAM
    )

    def built():
        return [*run_here(home, job.subject, job, build_projects).values()]

    assert [figures(built())[name] for name in ("executability", "to_tick_off", "errors", "sprints")] == [
        None,
        1,
        1,
        0.5,
    ]
    actions.tick(built()[0].conversation, [0])
    assert (figures(built())["executability"], len(endpoint.requests)) == (0.25, len(said))
