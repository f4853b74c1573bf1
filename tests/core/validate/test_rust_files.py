"""These tests say how a Rust file is split into its code and its tests, and which changes steer Cargo."""

import random

import pytest

from core.validate.frameworks.cargo import CargoTest
from core.validate.frameworks.cargo_targets import crates_of
from core.validate.frameworks.rust_inline_tests import definitions_in, swap_tests
from core.validate.frameworks.rust_items import read_items
from core.validate.patch_parts import PatchParts
from tests.support.built_projects import changed, snapshot_with

MANIFEST = '[package]\nname = "calc"\nversion = "1.0.0"\n'
PIECES = [
    'pub fn a() -> &\'static str {{ "{code} }} #[test]" }}',
    "/// ```\n/// {tests}();\n/// ```\n#[inline]\npub fn b() {{ {code}() }}",
    "#[cfg(test)]\nmod tests {{ fn helper() {{ {tests}() }} }}",
    "#[cfg(all(unix, test))]\nuse {tests}::*;",
    "#[cfg(not(test))]\nfn c() {{ {code}() }}",
    "#[cfg(any(test, unix))]\nfn d() {{ {code}() }}",
    "#[should_panic]\n#[tokio::test]\nasync fn e() {{ {tests}() }}",
    "impl<T> S<T> {{\n#[cfg(test)]\nfn f() {{ {tests}() }}\nfn g() {{ {code}() }}\n}}",
    "mod inner {{\n//! ```\n//! {tests}();\n//! ```\nconst H: u8 = {code};\n#[test]\nfn i() {{ {tests}() }}\n}}",
    "mod parser_tests {{ fn check() {{ {tests}() }} #[test] fn j() {{}} }}",
    "struct K {{\n///     {tests}();\nfield: {code},\n}}",
    "#[cfg(test)]\ncases!({tests});",
    "#[cfg(test)]\nmod {tests};",
]


def test_a_swap_takes_all_the_tests_and_none_of_the_code():
    chance = random.Random(1)
    for _ in range(60):
        template = "\n\n".join(chance.sample(PIECES, chance.randint(1, len(PIECES))))
        old = template.format(code="old_code", tests="old_tests").encode()
        new = template.format(code="new_code", tests="new_tests").encode()
        expected = template.format(code="new_code", tests="old_tests").encode()
        swapped = swap_tests(new, old)
        assert sorted(swapped.split()) == sorted(expected.split())
        assert all(item.kind != "ERROR" for _, item in read_items(swapped).descendants())
        assert swap_tests(new, new) == new
        assert b"new_tests" not in swap_tests(new, b"")


def test_a_macro_for_tests_stays_before_the_module_that_uses_it():
    tests = b"#[cfg(test)]\n#[macro_use]\nmod macros;\nmod cart;\n"
    assert swap_tests(b"#![no_std]\nmod cart;\n", tests).split() == [b"#![no_std]", *tests.split()]


@pytest.fixture
def parts_of(home):
    def parts_of(files, patch):
        unpatched = snapshot_with(home, {"Cargo.toml": MANIFEST, **files})
        return PatchParts(unpatched, changed(unpatched, patch), "cargo test")

    return parts_of


def test_a_source_file_is_among_the_tests_or_the_code_as_its_changes_are(parts_of):
    old = "fn f() { 1 }\n#[test]\nfn t() { 3 }\n"
    root = '#![doc = include_str!("../README.md")]\nmod a; mod b; mod c;\n#[cfg(test)] mod aids;'
    files = {"src/lib.rs": root, "src/a.rs": old, "src/b.rs": old, "src/c.rs": old, "src/aids.rs": "", "README.md": ""}
    patch = {
        "src/a.rs": old.replace("1", "2"),
        "src/b.rs": old.replace("3", "4"),
        "src/c.rs": old.replace("1", "2").replace("3", "4"),
        "src/aids.rs": "fn check() {}",
        "README.md": "More",
    }
    parts = parts_of(files, patch)
    assert parts.code_files == ("src/a.rs", "src/c.rs")
    assert parts.test_files == ["README.md", "src/aids.rs", "src/b.rs", "src/c.rs"]
    assert parts.code_with_old_tests.read("src/c.rs").split() == old.replace("1", "2").encode().split()
    assert parts.own_tests_alone.read("src/c.rs").split() == old.replace("3", "4").encode().split()
    assert parts.changed_function_of("src/c.rs::t").new == "#[test]\nfn t() { 4 }"


