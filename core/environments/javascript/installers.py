"""This module chooses between npm, pnpm and Yarn, and writes the commands that install a project with that tool."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from datetime import date, timedelta

from core.environments.javascript.project import Package, Project
from core.environments.javascript.versions import parse_version

_LOCK_FILES = {"pnpm": ("pnpm-lock.yaml",), "yarn": ("yarn.lock",), "npm": ("package-lock.json", "npm-shrinkwrap.json")}
_PACKAGE_MANAGER = re.compile(r"\^?(npm|pnpm|yarn)@[\^~]?(\d+(?:\.\d+){0,2}(?:-[\w.]+)?)")
"""This matches the start of `pnpm@9.1.0+sha512.abc`."""
_PNPM_BY_LOCK_FORMAT = {"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8"}
_USUAL_PNPM = "10"
_USUAL_YARN = "4"
_LAST_LOCK_FORMAT_OF_YARN_3 = 6
_PACKAGE_NAME = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*")


@dataclass(frozen=True)
class Installer:
    name: str
    version: str
    """This is empty for the npm that comes with Node.js."""
    lock_file: str
    """This is empty if the project has none for this tool."""

    @property
    def is_modern_yarn(self) -> bool:
        """Whether this is Yarn 2 or later, which shares few options with Yarn 1."""
        return self.name == "yarn" and parse_version(self.version) >= (2,)


def choose_installer(root: Package) -> Installer:
    """Returns the tool that `packageManager` names, or else the one whose files the project has."""
    in_dev_engines = "@".join(root.string("devEngines", "packageManager", key) for key in ("name", "version"))
    if named := _PACKAGE_MANAGER.match(root.string("packageManager") or in_dev_engines):
        return Installer(named[1], named[2], _lock_file(root, named[1]))
    if root.has("pnpm-lock.yaml") or root.has("pnpm-workspace.yaml"):
        lock_format = re.search(r"^lockfileVersion: *['\"]?([\d.]+)", root.text("pnpm-lock.yaml"), re.M)
        version = _PNPM_BY_LOCK_FORMAT.get(lock_format[1] if lock_format else "", _USUAL_PNPM)
        return Installer("pnpm", version, _lock_file(root, "pnpm"))
    if root.has("yarn.lock") and not _lock_file(root, "npm"):
        return Installer("yarn", _yarn_version(root), "yarn.lock")
    return Installer("npm", "", _lock_file(root, "npm"))


def _lock_file(root: Package, tool: str) -> str:
    return next((name for name in _LOCK_FILES[tool] if root.has(name)), "")


def _yarn_version(root: Package) -> str:
    lock_format = re.search(r"^__metadata:\s+version: (\d{1,9})", root.text("yarn.lock"), re.M)
    if lock_format is None:
        return "1"
    return "3" if int(lock_format[1]) <= _LAST_LOCK_FORMAT_OF_YARN_3 else _USUAL_YARN


def install_lines(project: Project, installer: Installer, as_of: date | None) -> list[str]:
    lines = []
    if installer.version:
        package = "@yarnpkg/cli-dist" if installer.is_modern_yarn else installer.name
        lines.append(f"npm install --global {package}@{installer.version}")
    if project.needs_installing():
        if project.root != project.package:
            lines.append(f"cd {shlex.quote(project.package.route_to(project.root.folder))}")
        lines.append(_install_line(installer, as_of))
        lines += _linking_lines(project)
    return lines


def _install_line(installer: Installer, as_of: date | None) -> str:
    if installer.name == "npm":
        if installer.lock_file:
            return "npm ci"
        return f"npm install --before={as_of + timedelta(days=1)}" if as_of else "npm install"
    if not installer.lock_file:
        return f"{installer.name} install"
    return "yarn install --immutable" if installer.is_modern_yarn else f"{installer.name} install --frozen-lockfile"


def _linking_lines(project: Project) -> list[str]:
    """Returns lines that put links in the place of copies of the repository's packages, which no patch would reach."""
    lines = []
    for user, name, folder in project.copied_dependencies():
        if not _PACKAGE_NAME.fullmatch(name):
            continue
        link = user.path(f"node_modules/{name}")
        target = posixpath.relpath(f"/{folder}", f"/{posixpath.dirname(link)}")
        place = project.root.route_to(link)
        parent = shlex.quote(posixpath.dirname(place))
        lines.append(f"rm -rf {shlex.quote(place)} && mkdir -p {parent} && {shlex.join(['ln', '-s', target, place])}")
    return lines
