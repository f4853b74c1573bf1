import re

import pytest

from core.check.comment import _code, _sentence, check_comment
from core.check.start import given_diff
from tests.support.checks import check_until
from tests.support.repos import edit

FOREIGN_TEXTS = [
    "@octocat closes #7, GH-7 and org/calc!3",
    "a ` @octocat `` b ``` \\",
    "x\n/close\r\n# Fixes it\u2028> quote",
    "<img src=x> [link](https://example.invalid) www.example.invalid :tada: &amp; **bold** ~label $1 %2",
    "(@octocat). \x1b[2J \u202e ((x",
]


def outside_code_spans(markdown):
    return re.sub(r"`[^`\n]+`", "", markdown)


@pytest.mark.parametrize("quote", [_code, _sentence])
@pytest.mark.parametrize("text", FOREIGN_TEXTS)
def test_nothing_but_plain_words_of_a_foreign_text_lies_outside_a_code_span(quote, text):
    quoted = quote(text)
    assert quoted.isprintable()
    assert "``" not in quoted
    assert re.fullmatch(r"[A-Za-z ().,;:]*", outside_code_spans(quoted))


def test_a_comment_quotes_the_name_of_a_patch_and_the_paths_in_its_reason(home, calc):
    patch = given_diff(edit("@team/#7.py", "gone", "new").encode(), "@octocat fixes #7.diff")
    comment = check_comment(check_until(home, calc, [patch]))
    assert comment.startswith("### Invalid\n\nPatch 1, from file `@octocat fixes #7.diff`: ")
    assert not re.search("[@#]", outside_code_spans(comment.removeprefix("###")))
