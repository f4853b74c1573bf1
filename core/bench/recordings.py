"""This module reads recorded answers for many instances, so that a batch can replay them.

It reads Agentless's `loc_outputs.jsonl` and `output.jsonl`, and Patchbay's own form with one answer in each row.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from types import UnionType
from typing import Any

from pydantic import ValidationError

from core.bench.instances import InstanceFileRow, read_instance_rows
from core.errors import InputError
from core.formats.tables import Row, cell_text
from core.llm.model import Usage
from core.llm.offline import RecordedAnswer
from core.records import Record, first_problem, storable
from core.wording import list_first_few

_LOCALIZATION_CALL_COLUMNS = ("file_traj", "related_loc_traj", "edit_loc_traj")


class Recording(Record):
    """A Recording holds the recorded answers for one instance, and the tokens that they took when they were made."""

    answers: tuple[RecordedAnswer, ...] = ()
    usage: Usage | None = None


@dataclass
class _RecordingBuilder:
    """A _RecordingBuilder collects one instance's answers from its rows in any number of files.

    Each of Agentless's localization files repeats the steps before it, so a later row replaces what an earlier one
    said of those steps. The samples of edit locations and of repairs add up.
    """

    agentless_responses: dict[str, list[str | None]] = field(default_factory=dict)
    """This holds the responses of each stage, in the order of their samples."""
    own_answers: dict[tuple[str, int], RecordedAnswer] = field(default_factory=dict)
    """This holds the answers in Patchbay's own form, by their stage and sample index."""
    localization_usages: dict[str, Usage] = field(default_factory=dict)
    repair_usages: list[Usage] = field(default_factory=list)

    def add_row(self, row: Row) -> None:
        if "found_files" in row or "raw_output" in row:
            self._add_agentless_responses(row)
            self._add_agentless_usage(row)
        elif "stage" in row:
            self._add_own_answer(RecordedAnswer.model_validate(row))
        else:
            raise InputError("it has no stage, found_files or raw_output, so it holds no recorded answer.")

    def build(self) -> Recording:
        answers = []
        for stage, responses in self.agentless_responses.items():
            for index, response in enumerate(responses):
                text = storable(response) if response else response
                answers.append(RecordedAnswer(stage=stage, sample_index=index, response=text))
        answers += [self.own_answers[key] for key in sorted(self.own_answers)]
        usages = [*self.localization_usages.values(), *self.repair_usages]
        return Recording(answers=answers, usage=sum(usages, Usage()) if usages else None)

    def _add_own_answer(self, answer: RecordedAnswer) -> None:
        first = self.own_answers.setdefault((answer.stage, answer.sample_index), answer)
        if first != answer:
            raise InputError(f"it repeats {answer.stage} sample {answer.sample_index}.")

    def _add_agentless_responses(self, row: Row) -> None:
        responses = self.agentless_responses
        files = row.get("found_files") or []
        if not _is_list_of(files, str):
            raise _wrong_type("found_files", "a list of paths")
        if files:
            responses["files"] = ["\n".join(files)]
        if elements := row.get("found_related_locs"):
            responses["elements"] = [_locations_as_response(files, elements, "found_related_locs")]
        if edit_locations := row.get("found_edit_locs"):
            samples = edit_locations if _holds_several_samples(edit_locations) else [edit_locations]
            for sample in samples:
                responses.setdefault("lines", []).append(_locations_as_response(files, sample, "found_edit_locs"))
        if raw_output := row.get("raw_output"):
            repairs = [raw_output] if isinstance(raw_output, str) else raw_output
            if not _is_list_of(repairs, str | None):
                raise _wrong_type("raw_output", "a text or a list of texts")
            responses.setdefault("repair", []).extend(repairs)

    def _add_agentless_usage(self, row: Row) -> None:
        for column in _LOCALIZATION_CALL_COLUMNS:
            if usage := _usage_of_calls(row, column):
                self.localization_usages[column] = usage
        if usage := _usage_of_calls(row, "traj"):
            self.repair_usages.append(usage)


def read_recordings(files: Iterable[tuple[str, bytes]], run: str = "") -> dict[str, Recording]:
    """Returns the recording of each instance. If the rows are of several named runs, `run` says which to read."""
    rows = [row for file_name, data in files for row in read_instance_rows(data, file_name)]
    builders: dict[str, _RecordingBuilder] = {}
    recordings: dict[str, Recording] = {}
    for where, instance_id, cells in _rows_of_run(rows, run):
        builder = builders.setdefault(instance_id, _RecordingBuilder())
        try:
            builder.add_row(cells)
            # Building after every row lets an error name the row that caused it.
            recordings[instance_id] = builder.build()
        except ValidationError as error:
            raise InputError(f"{where}: {first_problem(error)}.") from error
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
    return recordings


def _rows_of_run(rows: Sequence[InstanceFileRow], run: str) -> Sequence[InstanceFileRow]:
    """Returns the rows of the named run, and those that name no run. A run that is the only one needs no naming."""
    run_names = sorted({cell_text(row.cells, "run") for row in rows} - {""})
    if not run and len(run_names) <= 1:
        return rows
    if run not in run_names:
        known = list_first_few(run_names, 10) or "no named run"
        raise InputError(f"Name the recorded run to replay. The answers are of: {known}.")
    return [row for row in rows if cell_text(row.cells, "run") in ("", run)]


def _is_list_of(value: Any, item_type: type | UnionType) -> bool:
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _wrong_type(column: str, expected: str) -> InputError:
    return InputError(f"its fields are not as Agentless writes them: {column} must be {expected}.")


def _usage_of_calls(row: Row, column: str) -> Usage | None:
    """Returns the tokens of the call or list of calls in a cell, or None if no call reports any."""
    cell = row.get(column)
    if not cell:
        return None
    calls = cell if isinstance(cell, list) else [cell]
    if not _is_list_of(calls, dict):
        raise _wrong_type(column, "an object or a list of objects")
    reports = [call["usage"] for call in calls if call.get("usage")]
    if not _is_list_of(reports, dict):
        raise _wrong_type(f"each usage in {column}", "an object")
    usages = [
        Usage(prompt_tokens=report.get("prompt_tokens", 0), answer_tokens=report.get("completion_tokens", 0), cost=None)
        for report in reports
    ]
    return sum(usages, Usage()) if usages else None


def _holds_several_samples(edit_locations: Any) -> bool:
    """Tells a list of samples from a single sample, whose items are each the texts for one file."""
    if not isinstance(edit_locations, list):
        return False
    for item in edit_locations:
        if isinstance(item, dict):
            return True
        if isinstance(item, list) and any(isinstance(part, list) for part in item):
            return True
    return False


def _locations_as_response(files: list[str], locations: Any, column: str) -> str:
    """Writes Agentless's locations as a model would have: each path on a line, followed by its entries.

    Later versions of Agentless keep the entries by path. The first keeps them in a list in the order of `files`.
    """
    if locations == "":
        return ""
    if not isinstance(locations, dict | list):
        raise _wrong_type(column, "an object or a list")
    entries_by_file = locations.items() if isinstance(locations, dict) else zip(files, locations, strict=False)
    lines = []
    for path, entries in entries_by_file:
        texts = [entries] if isinstance(entries, str) else entries
        if not _is_list_of(texts, str):
            raise _wrong_type(f"each file's entry in {column}", "a text or a list of texts")
        lines += [path, *texts]
    return "\n".join(lines)
