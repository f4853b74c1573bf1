import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.formats.tables import read_table
from core.issues.lists import files_at, read_issue_list
from tests.support.repos import write_files

EXPORTED = [{"number": 7, "title": "Café, crash", "body": "One\r\ntwo"}, {"number": 8, "title": "Slow", "body": None}]
NUMBERS_AND_TEXTS = [("7", "Café, crash\n\nOne\ntwo"), ("8", "Slow")]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(EXPORTED, indent=2),
        json.dumps({"items": EXPORTED}),
        "\n".join(map(json.dumps, EXPORTED)),
        json.dumps(EXPORTED[:1]) + json.dumps(EXPORTED[1:]),
        'number,title,body\n7,"Café, crash","One\ntwo"\n8,Slow,\n',
        '\ufeffMay\r\n\r\nIssue Key ;SUMMARY;Description\r\n#7;Café, crash;"One\r\ntwo"\r\n;;\r\n8.0;Slow\r\n',
        'sep=\t\nTitle\tID\tBody\nCafé, crash\t7\t"One\ntwo"\nSlow\t8\t\t\n',
    ],
)
def test_a_list_is_read_however_it_was_saved(text):
    issues = read_issue_list([("issues", text.encode())])
    assert [(issue.number, issue.text) for issue in issues] == NUMBERS_AND_TEXTS


def test_a_folder_of_markdown_gives_one_issue_for_each_file(tmp_path):
    files = {"a/7.md": "---\ntitle: 'Crash'\nlabels: bug\n---\nOne", "8.MD": "# Slow\r\n", "empty.md": "", "x.png": "x"}
    issues = read_issue_list(files_at(write_files(tmp_path / "issues", files)))
    assert [(issue.number, issue.title) for issue in issues] == [("8", "Slow"), ("a/7", "Crash")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"name,age\nx,1", "no column named title"),
        ("title\nCafé".encode("cp1252"), "not UTF-8"),
        (b'title,body\nA,"never closed', "line 2"),
        (b"title,body\nA,one, two", "more cells"),
        (b'[{"number": 1}]', "entry 1: It has neither"),
        (b'[{"title": "A"},', "is cut off"),
        (b"[" * 100_000, "not valid JSON"),
        (b"id,title\n1,A\n1,B", "both called 1"),
        (b"[]", "no issue"),
        (b"title\n" + b"A\n" * 5001, "over 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_list_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_issue_list([("issues.csv", data)])


CELLS = st.text('ab ,;"\n\té', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Title", "Body"), *rows])
    assert [(row["title"], row["body"]) for row in read_table(text.getvalue().encode(), "a", ["title"])] == rows
