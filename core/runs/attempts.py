"""One attempt at a job: its lease is kept while it runs, and whatever stops it becomes the job's state."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from core.environments.failures import SetupFailed
from core.errors import Cancelled, PatchbayError
from core.llm.offline import AnswerNeeded
from core.records import storable
from core.runs import jobs
from core.runs.jobs import Awaited, Job
from core.runs.store import Store
from sandbox import SandboxError

log = logging.getLogger("patchbay")


@contextmanager
def attempting(store: Store, job: Job, notice: Callable[[Exception], None] | None = None) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(jobs.LEASE_SECONDS / 6):
            with suppress(PatchbayError):  # A full disk.
                jobs.renew(store, job)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    except Cancelled:
        pass
    except AnswerNeeded as needed:
        awaited = Awaited(request=needed.request, sample=needed.sample)
        jobs.update(store, job, state="waiting", awaited=awaited.model_dump_json(), message=" ".join(needed.notes))
    except SetupFailed as error:
        jobs.update(store, job, state="failed", message=str(error), log=error.log)
    except (PatchbayError, SandboxError, OSError) as error:
        jobs.update(store, job, state="failed", message=storable(str(error)))
        if notice:
            notice(error)
    except Exception as error:
        log.exception("Job %s failed", job.id)
        message = f"Patchbay has a bug here ({type(error).__name__}). Its log is in {store.home.path}."
        jobs.update(store, job, state="failed", message=message)
    finally:
        finished.set()