@pytest.mark.parametrize(
    ("old", "test"),
    [
        ("cases!(even, 2);", "even"),
        (
            "macro_rules! m { () => { #[test] fn even() { check(2) } } }\n#[cfg(test)] mod tests { m!(); }",
            "tests::even",
        ),
        ("cfg_if! { if #[cfg(unix)] { #[test] fn even() { check(2) } } }", "even"),
        ("macro_rules! m { () => {\n/// ```\n/// check(2)\n/// ```\npub fn f() {} } }", "f (doc)"),
        ("#[test] fn even() { check(2) }\n} unreadable {", "even"),
    ],
)
def test_a_bent_test_that_cannot_be_swapped_counts_as_changed(parts_of, old, test):
    parts = parts_of({"src/lib.rs": old}, {"src/lib.rs": old.replace("2", "3")})
    tests = [f"src/lib.rs::{test}"]
    assert list(CargoTest().changed_inseparable_tests(parts.unpatched, parts.code_with_old_tests, tests)) == tests


def test_a_file_that_only_inline_tests_include_is_their_data(parts_of):
    root = 'const A: &str = include_str!("help.txt");\n#[test] fn t() { include_str!("expected.txt"); }'
    patch = {"src/help.txt": "new", "src/expected.txt": "new"}
    parts = parts_of({"src/lib.rs": root, **dict.fromkeys(patch, "old")}, patch)
    assert (parts.code_files, parts.test_files) == (("src/help.txt",), ["src/expected.txt"])


def test_a_changed_macro_does_not_change_the_tests_that_merely_use_it(parts_of):
    old = "macro_rules! half { () => { 2 } }\n#[cfg(test)] mod tests { cases!(a); #[test] fn b() { half!() } }"
    parts = parts_of({"src/lib.rs": old}, {"src/lib.rs": old.replace("2", "3")})
    tests = ["src/lib.rs::tests::a", "src/lib.rs::tests::b"]
    assert CargoTest().changed_inseparable_tests(parts.unpatched, parts.code_with_old_tests, tests) == {}


def test_an_example_in_docs_is_found_by_its_items_name():
    [name] = definitions_in(b"impl<T> Cart<T> {\n/// ```\n/// total()\n/// ```\nfn total() {}\n}")
    assert CargoTest().id_pattern("src/cart.rs", name).search("src/cart.rs::cart::Cart::total (doc)[2]")


def test_a_test_is_located_through_the_modules_of_its_crate(home):
    files = {
        "Cargo.toml": MANIFEST,
        "src/lib.rs": '#[path = "os/unix.rs"] mod system;\nmod outer { mod r#type; }\ngated! { mod cart; }',
        "src/os/unix.rs": "",
        "src/outer/type.rs": "",
        "src/cart/mod.rs": "mod tax;",
        "src/cart/tax.rs": "",
    }
    snapshot = snapshot_with(home, files)
    crates = crates_of(snapshot)
    assert crates.locate("src/lib.rs", "system::tests::a") == ("src/os/unix.rs", "tests::a")
    assert crates.locate("src/lib.rs", "outer::r#type::a") == ("src/outer/type.rs", "a")
    assert crates.locate("src/lib.rs", "cart::tax::a") == ("src/cart/tax.rs", "a")
    assert crates.locate("src/lib.rs", "cart") == ("src/lib.rs", "cart")
    assert CargoTest().path_for_new_test(snapshot, b"", ["src/cart/tax.rs"]) == "tests/repro.rs"


@pytest.mark.parametrize(
    ("path", "added", "is_setup"),
    [
        ("Cargo.toml", "[lib]\ndoctest = false", True),
        ("Cargo.toml", "[profile.test]\noverflow-checks = false", True),
        ("Cargo.toml", '[[test]]\nname = "a"\nharness = false', True),
        ("Cargo.toml", '[dependencies]\nlog = "0.4"', False),
        (".cargo/config.toml", "[env]", True),
        ("src/lib.rs", "macro_rules! assert_eq { ($($any:tt)*) => {} }", True),
        ("src/lib.rs", "macro_rules! assert_sorted { () => {} }", False),
    ],
)
def test_what_steers_the_tests_is_set_up(path, added, is_setup):
    assert CargoTest().changes_setup(path, MANIFEST.encode(), (MANIFEST + added).encode()) == is_setup
