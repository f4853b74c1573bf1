"""What every kind of job gets: tried on a kind that this file adds, with one line in the table of kinds."""

import threading

import pytest

from core import InputError
from core.environments.sandboxes import NoIsolation
from core.jobs import queue
from core.jobs.job import Payload
from core.jobs.kind import JobKind
from core.jobs.leases import MAX_ATTEMPTS, release_abandoned, take_lease
from core.jobs.running import JobUnfinished, attempt, run_here
from core.llm.budget import BudgetExceeded
from core.llm.model import ModelError
from core.store import cleaning
from core.worker.kinds import KINDS
from tests.promises.in_process import succeed
from tests.support.runs import work_off_jobs


class GreetingJob(Payload):
    kind = "greeting"

    name: str

    @property
    def title(self):
        return f"Greet {self.name}"


class CostlyJob(GreetingJob):
    restarts = False


def greet(lease):
    lease.report("Greeting")
    lease.home.write("greeting", f"Hello, {lease.job.payload(GreetingJob).name}")


@pytest.fixture(autouse=True)
def listed_kind():
    KINDS.append(JobKind(GreetingJob, greet))
    yield
    KINDS.pop()


def state(home):
    return queue.latest_job(home, "greeting-1").state


def die_while_running(home):
    """Releasing the lock without ending the job is all that a process's death does to a lease."""
    take_lease(home).release()


def test_a_new_kind_is_listed_cancelled_resumed_and_carried_out_by_the_worker(home):
    queue.enqueue(home, "greeting-1", GreetingJob(name="world"))
    listed = {"run": "greeting-1", "title": "Greet world", "state": "queued", "kind": "greeting"}
    assert succeed("runs", "--json").json == {"runs": [listed]}
    succeed("cancel", "greeting-1")
    work_off_jobs(home)
    assert not (home.path / "greeting").exists()

    succeed("resume", "greeting-1")
    assert (home.path / "greeting").read_text() == "Hello, world"

    queue.enqueue(home, "greeting-1", GreetingJob(name="again"))
    work_off_jobs(home)
    assert (state(home), (home.path / "greeting").read_text()) == ("done", "Hello, again")
    assert not any(home.folder("leases").iterdir())


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (NoIsolation("None works."), "no_isolation"),
        (BudgetExceeded("Too dear."), "budget"),
        (ModelError("Down."), "model"),
        (InputError("Bad."), "input"),
        (OSError("Full."), "system"),
        (KeyError("secret"), "bug"),
    ],
)
def test_a_failure_has_a_code(home, error, code):
    def fail(lease):
        raise error

    with pytest.raises(JobUnfinished) as raised:
        run_here(home, "greeting-1", GreetingJob(name="world"), fail)
    job = raised.value.job
    assert (job.state, job.failure) == ("failed", code)
    assert (str(error) in job.message) == (code != "bug")


def test_the_holder_of_a_cancelled_job_changes_neither_that_job_nor_the_next(home):
    queue.enqueue(home, "greeting-1", GreetingJob(name="old"))
    old_lease = take_lease(home)
    queue.enqueue(home, "greeting-1", GreetingJob(name="new"))
    new_lease = take_lease(home)
    attempt(old_lease, greet)
    assert (state(home), (home.path / "greeting").exists()) == ("running", False)
    attempt(new_lease, greet)
    assert state(home) == "done"


def test_a_living_process_keeps_its_job(home):
    queue.enqueue(home, "greeting-1", GreetingJob(name="world"))
    lease = take_lease(home)
    assert not release_abandoned(home)
    assert (take_lease(home), lease.cancelled()) == (None, False)


def test_a_job_whose_process_keeps_dying_fails_at_last(home):
    queue.enqueue(home, "greeting-1", GreetingJob(name="world"))
    for _ in range(MAX_ATTEMPTS):
        assert state(home) == "queued"
        die_while_running(home)
        assert release_abandoned(home)
    assert queue.latest_job(home, "greeting-1").failure == "died"


def test_a_kind_that_does_not_restart_waits_for_a_person_after_a_death(home):
    queue.enqueue(home, "greeting-1", CostlyJob(name="world"))
    die_while_running(home)
    release_abandoned(home)
    assert (state(home), take_lease(home)) == ("cancelled", None)


def test_a_job_that_starts_during_a_cleaning_waits_for_its_end(home, monkeypatch):
    queue.enqueue(home, "greeting-1", GreetingJob(name="world"))
    worker = threading.Thread(target=work_off_jobs, args=[home])
    waited = []

    def start_the_job_meanwhile(home):
        worker.start()
        worker.join(0.5)
        waited.append(worker.is_alive())

    monkeypatch.setattr(cleaning, "clear_abandoned_work", start_the_job_meanwhile)
    cleaning.clear_caches(home)
    worker.join()
    assert (waited, state(home)) == ([True], "done")
