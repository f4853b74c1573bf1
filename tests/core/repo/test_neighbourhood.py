import networkx

from core.repo.neighbourhood import NODES_PER_COLUMN, neighbourhood

IMPORTERS = [f"app/{package}/m{number}.py" for package in ("big", "huge") for number in range(30)]
GRAPH = networkx.DiGraph([("core.py", "base.py"), ("base.py", "os.py"), *((path, "core.py") for path in IMPORTERS)])


def columns_and_names(centre, depth):
    nodes, _ = neighbourhood(GRAPH, [centre], depth)
    return sorted((node.column, node.name) for node in nodes)


def test_the_depth_says_how_far_the_neighbourhood_reaches():
    assert columns_and_names("base.py", depth=1) == [(-1, "core.py"), (0, "base.py"), (1, "os.py")]
    assert columns_and_names("base.py", depth=2)[:2] == [(-2, "app/big/"), (-2, "app/huge/")]


def test_folding_loses_no_file_and_no_import():
    nodes, links = neighbourhood(GRAPH, ["core.py"], 2)
    assert len(nodes) < NODES_PER_COLUMN
    assert {path for node in nodes for path in node.files} == set(GRAPH)
    assert {edge for edges in links.values() for edge in edges} == set(GRAPH.edges)


def test_a_package_unfolds_on_request():
    nodes, _ = neighbourhood(GRAPH, ["core.py"], 1, unfolded=["app/big/"])
    shown = {node.name for node in nodes}
    assert {"app/big/m29.py", "app/huge/"} <= shown
