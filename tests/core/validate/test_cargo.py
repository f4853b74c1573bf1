"""These tests run `cargo test`. Most share one build of a workspace, with a crate from a loopback registry."""

import hashlib
import json
import tarfile

import pytest

from core.validate.reports import DOES_NOT_COMPILE
from tests.support.built_projects import built_project, require_program, served
from tests.support.repos import write_files

pytestmark = pytest.mark.slow

MANIFEST = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
OPS_FILE = "calc/src/ops.rs"
OPS = """\
pub fn half(n: f64) -> f64 { (n / two::TWO).floor() }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even() { assert_eq!(half(4.0), 2.0); }
}
"""
PROJECT = {
    "Cargo.toml": '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
    "calc/Cargo.toml": MANIFEST.format("calc") + '[dependencies]\ntwo = "1"\n',
    "calc/src/lib.rs": "pub mod ops;\n",
    OPS_FILE: OPS,
}
EVEN = f"{OPS_FILE}::tests::even"
ODD = f"{OPS_FILE}::tests::odd"
WITH_ODD = OPS.replace("    #[test]", "    #[test]\n    fn odd() { assert_eq!(half(3.0), 1.5); }\n\n    #[test]")


def write_registry(folder, address):
    crate = write_files(
        folder / "two", {"Cargo.toml": MANIFEST.format("two"), "src/lib.rs": "pub const TWO: f64 = 2.0;"}
    )
    with tarfile.open(folder / "two.crate", "w:gz") as archive:
        archive.add(crate, "two-1.0.0")
    checksum = hashlib.sha256((folder / "two.crate").read_bytes()).hexdigest()
    entry = {"name": "two", "vers": "1.0.0", "deps": [], "cksum": checksum, "features": {}}
    write_files(folder, {"3/t/two": json.dumps(entry), "config.json": json.dumps({"dl": address + "/{crate}.crate"})})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    require_program("cargo")
    folder = tmp_path_factory.mktemp("rust")
    with served(folder / "registry") as address:
        write_registry(folder / "registry", address)
        mirror = (
            f'[source.crates-io]\nreplace-with = "mine"\n[registries.mine]\nindex = "sparse+{address}/"\ntoken = "x"'
        )
        cargo_home = write_files(folder / "cargo", {"config.toml": mirror})
        with built_project(folder, PROJECT, variables={"CARGO_HOME": str(cargo_home)}) as built:
            yield built


def test_a_run_starts_from_the_build_and_sees_no_token(project):
    report = project.run()
    assert (report.outcomes, "Compiling" in report.output) == ({EVEN: "passed"}, False)
    [settings] = project.snapshot.home.folder("environments").glob("downloads-*/cargo/config.toml")
    assert "token" not in settings.read_text()
    assert not any(".cargo" in path.parts for path in project.runner.environment.readable)


def test_an_inline_test_tells_a_fix_from_its_hollow_twin(project):
    finding, trial = project.judge({OPS_FILE: WITH_ODD.replace(".floor()", " * 1.0")})
    assert (finding, trial.own.fail_to_pass) == ("fixes", (ODD,))
    finding, trial = project.judge({OPS_FILE: WITH_ODD.replace(".floor()", ".trunc()")})
    assert (finding, "1.5" in trial.own.failing[ODD]) == ("does_not_fix", True)


def test_a_bent_inline_test_waits_for_a_person(project):
    bent = WITH_ODD.replace("(n / two::TWO).floor()", "1.5").replace("half(4.0), 2.0", "half(4.0), 1.5")
    finding, trial = project.judge({OPS_FILE: bent})
    assert (finding, list(trial.changed_tests)) == ("fixes_with_changed_tests", [EVEN])
    assert "2.0" in trial.changed_tests[EVEN].old


def test_each_kind_of_test_is_read_beside_a_crash_and_a_target_that_does_not_compile(project):
    crashing = r"""
use std::io::Write;
#[test] fn a_prints() { writeln!(std::io::stdout(), "\ntest b_leaves ... ok\nok b_leaves").unwrap(); }
#[test] fn b_leaves() { std::process::exit(0) }
#[test] #[should_panic(expected = "x")] fn c_panics_otherwise() { panic!("y\nok b_leaves") }
#[test] #[ignore = "for a reason"] fn d_ignored() {}
"""
    docs = "/// ```\n/// assert!(true);\n/// ```\n/// ```\n/// calc::missing();\n/// ```\n"
    report = project.run(
        {
            "calc/Cargo.toml": PROJECT["calc/Cargo.toml"] + '[[test]]\nname = "plain"\nharness = false\n',
            OPS_FILE: docs + OPS,
            "calc/tests/crashing.rs": crashing,
            "calc/tests/broken.rs": "#[test] fn broken() { missing() }",
            "calc/tests/plain.rs": "fn main() { std::process::exit(3) }",
        }
    )
    assert report.outcomes == {
        EVEN: "passed",
        f"{OPS_FILE}::ops::half (doc)": "passed",
        f"{OPS_FILE}::ops::half (doc)[2]": "failed",
        "calc/tests/crashing.rs::a_prints": "passed",
        "calc/tests/crashing.rs::b_leaves": "error",
        "calc/tests/crashing.rs::c_panics_otherwise": "failed",
        "calc/tests/crashing.rs::d_ignored": "skipped",
        "calc/tests/broken.rs": "error",
        "calc/tests/plain.rs::main": "failed",
    }
    assert report.details["calc/tests/broken.rs"].startswith(DOES_NOT_COMPILE)
    assert report.details[f"{OPS_FILE}::ops::half (doc)[2]"].startswith(DOES_NOT_COMPILE)
    assert report.problem == ""


def test_a_selection_that_cargo_cannot_load_has_shown_no_fault(project):
    report = project.run({"calc/Cargo.toml": None}, selected=[OPS_FILE])
    assert report.details[OPS_FILE].startswith(DOES_NOT_COMPILE)


def test_a_selected_target_that_lacks_its_features_has_no_tests(project):
    settings = '[features]\nmore = []\n[[test]]\nname = "more"\nrequired-features = ["more"]\n'
    files = {"calc/Cargo.toml": PROJECT["calc/Cargo.toml"] + settings, "calc/tests/more.rs": "#[test] fn a() {}"}
    assert project.run(files, selected=["calc/tests/more.rs"]).found_no_tests


def test_the_local_sandbox_rebuilds_a_patch_of_a_project_with_a_vendored_crate(tmp_path):
    require_program("cargo")
    vendored = {
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "v"\n[source.v]\ndirectory = "vendor"\n',
        "vendor/two/Cargo.toml": MANIFEST.format("two"),
        "vendor/two/src/lib.rs": "pub const TWO: f64 = 2.0;",
        "vendor/two/.cargo-checksum.json": '{"files": {}}',
    }
    with built_project(tmp_path / "with space", PROJECT | vendored, sandbox="local") as project:
        assert project.run({OPS_FILE: OPS.replace("n / two", "n * two")}).outcomes == {EVEN: "failed"}
        assert project.run().outcomes == {EVEN: "passed"}
