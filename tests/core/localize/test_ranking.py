import importlib.util
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.issues import Issue
from core.localize import locate
from core.localize.clues import find_frames
from core.localize.context import traceback_context
from core.localize.duplicates import likely_duplicates
from core.localize.files import draw_tree, files_questions, fused
from core.localize.ranking import RankedFile, locate_in
from core.repo import facts, find_repository
from core.repo.capture import capture
from core.repo.index import Wanted, search
from core.repo.words import terms
from tests.support.components import require
from tests.support.repos import SHOP, commit, git, write_files


@pytest.fixture
def ranked(home, tmp_path):
    def ranked(files, issue, revision="", **options):
        return locate(home, find_repository(str(write_files(tmp_path / "shop", files)), revision), issue, **options)

    return ranked


@pytest.mark.parametrize(
    ("issue", "path", "why"),
    [
        ("It is wrong\n\nI call `round_up`.", "shop/tax.py", "defines round_up"),
        ("Crash\n\nSee shop.tax, please.", "shop/tax.py", "names its module"),
        ("Crash\n\nSee https://example.invalid/blob/main/shop/tax.py#L3", "shop/tax.py", "names it"),
        ('Crash\n  File "/srv/app/shop/cart.py", line 3, in add', "shop/cart.py", "traceback ends in it"),
        ("The cart total is off", "shop/cart.py", "title's words"),
        ("Crash\n\nValueError: no way to ship it to Mars", "shop/post.py", "the text “no way to ship it to {land}”"),
        ("The template page.html is ugly", "templates/page.html", "names it"),
    ],
)
def test_the_ranking_follows_each_kind_of_clue_and_says_which(ranked, issue, path, why):
    more = {"shop/post.py": 'def send(land):\n    raise ValueError(f"no way to ship it to {land}")\n'}
    best = ranked(SHOP | more | {"templates/page.html": "<p>Hello</p>"}, issue)[0][0]
    assert best.path == path
    assert why in best.why


def test_source_comes_before_the_docs_and_tests_that_have_the_same_words(ranked):
    files, elements = ranked(SHOP | {"README.md": "The cart total is the sum of the prices."}, "The cart total is off")
    assert (files[0].path, elements[0].element.name) == ("shop/cart.py", "Cart.total")
    assert {"README.md", "tests/test_cart.py"} < {file.path for file in files}


def test_only_the_history_before_the_revision_counts(ranked, tmp_path):
    folder = tmp_path / "shop"
    first = commit(folder, {"a.py": "x = 1\n", "b.py": "x = 1\n"})
    write_files(folder, {"b.py": "x = 2\n"})
    git(folder, "commit", "-qam", "Mend the flickering cursor")
    best = ranked({}, "The cursor flickers")[0][0]
    assert best.path == "b.py"
    assert "Mend the flickering cursor" in best.why
    one, other = ranked({}, "The cursor flickers", first)[0]
    assert one.score == other.score


def test_vendored_binary_and_data_files_are_passed_over_unless_the_issue_points_at_them(ranked):
    junk = {"vendor/cart.py": SHOP["shop/cart.py"], "cart.bin": b"cart\0total", "cart.lock": "cart total"}
    assert not {file.path for file in ranked(SHOP | junk, "The cart total is off")[0]} & junk.keys()
    assert "vendor/cart.py" in [file.path for file in ranked({}, "vendor/cart.py is off")[0][:2]]


@pytest.mark.parametrize("files", [SHOP, {"notes.txt": "Hello"}, {"tests/test_a.py": ""}, {"a.csv": "1,2"}])
def test_any_issue_gets_a_ranking_in_any_repository(home, tmp_path, files):
    origin = capture(home, find_repository(str(write_files(tmp_path / "shop", files))))
    pieces = st.sampled_from(['File "', "shop/cart.py", '", line 1', ":3", "```", "at ", "Cart", "(", "\n", "é", " "])

    @given(st.lists(pieces, max_size=12).map("".join))
    def check(text):
        found, elements = locate_in(home, origin, Issue(text=text), 10)
        assert sum(file.score for file in found) == pytest.approx(1, abs=0.01)
        assert elements

    check()


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ('File "C:\\app\\src\\a.py", line 3, in outer\nFile "/usr/lib/os.py", line 1', "src/a.py:3 outer"),
        (
            "Error\n    at Cart.total (/app/src/b.js:7:3)\n    at file:///app/src/b.js:9:1",
            "src/b.js:9 , src/b.js:7 total",
        ),
        ("\tat shop.C.add(C.java:4)\n\tat shop.C.main(C.java:8)", "src/C.java:8 main, src/C.java:4 add"),
        ("main.(*Cart).Total(0x1)\n\t/app/src/d.go:12 +0x1d", "src/d.go:12 Total"),
        ("thread 'main' panicked at src/e.rs:2:5:", "src/e.rs:2 "),
        ("    #0 0x55d1 in total /app/src/f.c:9:12\n#1  main () at src/f.c:20", "src/f.c:20 main, src/f.c:9 total"),
    ],
)
def test_tracebacks_of_every_language_are_read_innermost_last(text, frames):
    paths = [f"src/{name}" for name in ("a.py", "b.js", "C.java", "d.go", "e.rs", "f.c")]
    assert ", ".join(f"{each.path}:{each.line} {each.function}" for each in find_frames(text, paths)) == frames


