"""A person's answers about results rank the patches anew, and are kept."""

import re
import subprocess
import sys

import pytest

from core.check.start import given_branch
from core.errors import InputError
from core.issue_examples.statements import written_example
from core.runs import Sampling, Stage, actions, behaviour, candidate_outcomes
from core.runs.outcome import answer_tests_patch, run_differences
from core.runs.stages.tests import exclude_tests
from core.validate.behaviour import observer, questions
from core.validate.decision import propose_decision
from core.validate.feedback import failures_hint
from tests.support.checks import FIX, check_until, commit_on_branch
from tests.support.endpoint import completion, repairing
from tests.support.repos import CALC, commit, edit, git, write_files
from tests.support.runs import by_hand, calc_setup, run_until, work_off

ISSUE = "Halves are cut short\n\n```python\n>>> from calc.ops import half\n>>> half(3)\n1\n```\n"
EXACT = "n / 2"
ROUNDED_UP = "(n + 1) // 2"
ROUNDED_UP_TOO = "-(-n // 2)"
HOLLOW = "n >> 1"


def run_with(home, *expressions, issue=ISSUE):
    patches = [edit("calc/ops.py", "    return n // 2", f"    return {each}").encode() for each in expressions]
    setup = calc_setup(home, candidates=patches).but(issue=issue)
    return by_hand(run_until(home, Stage.TESTS, setup=setup))


def findings(run):
    return [outcome.finding for outcome in candidate_outcomes(run)]


def ranks(run):
    return propose_decision(run.patches, run.votes, run.trials).ranking


@pytest.fixture(autouse=True)
def _time_for_everything(monkeypatch):
    monkeypatch.setattr(observer, "MIN_SECONDS", 600)


@pytest.mark.slow
def test_alike_groups_pool_their_votes_until_an_answer_says_otherwise(home):
    run = run_with(home, EXACT, ROUNDED_UP, ROUNDED_UP_TOO, HOLLOW)
    assert findings(run) == ["unproven", "unproven", "unproven", "does_not_fix"]
    assert [(rank.candidate, rank.alike) for rank in ranks(run)] == [(2, ("C",)), (3, ("B",)), (1, ()), (4, ())]
    first, second = run_differences(run)
    assert (first.input, first.before, first.results) == ("half(3)", "1", {1: "1.5", 2: "2", 3: "2", 4: "1"})
    assert (second.input, second.before, second.results) == ("half(n=4)", "2", {1: "2.0", 2: "2", 3: "2"})

    question = behaviour.open_question(run, run.trials)
    assert [option.observation.result for option in question.options] == ["1.5", "2", "1"]
    run = behaviour.give_answer(run, questions.choosing(question.observed, question.options[0]))
    assert run.job is None
    assert findings(run) == ["fixes", "does_not_fix", "does_not_fix", "does_not_fix"]
    assert behaviour.open_question(run, run.trials) is None

    for answer, expected in [
        (questions.typing(question.observed, " 2 "), ["does_not_fix", "fixes", "fixes"]),
        (questions.accepting_either(question.observed), ["unproven"] * 3),
        (questions.rejecting_all(question), ["does_not_fix"] * 3),
        (questions.choosing(question.observed, question.options[2]), ["breaks"] * 3),
    ]:
        run = behaviour.give_answer(run, answer)
        assert findings(run)[:3] == expected
    run = behaviour.withdraw_answer(run, question.observed.key)
    assert findings(run)[:3] == ["unproven"] * 3
    with pytest.raises(InputError, match="Type the right result"):
        questions.typing(question.observed, " ")

    models = questions.choosing(question.observed, question.options[0]).but(author="model")
    run = behaviour.give_answer(run, models)
    assert findings(run)[:3] == ["unproven"] * 3
    assert ranks(run)[0].candidate == 1


@pytest.mark.slow
def test_an_edited_example_and_an_answer_outlast_another_run_of_the_tests(home):
    run = run_with(home, EXACT, ROUNDED_UP)
    example = written_example("from calc.ops import half\nhalf(7)\n", "python")
    run = work_off(behaviour.use_example(run, example))
    question = behaviour.open_question(run, run.trials)
    assert question.observed.text == "half(7)"
    run = behaviour.give_answer(run, questions.typing(question.observed, "3.5"))
    run = work_off(actions.ask_again(run, Stage.TESTS))
    assert run.trials.example == example
    assert findings(run) == ["fixes", "does_not_fix"]

    run = work_off(actions.ask_again(behaviour.drop_example(run), Stage.TESTS))
    assert (run.trials.example, findings(run)) == (None, ["unproven", "unproven"])
    run = work_off(behaviour.restore_example(run))
    assert run_differences(run)[0].input == "half(3)"


