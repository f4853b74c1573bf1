"""This module reads the Test Anything Protocol, versions 12 to 14, with the subtests of node-tap.

A test is a subtest, or the assertions under one comment, as tape prints them. Where there is neither, each line is one.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from core.validate.reports import FAILURE_DETAIL_KEPT, Outcome

WHOLE_FILE = "(the file)"
"""This is the title of the assertions that belong to no test."""
MAX_DEPTH = 30
_INDENT = 4
_POINT = re.compile(r"(?P<negation>not )?ok(?: +\d+\b)?(?: +-)?(?: +(?P<rest>.*))?")
"""This matches `ok`, `ok 3 adds` and `not ok 3 - adds # TODO`."""
_DIRECTIVE = re.compile(r"(?:^| )# *(?:(?P<left_out>skip|todo)|time=)", re.IGNORECASE)
"""This finds what follows a title, as in `adds # SKIP slow` and `adds # time=3ms`."""
_PLAN = re.compile(r"1\.\.(?P<count>\d{1,9})(?: *#.*)?")
"""This matches `1..4` and `1..0 # no database`."""
_ESCAPED = re.compile(r"\\([\\#])")
r"""This matches `\#` and `\\`."""


class TapTest(NamedTuple):
    titles: tuple[str, ...]
    """These are empty for an error of the whole output."""
    outcome: Outcome
    detail: str = ""


@dataclass
class _Point:
    """A _Point is a line that starts with `ok` or `not ok`."""

    title: str
    outcome: Outcome
    comment: str
    """This is the last comment above it."""
    details: list[str]
    subtest: "_Level | None" = None


@dataclass
class _Level:
    """A _Level holds the lines of the whole output, or of one subtest."""

    points: list[_Point] = field(default_factory=list)
    plans: list[int] = field(default_factory=list)
    comment: str = ""

    @property
    def problem(self) -> str:
        if len(self.plans) != 1:
            return "The tests ended without a plan." if not self.plans else "The tests printed several plans."
        if self.plans[0] != len(self.points):
            return f"The plan names {self.plans[0]} results, but there are {len(self.points)}."
        return ""


class _Parser:
    def __init__(self) -> None:
        self.levels = [_Level()]
        self.bail_out = ""
        self._last_point: _Point | None = None
        self._end_of_details = ""
        self._open_braces: dict[int, _Point] = {}

    def read(self, line: str) -> None:
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        depth, rest = divmod(indent, _INDENT)
        if self._read_details(line, text, indent) or rest or depth > MAX_DEPTH:
            return
        if text.lower().startswith("bail out!"):
            self.bail_out = text
        elif text == "{" and self._last_point:
            self._open_braces[depth] = self._last_point
        elif text == "}" and depth in self._open_braces:
            self._open_braces.pop(depth).subtest = self._close_below(depth) or _Level()
        elif plan := _PLAN.fullmatch(text):
            self._level(depth).plans.append(int(plan["count"]))
        elif point := _POINT.fullmatch(text):
            self._add_point(depth, point)
        elif line.startswith("# ") and not line.startswith(("# Subtest", "# timeout=")):
            self.levels[0].comment = line[2:]

    def _read_details(self, line: str, text: str, indent: int) -> bool:
        """Returns whether the line belongs to the block of YAML below a point."""
        if self._last_point is None:
            return False
        if not self._end_of_details:
            if text == "---" and indent % _INDENT == 2:
                self._end_of_details = " " * indent + "..."
            return bool(self._end_of_details)
        block_indent = len(self._end_of_details) - len("...")
        is_outside = bool(text) and indent < block_indent
        if line == self._end_of_details or is_outside:
            self._end_of_details = ""
        else:
            self._last_point.details.append(line[block_indent:])
        return not is_outside

    def _level(self, depth: int) -> _Level:
        while len(self.levels) <= depth:
            self.levels.append(_Level())
        return self.levels[depth]

    def _close_below(self, depth: int) -> _Level | None:
        self._level(depth)
        below = self.levels[depth + 1 :]
        del self.levels[depth + 1 :]
        return below[0] if below else None

    def _add_point(self, depth: int, line: re.Match[str]) -> None:
        title = line["rest"] or ""
        outcome: Outcome = "failed" if line["negation"] else "passed"
        if directive := _DIRECTIVE.search(title):
            title = title[: directive.start()]
            outcome = "skipped" if directive["left_out"] else outcome
        point = _Point(_ESCAPED.sub(r"\1", title), outcome, self._level(depth).comment, [line[0]])
        point.subtest = self._close_below(depth)
        self.levels[depth].points.append(point)
        self._last_point = point
        if line[0].endswith(" {"):  # The subtest follows, unless this is an assertion whose title ends so.
            self._open_braces[depth] = point


def read_tap(output: str, *, is_one_file: bool) -> list[TapTest]:
    """Returns the tests in the output. If that is incomplete, one of them is an error without titles.

    `is_one_file` says that node-tap has run the file, whose lines are then assertions and not tests.
    """
    parser = _Parser()
    for line in output.split("\n"):
        parser.read(line.rstrip())
    top = parser.levels[0]
    problem = parser.bail_out or top.problem
    if len(parser.levels) > 1:
        problem = problem or "A subtest did not end."

    assertions = [point for point in top.points if point.subtest is None]
    has_subtests = len(assertions) < len(top.points)
    tests = [test for point in top.points if point.subtest for test in _tests_of(point, ())]
    if assertions and assertions[0].comment and not has_subtests:
        tests += _grouped_by_comment(assertions, problem)
    elif is_one_file or has_subtests:
        tests += _tests_left_out(assertions, ())
        if made := [point for point in assertions if point.outcome != "skipped"]:
            tests.append(_one_test((WHOLE_FILE,), made, problem))
    else:
        tests += [_one_test((point.title or WHOLE_FILE,), [point]) for point in assertions]
    return [*tests, TapTest((), "error", problem)] if problem else tests


def _tests_of(point: _Point, titles_above: tuple[str, ...]) -> list[TapTest]:
    """Returns the test of a subtest, and those of the subtests within it."""
    level = point.subtest
    assert level
    titles = (*titles_above, point.title.removesuffix(" {"))
    inner = [test for child in level.points if child.subtest for test in _tests_of(child, titles)]
    inner += _tests_left_out([child for child in level.points if child.subtest is None], titles)
    if point.outcome == "skipped" or (point.outcome == "passed" and _makes_no_assertion(level)):
        return [TapTest(titles, "skipped"), *(TapTest(test.titles, "skipped") for test in inner)]
    test = _one_test(titles, [*level.points, point], level.problem)
    if test.outcome == "failed":  # The reason may lie in a subtest.
        test = test._replace(detail="\n".join([*(child.detail for child in inner), test.detail])[:FAILURE_DETAIL_KEPT])
    return [test._replace(detail=test.detail.strip()), *inner]


def _makes_no_assertion(level: _Level) -> bool:
    return bool(level.points) and not level.problem and all(point.outcome == "skipped" for point in level.points)


def _tests_left_out(points: list[_Point], titles_above: tuple[str, ...]) -> list[TapTest]:
    """A subtest that is skipped is printed like an assertion."""
    return [TapTest((*titles_above, point.title), "skipped") for point in points if point.outcome == "skipped"]


def _grouped_by_comment(points: list[_Point], problem: str) -> list[TapTest]:
    """Nothing marks the end of such a test, so the last one has not passed if the output is incomplete."""
    groups: dict[str, list[_Point]] = {}
    for point in points:
        groups.setdefault(point.comment, []).append(point)
    last = points[-1].comment
    return [_one_test((title,), group, problem if title == last else "") for title, group in groups.items()]


def _one_test(titles: tuple[str, ...], points: list[_Point], problem: str = "") -> TapTest:
    if failures := [line for point in points if point.outcome == "failed" for line in point.details]:
        return TapTest(titles, "failed", "\n".join(failures)[:FAILURE_DETAIL_KEPT])
    if problem:
        return TapTest(titles, "error", problem)
    return TapTest(titles, "passed" if any(point.outcome == "passed" for point in points) else "skipped")
