"""This module reads the ranges of versions that package.json uses, such as `^18.19 || >=20`."""

import re

Version = tuple[int, ...]

_COMPARISON = re.compile(r"(>=|<=|>|<|\^|~|=)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})[\w.*+-]*")
_HYPHEN_RANGE = re.compile(r"(\S+)\s+-\s+(\S+)")


def parse_version(text: str) -> Version:
    """Returns `(20, 11)` for `v20.11`, and an empty tuple for a text such as `lts/*`."""
    numbers = re.match(r"\s*v?(\d{1,9}(?:\.\d{1,9}){0,2})", text)
    return tuple(int(number) for number in numbers[1].split(".")) if numbers else ()


def satisfies(version: Version, wanted: str) -> bool:
    """Returns whether a version of Node.js lies in a range. A range that names no version admits all."""
    for alternative in wanted.split("||"):
        comparisons = _COMPARISON.findall(_HYPHEN_RANGE.sub(r">=\1 <=\2", alternative))
        if all(_compare(version, operator, parse_version(bound)) for operator, bound in comparisons):
            return True
    return False


def _compare(version: Version, operator: str, bound: Version) -> bool:
    stated_part = version[: len(bound)]
    match operator:
        case ">=":
            return stated_part >= bound
        case ">":
            return stated_part > bound
        case "<=":
            return stated_part <= bound
        case "<":
            return stated_part < bound
        case "^":
            return version[0] == bound[0] and stated_part >= bound
        case "~":
            return stated_part[:2] == bound[:2] and stated_part >= bound
    return stated_part == bound
