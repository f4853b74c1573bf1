import networkx

from core.repo.neighbourhood import NODES_PER_COLUMN, neighbourhood

USERS = [f"app/{package}/m{number}.py" for package in ("big", "huge") for number in range(30)]
GRAPH = networkx.DiGraph([("core.py", "base.py"), ("base.py", "os.py"), *((user, "core.py") for user in USERS)])


def names(nodes):
    return sorted((node.column, node.name) for node in nodes)


def test_the_depth_says_how_far_the_neighbourhood_reaches():
    assert names(neighbourhood(GRAPH, ["base.py"], 1)[0]) == [(-1, "core.py"), (0, "base.py"), (1, "os.py")]
    assert names(neighbourhood(GRAPH, ["base.py"], 2)[0])[:2] == [(-2, "app/big/"), (-2, "app/huge/")]


def test_folding_loses_no_file_and_no_import():
    nodes, links = neighbourhood(GRAPH, ["core.py"], 2)
    assert len(nodes) < NODES_PER_COLUMN
    assert {path for node in nodes for path in node.files} == set(GRAPH)
    assert {edge for edges in links.values() for edge in edges} == set(GRAPH.edges)


def test_a_package_unfolds_on_request():
    shown = {node.name for node in neighbourhood(GRAPH, ["core.py"], 1, ["app/big/"])[0]}
    assert {"app/big/m29.py", "app/huge/"} <= shown