@pytest.mark.slow
def test_an_old_test_that_most_of_the_best_patches_break_is_a_question(home):
    run = run_with(home, HOLLOW, "str(n / 2)", "format(n / 2)", ROUNDED_UP)
    assert findings(run) == ["does_not_fix", "breaks", "breaks", "unproven"]
    assert ranks(run)[-1].candidate == 1
    question = behaviour.open_question(run, run.trials)
    assert (question.tests, question.groups) == (("tests/test_ops.py::test_half",), ("B", "C"))
    upheld = behaviour.give_answer(run, questions.upholding(question.tests[0]))
    assert behaviour.open_question(upheld, upheld.trials).observed.text == "half(3)"
    run = work_off(exclude_tests(upheld, question.tests))
    assert findings(run) == ["does_not_fix", "unproven", "unproven", "unproven"]


@pytest.mark.slow
def test_a_patch_that_still_passes_a_test_which_was_answered_to_be_wrong_does_not_fix_the_bug(home):
    run = run_with(home, "str(n / 2)", "format(n / 2)", ROUNDED_UP, issue="Halves should be texts.")
    question = behaviour.open_question(run, run.trials)
    answered = work_off(behaviour.call_outdated(run, question))
    assert findings(answered) == ["unproven", "unproven", "does_not_fix"]
    assert "answered to be wrong in 1 test: tests/test_ops.py::test_half" in answered.trials.verdict("C").reason
    assert "test_half asserts a wrong result" in failures_hint(answered.trials, answered.failed_candidates())
    [key] = answered.trials.given_answers
    assert findings(behaviour.withdraw_answer(answered, key)) == ["breaks", "breaks", "unproven"]


@pytest.mark.slow
def test_the_answers_become_a_test_that_only_the_right_patch_passes(home, tmp_path):
    issue = ISSUE.replace("1\n```", "1\n>>> print(half(5))\n2\n>>> rest = half(7)\n>>> half(None)\n```")
    run = run_with(home, "n / 2 if n else [][0]", ROUNDED_UP, issue=issue)
    for observed in run.trials.observed_inputs:
        if observed.changes:
            run = behaviour.give_answer(run, questions.choosing(observed, observed.result_of("A")))
    run = work_off(actions.approve(run, Stage.TESTS))
    assert run.decision.chosen == 1
    assert "half(3)\nmust give:\n1.5" in failures_hint(run.trials, run.failed_candidates())

    def output_of_test(name, patch):
        copy = write_files(tmp_path / name, CALC)
        git(copy, "apply", stdin=patch + answer_tests_patch(run))
        command = [sys.executable, "-m", "unittest", "discover", "-s", "tests", "-p", "test_answered_results.py"]
        return subprocess.run(command, cwd=copy, capture_output=True, text=True, check=False).stderr

    assert re.search(r"Ran 5 tests .*\s+OK", output_of_test("right", run.patch))
    assert "FAILED (failures=5)" in output_of_test("wrong", run.candidates[1].patch)


@pytest.mark.slow
def test_the_model_supplies_inputs_and_answers_but_never_a_finding(home, endpoint):
    def respond(request):
        prompt = request["messages"][0]["content"]
        if "Supply inputs only" in prompt:
            return completion("```python\nfrom calc.ops import half\nassert half(3) == 2  # expected: 2\n```")
        if "<results>" in prompt:
            number = re.search(r"### Result (\d)\n1\.5", prompt)
            return completion(f"**Answer:** {number[1] if number else 'either'}")
        return repairing(request)

    endpoint.respond = respond
    expressions = (ROUNDED_UP, ROUNDED_UP, EXACT)
    patches = [edit("calc/ops.py", "    return n // 2", f"    return {each}").encode() for each in expressions]
    setup = calc_setup(home, candidates=patches).but(issue="Halves are cut short. They should be exact.")
    sampling = Sampling(total=0, reproductions=0, model_compares=True)
    run = run_until(home, None, endpoint.settings(), setup, sampling=sampling)
    assert (run.trials.example.author, run.trials.example.script) == ("model", "from calc.ops import half\nhalf(3)\n")
    assert {answer.author for answer in run.trials.given_answers.values()} == {"model"}
    assert findings(run) == ["unproven"] * 3
    assert run.decision.chosen == 3
    assert answer_tests_patch(run) is None


@pytest.mark.slow
def test_a_check_that_has_used_up_its_time_compares_the_calls_only_on_request(home, tmp_path, monkeypatch):
    monkeypatch.setattr(observer, "SLOW_SUITE_SECONDS", 0)
    monkeypatch.setattr(observer, "SUITES_IN_A_CHECK", 1)
    commit(tmp_path / "calc", CALC)
    commit_on_branch(tmp_path / "calc", "fix", FIX)
    run = by_hand(check_until(home, tmp_path / "calc", [given_branch("fix")], Stage.TESTS))
    assert (run.trials.calls.groups, run.trials.calls.left_out_groups) == ((), ("A",))
    assert work_off(behaviour.compare_all_calls(run)).trials.calls.groups == ("A",)
