"""This is the ecosystem of Go."""

import re
import shlex
from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

from core.environments.ecosystems.base import Build, BuildPreparation, Ecosystem, Mend
from core.environments.ecosystems.go_toolchain import download_settings, go_toolchain, version_numbers
from core.environments.environment import Environment
from core.environments.failures import advice_by_pattern
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain
from core.environments.workflows import jobs_running
from core.repo.languages.text import folder_of, join_path
from core.repo.paths import is_vendored

_GO_TEST = re.compile(r"\bgo +test\b(?P<arguments>[^;&|<>\n]*)")
_DOWNLOAD = "go mod download"
_ALLOW_UPDATES = "go env -w GOFLAGS=-mod=mod"
_FIRST_BINDING_VERSION = (1, 21)
"""From this version on, Go refuses a module that states a later one."""
_VERSION_LINE = re.compile(r"^(?:go\s+|toolchain\s+go)(\d+\.\d+(?:\.\d+)?)", re.M)
_USED_MODULE = re.compile(r"^\s*(?:use\s+)?\"?(\.[\w./-]*)\"?\s*(?://.*)?$", re.M)
"""This finds `use ./api` in a go.work, and `./api` within `use ( )`."""
_FLAG_FROM_CI = re.compile(r"""-short\b|-tags[= ](?:[\w,.]+|"[\w,. ]+"|'[\w,. ]+')""")
_IMPORT_PATH = re.compile(r"""^(?:import)?\s+(?:[\w.]+\s+)?"([\w-]+\.[\w.-]+/[\w./-]+)"$""", re.M)
_ADVICE_BY_LOG_PATTERN = {
    r"requires go >= ([\d.]+)": "The project needs Go {0} or later. Install it, and put it on your PATH.",
    r"SECURITY ERROR": "A downloaded module differs from its checksum in go.sum. Check your module proxy.",
    r"(\S+@v[^\s:]+): (?:reading \S+ (?:40[134]|410)|invalid version|.*terminal prompts disabled)": (
        "The module {0} cannot be downloaded. If it is private, run `go mod vendor`: a build gets no credentials."
    ),
    r"(\S+@v[^\s:]+): Get ": "The module {0} cannot be downloaded. Check the network, and your GOPROXY.",
    r"replacement directory (\S+) does not exist|\(replaced by (\.\S+)\)": (
        "go.mod takes a module from {0}, which is not in the repository."
    ),
    r"fatal error: (\S+\.h): No such file|Package '?([\w.+-]+)'?,? (?:was not found|required by)": (
        "The C library of {0} is missing. Install its development package, or use an image."
    ),
    r"no required module provides package ([^\s;]+)": "go.mod lists no module that has the package {0}.",
}


class Go(Ecosystem):
    language = "Go"
    source_suffixes = (".go",)
    test_programs = re.compile(r"\b(go +(test|run|vet|build)|gotestsum|ginkgo)\b")
    build_inputs = re.compile(r"(^|/)(go\.(mod|sum|work|work\.sum)|vendor/modules\.txt)$")
    packaging_files = build_inputs
    manifest = "go.mod"

    def recognises(self, files: ProjectFiles) -> bool:
        if _has_modules(files):
            return True
        # A project from before modules has no such file. One whose modules lie in subfolders is tested there.
        has_tests = any(path.endswith("_test.go") and not is_vendored(path) for path in files.paths)
        return has_tests and not any(path.endswith("/go.mod") for path in files.paths)

    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        install, why = _download_lines(files)
        if not command:
            flags = _flags_from_ci(files)
            command = " ".join(["go test", *flags, *_package_patterns(files)])
            if flags:
                why.append(f"Its workflows test with {' '.join(flags)}.")
            if left_out := _modules_left_out(files):
                why.append(f"The module in {left_out[0]} is not tested. To test it, choose that folder.")
        # `-exec true` compiles and vets the tests, and runs none. The baseline reports what does not compile.
        install.append(f"go test -exec true {_arguments_to_load(command)} || true")
        return Plan(
            kind="build",
            language=self.language,
            toolchain=_stated_version(files),
            install=install,
            command=command,
            why=why,
            may_mend=True,
        )

    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        return go_toolchain(plan.toolchain)

    def image(self, plan: Plan) -> str | None:
        release = ".".join(str(number) for number in version_numbers(plan.toolchain)[:2])
        return f"golang:{release or 1}"

    def prepare_build(self, build: Build) -> BuildPreparation:
        # Go makes its downloads read-only, which would keep them from being deleted.
        script = ("trap 'chmod -R u+w \"$GOPATH\" 2>/dev/null || true' EXIT",)
        return BuildPreparation(script=script, variables=download_settings())

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        variables = {"GOPATH": str(build.downloads / "go"), "GOTOOLCHAIN": "local", "GOPROXY": "off", "GOSUMDB": "off"}
        return replace(
            environment,
            variables={**environment.variables, **variables},
            cache_variables={"GOCACHE": "go-build", "GOENV": "go-settings"},
            runs_where_built=True,
        )

    def start_check(self, plan: Plan) -> str:
        return f"go list -deps -test {_arguments_to_load(plan.command)} >/dev/null"

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        is_out_of_date = re.search(r"missing go\.sum entry|updates to go\.mod needed|inconsistent vendoring", log)
        if is_out_of_date and _ALLOW_UPDATES not in plan.install and "go.work" not in files.paths:
            description = "go.mod, go.sum or vendor/ is out of date, so Go may complete go.mod and go.sum in its copy."
            return Mend(plan.but(install=[_ALLOW_UPDATES, *plan.install]), description)
        missing = re.search(r"(\S+@v[^\s:]+): (?:reading |invalid version)", log)
        if missing and _DOWNLOAD in plan.install:
            install = [self.start_check(plan) if line == _DOWNLOAD else line for line in plan.install]
            description = f"{missing[1]} cannot be downloaded, so only the modules that the tests import are."
            return Mend(plan.but(install=install), description)
        return None

    def advice(self, plan: Plan, log: str) -> str | None:
        return advice_by_pattern(_ADVICE_BY_LOG_PATTERN, log)

    def advice_on_tests(self, log: str) -> str | None:
        return advice_by_pattern(_ADVICE_BY_LOG_PATTERN, log) or super().advice_on_tests(log)


