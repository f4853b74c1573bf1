"""Patchbay's own runs in ATIF: each proposal is the agent's step, and each decision of a person is the user's."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from core.llm.model import Usage
from core.llm.settings import ModelSettings
from core.repo.diffs import read_diff
from core.repo.outline import merge
from core.runs.ledger import RunLedger
from core.runs.revisions import Revision
from core.runs.run import Run
from core.runs.stages import Stage
from core.trajectories.files import read_trajectories
from core.trajectories.trajectory import Trajectory

Call = tuple[str, dict[str, Any], str]
"""A tool, its arguments and its output."""


def as_atif(run: Run) -> bytes:
    """The branch on which the run stands. Whether it passed is left open: only hidden tests can tell."""
    steps: list[dict[str, Any]] = [{"source": "user", "message": run.case.issue.text}]
    counted: set[tuple[str, int]] = set()
    for revision, following in zip(run.path, [*run.path[1:], None], strict=True):
        when = {
            "timestamp": datetime.fromtimestamp(revision.time, UTC).isoformat(),
            "extra": {"stage": revision.stage, "revision": revision.kind},
        }
        if revision.author == "person":
            said = (
                f"Approved {revision.stage.label}."
                if revision.kind == "approval"
                else f"{revision.stage.label}: {revision.note}"
            )
            steps.append({"source": "user", "message": said} | when)
        # A stage's work is told once, as it finally stood.
        if revision.stage != Stage.ISSUE and revision.kind != "approval":
            stands = following is None or following.kind == "approval" or following.stage != revision.stage
            if stands or revision.kind == "proposal":
                steps.append(_agent_step(run, revision, counted, stands=stands) | when)
    return atif_document(run.ledger, run.settings.model, _task(run), steps)


def atif_document(ledger: RunLedger, model: ModelSettings, task: str, steps: list[dict[str, Any]]) -> bytes:
    document = {
        "schema_version": "ATIF-v1.6",
        "session_id": ledger.run,
        "agent": {
            "name": "patchbay",
            "version": version("patchbay"),
            "model_name": model.name if model.kind == "endpoint" else f"patchbay ({model.kind})",
        },
        "steps": [{"step_id": number} | step for number, step in enumerate(steps, 1)],
        "final_metrics": {f"total_{name}": value for name, value in metrics(ledger.spent()).items()}
        | {"total_steps": len(steps)},
        "extra": {"task": task},
    }
    return json.dumps(document, indent=2).encode()


def trajectory_of(run: Run) -> Trajectory:
    return read_trajectories(as_atif(run), f"Patchbay run {run.id}")[0]


def _task(run: Run) -> str:
    row = run.store.row("SELECT instance FROM batch_items WHERE run = ?", run.id)
    return str(row[0]) if row else f"{run.project}: {run.title}"


def _agent_step(run: Run, revision: Revision, counted: set[tuple[str, int]], *, stands: bool) -> dict[str, Any]:
    then = run.at(revision.id)
    proposal = then.proposal(revision.stage)
    new = set(proposal.answers) - counted
    counted |= new
    spent = sum((answer.usage for _, answers in run.ledger.exchanges(new) for answer in answers), Usage())
    calls = {
        f"call_{revision.id}_{number}": call
        for number, call in enumerate(_calls(run, then, revision.stage) if stands else ())
    }
    step = {
        "source": "agent",
        "message": "\n".join([f"{revision.stage.label}:", *proposal.summary()]),
        "metrics": metrics(spent),
    }
    tool_calls = [
        {"tool_call_id": key, "function_name": tool, "arguments": arguments}
        for key, (tool, arguments, _) in calls.items()
    ]
    results = [{"source_call_id": key, "content": output} for key, (_, _, output) in calls.items()]
    return step | {"tool_calls": tool_calls, "observation": {"results": results}} if calls else step


def _calls(run: Run, then: Run, stage: Stage) -> Iterator[Call]:
    """Of the many candidates, the edits are those of the one that the run has chosen, or else of the first."""
    match stage:
        case Stage.FILES:
            yield "search_files", {"query": then.case.issue.title}, "\n".join(then.files.chosen)
        case Stage.ELEMENTS:
            for path in then.files.chosen:
                yield (
                    "read_skeleton",
                    {"path": path},
                    "\n".join(each.name for each in then.elements.chosen if each.path == path),
                )
        case Stage.LINES:
            for span in merge(span for spans in then.locations.sets for span in spans):
                lines = then.snapshot.source(span.path).lines[span.start - 1 : span.end]
                yield "read_file", {"path": span.path, "start_line": span.start, "end_line": span.end}, "\n".join(lines)
        case Stage.PATCHES:
            patch = run.patch or next((each.patch for each in then.patches.candidates if each.counts), None)
            for file in read_diff(patch or b""):
                old, new = (
                    "\n".join(line.text for hunk in file.hunks for line in hunk if line.sign != sign) for sign in "+-"
                )
                yield "edit_file", {"path": file.path, "old_str": old, "new_str": new}, "Edited."
        case Stage.REPRODUCTION if attempt := then.reproductions.attempt:
            yield "run_tests", {"path": attempt.test.name}, attempt.reason
        case Stage.TESTS if then.trials.trials:
            verdicts = (f"Group {each.group}: {then.trials.verdict(each.group).reason}" for each in then.trials.trials)
            yield "run_tests", {"command": then.trials.command}, "\n".join(verdicts)


def metrics(usage: Usage) -> dict[str, float]:
    cost = {} if usage.cost is None else {"cost_usd": usage.cost}
    return {"prompt_tokens": usage.prompt_tokens, "completion_tokens": usage.answer_tokens, **cost}
