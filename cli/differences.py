"""This module prints the table of what each patch does, for `fix` and `check`."""

from cli.output import print_table, say
from core.runs import Stage
from core.runs.run import Run
from core.validate.behaviour.records import ObservedInput
from core.validate.behaviour.table import describe_observing, difference_table, excerpt
from core.wording import count, list_first_few, on_one_line

MAX_ROWS = 8
MAX_COLUMNS = 4
CELL_WIDTH = 120


def print_differences(run: Run, *, stderr: bool = False) -> None:
    if not run.revision(Stage.TESTS) or not run.trials.trials:
        return
    trials = run.trials
    table = difference_table(trials, run.ranking(trials))
    columns = table.columns[:MAX_COLUMNS]
    if table.rows:
        heads = [f"With {_name_candidates(run, column)}" for column in columns]
        rows = [_cells(observed, columns) for observed in table.rows[:MAX_ROWS]]
        print_table(("On this input", "Before", *heads), rows, stderr=stderr)
    if len(table.rows) > MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        say(f"The table is cut. --json has all {count(len(table.rows), 'input')}, with every patch.")
    if run.settings.checks.differences:
        say(" ".join(describe_observing(trials)))
    for group, hunks in trials.hunks.items():
        if hunks.unneeded:
            places = list_first_few(hunks.unneeded, MAX_ROWS)
            say(f"In {_name_candidates(run, [group])}, no test and no example needs the change at {places}.")


def _name_candidates(run: Run, groups: list[str]) -> str:
    numbers = sorted(number for group in groups for number in run.votes.group(group).members)
    return list_first_few([f"#{number}" for number in numbers])


def _cells(observed: ObservedInput, columns: list[list[str]]) -> tuple[str, ...]:
    texts = [observed.text, excerpt(observed, observed.before.observation.result)]
    for column in columns:
        result = observed.result_of(column[0])
        if result is None:
            texts.append("(not seen)")
        else:
            texts.append("(the same)" if result is observed.before else excerpt(observed, result.observation.result))
    return tuple(on_one_line(text, CELL_WIDTH) for text in texts)
