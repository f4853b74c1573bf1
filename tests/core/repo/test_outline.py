import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.repo.outline import Span, merge_spans
from core.repo.paths import is_test, resolve_path
from core.repo.source import Source

CODE = b"""\
# about the module
LIMIT = 3
type Pair[T] = tuple[T, T]
\x0c
@cache
async def run(
    job,
):
    local = 1  # inside
    return f"{job["name"]}"

class Outer[T]:
    field: int = 0
    class Inner:
        def run(self): ...
if WINDOWS:
    def sep(): return 1
try:
    def fast(): return 1
except ImportError:
    pass
"""


def test_every_kind_of_definition_is_indexed_at_its_lines():
    elements = Source("m.py", CODE).outline.elements
    assert [(element.name, element.start, element.end) for element in elements] == [
        ("LIMIT", 2, 2),
        ("Pair", 3, 3),
        ("run", 5, 10),
        ("Outer", 12, 15),
        ("Outer.field", 13, 13),
        ("Outer.Inner", 14, 15),
        ("Outer.Inner.run", 15, 15),
        ("sep", 17, 17),
        ("fast", 19, 19),
    ]


def test_a_skeleton_has_headers_fields_variables_and_comments_but_no_bodies():
    assert Source("m.py", CODE).outline.skeleton == {1, 2, 3, 5, 6, 7, 8, 12, 13, 14, 15, 17, 19}


def test_a_function_is_told_from_a_method_of_its_name():
    outline = Source("m.py", CODE).outline
    assert [element.start for element in outline.named("run")] == [5]
    assert [element.start for element in outline.named("Inner.run")] == [15]


def test_a_file_that_does_not_parse_still_gives_what_it_can():
    outline = Source("m.py", b"def good():\n    pass\n\ndef bad(:\n").outline
    assert not outline.parses
    assert outline.named("good")


@given(st.binary(max_size=200) | st.lists(st.sampled_from(CODE.split(b"\n"))).map(b"\n".join))
def test_elements_always_lie_within_the_file(data):
    source = Source("m.py", data)
    last_line = max(1, len(source.lines))
    assert all(1 <= element.start <= element.end <= last_line for element in source.outline.elements)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 30), st.integers(0, 5))))
def test_merging_keeps_the_lines_and_leaves_no_neighbours(parts):
    spans = [Span(path=path, start=start, end=start + extra) for path, start, extra in parts]
    merged = merge_spans(spans)
    lines = [(span.path, line) for span in merged for line in span.lines]
    assert sorted(lines) == sorted({(span.path, line) for span in spans for line in span.lines})
    assert not any((span.path, span.end + 1) in lines for span in merged)


@pytest.mark.parametrize("path", ["numpy/testing/utils.py", "contest.py", "latest/x.py"])
def test_what_only_sounds_like_a_test_is_none(path):
    assert not is_test(path)


@pytest.mark.parametrize("path", ["tests/helpers.py", "pkg/test_x.py", "x_test.py", "conftest.py", "app/tests.py"])
def test_tests_are_known_by_folder_or_name(path):
    assert is_test(path)


@pytest.mark.parametrize(
    ("written", "meant"),
    [("./src/p/a.py", "src/p/a.py"), ("p\\a.py", "src/p/a.py"), ("/home/x/src/p/a.py", "src/p/a.py"), ("a.py", None)],
)
def test_a_loosely_written_path_resolves_only_if_it_is_clear(written, meant):
    assert resolve_path(written, {"src/p/a.py", "src/q/a.py"}) == meant
