"""The rule for every edit format: all of an answer is applied as it is meant, or the answer is refused."""

import random
from dataclasses import dataclass

import pytest

from core.errors import InputError
from core.repair.answers import read_edits
from core.repair.edits import Editor
from core.repair.pasted import apply_edits

LINES = [f"{'    ' * (number % 3)}é{number} = {number}" if number % 7 else "" for number in range(1, 34)]
FILES = {  # Each path has its own encoding, line ending, first line and end.
    "plain.py": ("utf-8", "\n", "# plain", "\n"),
    "lib/windows.py": ("utf-8-sig", "\r\n", "# windows", "\r\n"),
    "old style.py": ("latin-1", "\n", "# coding: latin-1", ""),
}


@dataclass
class Change:
    """A Change replaces `removed` lines of a file, from the index `start` on."""

    path: str
    start: int
    removed: int
    added: list

    def signed(self, context):
        stop = self.start + self.removed
        return [
            *(f" {line}" for line in LINES[self.start - context : self.start]),
            *(f"-{line}" for line in LINES[self.start : stop]),
            *(f"+{line}" for line in self.added),
            *(f" {line}" for line in LINES[stop : stop + context]),
        ]


def content(path, changes=()):
    encoding, newline, first_line, end = FILES[path]
    lines = list(LINES)
    for change in reversed(changes):
        if change.path == path:
            lines[change.start : change.start + change.removed] = change.added
    return (newline.join([first_line, *lines]) + end).encode(encoding)


def random_changes(chance):
    changes = []
    for path in chance.sample(sorted(FILES), chance.randint(1, 2)):
        for start in sorted(chance.sample([3, 10, 17, 24], chance.randint(1, 3))):
            removed = chance.randint(0, 2)
            count = chance.randint(0 if removed else 1, 3)
            added = [chance.choice(["à{} = 0", "    b{} = 0", "-- c{}", "++ d{}"]).format(start) for _ in range(count)]
            changes.append(Change(path, start, removed, added))
    return changes


def as_blocks(chance, changes):
    lines = []
    for change in changes:
        signed = change.signed(context=2)
        hint = chance.choice([[], [f":start_line:{chance.randint(1, 40)}", "-------"]])
        lines += [change.path, "```python", chance.choice(["<<<<<<< SEARCH", "------- SEARCH", "<<<< SEARCH"]), *hint]
        lines += [line[1:] for line in signed if line[0] != "+"] + ["======="]
        lines += [line[1:] for line in signed if line[0] != "-"]
        lines += [chance.choice([">>>>>>> REPLACE", "+++++++ REPLACE"]), "```"]
    return lines


def as_diff(chance, changes):
    has_git_header = chance.random() < 0.5
    is_fenced = chance.random() < 0.7
    lines = ["```diff"] if is_fenced else []
    path = None
    for change in changes:
        signed = change.signed(context=2)
        if chance.random() < 0.3:
            signed = [line.rstrip() for line in signed]
        old_count = sum(not line.startswith("+") for line in signed) + chance.choice([0, 0, -2, -1, 1, 5])
        new_count = sum(not line.startswith("-") for line in signed) + chance.choice([0, 0, -2, -1, 1, 5])
        number = change.start + chance.choice([0, 0, -2, 9])
        headers = [f"@@ -{number},{old_count} +{number},{new_count} @@"] * 3 + ["@@", "@@ ... @@"]
        if change.path != path:
            path = change.path
            lines += [f"diff --git a/{path} b/{path}"] if has_git_header else []
            lines += [f"--- a/{path}", f"+++ b/{path}"]
        elif is_fenced and chance.random() < 0.3:
            lines += ["```", "And further down:", "```diff"]
        else:
            headers.append("...")
        lines += [chance.choice(headers), *signed]
    return [*lines, "```"] if is_fenced else lines


def as_diff_without_context(chance, changes):
    lines = []
    for change in changes:
        if f"+++ b/{change.path}" not in lines:
            lines += [f"--- a/{change.path}", f"+++ b/{change.path}"]
        number = change.start + (2 if change.removed else 1)
        lines += [f"@@ -{number},{change.removed} +{number},{len(change.added)} @@", *change.signed(context=0)]
    return lines


def as_codex_patch(chance, changes):
    lines = ["*** Begin Patch"]
    for change in changes:
        header = f"*** Update File: {change.path}"
        lines += ["@@"] if header in lines else [header, *chance.choice([[], ["@@"]])]
        lines += change.signed(context=2)
    return [*lines, "*** End Patch"]


def as_two_formats(chance, changes):
    middle = chance.randint(0, len(changes))
    first, second = chance.sample([as_blocks, as_diff, as_codex_patch], 2)
    parts = [write(chance, part) for write, part in [(first, changes[:middle]), (second, changes[middle:])] if part]
    return [line for part in parts for line in ["", "Now this:", *part]]


def without_a_structural_line(chance, lines):
    """Drops or garbles one marker, hunk header or fence."""
    starts = ("<<<<", "=======", ">>>>", "------- S", "+++++++", "@@", "```", "*** Begin", "*** End")
    index = chance.choice([index for index, line in enumerate(lines) if line.startswith(starts)])
    is_block_marker = lines[index].endswith(("SEARCH", "REPLACE", "======="))
    garbled = chance.choice([[], [lines[index]] * 2, [f"{lines[index]} x"] if is_block_marker else []])
    return [*lines[:index], *garbled, *lines[index + 1 :]]


def check_answers(snapshot_of, write, seeds):
    plain = snapshot_of({path: content(path) for path in FILES})
    snapshot = plain.with_patch(b"diff --git a/plain.py b/plain.py\nold mode 100644\nnew mode 100755\n")
    for seed in seeds:
        chance = random.Random(seed)
        changes = random_changes(chance)
        lines = write(chance, changes)
        # Without its header, a hunk that has no context is just more lines of the one above.
        may_be_refused = seed % 3 == 0 and write is not as_diff_without_context
        if may_be_refused:
            lines = without_a_structural_line(chance, lines)
        answer = chance.choice(["\n", "\n", "\r\n"]).join(["Here is the fix.", *lines, "", "Notes:", "- It works.", ""])
        try:
            patched = apply_edits(Editor(snapshot), read_edits(answer.encode()))
        except InputError as error:
            assert may_be_refused, f"{error}\n{answer}"
            continue
        assert dict(patched.contents(patched.entries)) == {path: content(path, changes) for path in FILES}, answer
        assert patched.entries["plain.py"].mode == "100755"


FORMATS = [as_blocks, as_diff, as_diff_without_context, as_codex_patch, as_two_formats]


@pytest.mark.parametrize("write", FORMATS)
def test_an_answer_is_applied_whole_or_refused(snapshot_of, write):
    check_answers(snapshot_of, write, range(6))


@pytest.mark.slow
@pytest.mark.parametrize("write", FORMATS)
def test_many_more_answers_are_applied_whole_or_refused(snapshot_of, write):
    check_answers(snapshot_of, write, range(6, 60))
