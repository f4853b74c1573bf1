"""This module runs a plan's install commands in the sandbox, once, and returns the environment that they made."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath

from core.environments.ecosystems import ecosystem_named
from core.environments.ecosystems.base import Build, Ecosystem
from core.environments.environment import (
    SOURCE_TIME,
    Environment,
    Products,
    digest,
    download_variables,
    run_setup_command,
)
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain
from core.files import has_no_link, make_empty_folder, remove_path
from core.progress import Progress
from core.records import Record
from core.repo.capture import Origin, repository_key
from core.repo.snapshot import Snapshot
from core.repo.stand_in_repository import write_stand_in_repository
from core.repo.submodules import with_submodules
from sandbox import Command, Limits, Sandbox

BUILD_LIMITS = Limits(seconds=1800, memory_mb=8192, processes=2048, network=True)
START_CHECK_LIMITS = Limits(seconds=300, memory_mb=8192, processes=2048)
_FORMAT = 2
"""This is part of each environment's identity. Raise it when the layout of a built environment changes."""


class FinishedBuild(Record):
    """A FinishedBuild is written beside an environment's folder once the install commands have succeeded."""

    products: Products
    start_failure: str = ""
    """This is the output of the check whether the tests can be loaded, if that failed."""


def locate_build(plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox) -> Build:
    """Returns where a plan is built. Revisions and worktrees with the same build inputs get the same folder."""
    ecosystem = ecosystem_named(plan.language)
    files = ProjectFiles(snapshot)
    toolchain = Toolchain() if sandbox.image else ecosystem.find_toolchain(plan, files)
    repository = repository_key(origin.repository)
    inputs = [(path, entry.blob) for path, entry in snapshot.entries.items() if ecosystem.is_build_input(path, plan)]
    stated = (plan.language, plan.python, plan.toolchain, plan.install)
    identity = digest(_FORMAT, sandbox.image, toolchain, stated, repository, snapshot.subfolder, inputs)
    # A build from a patch's packaging gets its own downloads, so that it cannot change what other builds install.
    downloads = digest(sandbox.image, repository, plan.packaging_tree)
    environments = snapshot.home.folder("environments")
    return Build(
        plan, files, origin, sandbox, toolchain, environments / identity, environments / f"downloads-{downloads}"
    )


def install(build: Build, progress: Progress) -> FinishedBuild:
    """Runs the install commands, unless they have succeeded with the same inputs before."""
    done_file = build.folder.with_suffix(".done")
    with build.files.snapshot.home.lock(build.folder.name):
        if not done_file.exists():
            unfinished = build.folder.with_suffix(".part")
            unfinished.write_text(_install_anew(build, progress).model_dump_json(), encoding="utf-8")
            unfinished.replace(done_file)
        return FinishedBuild.model_validate_json(done_file.read_bytes())


def environment_of(build: Build, products: Products | None = None) -> Environment:
    """Returns the environment of a build. Without `products`, it is the one in which the install commands run."""
    libraries = [build.source / path for path in products.libraries] if products else []
    environment = Environment(
        sandbox=build.sandbox,
        python=Path("python3"),
        identity=digest(build.sandbox.name, build.folder.name),
        readable=(*build.toolchain.readable, build.folder, build.downloads, *libraries),
        built=build.source,
        installed_at=build.source,
        program_folders=build.toolchain.program_folders,
        variables=dict(build.toolchain.variables),
        cache=build.cache,
        products=products,
        runs_where_built=bool(libraries),  # The sandbox shows the libraries only there.
        versions=build.toolchain.versions,
    )
    return ecosystem_named(build.plan.language).complete_environment(environment, build)


