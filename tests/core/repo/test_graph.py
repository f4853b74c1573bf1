import pytest

from core.repo.graph import changed_edges, dependency_graph, plan_tests

PACKAGE = {"src/p/__init__.py": "", "src/p/a.py": "", "src/p/b.py": "", "src/p/q/__init__.py": ""}


@pytest.mark.parametrize(
    ("code", "imported"),
    [
        ("import p.a as x, os", ["src/p/a.py"]),
        ("from p import (a,  # one (of two)\n    b as c)", ["src/p/a.py", "src/p/b.py"]),
        ("from .. import a", ["src/p/a.py"]),
        ("from ..a import name", ["src/p/a.py"]),
        ("from . import name", ["src/p/q/__init__.py"]),
        ("def f():\n    if x: import p.b", ["src/p/b.py"]),
        ("from p.a \\\n  import *", ["src/p/a.py"]),
        ('"""\nimport p.a\n"""\n# import p.b\nimportant = 1', []),
    ],
)
def test_imports_become_edges(snapshot_of, code, imported):
    graph = dependency_graph(snapshot_of(PACKAGE | {"src/p/q/m.py": code}))
    assert sorted(graph.successors("src/p/q/m.py")) == imported


def test_a_namespace_package_needs_no_init_file(snapshot_of):
    files = {"src/ns/a.py": "from ns.inner import b", "src/ns/inner/b.py": "from .. import a", "t.py": "import ns.a"}
    assert set(dependency_graph(snapshot_of(files)).edges) == {
        ("src/ns/a.py", "src/ns/inner/b.py"),
        ("src/ns/inner/b.py", "src/ns/a.py"),
        ("t.py", "src/ns/a.py"),
    }


@pytest.mark.parametrize(
    ("path", "code", "others", "imported"),
    [
        (
            "src/m.js",
            "import a from './a'; const b = require('../b.cjs'); import('./c'); import 'react' // import './d'",
            "src/a.js b.cjs src/c/index.js src/d.js",
            "b.cjs src/a.js src/c/index.js",
        ),
        (
            "src/m.ts",
            "export * from './a.js'; import type { B } from '@/ui/b'; import c = require('./c')",
            "src/a.ts src/ui/b.tsx src/c.d.ts",
            "src/a.ts src/c.d.ts src/ui/b.tsx",
        ),
        (
            "cmd/m.go",
            'package main\nimport (\n"fmt"\nx "example.invalid/shop/tax"\n)',
            "tax/a.go tax/b.go tax/a_test.go fmt/f.go cmd/n.go",
            "tax/a.go tax/b.go",
        ),
        ("tax/a_test.go", "package tax", "tax/a.go cmd/n.go", "tax/a.go"),
        (
            "j/shop/M.java",
            "package shop; import tax.Rate.Inner; import static io.Files.read; import ui.*;\n"
            "class M { Cart c; View v; }",
            "j/shop/Cart.java j/shop/Unused.java j/tax/Rate.java j/io/Files.java j/ui/View.java j/ui/Other.java",
            "j/io/Files.java j/shop/Cart.java j/tax/Rate.java j/ui/View.java",
        ),
        (
            "src/cart/m.rs",
            "mod inner; use super::Item; use crate::{tax::{self, Rate as R}}; use std::io;\n"
            "mod tests { use super::*; }",
            "src/lib.rs src/cart/mod.rs src/cart/m/inner.rs src/tax.rs src/io.rs",
            "src/cart/m/inner.rs src/cart/mod.rs src/tax.rs",
        ),
        (
            "tests/t.rs",
            "use my_shop::tax::Rate; mod common;",
            "src/lib.rs src/tax.rs tests/common/mod.rs",
            "src/tax.rs tests/common/mod.rs",
        ),
        (
            "src/m.c",
            '#include <stdio.h>\n#include "a.h"\n#if X\n#include <shop/b.h>\n#endif\n',
            "src/a.h src/a.c other/a.h include/shop/b.h",
            "include/shop/b.h src/a.c src/a.h",
        ),
        ("src/m.cpp", '#include "a.hpp"\n', "src/a.hpp src/a.cc", "src/a.cc src/a.hpp"),
        ("src/m.h", '#include "a.h"\nnamespace shop {\n}\n', "src/a.h src/a.cpp", "src/a.cpp src/a.h"),
        (
            "lib/shop/m.rb",
            'require "json"\nrequire "shop/a"\nrequire_relative "../b"\nautoload :C, "shop/c"\nputs "shop/d"\n',
            "lib/shop/json.rb lib/shop/a.rb lib/b.rb lib/shop/c.rb lib/shop/d.rb",
            "lib/b.rb lib/shop/a.rb lib/shop/c.rb",
        ),
    ],
)
def test_imports_of_the_other_languages_become_edges(snapshot_of, path, code, others, imported):
    settings = {
        "tsconfig.json": '{ // A comment\n "compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
        "go.mod": "module example.invalid/shop\n",
        "Cargo.toml": '[package]\nname = "my-shop"\n',
    }
    graph = dependency_graph(snapshot_of(settings | dict.fromkeys(others.split(), "") | {path: code}))
    assert sorted(graph.successors(path)) == imported.split()


def test_a_plan_has_what_a_change_affects_with_dependencies_first_even_through_a_cycle(snapshot_of):
    files = {"a.py": "import z", "z.py": "import y, m", "y.py": "import z", "m.py": "import n", "n.py": "", "e.py": ""}
    assert plan_tests(snapshot_of(files), ["m.py"]) == ["m.py", "z.py", "y.py", "a.py"]


def test_a_patch_adds_and_removes_edges(snapshot_of):
    snapshot = snapshot_of({"a.py": "import b, new", "b.py": "import c", "c.py": ""})
    patched = snapshot.with_files({"new.py": b"import c", "b.py": b""})
    assert changed_edges(snapshot, patched) == ([("a.py", "new.py"), ("new.py", "c.py")], [("b.py", "c.py")])
