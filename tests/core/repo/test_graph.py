import pytest

from core.repo.graph import dependency_graph, neighbourhood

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


def test_a_neighbourhood_has_both_directions_and_the_indirect_dependents(snapshot_of):
    snapshot = snapshot_of({"a.py": "import b", "b.py": "import c", "c.py": "import d", "d.py": "", "e.py": ""})
    around = neighbourhood(snapshot, ["c.py"])
    assert (around.imported, around.importers, around.dependents) == (["d.py"], ["b.py"], ["a.py", "b.py"])