def _install_anew(build: Build, progress: Progress) -> FinishedBuild:
    ecosystem = ecosystem_named(build.plan.language)
    remove_path(build.folder)
    snapshot = with_submodules(build.files.snapshot, build.origin.submodules)
    _check_out_source(snapshot, build)
    build.cache.mkdir()
    build.downloads.mkdir(exist_ok=True)
    try:
        run_setup_command(build.sandbox, _install_command(ecosystem, build), progress)
    except SetupFailed as error:
        remove_path(build.folder)
        raise error.with_advice(ecosystem.advice(build.plan, error.log)) from None
    _refuse_links(build, [build.source])
    products = _list_products(ecosystem, build, snapshot)
    start_failure = _check_start(ecosystem, build, progress)
    for scratch in ("home", "tmp", "root-tmp"):
        remove_path(build.folder / scratch)
    shown_folders = [build.source / path for path in (*products.libraries, *products.scratch)]
    copied_from = [(build.source / path).parent for path in products.copied]
    _refuse_links(build, [build.source, build.cache, *shown_folders, *copied_from])
    return FinishedBuild(products=products, start_failure=start_failure)


def _check_out_source(snapshot: Snapshot, build: Build) -> None:
    snapshot.check_out(build.source)
    for path in snapshot.entries:
        os.utime(build.source / path, (SOURCE_TIME, SOURCE_TIME), follow_symlinks=False)
    if build.origin.commit:
        write_stand_in_repository(build.source, snapshot, build.origin.tag)


def _refuse_links(build: Build, folders: list[Path]) -> None:
    """Patchbay mounts these folders and copies from them, so a link would show the tests any of the user's files."""
    for folder in folders:
        if not folder.is_dir() or not has_no_link(folder, build.folder):
            raise SetupFailed(f"The build has removed {folder.relative_to(build.folder)}, or put a link in its place.")


def _install_command(ecosystem: Ecosystem, build: Build) -> Command:
    preparation = ecosystem.prepare_build(build)
    command = _command_in_source(build, [*preparation.script, "set -x", *build.plan.install], BUILD_LIMITS)
    variables = {**download_variables(build.folder), **command.env, **preparation.variables}
    readable = [path for path in (*command.readable, *preparation.readable) if path != build.downloads]
    return replace(command, env=variables, readable=tuple(readable), writable=(build.downloads,))


def _command_in_source(build: Build, lines: list[str], limits: Limits) -> Command:
    environment = environment_of(build)
    return Command(
        argv=("/bin/sh", "-ec", "\n".join([*environment.shell_setup(), *lines])),
        work=build.folder,
        cwd=build.source / build.files.snapshot.subfolder,
        readable=tuple(path for path in environment.readable if path != build.folder),
        env=environment.variables_with_cache_in(build.cache),
        limits=limits,
    )


def _check_start(ecosystem: Ecosystem, build: Build, progress: Progress) -> str:
    """Returns the output of the ecosystem's check whether the tests can be loaded, if that fails."""
    check = ecosystem.start_check(build.plan) if build.plan.may_mend else ""
    if not check:
        return ""
    subprojects = ecosystem.subprojects(build.files)
    lines = [subprojects.change_of_folder, check] if subprojects.chosen else [check]
    progress.report("Checking that the tests can be loaded")
    try:
        run_setup_command(build.sandbox, _command_in_source(build, lines, START_CHECK_LIMITS), progress)
    except SetupFailed as error:
        return error.log
    return ""


def _list_products(ecosystem: Ecosystem, build: Build, snapshot: Snapshot) -> Products:
    """Lists what the install commands have added to the copy of the project."""
    with snapshot.git.working_in(build.source).staging(snapshot.tree) as staged:
        added = [path.rstrip("/") for path in staged.names("ls-files", "-z", "--others", "--directory")]
    libraries = [
        path
        for path in added
        if PurePosixPath(path).name in ecosystem.library_folders and not (build.source / path).is_symlink()
    ]
    scratch = [f"{library}/{name}" for library in libraries for name in ecosystem.scratch_folders]
    for path in scratch:
        make_empty_folder(build.source / path)
    return Products(
        copied=[path for path in added if path not in libraries and ecosystem.is_product(path)],
        libraries=libraries,
        scratch=scratch,
        can_move=ecosystem.products_can_move,
        blobs={path: entry.blob for path, entry in snapshot.entries.items()},
    )
