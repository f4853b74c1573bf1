"""The repo tree stage: which files hold the bug."""

from collections.abc import Iterable

from core.issues import Issue
from core.llm.prompts import Prompt
from core.llm.sampler import Question, Sampler
from core.localize.answers import read_paths
from core.localize.fallback import fallback_note
from core.localize.ranking import RankedFile, rank_files
from core.records import Proposal
from core.repo.languages import is_code
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

RANKING_KEPT = 30


class Files(Proposal):
    chosen: tuple[str, ...]
    by_model: tuple[str, ...] = ()
    ranking: tuple[RankedFile, ...]

    def summary(self) -> list[str]:
        return list(self.chosen)


def files_questions(snapshot: Snapshot, issue: Issue, top: int, hint: str) -> list[Question]:
    code = [path for path in snapshot.files if is_code(path)] or list(snapshot.files)
    paths = {path for path in code if not is_test(path)} or set(code)

    def tree(kept: int) -> str:
        """A cut drops the files that the model-free ranking finds least likely."""
        if kept == len(paths):
            return draw_tree(paths)
        return draw_tree([file.path for file in rank_files(snapshot, issue) if file.path in paths][:kept])

    values = {"top": top, "hint": hint}
    return [Question("files", Prompt("localize/files.jinja", issue.text, tree, len(paths), "files", values))]


def propose_files(snapshot: Snapshot, issue: Issue, sampler: Sampler | None, top: int, hint: str = "") -> Files:
    ranking = rank_files(snapshot, issue)[:RANKING_KEPT]
    replies = list(sampler.ask(files_questions(snapshot, issue, top, hint))) if sampler else []
    named = [path for reply in replies for path in read_paths(reply.answer, snapshot.files)]
    by_model = tuple(source.path for source in snapshot.sources(named))
    if by_model:
        return Files(chosen=by_model[:top], by_model=by_model, ranking=ranking)
    chosen = tuple(file.path for file in ranking[:top])
    return Files(chosen=chosen, ranking=ranking, notes=(fallback_note(sampler, "file of this repository"),))


def draw_tree(paths: Iterable[str]) -> str:
    lines, open_folders = [], list[str]()
    for *folders, name in sorted((path.split("/") for path in paths), key=lambda parts: (parts[:-1], parts[-1])):
        for depth, folder in enumerate(folders):
            if open_folders[: depth + 1] != folders[: depth + 1]:
                lines.append(f"{'  ' * depth}{folder}/")
        lines.append(f"{'  ' * len(folders)}{name}")
        open_folders = folders
    return "\n".join(lines)
