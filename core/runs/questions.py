"""What a task will ask the model, and what that is likely to cost."""

from core.llm.model import Usage
from core.llm.sampler import Question
from core.localize.elements import elements_questions
from core.localize.files import files_questions
from core.localize.lines import lines_questions
from core.repair.patches import Draw, distinct_windows, in_format, patches_questions, plan_draws, windows_text
from core.repo.outline import merge
from core.runs.jobs import Task
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.work import Work
from core.validate.reproduction import reproduction_questions

ASK_THE_MODEL = (Stage.FILES, Stage.ELEMENTS, Stage.LINES, Stage.PATCHES, Stage.REPRODUCTION)


def estimate(run: Run, task: Task) -> Usage | None:
    """What a task would likely take of a paid model; None if it asks none."""
    if task.stage not in ASK_THE_MODEL or run.settings.model.kind != "endpoint":
        return None
    work = Work(run, task)
    questions = questions_of(run, work)
    return work.sampler.estimate(questions) if work.sampler and questions else None


def questions_of(run: Run, work: Work) -> list[Question]:
    snapshot, issue, sampling, hint = run.snapshot, run.case.issue, run.settings.sampling, work.task.hint
    match work.task.stage:
        case Stage.FILES:
            return files_questions(issue, work.ranking(), sampling.top_files, hint)
        case Stage.ELEMENTS:
            return elements_questions(snapshot, issue, run.files.chosen, hint)
        case Stage.LINES:
            return lines_questions(
                snapshot,
                issue,
                run.elements.chosen,
                samples_for(work, "lines", run.settings.sampling.location_samples),
                hint,
            )
        case Stage.REPRODUCTION:
            samples = samples_for(work, "reproduction", sampling.reproductions)
            code = windows_text(
                snapshot, merge(span for spans in run.locations.sets for span in spans), sampling.context_lines
            )
            asks = samples and run.plan.kind != "off" and (run.revision(Stage.REPRODUCTION) or not run.setup.repro)
            return reproduction_questions(issue, code, samples, hint) if asks and run.edits_python else []
        case _:
            return patches_questions(snapshot, issue, draws_for(run, work), sampling.context_lines, hint)


def samples_for(work: Work, stage: str, setting: int) -> int:
    supply = work.sampler.model.supply(stage) if work.sampler else None
    return setting if supply is None or not setting else supply


def draws_for(run: Run, work: Work) -> list[Draw]:
    return in_format(run.snapshot, _draws(run, work), run.settings.sampling.edit_format)


def _draws(run: Run, work: Work) -> list[Draw]:
    sampling, more = run.settings.sampling, work.task.more
    sets = distinct_windows(run.snapshot, run.locations.sets, sampling.context_lines)
    supply = work.sampler.model.supply("repair") if work.sampler else 0
    if supply is not None:
        # Such answers do not say which set they are for, so each gets all the locations.
        samples = supply if sampling.total is None or more else min(supply, sampling.total)
        everywhere = merge(span for spans in sets for span in spans)
        return [Draw(everywhere, samples, 0, "recorded" if run.settings.model.kind == "recorded" else "chat")]
    if more:
        return plan_draws(sets, more, 0, sampling.temperature)
    total = len(sets) * (sampling.greedy + sampling.samples) if sampling.total is None else sampling.total
    return plan_draws(sets, total, sampling.greedy, sampling.temperature)
