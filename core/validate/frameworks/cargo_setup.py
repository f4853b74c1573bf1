"""This module tells which changes to a Cargo project alter how its tests are found, built or checked."""

import re

from core.validate.frameworks.cargo_targets import read_manifest, table

_ALWAYS_SETUP = re.compile(
    r"""
      (^|/) \.cargo/config (\.toml)? $
    | (^|/) rust-toolchain (\.toml)? $
    | (^|/) vendor/[^/]+/ (\.cargo-checksum\.json$ | Cargo\.toml$ | src/)  # Cargo never rebuilds a vendored crate.
    """,
    re.VERBOSE,
)
_STEERS_TESTS = re.compile(
    rb"""
      (?: macro_rules! \s* | \bas \s+ ) (?: assert | assert_eq | assert_ne | panic ) \b  # This hides the real macro.
    | \#!\[ [^\]]* \b (?: test_runner | no_main | reexport_test_harness_main | doc \s* \( \s* test ) \b [^\]]* \]
    """,
    re.VERBOSE,
)
_TEST_SETTINGS_OF_A_TARGET = ("test", "doctest", "harness")


def changes_cargo_setup(path: str, old: bytes | None, new: bytes | None) -> bool:
    if _ALWAYS_SETUP.search(path):
        return True
    if path.endswith(".rs"):
        return not set(_STEERS_TESTS.findall(new or b"")) <= set(_STEERS_TESTS.findall(old or b""))
    if f"/{path}".endswith("/Cargo.toml") and old and new:
        return _test_settings(old) != _test_settings(new)
    return False


def _test_settings(data: bytes) -> object:
    manifest = read_manifest(data)
    workspace = table(manifest.get("workspace"))
    profiles = table(manifest.get("profile"))
    programs = manifest["bin"] if isinstance(manifest.get("bin"), list) else []
    targets = [table(target) for target in (manifest.get("lib"), *programs)]
    libraries = table(manifest.get("dev-dependencies"))
    return (
        manifest.get("test"),
        table(manifest.get("package")).get("autotests"),
        [(key, target[key]) for target in targets for key in _TEST_SETTINGS_OF_A_TARGET if key in target],
        [profiles.get(name) for name in ("dev", "test")],
        [workspace.get(key) for key in ("default-members", "exclude")],
        # These can put any code in the place of a library of assertions.
        [manifest.get(key) for key in ("patch", "replace")],
        {name: table(library)["path"] for name, library in libraries.items() if "path" in table(library)},
    )
