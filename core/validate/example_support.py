"""This module writes what the probes for shell and JavaScript need beside an example's statements."""

import json
import posixpath
import shlex
from dataclasses import asdict

from core.environments.javascript.built_output import built_entry_files, is_loaded_as_built
from core.environments.javascript.command import lines_that_build
from core.environments.javascript.project import Package, Project
from core.issue_examples.example import IssueExample
from core.issue_examples.javascript.imports import modules_of, package_in
from core.issue_examples.javascript.pieces import piece_for
from core.issue_examples.javascript.syntax import parsed
from core.issue_examples.shell.programs import programs_of, words_of
from core.issue_examples.statements import statements_of
from core.repo.snapshot import Snapshot

_PROBE_IN_SHELL = '"${PYTHONPATH%%:*}"'
"""The probe's folder is the first on PYTHONPATH, in every environment."""


def shell_command(folder: str) -> str:
    return f"sh {folder}/prepare.sh && python -m patchbay_example_shell {folder}"


def javascript_command(folder: str) -> str:
    """The probe is copied among the example's files, so that it finds modules as they do."""
    probe = f"{folder}/files/.patchbay.cjs"
    copy = f"mkdir -p {folder}/files && cp {_PROBE_IN_SHELL}/patchbay_example.cjs {probe}"
    return f"sh {folder}/prepare.sh && {copy} && node {probe}"


def support_files(snapshot: Snapshot, example: IssueExample) -> dict[str, str]:
    """Returns the files that the probe of the example's language reads, by their names in the example's folder."""
    if example.language == "shell":
        return _shell_files(snapshot, example)
    return _javascript_files(snapshot, example) if example.language == "javascript" else {}


def _shell_files(snapshot: Snapshot, example: IssueExample) -> dict[str, str]:
    programs = programs_of(snapshot)
    settings = {"python": programs.python, "node": programs.node, "stays_in_project": programs.is_javascript}
    called = {words[0] for statement in statements_of(example) for words in words_of(statement.code)}
    bins = [file for name, file in programs.node.items() if name in called]
    modules = _modules_in(list(example.files.values()))
    if "node" in called:  # `node -e` may load the package too.
        modules.append(Project(snapshot).package.string("name"))
    return {"programs.json": json.dumps(settings), **_package_files(snapshot, modules, bins)}


def _javascript_files(snapshot: Snapshot, example: IssueExample) -> dict[str, str]:
    script = parsed(example.script)
    assert script  # An example that cannot be parsed has no statements either.
    pieces = [asdict(piece_for(statement)) for statement in script.statements]
    settings = {"pieces": pieces, "is_typescript": script.is_typescript}
    modules = _modules_in([example.script, *example.files.values()])
    return {"pieces.json": json.dumps(settings), **_package_files(snapshot, modules, [])}


def _modules_in(texts: list[str]) -> list[str]:
    return [module for script in filter(None, map(parsed, texts)) for module in modules_of(script)]


def _package_files(snapshot: Snapshot, modules: list[str], bins: list[str]) -> dict[str, str]:
    """`prepare.sh` builds what the example loads, and links each package by its name.

    The package.json keeps the project's `type` from applying to the example's own files.
    """
    project = Project(snapshot)
    loaded = [(project.package, file) for file in bins]
    for module in filter(None, modules):
        if package := project.package_named(package_in(module)):
            loaded.append((package, module.removeprefix(package_in(module)).lstrip("/")))
    lines = ["set -e", *_build_lines(project, loaded)]
    for package in project.packages:
        name = package.string("name")
        if name and posixpath.normpath(f"/{name}") == f"/{name}":
            link = '"$(dirname "$0")"/node_modules/' + shlex.quote(name)
            target = '"$PWD"/' + shlex.quote(project.package.route_to(package.folder))
            lines += [f'mkdir -p "$(dirname {link})"', f"ln -s {target} {link} || true"]
    return {"prepare.sh": "\n".join(lines) + "\n", "package.json": "{}\n"}


def _build_lines(project: Project, loaded: list[tuple[Package, str]]) -> list[str]:
    """Old output is removed first. If the build does not write it anew, the example cannot run old code."""
    built = list(dict.fromkeys(package for package, file in loaded if is_loaded_as_built(project, package, file)))
    if not built:
        return []
    builds = lines_that_build(project, built)
    if not builds:
        return [_failure("It would load built output, and the project has no script that builds that from a patch.")]
    old_output = [
        posixpath.join(project.package.route_to(package.folder), file)
        for package in built
        for file in built_entry_files(package, [file for owner, file in loaded if owner == package])
    ]
    lines = [f"rm -f -- {shlex.join(old_output)}"] if old_output else []
    return lines + [f"{line} || {_failure('The package could not be built.')}" for line in builds]


def _failure(sentence: str) -> str:
    return f"{{ echo; echo {shlex.quote(sentence)}; exit 1; }}"
