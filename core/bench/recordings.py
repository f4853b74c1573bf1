"""Recorded answers for many instances: Agentless's `loc_outputs.jsonl` and `output.jsonl`, or Patchbay's own form."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from core.bench.instances import rows_by_instance
from core.errors import InputError
from core.llm.model import Usage
from core.llm.offline import RecordedAnswer
from core.records import Record, first_problem, storable
from core.tables import Row, text_of
from core.wording import some


class Recording(Record):
    answers: tuple[RecordedAnswer, ...] = ()
    usage: Usage | None = None
    """What the answers took when they were recorded."""


@dataclass
class _Gathered:
    responses: dict[str, list[str | None]] = field(default_factory=dict)
    numbered: dict[tuple[str, int], RecordedAnswer] = field(default_factory=dict)
    usage: dict[object, Usage] = field(default_factory=dict)

    def add_agentless(self, row: Row) -> None:
        """Each of its localization files repeats the steps before it, and each output.jsonl has more samples."""
        files = row.get("found_files") or []
        if files:
            self.responses["files"] = ["\n".join(files)]
        if related := row.get("found_related_locs"):
            self.responses["elements"] = [_as_answer(files, related)]
        if edits := row.get("found_edit_locs"):
            several = isinstance(edits, list) and any(_is_sample(each) for each in edits)
            self.responses.setdefault("lines", []).extend(
                _as_answer(files, each) for each in (edits if several else [edits])
            )
        if raw := row.get("raw_output"):
            self.responses.setdefault("repair", []).extend([raw] if isinstance(raw, str) else raw)
        for step in ("file_traj", "related_loc_traj", "edit_loc_traj", "traj"):
            calls = row.get(step) or []
            if used := [call["usage"] for call in (calls if isinstance(calls, list) else [calls]) if call.get("usage")]:
                self.usage[len(self.usage) if step == "traj" else step] = Usage(
                    prompt_tokens=sum(each.get("prompt_tokens", 0) for each in used),
                    answer_tokens=sum(each.get("completion_tokens", 0) for each in used),
                    cost=None,
                )

    def recording(self) -> Recording:
        answers = [
            RecordedAnswer(stage=stage, sample_index=index, response=text and storable(text))
            for stage, texts in self.responses.items()
            for index, text in enumerate(texts)
        ]
        answers += [answer for _, answer in sorted(self.numbered.items())]
        return Recording(answers=answers, usage=sum(self.usage.values(), Usage()) if self.usage else None)


def read_recordings(files: Iterable[tuple[str, bytes]], run: str = "") -> dict[str, Recording]:
    """By instance. `run` picks among rows that have such a field."""
    rows = [each for name, data in files for each in rows_by_instance(data, name)]
    runs = sorted({text_of(row, "run") for _, _, row in rows} - {""})
    if (run or len(runs) > 1) and run not in runs:
        raise InputError(f"Name the recorded run to replay. The answers are of: {some(runs, 10) or 'no named run'}.")
    gathered: dict[str, _Gathered] = {}
    recordings: dict[str, Recording] = {}
    for where, key, row in (each for each in rows if text_of(each[2], "run") in ("", run or "".join(runs))):
        try:
            _add(gathered.setdefault(key, _Gathered()), row)
            recordings[key] = gathered[key].recording()
        except ValidationError as error:
            raise InputError(f"{where}: {first_problem(error)}.") from error
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        except (TypeError, AttributeError, ValueError) as error:
            raise InputError(f"{where}: its fields are not as Agentless writes them.") from error
    return recordings


def _add(gathered: _Gathered, row: Row) -> None:
    if "found_files" in row or "raw_output" in row:
        return gathered.add_agentless(row)
    if "stage" not in row:
        raise InputError("it has no stage, found_files or raw_output, so it holds no recorded answer.")
    answer = RecordedAnswer.model_validate(row)
    if gathered.numbered.setdefault((answer.stage, answer.sample_index), answer) != answer:
        raise InputError(f"it repeats {answer.stage} sample {answer.sample_index}.")
    return None


def _is_sample(item: Any) -> bool:
    """And not one file's entries, which are text."""
    return isinstance(item, dict) or (isinstance(item, list) and any(isinstance(each, list) for each in item))


def _as_answer(files: list[str], found: Any) -> str:
    """Later versions keep the entries by path, and the first in a list beside the files."""
    pairs = found.items() if isinstance(found, dict) else zip(files, found, strict=False)
    return "\n".join(
        "\n".join([path, *([entries] if isinstance(entries, str) else entries)]) for path, entries in pairs
    )