def test_a_traceback_leads_to_what_its_functions_call_in_other_files(snapshot_of):
    pay = "from shop import tax\n\n\ndef pay(x):\n    return tax.round_up(x)\n"
    context = traceback_context(snapshot_of(SHOP | {"shop/pay.py": pay}), 'File "shop/pay.py", line 80, in pay')
    assert [(each.name, why) for each, why in context] == [("pay", "in the traceback"), ("round_up", "called by pay")]


def kept(home):
    [database] = (home.path / "index").glob("*.db")
    return sqlite3.connect(database).execute("SELECT count(*) FROM known WHERE key LIKE '% index_file'").fetchone()[0]


def test_another_revision_costs_only_its_changed_files(home, ranked):
    ranked(SHOP, "Bug")
    before = kept(home)
    assert (
        ranked({"shop/tax.py": "def levy(): ...", "shop/copy.py": SHOP["shop/cart.py"]}, "levy")[0][0].path
        == "shop/tax.py"
    )
    assert kept(home) == before + 1


def test_helpers_on_other_cores_fill_the_same_index(home, snapshot_of, monkeypatch):
    monkeypatch.setattr(facts, "BYTES_PER_PROCESS", 10)
    monkeypatch.setattr(facts.os, "cpu_count", lambda: 3)
    read_here, read = [], facts._read
    monkeypatch.setattr(facts, "_read", lambda *given: read_here.extend(given[2]) or read(*given))
    files = {f"m{number}.py": f"def f():\n    return {'word ' * number}" for number in range(1, 10)}
    passages, (passage, _, count) = search(snapshot_of(files), sorted(files), Wanted(terms("words")))
    assert (passages.file[passage] + 1).tolist() == count.tolist() == list(range(1, 10))
    assert len(read_here) == 3


def test_the_model_leads_and_a_strong_ranking_fills_in():
    ranking = [RankedFile(path=path, score=score, why="") for path, score in {"a": 0.4, "c": 0.1, "d": 0.01}.items()]
    assert fused(["b", "c", "e"], ranking) == ["b", "a", "c", "e"]


def test_the_tree_in_the_prompt_holds_the_likeliest_files_and_no_tests():
    paths = ["tests/test_a.py", *(f"package{number // 5}/module{number}.py" for number in range(900))]
    [question] = files_questions(Issue(text="Bug"), [RankedFile(path=path, score=0, why="") for path in paths], 3, "")
    tree = question.prompt.material(question.prompt.units)
    assert "package0/: module0.py, module1.py" in tree
    assert "test_a" not in tree
    assert len(tree) <= 7000


def test_a_tree_shows_each_folder_once():
    assert draw_tree(["a/b/x.py", "a/y.py", "z.py", "a/x.py"]) == "./: z.py\na/: x.py, y.py\na/b/: x.py"


def test_duplicates_are_told_by_their_rare_words_and_not_by_the_template():
    texts = [
        "Refund is rounded down\n\nsplit_evenly loses a cent of a refund",
        "Dark theme is unreadable\n\nGrey text on grey",
        "A cent is lost in refunds\n\nRounding in split_evenly",
        "Export hangs\n\nWith many rows",
        "Typo in the manual\n\nPage three",
    ]
    template = "\n### Checklist\n- [x] I searched the existing issues and read the contributing guidelines"
    assert likely_duplicates([Issue(text=text + template) for text in texts]) == [[2], [], [0], [], []]


def test_embeddings_find_a_file_that_shares_no_word_with_the_issue(ranked):
    require(None if importlib.util.find_spec("onnxruntime") else "The embeddings extra is not installed")
    files = {
        "a.py": "def parse_header(line):\n    return line.split()\n",
        "b.py": "def paint_widget(canvas):\n    canvas.fill(colour)\n",
        "c.py": "def charge_customer(invoice):\n    bank.debit(invoice.money)\n",
    }
    assert ranked(files, "Payments get billed twice")[0][0].path == "a.py"
    assert ranked(files, "Payments get billed twice", embeddings=True)[0][0].path == "c.py"
