"""This module says which version of Node.js a project asks for, and finds the user's installation that fits best."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from core.environments.failures import ToolMissing
from core.environments.javascript.project import Project
from core.environments.javascript.versions import Version, parse_version, satisfies
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain, ask_program, find_program, installation_of
from core.environments.workflows import jobs_running

_LONG_TERM_MAJORS = (24, 22, 20, 18, 16, 14, 12)
_MAJORS_BY_LTS_NAME = {"erbium": 12, "fermium": 14, "gallium": 16, "hydrogen": 18, "iron": 20, "jod": 22, "krypton": 24}
_VERSION_MANAGERS = (
    ("NVM_DIR", ".nvm", "versions/node/*/bin/node"),
    ("FNM_DIR", ".local/share/fnm", "node-versions/*/installation/bin/node"),
    ("VOLTA_HOME", ".volta", "tools/image/node/*/bin/node"),
    ("ASDF_DATA_DIR", ".asdf", "installs/nodejs/*/bin/node"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/node/*/bin/node"),
    ("NODENV_ROOT", ".nodenv", "versions/*/bin/node"),
    ("N_PREFIX", "n", "n/versions/node/*/bin/node"),
)
"""Each row has the variable that names a manager's folder, that folder's default in the home, and its programs."""
_PARTS_OF_INSTALLATION = ("bin", "include", "lib")
"""`etc` stays hidden, since its `npmrc` may hold a token."""
_TEST_STEP = re.compile(r"\b(npm|pnpm|yarn|npx|node)\b.*\b(test|jest|vitest|mocha)")


@dataclass(frozen=True)
class _Installation:
    version: Version
    program: Path


def wanted_node(project: Project) -> tuple[str, str]:
    """Returns the major version that the project asks for, and where it does so. Both are empty if any will do."""
    for package in (project.package, project.root):
        in_tool_versions = re.search(r"^node(?:js)?\s+(\S+)", package.text(".tool-versions"), re.M)
        pins = {
            ".nvmrc": package.text(".nvmrc"),
            ".node-version": package.text(".node-version"),
            ".tool-versions": in_tool_versions[1] if in_tool_versions else "",
            "package.json": package.string("volta", "node"),
        }
        for place, pin in pins.items():
            if major := _major_in(pin):
                return str(major), place

    engines = supported_range(project)
    jobs = jobs_running(ProjectFiles(project.snapshot), _TEST_STEP)
    tested = [_major_in(version) for job in jobs for version in job.inputs.get("node-version", ())]
    if supported := [major for major in tested if major and _supports_major(engines, major)]:
        return str(max(supported)), "The CI workflow"

    supported = [major for major in _LONG_TERM_MAJORS if _supports_major(engines, major)]
    if supported and supported[0] != _LONG_TERM_MAJORS[0]:
        return str(supported[0]), "package.json"
    return "", ""


def supported_range(project: Project) -> str:
    return project.package.string("engines", "node") or project.root.string("engines", "node")


def _major_in(pin: str) -> int | None:
    version = parse_version(pin)
    return version[0] if version else _MAJORS_BY_LTS_NAME.get(pin.strip().lower().removeprefix("lts/"))


def _supports_major(engines: str, major: int) -> bool:
    return satisfies((major, 999, 0), engines)


def node_toolchain(wanted: str, engines: str) -> Toolchain:
    """Returns the wanted version if it is installed, or else one that `engines` admits, or else the one on PATH."""
    installations = [*_installation_on_path(), *_managed_installations()]
    if not installations:
        name = f"Node.js {wanted}".strip()
        raise ToolMissing(f"{name} is not installed, or is not on your PATH. Install it, or use the Docker sandbox.")
    supported = [each for each in installations if satisfies(each.version, engines)]
    as_wanted = [each for each in [*supported, *installations] if wanted and satisfies(each.version, wanted)]
    chosen = (as_wanted or supported or installations)[0]
    version = ".".join(str(number) for number in chosen.version)
    return installation_of(chosen.program, f"Node.js {version}", _PARTS_OF_INSTALLATION)


def _installation_on_path() -> list[_Installation]:
    """Asks the program where it lies, since the one on PATH may be a version manager's stand-in."""
    program = find_program("node")
    answer = ask_program(program, "-p", "process.version + ' ' + process.execPath") if program else None
    version, _, path = (answer or "").partition(" ")
    return [_Installation(parse_version(version), Path(path))] if parse_version(version) else []


def _managed_installations() -> list[_Installation]:
    """Returns what version managers have installed, newest first."""
    installations = []
    for variable, default, pattern in _VERSION_MANAGERS:
        folder = Path.home() / (os.environ.get(variable) or default)
        for program in folder.glob(pattern):
            version = parse_version(program.relative_to(folder).parts[pattern.split("/").index("*")])
            if len(version) == 3:  # Shorter names are links to these.
                installations.append(_Installation(version, program))
    return sorted(installations, key=lambda installation: installation.version, reverse=True)
