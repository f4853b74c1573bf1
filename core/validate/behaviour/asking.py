"""This module asks the model for an example's inputs or for an answer, and words a person's answers for a prompt."""

import ast
import re
import warnings

from core.errors import InputError
from core.issue_examples.example import IssueExample
from core.issue_examples.statements import written_example
from core.issues.issue import Issue
from core.llm.model import fenced_blocks
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.validate.behaviour import questions
from core.validate.behaviour.questions import ResultQuestion
from core.validate.behaviour.records import Answer
from core.validate.verdicts import Trials

_ANSWER_LINE = re.compile(r"^\W*answer\W*:\W*(\d{1,3}|either|none)\b", re.I | re.M)
"""This finds the line that ends the model's reply, such as `**Answer:** 2`."""


def write_example(issue: Issue, code: list[str], trials: Trials, sampler: Sampler) -> IssueExample:
    """Asks for a script that shows the bug. Its assertions and comments are removed, since it supplies inputs only."""
    prompt = prompt_over_lines(
        "validate/behaviour/example.jinja",
        issue.text,
        code,
        hint="",
        earlier=trials.example.script if trials.example else "",
        problem=trials.example_results.problem if trials.example_results else "",
    )
    [reply] = sampler.ask([Question("example", prompt)])
    script = max(fenced_blocks(reply.answer.reply), key=len, default="")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _WithoutAssertions().visit(ast.parse(script))
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError("The model's example is not valid Python.") from error
    if reply.answer.cut_off or not tree.body:
        raise InputError("The model's answer has no whole example.")
    return written_example(ast.unparse(tree) + "\n", "python", author="model")


class _WithoutAssertions(ast.NodeTransformer):
    """This turns `assert half(3) == 1.5` into `half(3)`."""

    def visit_Assert(self, node: ast.Assert) -> ast.Expr:
        return ast.Expr(node.test.left if isinstance(node.test, ast.Compare) else node.test)


def answer_from_issue(issue: Issue, question: ResultQuestion, trials: Trials, sampler: Sampler) -> Answer:
    """Asks which result the issue calls for. The model sees no patch. A reply without a choice counts as "either"."""
    observed = question.observed
    lines = []
    for number, option in enumerate(question.options, 1):
        origin = ", which is the result today" if option is observed.before else ""
        lines += [f"### Result {number}{origin}", *option.observation.result.splitlines(), ""]
    prompt = prompt_over_lines(
        "validate/behaviour/question.jinja",
        issue.text,
        lines,
        hint="",
        input=observed.text,
        script=trials.example.script if trials.example and not observed.is_call else "",
    )
    [reply] = sampler.ask([Question("question", prompt)])
    choice = ["either", *_ANSWER_LINE.findall(reply.answer.reply)][-1].lower()
    if choice == "none":
        answer = questions.rejecting_all(question)
    elif choice.isdecimal() and 1 <= int(choice) <= len(question.options):
        answer = questions.choosing(observed, question.options[int(choice) - 1])
    else:
        answer = questions.accepting_either(observed)
    return answer.but(author="model")


def describe_answers(trials: Trials) -> list[str]:
    """Returns what a person has said of results, for the prompt that asks for other patches."""
    answers = [answer for answer in trials.given_answers.values() if answer.author == "person"]
    paragraphs = []
    for answer in answers:
        if answer.calls_a_test_outdated:
            paragraphs.append(f"The maintainer says that the test {answer.input} asserts a wrong result.")
        elif answer.is_about_an_old_test:
            paragraphs.append(f"The maintainer says that the test {answer.input} is right, and must still pass.")
        elif answer.right:
            paragraphs.append(f"The maintainer says that this input:\n{answer.input}\nmust give:\n{answer.right}")
        elif answer.wrong:
            results = "\n".join(answer.wrong)
            paragraphs.append(f"The maintainer says that this input:\n{answer.input}\nmust give none of:\n{results}")
    return paragraphs
