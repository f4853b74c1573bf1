"""This is the ecosystem of Rust."""

import re
import shlex
import tomllib
from dataclasses import replace
from datetime import date
from typing import Any

from core.environments.ecosystems.base import Build, BuildPreparation, Ecosystem, Mend
from core.environments.ecosystems.rust_toolchain import mirror_settings, rust_toolchain
from core.environments.environment import Environment
from core.environments.failures import advice_by_pattern
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain
from core.environments.workflows import jobs_running
from core.repo.paths import is_vendored

_CARGO_TEST = re.compile(r"\bcargo +(?:test|nextest +run)\b(?P<arguments>[^;&|<>\n]*)")
_FEATURES = re.compile(r"""(?:--features|-F)[= ]+("[^"]*"|'[^']*'|\S+)""")
_NEEDS_NIGHTLY = re.compile(r"#!\[cfg_attr\(([^\]]*?),\s*feature\(")
"""This finds the condition in `#![cfg_attr(feature = "simd", feature(portable_simd))]`."""
_NAME_OF_SPECIAL_FEATURE = re.compile(r"nightly|unstable|rustc-dep-of-std|no[-_]std")
_CHANNEL = re.compile(r"(stable|beta|nightly|\d+\.\d+(\.\d+)?)(-\d{4}-\d\d-\d\d)?")
_NOT_FOR_BUILDING = ("--offline", "--frozen", "--doc", "--no-fail-fast", "--no-run")
_OLDER_DEPENDENCIES = "CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback cargo generate-lockfile"
_ONLY_WARN = """mkdir -p .cargo && echo 'build.rustflags = ["--cap-lints", "warn"]' >.cargo/config.toml"""
_IGNORE_FAILURE = " || true"
_ADVICE_BY_LOG_PATTERN = {
    r"requires rustc ([\d.]+)": "The project needs Rust {0} or later. Install it with rustup.",
    r"feature `edition(\d+)` is required": "The project needs the {0} edition of Rust. Update Rust with rustup.",
    r"may not be used on the \w+ release channel": "The project needs Rust's nightly channel. Install it with rustup.",
    r"linker `(\S+)` not found": "Rust needs the linker {0}. Install a C compiler.",
    r"system library `([^`]+)` required by crate|Could not find directory of (OpenSSL)": (
        "The system library {0} is missing. Install its development package, or use an image."
    ),
    r"failed to run custom build command for `([\w-]+)": (
        "The build script of {0} failed. Install what its log names, or use an image."
    ),
    r"no matching package named `([\w-]+)`|failed to (?:get|download) `([\w-]+)": (
        "The crate {0} cannot be downloaded. Check the network; if it is private, run `cargo vendor`."
    ),
}


