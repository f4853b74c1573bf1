"""Where a data set's repositories are, and the environment in which each instance's tests run."""

from datetime import date
from pathlib import Path

from pydantic import ValidationError

from core.bench.instances import Problem
from core.environments.plan import Configuration, Plan, propose_plan
from core.errors import InputError
from core.home import Home
from core.policy import permitted_path
from core.progress import UNWATCHED, Progress
from core.records import Record, first_problem
from core.repo.capture import Origin, capture, find_repository, git_of
from core.validate.settings import CheckSettings
from core.yaml_files import as_yaml, read_yaml
from sandbox.docker import Docker


class Recipe(Configuration):
    """An entry of the environments file. Unlike a repository, its author may name a program."""

    interpreter: str = ""


class Workplace(Record):
    repositories: str = ""
    """A folder of clones. Without one, each repository is cloned from GitHub, once."""
    recipes: dict[str, Recipe] = {}
    """By instance id, by `owner/name@version`, or by `owner/name`."""
    pull_images: bool = False
    """Use the official images even where they are not on this machine yet."""

    def origin(self, home: Home, problem: Problem, progress: Progress = UNWATCHED) -> Origin:
        if not problem.repo or not problem.base_commit:
            raise InputError(f"The data set gives no repo or no base_commit for {problem.id}.")
        location = self._clone(problem.repo) if self.repositories else f"https://github.com/{problem.repo}"
        return capture(home, find_repository(location, problem.base_commit), progress)

    def plan(self, home: Home, problem: Problem, origin: Origin, checks: CheckSettings) -> Plan:
        """What the user gave; or else the official image; or else a build with the packages of the commit's day."""
        keys = problem.id, f"{problem.repo}@{problem.version}", problem.repo
        recipe = next((self.recipes[key] for key in keys if key in self.recipes), None)
        python = checks.python or CheckSettings(python=recipe.interpreter if recipe else "").python
        day = git_of(home, origin.repository).text("show", "--no-patch", "--format=%cs", str(origin.commit), "--")
        chosen = python or checks.image or (recipe and (recipe.python or recipe.install or recipe.image))
        return propose_plan(
            origin.snapshot(home),
            python=python,
            image=checks.image if chosen else self._official_image(problem),
            command=checks.command,
            stated=recipe,
            as_of=date.fromisoformat(day),
        )

    def recipes_text(self) -> str:
        return as_yaml({key: each.model_dump(mode="json", exclude_defaults=True) for key, each in self.recipes.items()})

    def _clone(self, repo: str) -> str:
        names = repo.replace("/", "__"), repo, repo.partition("/")[2]
        for folder in (Path(self.repositories, name + suffix) for name in names for suffix in ("", ".git")):
            if (folder / ".git").exists() or (folder / "objects").is_dir():
                return str(folder)
        raise InputError(f"{self.repositories} has no clone of {repo}. Name its folder {names[2]} or {names[0]}.")

    def _official_image(self, problem: Problem) -> str:
        built_here = f"sweb.eval.x86_64.{problem.id.lower()}:latest"
        published = problem.image or f"swebench/{built_here.replace('__', '_1776_')}"
        here = next((name for name in (published, built_here) if Docker(name).has_image()), "")
        return here or published * self.pull_images


def folder_of_clones(typed: str) -> str:
    if not (named := typed.strip().strip("\"'")):
        return ""
    if not (folder := permitted_path(named).resolve()).is_dir():
        raise InputError(f"There is no folder {folder}.")
    return str(folder)


def read_recipes(data: bytes, name: str) -> dict[str, Recipe]:
    recipes = {}
    for key, entry in read_yaml(data, name).items():
        try:
            fields = {field.lower(): value for field, value in entry.items()} if isinstance(entry, dict) else entry
            recipes[key] = Recipe.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{name}, {key}: {first_problem(error)}.") from error
    return recipes
