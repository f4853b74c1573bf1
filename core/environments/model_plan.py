"""This module asks a model for a plan in place of one that failed. The answer is only read here, and never run."""

import re

from core.environments.configuration import Configuration, parse_configuration
from core.environments.ecosystems import ECOSYSTEMS, ecosystem_named
from core.environments.packaging import is_packaging
from core.environments.plan import Plan
from core.environments.plan_export import configuration_text
from core.environments.project_files import ProjectFiles
from core.errors import InputError
from core.llm.prompts import Prompt
from core.llm.sampler import Question
from core.records import Record, storable

_LOG_CHARACTERS = 6000
_LINES_OF_EACH_FILE = 120
_LINE_CHARACTERS = 300
_MOST_FILES = 12
_NAMES_LISTED = 80
_REASON_CHARACTERS = 600
_FENCED_BLOCK = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)^[ \t]*```", re.S | re.M)
_LOCK_FILE = re.compile(r"[.-]lock(\.\w+)?$|\.sum$")
_SETTINGS_OF_A_REGISTRY = re.compile(r"(^|/)(\.npmrc|\.yarnrc[^/]*|settings\.xml|gradle\.properties)$")
"""These may hold a token, so no model is shown them."""
_SAYS_HOW_TO_TEST = re.compile(r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|tox\.ini|Makefile|CONTRIBUTING\.\w+")


class FailedPlan(Record):
    """A FailedPlan holds all that the model is told of a failure."""

    plan: Plan
    problem: str
    log: str = ""
    mends: tuple[str, ...] = ()


def plan_question(failed: FailedPlan, files: ProjectFiles, hint: str = "") -> Question:
    lines = _project_lines(files)
    values = {
        "plan": configuration_text(_as_build(failed.plan, files)).strip(),
        "problem": failed.problem,
        "mends": failed.mends,
        "log": failed.log[-_LOG_CHARACTERS:].strip(),
        "hint": hint,
        "languages": [ecosystem.language for ecosystem in ECOSYSTEMS],
    }
    prompt = Prompt(
        template="environments/model_plan.jinja",
        issue="",
        material=lambda kept: "\n".join(lines[:kept]),
        units=len(lines),
        unit_name="lines of the project's files",
        values=values,
    )
    return Question("environment", prompt)


def _as_build(plan: Plan, files: ProjectFiles) -> Plan:
    """Returns the plan as one of the kind `build`, which is the only kind that a model may write."""
    if plan.kind == "build":
        return plan
    build = ecosystem_named(plan.language).propose_build(files, plan.command, None)
    return build.but(install=(), packaging_of=plan.packaging_of, packaging_tree=plan.packaging_tree)


def _project_lines(files: ProjectFiles) -> list[str]:
    """Returns the names in the project's folder, and the start of each file that says how it is installed."""
    names = sorted({path.partition("/")[0] for path in files.paths})
    lines = [f"The project's folder holds: {', '.join(names[:_NAMES_LISTED])}"]
    packaging = [path for path in files.paths if is_packaging(path) and path.count("/") <= 1]
    packaging.sort(key=lambda path: (path.count("/"), path))
    instructions = sorted(path for path in files.paths if _SAYS_HOW_TO_TEST.fullmatch(path))
    shown = [
        path
        for path in dict.fromkeys([*packaging, *instructions])
        if not _LOCK_FILE.search(path) and not _SETTINGS_OF_A_REGISTRY.search(path)
    ]
    for path in shown[:_MOST_FILES]:
        start = files.text(path).splitlines()[:_LINES_OF_EACH_FILE]
        lines += ["", f"### {path}", *(line[:_LINE_CHARACTERS] for line in start)]
    return [storable(line) for line in lines]


def plan_from_answer(answer: str, failed: Plan, files: ProjectFiles) -> Plan:
    """Returns the plan in the answer's last fenced block. Raises InputError if that holds no new, usable plan."""
    reason = " ".join(_FENCED_BLOCK.sub(" ", answer).split())[:_REASON_CHARACTERS]
    blocks = _FENCED_BLOCK.findall(answer)
    if not blocks:
        raise InputError(f"The model gave no plan. It says: {reason}" if reason else "The model's answer is empty.")
    plan = _with_stated(_as_build(failed, files), parse_configuration(blocks[-1], "The model's plan"), files)
    if not all(line.isprintable() for line in (*plan.install, plan.command)):
        raise InputError("The model's plan holds characters that cannot be shown, so you could not judge it.")
    if plan.bare() == failed.bare():
        raise InputError(f"The model gave the same plan again. {reason}".strip())
    why = ["A model wrote this plan from the log of the last one.", *([f"It says: {reason}"] if reason else [])]
    return plan.but(source="model", may_mend=False, why=why, notes=(), answers=())


def _with_stated(plan: Plan, stated: Configuration, files: ProjectFiles) -> Plan:
    """Returns the plan with what the model has stated. A key that it has left out stays as it was."""
    if stated.image:
        raise InputError(f"The model suggests the image {stated.image}. Only you can choose an image.")
    ecosystem = ecosystem_named(stated.language or plan.language)
    if ecosystem.language != plan.language:
        other = ecosystem.propose_build(files, "", None)
        plan = other.but(packaging_of=plan.packaging_of, packaging_tree=plan.packaging_tree)
    install = [line.replace("\t", " ") for text in stated.install_lines for line in text.split("\n") if line.strip()]
    return plan.but(
        python=stated.python or plan.python,
        toolchain=stated.toolchain or plan.toolchain,
        install=install or plan.install,
        command=stated.test.strip() or plan.command,
    )
