"""A person can say which result of an example is the bug. That result becomes the statement's `# reported:` comment."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from core.errors import InputError
from core.issue_examples.claim_comments import script_of
from core.issue_examples.example import IssueExample, Statement, Step
from core.issue_examples.statements import statements_of, written_example
from core.validate.behaviour.evidence import BehaviourEvidence
from core.validate.behaviour.records import Answer, ExampleResults
from core.validate.example_claims import fails_for_its_own_reasons, shows_reported
from core.validate.example_outcome import ExampleOutcome, StatementOutcome
from core.validate.observations import Observation

REPLACED_LABEL = "the issue has:"
"""This takes the place of `reported:` in a claim that no longer counts, so that its text is not lost."""


def confirmable_statements(outcome: ExampleOutcome, issue_text: str = "") -> list[StatementOutcome]:
    """Returns the statements whose result may be the bug, the likeliest first.

    That is the first error, since later ones often follow from it, and otherwise the reporter's last result.
    """
    last = outcome.statements[-1:]
    offered = [
        statement
        for statement in outcome.statements
        if not statement.meets_expected
        and (statement.observation.value or has_result(statement.observation) or statement in last)
    ]
    errors = [statement for statement in offered if statement.observation.raised]
    errors.sort(key=lambda statement: fails_for_its_own_reasons(statement.observation))
    others = [statement for statement in reversed(offered) if not statement.observation.raised]
    return [*errors, *sorted(others, key=lambda statement: _place_among_results(statement, issue_text))]


def _place_among_results(statement: StatementOutcome, issue_text: str) -> int:
    """Patchbay adds statements of its own to some examples, so those that stand in the issue come before them."""
    is_spoken_of = bool(statement.reported) or statement.meets_expected is not None
    if is_spoken_of:
        return 0
    if not has_result(statement.observation):
        return 3
    return 1 if statement.first_line in issue_text else 2


def has_result(observation: Observation) -> bool:
    """Tells whether the statement gave more than the empty value with which most set-up calls end."""
    return bool(observation.output or observation.raised) or observation.value not in ("", "None", "undefined")


def confirmed_example(outcome: ExampleOutcome, key: str) -> IssueExample:
    """Returns the example with this statement's result as what is reported.

    What the issue reports and the run did not show stays in the script as a plain comment. Expected results stay.
    """
    chosen = next((one for one in confirmable_statements(outcome) if one.observation.key == key), None)
    if outcome.example is None or chosen is None:
        raise InputError("The example has no such result. Run it again.")
    example = outcome.example
    seen_keys = {statement.observation.key for statement in outcome.statements if statement.shows_reported}
    kept_keys = seen_keys - {key}
    notes = example.notes
    if example.reported_error:
        notes = (*notes, f"The issue shows the error {example.reported_error}")
    for claim in _ways_to_state(chosen.observation):
        script = _script_with_claim(example, key, claim, kept_keys)
        confirmed = example.but(script=script, reported_error="", notes=notes)
        if _states_only_the_result(example, confirmed, chosen.observation):
            return confirmed
    raise InputError("This result cannot be written as a comment. Edit the example, so that it shows a simpler one.")


def _ways_to_state(observation: Observation) -> list[str]:
    """The whole result comes first. A comment cannot hold every character, so a telling part may have to do."""
    ways = [observation.result, observation.raised.partition("\n")[0], observation.value, observation.output]
    return [way for way in ways if way.strip()]


def _script_with_claim(example: IssueExample, key: str, claim: str, kept_keys: set[str]) -> str:
    """Changes only the comments between the statements, so that a person's own comments and layout stay."""
    mark = "//" if example.language == "javascript" else "#"
    reported_label = re.compile(rf"(?im)^([ \t;]*{mark} ?)reported:")
    script = example.script
    statements = statements_of(example)
    starts = _starts_of(statements, script, mark)
    parts = [script[: starts[0]]]
    for statement, start, next_start in zip(statements, starts, [*starts[1:], len(script)], strict=True):
        gap = script[start + len(statement.code) : next_start]
        if statement.key not in kept_keys:
            gap = reported_label.sub(rf"\1{REPLACED_LABEL}", gap)
        if statement.key == key:
            comments, blank_line, rest = gap.removesuffix("\n").partition("\n\n")
            new_comment = script_of([Step(code="", reported=claim)], mark).strip("\n")
            gap = f"{comments.rstrip()}\n{new_comment}{blank_line}{rest}\n"
        parts += [statement.code, gap]
    return "".join(parts)


def _starts_of(statements: list[Statement], script: str, mark: str) -> list[int]:
    """Finds each statement in the script. A comment may quote a statement, so comments are passed over."""
    starts = []
    position = 0
    for statement in statements:
        code_or_comment = re.compile(rf"(?P<code>{re.escape(statement.code)})|{mark}.*")
        found = next((found for found in code_or_comment.finditer(script, position) if found["code"]), None)
        if found is None:
            raise InputError("The example has changed. Run it again.")
        starts.append(found.start())
        position = found.end()
    return starts


def _states_only_the_result(example: IssueExample, confirmed: IssueExample, observation: Observation) -> bool:
    """A result is the project's text, so the new script is read back: its code and expected results must be the old."""
    with suppress(InputError):
        written_example(confirmed.script, confirmed.language, confirmed.files)
        statements = statements_of(confirmed)
        old = [(statement.key, statement.expected) for statement in statements_of(example)]
        if old == [(statement.key, statement.expected) for statement in statements]:
            chosen = next(statement for statement in statements if statement.key == observation.key)
            return shows_reported(confirmed, chosen, observation)
    return False


def outcome_with_confirmation(outcome: ExampleOutcome, key: str) -> ExampleOutcome:
    """Says `reproduces` if the confirmed statement gives its confirmed result, whatever the others do."""
    for confirmed in outcome.statements:
        if confirmed.observation.key == key and confirmed.shows_reported and not confirmed.meets_expected:
            return outcome.but(
                result="reproduces",
                reason=f"`{confirmed.first_line}` gives the result that a person has confirmed as the bug.",
                statements=[one.but(shows_the_bug=one is confirmed) for one in outcome.statements],
            )
    return outcome


def evidence_with_confirmation(
    evidence: BehaviourEvidence, results: ExampleResults, answers: Mapping[str, Answer], key: str, group: str
) -> BehaviourEvidence:
    """A patch that leaves the confirmed result does not fix the bug, whatever else it changes.

    A person's answer on that statement is a later decision, so it takes the confirmation's place.
    """
    is_answered = key in answers and answers[key].author == "person"
    for observed in results.inputs:
        is_confirmed = observed.key == key and observed.shows_reported and not observed.before.meets_expected
        if is_confirmed and not is_answered and group in observed.before.groups:
            return replace(evidence, fault_remains_at=(observed.text,), proves=())
    return evidence
