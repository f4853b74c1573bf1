"""Giving a job the answer that it waits for, with the copy-and-paste model."""

from core.errors import InputError
from core.jobs.job import Job
from core.llm.model import Answer, Usage, estimate_tokens
from core.repair.candidates import MAX_CANDIDATE_BYTES
from core.store.answer_table import RunLedger


def keep_pasted_answer(ledger: RunLedger, job: Job | None, text: str) -> None:
    """Stores the answer in the ledger, where the job finds it when it is resumed."""
    if job is None or job.state != "waiting" or job.awaited is None:
        raise InputError("No answer is awaited.")
    request = job.awaited.request
    if not text.strip() or len(text) > MAX_CANDIDATE_BYTES:
        raise InputError("Paste the chat's whole answer, of at most 2 MB.")
    if text.strip() == request.prompt.strip():
        raise InputError("That is the prompt. Send it in a chat window, and paste the answer here.")
    usage = Usage(
        prompt_tokens=estimate_tokens(request.prompt), answer_tokens=estimate_tokens(text), estimated=True, cost=0
    )
    ledger.keep(request, [Answer(sample=job.awaited.sample, text=text, usage=usage)])
