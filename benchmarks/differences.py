"""This benchmark measures how often a right patch is picked, with the issue's example, the calls and two questions.

Only the simulated maintainer sees the gold patch. It answers as that patch behaves.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.data import BenchmarkData, Row
from benchmarks.differences_report import Measurement, print_figures, print_instance
from benchmarks.examples import half_of
from core import Home, PatchbayError
from core.bench.dataset_environments import DatasetEnvironments
from core.bench.gold_differences import GOLD, GoldComparison, compare_with_gold
from core.bench.grading import apply_patch
from core.bench.instances import InstanceProblem
from core.environments.build import prepare_environment
from core.issue_examples.reading import example_from_issue
from core.issues.issue import issue_text
from core.repair.candidates import Candidate, build_candidate
from core.repair.patches import Patches
from core.repair.votes import propose_votes
from core.repo.paths import is_python_test_module
from core.repo.snapshot import Snapshot
from core.validate.behaviour import questions
from core.validate.behaviour.questions import ResultQuestion
from core.validate.behaviour.records import Answer
from core.validate.commands import command_for_files
from core.validate.decision import ranked_groups
from core.validate.runner import Runner, RunnerRequest, open_runner
from core.validate.scheduler import TrialScheduler
from core.validate.selection import nearest_files
from core.validate.settings import CheckSettings
from core.validate.trial import Break, Trial
from core.validate.verdicts import Trials
from sandbox import Limits, choose_sandbox

QUESTIONS = 2
TEST_FILES = 2
SECONDS_PER_FILE = 10
SECONDS_FOR_CALLS = 60.0
"""Calls get a share of the suite's time. This stands in for that share where a few files stand in for the suite."""
LIMITS = Limits(seconds=300)


class InstanceRun:
    """An InstanceRun takes one instance's candidates through the Tests stage, as a run does."""

    def __init__(self, instance: Row, snapshot: Snapshot, patches: Patches, runner: Runner) -> None:
        self.issue = issue_text(instance["problem_statement"])
        self.snapshot = snapshot
        self.runner = runner
        self.patches = patches
        self.seconds_for_calls: float | None = None
        self.votes = propose_votes(snapshot, patches.candidates)
        self.groups = {
            group.label: patches.candidate(group.representative).patched(snapshot) for group in self.votes.groups
        }
        self.ranking = partial(ranked_groups, patches, self.votes)
        self.gold = apply_patch(snapshot, instance["patch"].encode())

    def files_for_the_suite(self, command: str) -> list[str]:
        """Returns the test files that stand in for the suite: the nearest, and those to which a patch adds a test."""
        edited = {path for patched in self.groups.values() for path in self.snapshot.changed(patched)}
        edited_tests = [path for path in edited if path in self.snapshot.entries and is_python_test_module(path)]
        return sorted(
            {*self._nearest_files(command), *(path for path in edited_tests if self._is_quick(path, command))}
        )

    def _nearest_files(self, command: str) -> list[str]:
        counts = Counter(file for patched in self.groups.values() for file in nearest_files(self.snapshot, patched))
        nearest = [file for file, _ in counts.most_common()]
        quick = (file for file in nearest if self._is_quick(file, command))
        return list(islice(quick, TEST_FILES)) or nearest[:1]

    def _is_quick(self, file: str, command: str) -> bool:
        request = RunnerRequest(command=command_for_files(self.snapshot, command, [file]), seconds=SECONDS_PER_FILE)
        return not self.runner.run(self.snapshot, request).problem

    def settle(self, trials: Trials, *, compares_calls: bool) -> Trials:
        scheduler = TrialScheduler(
            self.snapshot,
            self.groups,
            self.runner,
            trials,
            self.ranking,
            issue_text=self.issue,
            compares_calls=compares_calls,
            min_seconds_for_calls=self.seconds_for_calls,
        )
        return scheduler.run_until_settled()

    def compare_with_gold(self, trials: Trials, labels: Sequence[str]) -> GoldComparison:
        patched = {GOLD: self.gold} | {label: self.groups[label] for label in labels}
        calls = [questions.accepting_either(observed) for observed in trials.observed_inputs if observed.is_call]
        by_group = {trial.group: trial for trial in trials.trials} | {GOLD: self._trial_of_gold(trials)}
        return compare_with_gold(
            self.runner, self.snapshot, trials.command, trials.example, patched, calls, trials=by_group
        )

    def _trial_of_gold(self, trials: Trials) -> Trial:
        """Returns a trial that holds only those tests which the gold patch breaks as some candidate does."""
        broken = {test: how for trial in trials.trials for test, how in trial.broken.items()}
        changed = {test: Break(outcome="failed") for trial in trials.trials for test in trial.changed_tests}
        if not broken and not changed:
            return Trial(group=GOLD)
        report = self.runner.run(self.gold, RunnerRequest(command=trials.command))
        failing = {test: how for test, how in (broken | changed).items() if not report.has_passed(test)}
        return Trial(group=GOLD, broken=failing)

    def after_one_question(self, trials: Trials, gold: GoldComparison) -> Trials:
        question = questions.next_question(trials, self.ranking(trials), self.votes.counts)
        if question is None:
            return trials
        if isinstance(question, ResultQuestion):
            if all(observed.key != question.observed.key for observed in gold.inputs):
                gold = self.compare_with_gold(trials, [])  # The call was found only after an earlier answer.
            answer = answer_as_gold(question, gold)
        elif question.failures.keys() <= self._trial_of_gold(trials).broken.keys():
            return self.settle(questions.with_outdated_tests(trials, question), compares_calls=True)
        else:
            answer = questions.upholding(question.tests[0])
        return self.settle(trials.but(given_answers=trials.given_answers | {answer.key: answer}), compares_calls=True)