class Rust(Ecosystem):
    language = "Rust"
    source_suffixes = (".rs",)
    test_programs = re.compile(r"\bcargo\b")
    build_inputs = re.compile(r"(^|/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo/config(\.toml)?)$")
    packaging_files = build_inputs
    manifest = "Cargo.toml"

    def recognises(self, files: ProjectFiles) -> bool:
        return "Cargo.toml" in files.paths

    def tests_among(self, sources: list[str], files: ProjectFiles) -> list[str]:
        return [path for path, data in files.contents(sources) if b"#[test]" in data or b"::test]" in data]

    def is_build_input(self, path: str, plan: Plan) -> bool:
        """Cargo does not notice a change to a vendored crate, but that crate's checksums change with it."""
        return super().is_build_input(path, plan) or path.endswith("/.cargo-checksum.json")

    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        why = ["Cargo.lock sets the versions." if "Cargo.lock" in files.paths else "Cargo.toml lists the dependencies."]
        if not command:
            flags = []
            manifest = _read_toml(files, "Cargo.toml")
            if "workspace" in manifest and "default-members" not in _table(manifest["workspace"]):
                flags.append("--workspace")
            if features := _features_from_ci(files, manifest):
                flags.append(features)
                why.append(f"Its workflows test with {features}.")
            command = " ".join(["cargo test --offline --no-fail-fast", *flags])
        toolchain = _stated_toolchain(files)
        if toolchain:
            why.append(f"Its toolchain file names {toolchain}.")
        return Plan(
            kind="build",
            language=self.language,
            toolchain=toolchain,
            install=_build_lines(command),
            command=command,
            why=why,
            may_mend=True,
        )

    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        return rust_toolchain(plan.toolchain)

    def image(self, plan: Plan) -> str | None:
        if plan.toolchain.startswith("nightly"):
            return "rustlang/rust:nightly"
        return f"rust:{plan.toolchain}" if re.fullmatch(r"[\d.]+", plan.toolchain) else "rust:1"

    def prepare_build(self, build: Build) -> BuildPreparation:
        script = ['mkdir -p "$CARGO_HOME"', f'echo {shlex.quote(mirror_settings())} >"$CARGO_HOME/config.toml"']
        if build.sandbox.image:  # An image's `cargo` is rustup, which would try to download the stated toolchain.
            link = shlex.quote(str(build.folder / "toolchain"))
            script += [f'ln -s "$(cd / && rustc --print sysroot)/bin" {link}', "hash -r"]
        return BuildPreparation(script=tuple(script))

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        variables = {
            "CARGO_HOME": str(build.downloads / "cargo"),
            "CARGO_BUILD_TARGET_DIR": "target",  # Two work copies must never share this folder.
            # Each work copy gets a copy of what is compiled, and these two make that several times smaller.
            "CARGO_INCREMENTAL": "0",
            "CARGO_PROFILE_DEV_DEBUG": "0",
        }
        in_image = (build.folder / "toolchain",) if build.sandbox.image else ()
        return replace(
            environment,
            variables={**environment.variables, **variables},
            program_folders=(*in_image, *environment.program_folders),
            runs_where_built=True,
        )

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        if re.search(r"may not be used on the \w+ release channel", log):
            return Mend(plan.but(toolchain="nightly"), "The project uses unstable features, so nightly Rust is tried.")
        is_too_old = re.search(r"requires rustc|feature `edition\d+` is required", log)
        if is_too_old and "Cargo.lock" not in files.paths and _OLDER_DEPENDENCIES not in plan.install:
            description = "The latest dependencies need a later Rust, so versions that suit this one are tried."
            return Mend(plan.but(install=[_OLDER_DEPENDENCIES, *plan.install]), description)
        if is_too_old and plan.toolchain:
            return Mend(plan.but(toolchain=""), f"Rust {plan.toolchain} is too old, so your default one is tried.")
        has_configuration = not files.paths.isdisjoint((".cargo/config.toml", ".cargo/config"))
        is_lint = re.search(r"implied by `#\[(deny|forbid)\(|lint level is defined here|`#\[deny\(.*on by default", log)
        if is_lint and not has_configuration and _ONLY_WARN not in plan.install:
            description = "This Rust has lints that the project denies, so they only warn."
            return Mend(plan.but(install=[_ONLY_WARN, *plan.install]), description)
        target = re.search(r"could not compile `[\w-]+` \(((?:test|example) \"[\w-]+\"|lib test)\)", log)
        if target and not plan.install[-1].endswith(_IGNORE_FAILURE):
            install = [*plan.install[:-1], plan.install[-1] + _IGNORE_FAILURE]
            return Mend(
                plan.but(install=install), f"The target {target[1]} does not compile, so the others are tested."
            )
        return None

    def advice(self, plan: Plan, log: str) -> str | None:
        return advice_by_pattern(_ADVICE_BY_LOG_PATTERN, log)


def _read_toml(files: ProjectFiles, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(files.text(path))
    except (ValueError, RecursionError):  # Cargo will report a broken file.
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _stated_toolchain(files: ProjectFiles) -> str:
    """The older of the two files may hold just the channel's name."""
    for path in ("rust-toolchain", "rust-toolchain.toml"):
        channel = str(_table(_read_toml(files, path).get("toolchain")).get("channel", files.text(path).strip()))
        if match := _CHANNEL.match(channel):
            return match[0]
    return ""


def _build_lines(command: str) -> list[str]:
    """Returns the commands that download the dependencies, and compile the tests as the test command will."""
    run = re.search(r"\bcargo +test\b(?P<arguments>[^;&|<>\n]*)", command)
    if run is None:
        return ["cargo fetch", "cargo test --no-run"]
    words = run["arguments"].partition(" -- ")[0].split()
    return [" ".join(["cargo test --no-run", *(word for word in words if word not in _NOT_FOR_BUILDING)])]


def _features_from_ci(files: ProjectFiles, manifest: dict[str, Any]) -> str:
    """Returns the flag for the most features that a workflow tests together, of those that stable Rust can build."""
    declared = _table(manifest.get("features"))
    optional = [name for name, crate in _table(manifest.get("dependencies")).items() if _table(crate).get("optional")]
    special = _special_features(files, declared)
    choices: list[list[str]] = [[]]
    for job in jobs_running(files, _CARGO_TEST):
        for command in job.commands:
            run = _CARGO_TEST.search(command)
            if run is None or re.search(r"--(no-default-features|target|manifest-path|package)\b| -p ", command):
                continue
            if "--all-features" in run["arguments"] and not special:
                return "--all-features"
            names = [name for text in _FEATURES.findall(run["arguments"]) for name in re.findall(r"[^\s,\"']+", text)]
            if all(name in (*declared, *optional) and name not in special for name in names):
                choices.append(names)
    most = max(choices, key=len)
    return f"--features {shlex.quote(','.join(most))}" if most else ""


def _special_features(files: ProjectFiles, declared: dict[str, Any]) -> set[str]:
    """Returns the features that need nightly Rust or take the standard library away, and those that turn them on."""
    special = {name for name in declared if _NAME_OF_SPECIAL_FEATURE.search(name)}
    for path in files.paths:
        if f"/{path}".endswith("/lib.rs") and not is_vendored(path):
            for condition in _NEEDS_NIGHTLY.findall(files.text(path)):
                special.update(re.findall(r'feature\s*=\s*"([^"]+)"', condition))
    for _ in declared:
        special |= {name for name, needs in declared.items() if any(str(need) in special for need in needs or ())}
    return special