def _has_modules(files: ProjectFiles) -> bool:
    return "go.mod" in files.paths or "go.work" in files.paths


def _download_lines(files: ProjectFiles) -> tuple[list[str], list[str]]:
    """Returns the commands that get the dependencies, and the reason for them."""
    if "vendor/modules.txt" in files.paths:
        return [], ["The project's dependencies are in vendor/."]
    if "go.work" in files.paths:
        return [_DOWNLOAD], ["go.work lists the modules of a workspace."]
    if "go.mod" in files.paths or _has_module_above(files):
        return [_DOWNLOAD], ["go.mod lists the dependencies."]
    name = _guess_module_name(files)
    install = [f"go mod init {shlex.quote(name)}", _ALLOW_UPDATES, "go mod tidy -e"]
    return install, [f"The project has no go.mod, so its copy becomes the module {name}, with the latest dependencies."]


def _has_module_above(files: ProjectFiles) -> bool:
    folders = PurePosixPath(files.snapshot.subfolder).parents
    return any(join_path(str(folder), "go.mod") in files.snapshot.entries for folder in folders)


def _guess_module_name(files: ProjectFiles) -> str:
    """Returns the path by which the project's files import one another."""
    sources = sorted(path for path in files.paths if path.endswith(".go") and not is_vendored(path))
    folders = {folder_of(path) for path in sources} - {""}
    root_text = next((files.text(path) for path in sources if "/" not in path), "")
    root_package = re.search(r"^package (\w+?)(_test)?\b", root_text, re.M)
    names: Counter[str] = Counter()
    for path in sources[:200]:
        for imported in _IMPORT_PATH.findall(files.text(path)):
            names.update(imported.removesuffix(f"/{folder}") for folder in folders if imported.endswith(f"/{folder}"))
            if root_package and re.search(rf"[/.-]{root_package[1]}(\.v\d+)?$", imported):
                names[imported] += 1
    return max(names, key=lambda name: names[name], default="example.com/project")


def _stated_version(files: ProjectFiles) -> str:
    """Returns the version that the project needs. An older one only names the language's level, which any Go has."""
    versions = _VERSION_LINE.findall(f"{files.text('go.work')}\n{files.text('go.mod')}")
    newest: str = max(versions, key=version_numbers, default="")
    return newest if version_numbers(newest) >= _FIRST_BINDING_VERSION else ""


def _package_patterns(files: ProjectFiles) -> list[str]:
    folders = [join_path(folder) for folder in _USED_MODULE.findall(files.text("go.work"))]
    with_module = [folder for folder in folders if join_path(folder, "go.mod") in files.paths]
    return [f"./{join_path(folder, '...')}" for folder in with_module] or ["./..."]


def _modules_left_out(files: ProjectFiles) -> list[str]:
    """Returns the folders of the modules that have tests, and that the command does not reach."""
    patterns = _package_patterns(files)
    folders = sorted(folder_of(path) for path in files.paths if path.endswith("/go.mod") and "testdata/" not in path)
    tests = [path for path in files.paths if path.endswith("_test.go") and not is_vendored(path)]
    with_tests = [folder for folder in folders if any(path.startswith(f"{folder}/") for path in tests)]
    return [folder for folder in with_tests if f"./{folder}/..." not in patterns]


def _flags_from_ci(files: ProjectFiles) -> list[str]:
    """Returns the tags, and `-short`, of the plainest `go test` in the workflows. Further tags often need services."""
    commands = [command for job in jobs_running(files, _GO_TEST) for command in job.commands]
    runs = [match["arguments"] for command in commands if (match := _GO_TEST.search(command))]
    return min((_FLAG_FROM_CI.findall(arguments) for arguments in runs), key=len, default=[])


def _arguments_to_load(command: str) -> str:
    """Returns the flags and packages with which a test command compiles."""
    run = _GO_TEST.search(command)
    arguments = run["arguments"] if run else ""
    tags = [flag for flag in _FLAG_FROM_CI.findall(arguments) if flag != "-short"]
    race = ["-race"] if "-race" in arguments.split() else []
    packages = [word for word in arguments.split() if re.fullmatch(r"\.(/[\w./-]*)?", word)]
    return " ".join([*tags, *race, *(packages or ["./..."])])
