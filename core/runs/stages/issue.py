"""The stage Issue reads the report, and takes the snapshot that the whole run works on."""

from core.issue_examples.reading import example_from_issue
from core.issues.issue import issue_text, read_issue
from core.localize.ranking import rank_files
from core.repo.capture import capture
from core.runs.actions import override
from core.runs.case import Case
from core.runs.check_case import case_of_check
from core.runs.chosen_examples import issues_own_example
from core.runs.context import StageContext
from core.runs.preparation import run_example_if_approved
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.stages.definition import StageDefinition


class IssueStage(StageDefinition):
    label = "Issue"
    page = "issue"
    question = "Is this the right issue, on the right code?"
    explanation = (
        "All that the model will know of the bug is this text and the code. Names, messages and tracebacks in it are "
        "what the next stages go by."
    )
    activity = "Taking a snapshot of the repository"
    proposal_type = Case

    def propose(self, context: StageContext) -> Case:
        run = context.run
        if run.setup.check:
            return case_of_check(run.home, run.setup, run.setup.check, context.progress)
        issue = read_issue(run.setup.issue)
        issue = issue.but(url=issue.url or run.setup.issue_url, number=run.setup.issue_number)
        origin = run.setup.origin or capture(run.home, run.setup.repository, context.progress)
        if Stage.FILES in run.stages and context.supervisor is None:
            # The page needs the ranking to estimate the next stage's cost, and should not have to wait for it.
            context.progress.report("Indexing the repository")
            rank_files(run.home, origin, issue, False, None)
        return Case(issue=issue, origin=origin)


DEFINITION = IssueStage()


def edit_issue(run: Run, text: str) -> Run:
    """Replaces the issue's text. A person's own example stays, and so does a confirmation if its example does."""
    case = run.case.but(issue=run.case.issue.but(text=issue_text(text)))
    chosen = case.chosen_example
    is_from_old_text = chosen is not None and chosen.example.author == "issue"
    if is_from_old_text and example_from_issue(case.issue.text, run.snapshot) != issues_own_example(run):
        case = case.but(chosen_example=None)
    edited = override(run, Stage.ISSUE, case, "Edited the issue")
    run_example_if_approved(edited)
    return edited
