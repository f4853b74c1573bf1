import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.issue_examples.blocks import blocks_of, inline_blocks_of


def texts(issue):
    return [block.text for block in blocks_of(issue)]


def test_a_block_knows_its_language_its_heading_and_the_prose_around_it():
    first, second = blocks_of("Title\r\n## Steps\r\nRun:\r\n``` Python\r\nf(1)\r\n```\r\nIt gives\r\n~~~\r\n2\r\n~~~")
    assert (first.text, first.language, first.heading, first.lead_in) == ("f(1)", "python", "Steps", "Run:")
    assert first.after == second.before == "It gives"


@pytest.mark.parametrize(
    "markup",
    [
        "Try this: ```\nf(1)\n```",
        "```\nf(1)```",
        "```\nf(1)",
        "1. Run\n   ```py\n   f(1)\n   ```",
        "{code:python}\nf(1)\n{code}",
        "{{{\n#!python\nf(1)\n}}}",
        "<pre>\nf(1)\n</pre>",
        "Try\n\n    f(1)\n\nand see.",
        "Try this:\nf(1)\nand you will see what happens.",
        "<!-- Write it so:\n```\ng(2)\n```\n-->\n```\nf(1)\n```",
    ],
)
def test_each_kind_of_markup_gives_the_code_alone(markup):
    assert texts(f"Title\n{markup}") == ["f(1)"]


def test_a_longer_fence_holds_a_shorter_one():
    assert texts("Title\n````\n```\nx\n```\n````") == ["```\nx\n```"]


def test_code_without_markup_ends_where_the_prose_goes_on():
    code = "class Pen:\n\tsize = 1\npens = make(\n\tPen,\n)\nrows = Pen.all().\\\n\tfirst()"
    session = ">>> pens\n[<Pen: 1>]"
    issue = f"Title\nVersion: 2\n{code}\nThen in the shell:\n{session}\nThat is not what I want."
    assert texts(issue) == [code, session]


def test_inline_code_is_found_only_outside_blocks():
    [block] = inline_blocks_of("Title\nHere `f(1)` fails.\n```\n`g(2)`\n```")
    assert (block.before, block.text, block.after) == ("Here ", "f(1)", " fails.")


@given(st.lists(st.sampled_from(["```", "{{{", "}}}", "<!--", "-->", "\n", "\n", "    ", "f(", ")", ">>> ", "a", "`"])))
def test_any_text_gives_blocks_whose_lines_stand_in_it(pieces):
    issue = "".join(pieces)
    assert all(line.strip() in issue for text in texts(issue) for line in text.split("\n"))
