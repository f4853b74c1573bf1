"""The tests stage: the cheapest evidence first, and for each patch only as much as its verdict needs."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass, field

from core.progress import UNWATCHED, Progress
from core.repair.review import review
from core.repo.snapshot import Snapshot
from core.validate.commands import can_pick, ends_with_its_runner
from core.validate.reports import Report
from core.validate.reproduction import run_repro
from core.validate.runner import Order, Runner
from core.validate.selection import affected_tests, nearest_files
from core.validate.settings import Repro
from core.validate.subject import Subject
from core.validate.verdicts import Baseline, Depth, Overruling, Trial, Trials, passes
from core.wording import count
from sandbox.protocol import limits_in_force

QUICK_SECONDS = 5.0
"""A suite as quick as this is run whole for every patch: picking tests would cost more than it saves."""
FEW = 10
MOST = 0.8
"""A patch that can affect more than this share of the tests gets them all."""

Ranking = Callable[[Trials], Sequence[str]]
"""The groups' labels, best first."""


def next_step(trials: Trials, ranking: Ranking) -> tuple[Depth, list[str]] | None:
    """Which groups are to be examined further, and how far. None when every verdict is settled."""
    if not trials.trials or (trials.baseline and trials.baseline.problem):
        return None
    alive = [trial for trial in trials.trials if trials.verdict(trial.group).status != "failed"]
    for depth in (Depth.NEAREST, Depth.AFFECTED):
        # If all have failed, they are ranked by the tests that they break, so those must all be counted.
        if behind := [trial.group for trial in alive or trials.trials if trial.depth < depth and not trial.problem]:
            return depth, behind
    leader = trials.trial(ranking(trials)[0])
    return (Depth.WHOLE, [leader.group]) if leader and leader.depth < Depth.WHOLE and not leader.problem else None


