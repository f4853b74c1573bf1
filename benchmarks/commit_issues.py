"""This module turns fixes from any history into cases for the ranking. A commit's message stands in for its issue.

Its author knew the fix, so such a message is an easier query than an issue.
"""

import re
from pathlib import Path

from benchmarks.data import Row
from core.repo.git import Git
from core.repo.languages import is_plain_text
from core.repo.paths import is_test

COMMITS_READ = 2500
MAX_SOURCE_FILES = 2
MIN_MESSAGE_WORDS = 25
_SPEAKS_OF_A_BUG = re.compile(r"\b(fix(e[sd])?|bug|crash\w*|regression|incorrect\w*|wrong\w*)\b", re.I)
_IS_A_CHORE = re.compile(r"\b(typos?|docs?|docstrings?|lint\w*|revert\w*|bump|mypy|ci|tests?)\b", re.I)
_TRAILER = re.compile(r"^[\w-]+-by:.*$", re.I | re.M)
# Many projects start a subject with the changed module, as in `parser: ` or `fix(parser): `. No reporter knows that.
_MODULE_PREFIX = re.compile(r"^([\w./(), -]{1,30}:|\[[^\]]*\]) ")


def mined_instances(repository: str, clone: Path, wanted: int) -> list[Row]:
    """Returns the newest fixes that change a test and few source files, in the form of SWE-bench's instances."""
    git = Git(clone)
    options = ("--min-parents=1", "--max-parents=1", f"-{COMMITS_READ}", "--format=%H %P %B", "-z")
    instances: list[Row] = []
    for row in git.names("log", *options):
        commit, parent, message = row.split(" ", 2)
        text = _MODULE_PREFIX.sub("", _TRAILER.sub("", message)).strip()
        subject = message.partition("\n")[0]
        if len(text.split()) < MIN_MESSAGE_WORDS or not _SPEAKS_OF_A_BUG.search(text) or _IS_A_CHORE.search(subject):
            continue
        changed = git.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", parent, commit)
        sources = [path for path in changed if not is_test(path) and not is_plain_text(path)]
        if not 1 <= len(sources) <= MAX_SOURCE_FILES or not any(is_test(path) for path in changed):
            continue
        patch = git("diff-tree", "-p", "--no-renames", parent, commit, "--", *sources).decode(errors="replace")
        issue = text.encode(errors="replace").decode()
        instance_id = f"{clone.name}-{commit[:12]}"
        instances.append(
            {
                "instance_id": instance_id,
                "repo": repository,
                "base_commit": parent,
                "problem_statement": issue,
                "patch": patch,
            }
        )
        if len(instances) == wanted:
            break
    return instances
