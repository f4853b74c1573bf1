"""The stage of each step, from what it does and from what the run has done before it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.repo.languages import is_code
from core.repo.paths import is_test
from core.trajectories.effects import Effect
from core.trajectories.scripts import patch_effects, python_edits
from core.trajectories.tools import effects_of, was_refused
from core.trajectories.trajectory import Step

Stage = Literal["E", "I", "V", "O"]
STAGES: dict[Stage, str] = {"E": "Exploration", "I": "Implementation", "V": "Verification", "O": "Orchestration"}
_WEIGHTIEST_FIRST = (
    "edit",
    "test",
    "script",
    "run",
    "review",
    "read",
    "search",
    "list",
    "note",
    "think",
    "chore",
    "other",
)
_SCRATCH = re.compile(
    r"(^|[\W_])(repro\w*|te?mp|scratch|debug|demo|verif\w+|check\w*|bug|issue|example|mre|test\w*)([\W_]|$)", re.I
)
_NOTES = re.compile(
    r"(summary|notes?|report|explanation|analysis|plan|todo)[^/]*\.(md|txt)$|\.(log|out|patch|diff|bak|orig|tmp|new)$",
    re.I,
)
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb")
_USUAL_ROOT = "/testbed"


class Act(NamedTuple):
    """A labelled step."""

    stage: Stage
    kind: str
    """One of `_WEIGHTIEST_FIRST`. A `script` is the writing of a test, or of the agent's own experiment."""
    path: str
    """From the project's root, if it lies inside."""
    why: str
    effect: Effect
    refused: bool = False


def label(steps: Sequence[Step], corrections: Mapping[int, Stage] | None = None) -> list[Act]:
    """`corrections` are a person's, by the step's place. What follows a step is judged by the corrected stage."""
    effects = [effects_of(step) for step in steps]
    history, acts = _History(_root(effect for found in effects for effect in found)), []
    for place, (step, found) in enumerate(zip(steps, effects, strict=True)):
        parts = [history.judge(effect, step) for effect in history.resolved(found)] or [_NOTHING]
        act = min(parts, key=lambda each: _WEIGHTIEST_FIRST.index(each.kind))
        if corrections and place in corrections:
            act = act._replace(stage=corrections[place], why="Corrected by a person.")
            parts = [act, *(each for each in parts if each.stage != "I" or act.stage == "I")]
        history.edited.update(each.path for each in parts if each.stage == "I" and not each.refused)
        acts.append(act)
    return acts


_NOTHING = Act("O", "other", "", "It does nothing to the project.", Effect("other"))


@dataclass
class _History:
    root: str
    edited: set[str] = field(default_factory=set)
    written: dict[str, str] = field(default_factory=dict)
    """The agent's own files, with what it last put in them."""
    seen: set[str] = field(default_factory=set)
    """The project's files and folders that it has met."""

    def resolved(self, effects: Iterable[Effect]) -> Iterator[Effect]:
        """Applying a patch or running a script that the agent wrote does what that says."""
        for effect in effects:
            script = effect.text or self.written.get(self._inside(effect.path), "")
            if effect.kind == "apply":
                yield from patch_effects(script) or [Effect("edit")]
            elif effect.kind == "run":
                yield from [each for each in python_edits(script) if self._is_projects(each.path)] or [effect]
            else:
                yield effect

    def _is_projects(self, written: str) -> bool:
        path = self._inside(written)
        known = path.partition("/")[0] in self.seen or (
            "/" in path.lstrip("/") and not path.startswith("/") and is_code(path)
        )
        return path not in self.written and (known or (not self.seen and not path.startswith("/")))

    def judge(self, effect: Effect, step: Step) -> Act:
        path = self._inside(effect.path)
        if effect.kind in ("create", "edit"):
            return self._writing(effect, path, was_refused(step))
        if effect.kind in ("read", "search", "list") and path not in self.written:
            self._meet(path)
        stage, why = self._stage(effect, path)
        return Act(stage, effect.kind, path, why, effect)

    def _stage(self, effect: Effect, path: str) -> tuple[Stage, str]:
        match effect.kind:
            case "test":
                return "V", "It runs tests."
            case "run" if path in self.written or is_test(path):
                return "V", "It runs a script that checks the behaviour."
            case "run" | "review":
                return (
                    ("V", "It checks the work after an edit.")
                    if self.edited
                    else ("E", "It tries the code before any edit.")
                )
            case "read" | "search" if path and self._was_edited(path):
                return "V", "It looks at a file that was edited."
            case "read" | "search" | "list":
                return "E", "It looks at what has not been edited."
        return "O", "It thinks, or keeps house."

    def _writing(self, effect: Effect, path: str, refused: bool) -> Act:
        own = path in self.written or (effect.kind == "create" and self._is_scratch(path))
        if own:
            self.written[path] = (
                effect.text if effect.kind == "create" else f"{self.written[path]}\n{effect.text}"[-50_000:]
            )
        if own and _NOTES.search(path):
            return Act("O", "note", path, "It writes a note, or puts something aside.", effect, refused)
        if own or is_test(path if self.edited else posixpath.basename(path)):
            return Act("V", "script", path, "It writes a test, or a script of its own.", effect, refused)
        self._meet(path)
        return Act(
            "I",
            "edit",
            path,
            "It tries to change the project, and fails." if refused else "It changes the project.",
            effect,
            refused,
        )

    def _is_scratch(self, path: str) -> bool:
        """A new file that is no part of the solution: by its name, or because it lies apart from the project's."""
        folder, name = posixpath.split(path)
        if path in self.seen or _NOTES.search(name):
            return path not in self.seen
        if folder and not path.startswith("/") and (folder in self.seen or folder.partition("/")[0] in self.seen):
            return name.startswith(("repro", "test_"))
        knows_project = any("." in each for each in self.seen)
        return _SCRATCH.search(path) is not None or (knows_project and bool(folder or name.endswith(_SCRIPTS)))

    def _meet(self, path: str) -> None:
        if path and not path.startswith("/"):
            self.seen.update((path, path.partition("/")[0]))

    def _was_edited(self, path: str) -> bool:
        return path in self.edited or any(same_file(path) == same_file(each) for each in self.edited)

    def _inside(self, path: str) -> str:
        path = posixpath.normpath(path) if path else ""
        return "" if path in (".", self.root) else path.removeprefix(self.root + "/")


def same_file(path: str) -> str:
    """Its folder and its name. Runs reach one file by different paths, from other folders or in copies."""
    return "/".join(path.split("/")[-2:])


def _root(effects: Iterable[Effect]) -> str:
    """The folder, among those that the run enters or lists, that holds the most of what it touches."""
    absolute = [each for each in effects if each.path.startswith("/")]
    folders = Counter(posixpath.normpath(each.path) for each in absolute if each.kind in ("chore", "list"))
    candidates = [_USUAL_ROOT, *(folder for folder, _ in folders.most_common(20) if folder not in ("/", "/tmp"))]
    return max(
        candidates,
        key=lambda folder: (
            sum(f"{each.path}/".startswith(f"{folder}/") for each in absolute),
            folder == _USUAL_ROOT,
            len(folder),
        ),
    )