@dataclass
class Examination:
    snapshot: Snapshot
    groups: Mapping[str, Snapshot]
    runner: Runner
    trials: Trials
    """What is known already: at least the command, and the user's exclusions."""
    ranking: Ranking
    repro: Repro | None = None
    likely_files: Collection[str] = ()
    """Watched beside those that the patches change, so that a later patch can use the same baseline."""
    progress: Progress = UNWATCHED
    quick_seconds: float = field(default_factory=lambda: QUICK_SECONDS)
    _subjects: dict[str, Subject] = field(default_factory=dict)
    _baseline: Future[Report] | None = None
    _ahead: dict[str, Future[Report]] = field(default_factory=dict)
    _affected_by: dict[str, set[str] | None] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _steps: int = 0

    def __post_init__(self) -> None:
        sandbox = self.runner.environment.sandbox
        self.trials = self.trials.but(limits=(sandbox.name, *limits_in_force(sandbox, self.runner.limits)))
        self._subjects = {
            label: Subject(self.snapshot, patched, self.runner, self.trials.command)
            for label, patched in self.groups.items()
        }

    def complete(self) -> Trials:
        """Go on until every verdict is settled, and the best patch has been through the whole suite."""
        if self.runner.parallel > 1:
            self._start_baseline()
        if not self.trials.trials:
            self._read_and_reproduce()
        if (
            self._baseline
            and wait([self._baseline], self.quick_seconds).done
            and self.before().seconds < self.quick_seconds
        ):
            self.deepen(Depth.WHOLE, list(self.groups))
        while step := next_step(self.trials, self.ranking):
            self.deepen(*step)
        self.before()
        return self.trials

    def deepen(self, depth: Depth, labels: Sequence[str]) -> None:
        examine = {
            Depth.REPRODUCTION: self._reproduce,
            Depth.NEAREST: self._nearest,
            Depth.AFFECTED: self._affected,
        }.get(depth, self._whole)
        if depth > Depth.NEAREST and self._baseline and not self._baseline.done():
            self._run_ahead(Depth.NEAREST)  # Otherwise a core would idle until the baseline ends.
        if depth > Depth.NEAREST and self.before().problem:
            return
        # After the leader, those with the longest way to go, so that no core idles at the end.
        order = sorted(enumerate(self._hopeful()), key=lambda each: (each[0] > 0, not self._affects_all(each[1])))
        trials = [trial for _, label in order if (trial := self.trials.trial(label))]
        trials = [trial for trial in trials if trial.group in labels and trial.depth < depth]
        pool = ThreadPoolExecutor(self.runner.parallel)
        try:
            self._report(f"Running the {depth.label} for {count(len(trials), 'group')}")
            for done, future in enumerate(as_completed([pool.submit(examine, trial) for trial in trials]), 1):
                self._record(future.result())
                self._run_ahead(Depth.AFFECTED)
                self._report(f"{depth.label.capitalize()}: {done} of {count(len(trials), 'group')} done")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _hopeful(self) -> Sequence[str]:
        """The ranking if no further group fails."""
        alive = [label for label in self.groups if self.trials.verdict(label).status != "failed"]
        hoped = dict.fromkeys(alive, Overruling(status="passed", reason=""))
        return self.ranking(self.trials.but(overruled=hoped | self.trials.overruled))

    def _run_ahead(self, proven: Depth) -> None:
        """Start a whole suite that will be needed beside the other tests. The runner keeps the report for later."""
        if self.runner.parallel == 1 or not all(future.done() for future in self._ahead.values()):
            return
        for place, label in enumerate(self._hopeful()):
            trial, subject = self.trials.trial(label), self._subjects[label]
            if trial is None or label in self._ahead or self.trials.verdict(label).status == "failed":
                continue
            leads = place == 0 and trial.depth >= proven
            if Depth.NEAREST <= trial.depth < Depth.WHOLE and (leads or self._affects_all(label)):
                self._ahead[label] = self._in_background(subject.judged, subject.order())
                return

    def _affects_all(self, label: str) -> bool:
        """As far as is known: only the baseline can tell."""
        before = self._baseline.result() if self._baseline and self._baseline.done() else None
        return before is not None and not before.problem and self._affected_tests(label, before) is None

    def _in_background(self, snapshot: Snapshot, order: Order) -> Future[Report]:
        pool = ThreadPoolExecutor(1)
        future = pool.submit(self.runner.run, snapshot, order)
        pool.shutdown(wait=False)
        return future

    def _read_and_reproduce(self) -> None:
        read = [
            Trial(group=label, undefined=review(self.snapshot, each.patched).undefined, only_tests=not each.changed)
            for label, each in self._subjects.items()
        ]
        self.trials = self.trials.but(trials=read)
        self._report("Static checks are done")
        if self.repro:
            before = run_repro(self.runner, self.snapshot, self.repro)
            notes = ["The reproduction test passes without any patch, so it does not show the bug."] * passes(before)
            self.trials = self.trials.but(repro_before=before, notes=notes)
            self.deepen(Depth.REPRODUCTION, list(self.groups))
            if self.trials.repro_set_aside:
                self.trials = self.trials.but(
                    notes=[*notes, "Every patch fails the sampled reproduction test, so it is set aside."]
                )

    def _reproduce(self, trial: Trial) -> Trial:
        tried = self._subjects[trial.group].reproduce(trial, self.repro) if self.repro else trial
        return tried.but(depth=Depth.REPRODUCTION)

    def _nearest(self, trial: Trial) -> Trial:
        """While the whole suite's baseline still runs, these tests get a short one of their own."""
        subject, command, trial = self._subjects[trial.group], self.trials.command, trial.but(depth=Depth.NEAREST)
        files = nearest_files(self.snapshot, subject.patched)
        tests = None
        if self._baseline and self._baseline.done():
            before = self._baseline.result()
            near = {test for file in files for test in before.files.get(file, ())}
            if not before.problem and (affected := self._affected_tests(trial.group, before)) is not None:
                if affected.isdisjoint(near) or len(affected - near) < FEW:
                    return self._affected(trial)  # It spares starting twice.
                tests = affected & near
        elif files and can_pick(command):
            before = self.runner.run(self.snapshot, Order(command=command, files=files))
        else:
            return trial
        order = subject.order([file for file in files if file in before.files], tests).but(tolerated=before.failing)
        return (subject.compare(trial, order, before) if order.files and not before.problem else None) or trial

    def _affected(self, trial: Trial) -> Trial:
        """The first time, the run may stop at a failure. If that does not settle the verdict, the rest follow."""
        subject, before = self._subjects[trial.group], self.before()
        affected = self._affected_tests(trial.group, before)
        if affected is None:
            return self._whole(trial)
        tests = {test for test in affected - subject.passed - trial.broken.keys() if before.outcomes[test] != "skipped"}
        order = subject.order([file for file, within in before.files.items() if not tests.isdisjoint(within)], tests)
        hasty = not subject.stopped and not trial.broken
        compared = (
            subject.compare(trial, order.but(tolerated=before.failing if hasty else None), before)
            if order.files
            else trial
        )
        if compared is None:
            return self._whole(trial)
        if order.files and subject.stopped:
            return compared
        # If no test can reach a file's changes, no run has marked them either.
        unreached = {} if affected else {path: lines or () for path, lines in order.watched.items()}
        broken = subject.rewritten(before) | compared.broken
        return compared.but(depth=Depth.AFFECTED, broken=broken, unreached=unreached | compared.unreached)

    def _affected_tests(self, label: str, before: Report) -> set[str] | None:
        if label not in self._affected_by:
            subject = self._subjects[label]
            in_sight = ends_with_its_runner(self.trials.command)
            tests = affected_tests(self.snapshot, subject.judged, subject.changed, before) if in_sight else None
            self._affected_by[label] = (
                tests if tests is not None and len(tests) <= len(before.outcomes) * MOST else None
            )
        return self._affected_by[label]

    def _whole(self, trial: Trial) -> Trial:
        subject = self._subjects[trial.group]
        return (subject.compare(trial, subject.order(), self.before()) or trial).but(depth=Depth.WHOLE)

    def _start_baseline(self) -> Future[Report]:
        """The whole suite without a patch, which also maps the tests to the functions that they run."""
        with self._lock:
            if self._baseline is None:
                paths = {*self.likely_files, *(path for subject in self._subjects.values() for path in subject.changed)}
                order = Order(
                    command=self.trials.command,
                    watched=dict.fromkeys(sorted(path for path in paths if path.endswith(".py"))),
                )
                self._baseline = self._in_background(self.snapshot, order)
            return self._baseline

    def before(self) -> Report:
        """The baseline's report, waiting for it if need be."""
        future = self._start_baseline()
        if not future.done():
            self._report("Running the whole suite without any patch")
        before = future.result()
        with self._lock:
            if self.trials.baseline is None:
                baseline = Baseline(
                    passed=len(before.passed),
                    failing=tuple(before.failing),
                    problem=before.problem,
                    output=before.output,
                    seconds=before.seconds,
                )
                self.trials = self.trials.but(baseline=baseline)
        return before

    def _record(self, trial: Trial) -> None:
        with self._lock:
            trials = self.trials.including(trial)
            broken = {test for each in trials.trials for test in each.broken}
            spared = [
                each.but(spared=sorted({*each.spared, *(self._subjects[each.group].passed & broken)}))
                for each in trials.trials
            ]
            self.trials = trials.but(trials=spared)

    def _report(self, text: str) -> None:
        self._steps += 1
        self.progress.report(text, self._steps, 0, self.trials)
