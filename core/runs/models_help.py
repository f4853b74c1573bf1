"""In the Tests stage, the model may write an example and answer questions about results. That only reranks."""

from collections.abc import Callable

from core.errors import InputError
from core.llm.model import ModelError
from core.repair.patches import windows_text
from core.runs.context import StageContext
from core.runs.offers import can_ask_for_an_example, has_live_model
from core.validate.behaviour.asking import answer_from_issue, write_example
from core.validate.behaviour.questions import next_result_question
from core.validate.verdicts import Trials

QUESTIONS = 2


def with_models_example(context: StageContext, trials: Trials) -> Trials:
    run = context.run
    if context.sampler is None:
        return trials
    context.progress.report("Asking the model for an example")
    code = windows_text(run.snapshot, run.edit_locations, run.settings.sampling.context_lines)
    try:
        trials = trials.with_example(write_example(run.case.issue, code, trials, context.sampler))
    except InputError as error:
        trials = trials.but(notes=[*trials.notes, str(error)])
    return _with_exchanges(context, trials)


def with_models_answer(context: StageContext, trials: Trials) -> Trials:
    run = context.run
    question = next_result_question(trials, run.ranking(trials), run.votes.counts)
    if context.sampler is None or question is None:
        return trials
    context.progress.report("Asking the model which result is right")
    answer = answer_from_issue(run.case.issue, question, trials, context.sampler)
    return _with_exchanges(context, trials.but(given_answers=trials.given_answers | {answer.key: answer}))


def with_models_help(context: StageContext, trials: Trials, settle: Callable[[Trials], Trials]) -> Trials:
    """Does, unasked, what the two buttons do. The patches are paid for, so an error of the model only leaves a note."""
    run = context.run
    if not has_live_model(run) or len(trials.trials) < 2:
        return trials
    has_no_working_example = trials.example_results is None or bool(trials.example_results.problem)
    try:
        if has_no_working_example and not trials.example_is_dropped and can_ask_for_an_example(run, trials):
            trials = settle(with_models_example(context, trials))
        for _ in range(QUESTIONS):
            trials = with_models_answer(context, trials)
    except ModelError as error:
        trials = trials.but(notes=[*trials.notes, f"The model could not help to compare the patches. {error}"])
    return settle(trials)


def _with_exchanges(context: StageContext, trials: Trials) -> Trials:
    """Lists the model's answers in the proposal, each once, so that the page can show them with their prompts."""
    trials = context.with_model_answers(trials)
    return trials.but(answers=list(dict.fromkeys(trials.answers)), notes=list(dict.fromkeys(trials.notes)))