def answer_as_gold(question: ResultQuestion, gold: GoldComparison) -> Answer:
    """Answers "either" where the gold patch was not seen, and "none of these" where it gives yet another result."""
    results = [observed.result_of(GOLD) for observed in gold.inputs if observed.key == question.observed.key]
    if not results or results[0] is None:
        return questions.accepting_either(question.observed)
    for option in question.options:
        if option.observation.result == results[0].observation.result:
            return questions.choosing(question.observed, option)
    return questions.rejecting_all(question)


def measure(data: BenchmarkData, instance: Row, rows: list[Row], arguments: argparse.Namespace) -> Measurement:
    home = Home.default()
    origin = data.origin(home, instance)
    snapshot = origin.snapshot(home)
    given = [
        Candidate(number=number, origin="person", given=row["patch"].encode()) for number, row in enumerate(rows, 1)
    ]
    patches = Patches(candidates=[build_candidate(snapshot, candidate) for candidate in given])
    problem = InstanceProblem(id=instance["instance_id"], statement="", repo=instance["repo"])
    plan = DatasetEnvironments().plan(home, problem, origin, CheckSettings(python=arguments.python))
    environment = prepare_environment(plan, origin, snapshot, choose_sandbox())
    command = (environment.plan or plan).command
    with open_runner(home, environment, LIMITS, arguments.parallel) as runner:
        run = InstanceRun(instance, snapshot, patches, runner)
        if not arguments.whole_suite:
            command = command_for_files(snapshot, command, run.files_for_the_suite(command))
            run.seconds_for_calls = SECONDS_FOR_CALLS
        started = time.monotonic()
        tests_alone = run.settle(Trials(command=command), compares_calls=False)
        tested = time.monotonic()
        # The reports of the tests are cached by now, so this takes only the time that observing adds.
        example = example_from_issue(run.issue, snapshot)
        unattended = run.settle(Trials(command=command, example=example), compares_calls=True)
        observed = time.monotonic()

        passing = [label for label in run.groups if not tests_alone.has_failed(label)]
        example_runs = unattended.example_results is not None and not unattended.example_results.problem
        gold = run.compare_with_gold(unattended, passing if example_runs else [])
        answered = unattended
        for _ in range(QUESTIONS):
            answered = run.after_one_question(answered, gold)
    return Measurement(
        instance=instance["instance_id"],
        is_right=[row["resolved"] for row in rows],
        patches=patches,
        votes=run.votes,
        tests_alone=tests_alone,
        unattended=unattended,
        answered=answered,
        gold=gold,
        seconds_of_tests=tested - started,
        seconds_added=observed - tested,
    )


def instances_to_measure(data: BenchmarkData, projects: list[str], half: str) -> list[tuple[Row, list[Row]]]:
    """Returns each instance of this half that has both right and wrong candidates, with those."""
    candidates = data.rows("candidate_patches.jsonl")
    chosen = []
    for project in projects:
        for instance in half_of([one for one in data.rows("lite.jsonl") if data.clone(one).name == project], half):
            rows = [row for row in candidates if row["instance_id"] == instance["instance_id"]]
            rows = [row for row in rows if not row["label_conflict"]]
            if len({row["resolved"] for row in rows}) == 2:
                chosen.append((instance, rows))
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--half", choices=["older", "newer"], required=True)
    parser.add_argument("--results", type=Path, required=True, help="a folder; what it holds is not measured again")
    parser.add_argument("--only", nargs="*", help="the ids of the instances to measure")
    parser.add_argument("--whole-suite", action="store_true", help="instead of the two nearest test files")
    parser.add_argument("--python", default="", help="an interpreter, instead of building each commit's environment")
    parser.add_argument("--parallel", type=int, default=2)
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    arguments.results.mkdir(parents=True, exist_ok=True)
    measurements = []
    for instance, rows in instances_to_measure(data, arguments.projects, arguments.half):
        if arguments.only and instance["instance_id"] not in arguments.only:
            continue
        file = arguments.results / f"{instance['instance_id']}.json"
        try:
            if not file.exists():
                file.write_text(measure(data, instance, rows, arguments).model_dump_json(), encoding="utf-8")
        except PatchbayError as error:
            print(f"{instance['instance_id']}: NO ENVIRONMENT. {error}", flush=True)
            continue
        measurements.append(Measurement.model_validate_json(file.read_bytes()))
        print_instance(measurements[-1])
    print_figures("django", [one for one in measurements if one.instance.startswith("django")])
    print_figures("the others", [one for one in measurements if not one.instance.startswith("django")])


if __name__ == "__main__":
    main()
