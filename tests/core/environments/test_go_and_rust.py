"""These tests say how projects in Go and Rust are planned and mended, and which toolchain they get."""

import json

import pytest

from core.environments.ecosystems import ecosystem_named
from core.environments.ecosystems.go_toolchain import go_toolchain
from core.environments.ecosystems.rust_toolchain import rust_toolchain
from core.environments.failures import ToolMissing
from core.environments.planning import propose_plan
from core.environments.project_files import ProjectFiles
from tests.support.built_projects import snapshot_with
from tests.support.repos import write_files

GO = {"go.mod": "module example.com/a\ngo 1.16\n", "a_test.go": "package a"}
RUST = {"Cargo.toml": '[package]\nname = "a"\n[features]\nstd = []\nsimd = []\nall = ["simd"]\n', "src/lib.rs": ""}
CARGO_TEST = "cargo test --offline --no-fail-fast"
NIGHTLY = {"src/lib.rs": '#![cfg_attr(feature = "simd", feature(portable_simd))]'}


def workflow(*commands):
    return {".github/workflows/ci.yml": json.dumps({"jobs": {"test": {"steps": [{"run": run} for run in commands]}}})}


@pytest.mark.parametrize(
    ("files", "first_line", "command"),
    [
        (GO, "go mod download", "go test ./..."),
        (GO | {"vendor/modules.txt": ""}, "go test -exec true ./... || true", "go test ./..."),
        (GO | workflow("go test -race -tags=json ./..."), "go mod download", "go test -tags=json ./..."),
        (GO | workflow("go test -tags=db ./...", "go test ./..."), "go mod download", "go test ./..."),
        (
            GO | {"go.work": "use (\n\t.\n\t./api // Why\n\t../outside\n)", "api/go.mod": ""},
            "go mod download",
            "go test ./... ./api/...",
        ),
        ({"a_test.go": 'package a_test\nimport (\n\t"x.org/me/a"\n)'}, "go mod init x.org/me/a", "go test ./..."),
        (RUST, "cargo test --no-run", CARGO_TEST),
        (RUST | {"Cargo.toml": "[workspace]"}, "cargo test --no-run --workspace", f"{CARGO_TEST} --workspace"),
        (
            RUST | workflow("cargo test --all-features"),
            "cargo test --no-run --all-features",
            f"{CARGO_TEST} --all-features",
        ),
        (
            RUST
            | NIGHTLY
            | workflow(*(f"cargo test --{flag}" for flag in ("all-features", "features all,std", "features std"))),
            "cargo test --no-run --features std",
            f"{CARGO_TEST} --features std",
        ),
    ],
)
def test_the_plan_follows_the_projects_files(home, files, first_line, command):
    plan = propose_plan(snapshot_with(home, files))
    assert (plan.install[0], plan.command) == (first_line, command)


@pytest.mark.parametrize(
    ("files", "toolchain", "image"),
    [
        (GO, "", "golang:1"),
        (GO | {"go.mod": "module a\ngo 1.21\ntoolchain go1.22.3\n"}, "1.22.3", "golang:1.22"),
        (RUST | {"rust-toolchain": "1.70.0\n"}, "1.70.0", "rust:1.70.0"),
        (RUST | {"rust-toolchain.toml": '[toolchain]\nchannel = "stable"'}, "stable", "rust:1"),
        (RUST | {"rust-toolchain.toml": '[toolchain]\npath = "/somewhere"'}, "", "rust:1"),
    ],
)
def test_the_stated_version_chooses_the_image(home, files, toolchain, image):
    plan = propose_plan(snapshot_with(home, files))
    assert (plan.toolchain, ecosystem_named(plan.language).image(plan)) == (toolchain, image)


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    """This home folder's `bin` is all of PATH."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("PATH", str(tmp_path / "user/bin"))
    return tmp_path / "user"


def write_program(path, answer):
    write_files(path.parent, {path.name: f"#!/bin/sh\necho '{answer}'\n"})
    path.chmod(0o755)


@pytest.mark.parametrize("find", [go_toolchain, rust_toolchain])
def test_a_missing_toolchain_is_named(user_folder, find):
    with pytest.raises(ToolMissing, match=r"(Go|Rust) is not installed"):
        find("")


def test_the_stated_go_is_used_where_it_is_installed(user_folder):
    write_program(user_folder / "bin/go", json.dumps({"GOROOT": str(user_folder / "go")}))
    write_files(user_folder, {"go/VERSION": "go1.90.1", "sdk/go1.80.4/VERSION": "go1.80.4", "sdk/go1.80.4/bin/go": ""})
    assert go_toolchain("1.80.2").readable == (user_folder / "sdk/go1.80.4",)
    assert go_toolchain("").versions == ("Go 1.90.1",)
    assert go_toolchain("1.80.5").versions == ("Go 1.90.1 (the project states 1.80.5, which is not installed)",)


def test_the_stated_rust_is_used_where_it_is_installed_and_only_its_sysroot_is_shown(user_folder):
    stable = user_folder / ".rustup/stable"
    older = user_folder / ".rustup/older"
    write_program(user_folder / "bin/rustc", stable)
    write_program(user_folder / "bin/cargo", "")
    write_program(user_folder / "bin/rustup", f"stable-x86 (active, default) {stable}\n1.70.0-x86 {older}")
    for root, version in ((stable, "1.90.0"), (older, "1.70.0")):
        write_program(root / "bin/rustc", f"rustc {version}")
        write_program(root / "bin/cargo", "")
    assert {path.parent for path in rust_toolchain("1.70").readable} == {older}
    assert rust_toolchain("1.90.0").versions == ("Rust 1.90.0",)
    assert rust_toolchain("nightly").versions == ("Rust 1.90.0 (the project states nightly, which is not installed)",)


@pytest.mark.parametrize(
    ("files", "log", "change"),
    [
        (GO, "go: x.org/b@v1.0.0: reading http://proxy/b: 404 Not Found", "go list -deps"),
        (RUST, "`#![feature]` may not be used on the stable release channel", "nightly"),
        (RUST, "b@2.0.0 requires rustc 1.99", "generate-lockfile"),
        (RUST, "note: `#[deny(dead_code)]` implied by `#[deny(warnings)]`", "--cap-lints"),
        (RUST, 'error: could not compile `a` (test "old") due to 1 previous error', "|| true"),
    ],
)
def test_a_failed_build_is_mended(home, files, log, change):
    snapshot = snapshot_with(home, files)
    plan = propose_plan(snapshot)
    mended = ecosystem_named(plan.language).mend(plan, log, ProjectFiles(snapshot)).plan
    assert change in " ".join(mended.summary())


@pytest.mark.parametrize(
    ("files", "log", "named"),
    [
        (GO, "go: go.mod requires go >= 1.99.0 (running go 1.22; GOTOOLCHAIN=local)", "Go 1.99.0"),
        (GO, "go: x.org/b@v1.0.0: reading http://proxy/b: 404 Not Found", "x.org/b@v1.0.0"),
        (RUST, "The system library `alsa` required by crate `alsa-sys` was not found.", "library alsa"),
        (RUST, "error: no matching package named `secret` found", "crate secret"),
    ],
)
def test_the_advice_names_what_is_missing(home, files, log, named):
    plan = propose_plan(snapshot_with(home, files))
    assert named in ecosystem_named(plan.language).advice(plan, log)
