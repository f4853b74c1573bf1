"""The repo tree stage: which files hold the bug."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from core.issues import Issue
from core.llm.prompts import Prompt
from core.llm.sampler import Question, Sampler
from core.localize.answers import read_paths
from core.localize.coverage import Coverage
from core.localize.fallback import fallback_note
from core.localize.ranking import FILES_EXPLAINED, RankedFile
from core.records import Proposal
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

MAX_TREE_CHARACTERS = 7000
MODELS_SAY = 0.5
"""What the model's first file gains; its second gains half of that, and so on. The ranking's scores add up to 1."""
WORTH_ADDING = 0.02


class Files(Proposal):
    chosen: tuple[str, ...]
    by_model: tuple[str, ...] = ()
    ranking: tuple[RankedFile, ...]
    coverage: Coverage | None = None

    def as_ranked(self) -> list[RankedFile]:
        """The chosen files, scored by the place that each was given."""
        return [RankedFile(path=path, score=1 / place**2, why="") for place, path in enumerate(self.chosen, 1)]

    def summary(self) -> list[str]:
        return list(self.chosen)


def files_questions(issue: Issue, ranking: Sequence[RankedFile], top: int, hint: str) -> list[Question]:
    """The tree holds the likeliest files, so a cut drops the least likely."""
    paths = [file.path for file in ranking if not is_test(file.path)] or [file.path for file in ranking]
    while len(paths) > 1 and len(draw_tree(paths)) > MAX_TREE_CHARACTERS:
        paths = paths[: -math.ceil(len(paths) / 20)]
    values = {"top": top, "hint": hint}
    prompt = Prompt(
        "localize/files.jinja", issue.text, lambda kept: draw_tree(paths[:kept]), len(paths), "files", values
    )
    return [Question("files", prompt)]


def ask_for_files(snapshot: Snapshot, questions: list[Question], sampler: Sampler | None) -> tuple[str, ...]:
    replies = list(sampler.ask(questions)) if sampler else []
    named = [path for reply in replies for path in read_paths(reply.answer, snapshot.files)]
    return tuple(source.path for source in snapshot.sources(named))


def propose_files(
    by_model: Sequence[str], ranking: Sequence[RankedFile], top: int, sampler: Sampler | None, *, fuse: bool = True
) -> Files:
    notes = () if by_model else (fallback_note(sampler, "file of this repository"),)
    chosen = fused(by_model, ranking) if fuse or not by_model else by_model
    return Files(chosen=chosen[:top], by_model=by_model, ranking=ranking[:FILES_EXPLAINED], notes=notes)


def fused(by_model: Sequence[str], ranking: Sequence[RankedFile]) -> list[str]:
    worthy = [file for file in ranking if not by_model or file.path in by_model or file.score >= WORTH_ADDING]
    scores = dict.fromkeys(by_model, 0.0) | {file.path: file.score for file in worthy}
    for place, path in enumerate(by_model, 1):
        scores[path] += MODELS_SAY / place
    return sorted(scores, key=lambda path: -scores[path])


def draw_tree(paths: Iterable[str]) -> str:
    folders = groupby(sorted(path.rpartition("/")[::2] for path in paths), key=lambda parts: parts[0])
    return "\n".join(f"{folder or '.'}/: {', '.join(name for _, name in files)}" for folder, files in folders)
