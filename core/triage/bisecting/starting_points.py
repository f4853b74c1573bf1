"""This module finds the versions, commits and dates that an issue names, and their places in a line of commits.

A wrong guess costs only a step, since every starting point is run like any other commit.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from core.repo.git import Git
from core.repo.lineage import SHORT_ID_LENGTH, Line
from core.repo.releases import list_releases, read_version

MAX_READ_CHARACTERS = 200_000
MAX_OF_EACH_KIND = 2
MAX_IDS_LOOKED_UP = 10
MAX_ANCESTORS_READ = 5000
_WORDS_BEFORE = 60
"""This many characters before a version, on its line, can say whose version it is."""
_VERSION = re.compile(r"(?<![\w.])v?\d{1,4}(\.\d{1,4}){1,3}((a|b|rc)\d{1,3})?", re.I)
_ABOUT_A_VERSION = re.compile(r"version|release|since|work|upgrad|updat|regress|broke|\b(in|on|using)\W+$", re.I)
_ABOUT_THE_PLATFORM = re.compile(r"\b(c?python|node(\.?js)?|ubuntu|macos|windows|os)\W*(version\W*)?$", re.I)
_COMMIT_ID = re.compile(r"(?<![\w-])(?:(?<=\+)g)?([0-9a-f]{7,40})(?![\w-])")
"""This also finds the commit in a development version, such as `1.2.dev3+g1a2b3c4`."""
_DATE = re.compile(
    r"""\b(since|on|in|of|from|until|before|after|date|reported|opened|created)\b[:*\s]{1,4}
        (?P<date> \d{4}-\d\d-\d\d | (\d\d?[ ])?[a-z]{3,9}[ ](\d\d?,?[ ])?\d{4} )""",
    re.I | re.X,
)
_DATE_FORMATS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%B %Y", "%b %Y")


class StartingPoint(NamedTuple):
    position: int
    purpose: str


def starting_points(git: Git, line: Line, issue: str, project: str, reported_on: date | None) -> list[StartingPoint]:
    """Returns the places to try first, the newest first."""
    text = issue[:MAX_READ_CHARACTERS]
    named = [*_named_releases(git, text, project)[:MAX_OF_EACH_KIND], *_named_commits(git, text)[:MAX_OF_EACH_KIND]]
    places = [(_position_of_commit(git, line, commit), f"The issue names {name}") for name, commit in named]
    places += [(_position_of_day(line, day), f"The issue names {day}") for day in _named_days(text)[:MAX_OF_EACH_KIND]]
    if reported_on:
        places.append((_position_of_day(line, reported_on), f"The issue was opened on {reported_on}"))
    points = [StartingPoint(position, purpose) for position, purpose in places if position is not None]
    return sorted(points, key=lambda point: -point.position)


def _named_releases(git: Git, text: str, project: str) -> list[tuple[str, str]]:
    """Returns tags with their commits. Versions that follow the project's name come first."""
    releases = {release.version: release for release in list_releases(git)}
    after_the_name = []
    others = []
    for match in _VERSION.finditer(text):
        version = read_version(match[0])
        before = text[max(0, match.start() - _WORDS_BEFORE) : match.start()].rpartition("\n")[2]
        if version not in releases or _ABOUT_THE_PLATFORM.search(before):
            continue
        looks_like_no_number = match[0].count(".") > 1 or not match[0].replace(".", "").isdigit()
        if re.search(rf"{re.escape(project)}\W*(version\W*)?$", before, re.I):
            after_the_name.append(releases[version])
        elif looks_like_no_number or _ABOUT_A_VERSION.search(before):
            others.append(releases[version])
    return [(release.tag, release.commit) for release in dict.fromkeys([*after_the_name, *others])]


def _named_commits(git: Git, text: str) -> list[tuple[str, str]]:
    words = [word for word in dict.fromkeys(_COMMIT_ID.findall(text)) if not word.isdigit()]
    commits = [git.commit_of(word) for word in words[:MAX_IDS_LOOKED_UP]]
    return [(commit[:SHORT_ID_LENGTH], commit) for commit in commits if commit]


def _named_days(text: str) -> list[date]:
    return list(dict.fromkeys(day for match in _DATE.finditer(text) for day in _readings_of(match["date"])))


def _readings_of(written: str) -> Iterator[date]:
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            yield datetime.strptime(written.replace(",", ""), date_format).date()


def _position_of_commit(git: Git, line: Line, commit: str) -> int | None:
    """A commit on another branch, such as a release's, stands at the last commit of the line that it has."""
    positions = {commit_id: position for position, commit_id in enumerate(line.ids)}
    ancestors = git.text("rev-list", f"--max-count={MAX_ANCESTORS_READ}", commit, "--").split()
    return max((positions[ancestor] for ancestor in ancestors if ancestor in positions), default=None)


def _position_of_day(line: Line, day: date) -> int | None:
    """Returns the last commit before that day began, since one of the same day may be the fix."""
    start_of_day = datetime.combine(day, time.min, UTC).timestamp()
    return max((position for position, made in enumerate(line.times) if made < start_of_day), default=None)
