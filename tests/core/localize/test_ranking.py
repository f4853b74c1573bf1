import importlib.util
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.issues.issue import Issue
from core.localize import locate
from core.localize.clues import find_frames
from core.localize.context import traceback_context
from core.localize.duplicates import likely_duplicates
from core.localize.files import draw_tree, files_questions, fuse_rankings
from core.localize.ranking import RankedFile, locate_in
from core.repo import facts, find_repository
from core.repo.capture import capture
from core.repo.index import QueryTerms, search_index, term_array
from tests.support.components import require
from tests.support.repos import SHOP, commit, git, write_files


@pytest.fixture
def rank(home, tmp_path):
    """Returns a function that adds files to one folder, and ranks that folder's files and elements for an issue."""

    def write_and_rank(files, issue, revision="", **options):
        folder = write_files(tmp_path / "shop", files)
        return locate(home, find_repository(str(folder), revision), issue, **options)

    return write_and_rank


@pytest.fixture
def rank_files(rank):
    """Returns a function like `rank`'s that gives only the ranked files."""

    def write_and_rank_files(files, issue, revision="", **options):
        ranked_files, _ = rank(files, issue, revision, **options)
        return ranked_files

    return write_and_rank_files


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
def test_the_ranking_follows_each_kind_of_clue_and_says_which(rank_files, issue, path, why):
    extra_files = {
        "shop/post.py": 'def send(land):\n    raise ValueError(f"no way to ship it to {land}")\n',
        "templates/page.html": "<p>Hello</p>",
    }
    best = rank_files(SHOP | extra_files, issue)[0]
    assert best.path == path
    assert why in best.why


def test_source_comes_before_the_docs_and_tests_that_have_the_same_words(rank):
    files, elements = rank(SHOP | {"README.md": "The cart total is the sum of the prices."}, "The cart total is off")
    assert files[0].path == "shop/cart.py"
    assert elements[0].element.name == "Cart.total"
    assert {"README.md", "tests/test_cart.py"} < {file.path for file in files}


def test_the_code_that_implements_a_thing_comes_before_its_declaration_and_its_prose(rank_files):
    files = {
        "a.d.ts": "export function splitRefund(cents: number, ways: number): number;\n",
        "b.js": "// We split a refund into cents in many ways.\n" * 3 + "export const VERSION = 1;\n",
        "c.js": "export function splitRefund(cents, ways) {\n  if (ways) {\n    return cents / ways;\n  }\n}\n",
    }
    best = rank_files(files, "A split refund loses cents")[0]
    assert best.path == "c.js"
    assert "name “splitRefund” has the issue's words" in best.why


def test_a_library_for_testing_and_code_without_a_grammar_rank_as_source(rank_files):
    files = {
        "web/__init__.py": "from web.test import client\n",
        "web/test/__init__.py": "",
        "web/test/client.py": "def follow_redirect(): ...\n",
        "tests/test_client.py": "def test_follow_redirect(): ...\n",
        "src/Mailer.php": "<?php\nclass Mailer {\n    public function sendLetter() {}\n}\n",
        "README.md": "The mailer can send a letter.",
    }
    assert rank_files(files, "The client does not follow a redirect")[0].path == "web/test/client.py"
    assert "defines sendLetter" in rank_files({}, "`sendLetter` hangs")[0].why


def test_only_the_history_before_the_revision_counts(rank_files, tmp_path):
    folder = tmp_path / "shop"
    first_commit = commit(folder, {"a.py": "x = 1\n", "b.py": "x = 1\n"})
    write_files(folder, {"b.py": "x = 2\n"})
    git(folder, "commit", "-qam", "Mend the flickering cursor")
    best = rank_files({}, "The cursor flickers")[0]
    assert best.path == "b.py"
    assert "Mend the flickering cursor" in best.why
    one, other = rank_files({}, "The cursor flickers", first_commit)
    assert one.score == other.score


def test_vendored_binary_and_data_files_are_passed_over_unless_the_issue_points_at_them(rank_files):
    junk = {"vendor/cart.py": SHOP["shop/cart.py"], "cart.bin": b"cart\0total", "cart.lock": "cart total"}
    ranked_paths = {file.path for file in rank_files(SHOP | junk, "The cart total is off")}
    assert ranked_paths.isdisjoint(junk)
    assert "vendor/cart.py" in [file.path for file in rank_files({}, "vendor/cart.py is off")[:2]]


@pytest.mark.slow
@pytest.mark.parametrize("files", [SHOP, {"notes.txt": "Hello"}, {"tests/test_a.py": ""}, {"a.csv": "1,2"}])
def test_any_issue_gets_a_ranking_in_any_repository(home, tmp_path, files):
    origin = capture(home, find_repository(str(write_files(tmp_path / "shop", files))))
    pieces = st.sampled_from(['File "', "shop/cart.py", '", line 1', ":3", "```", "at ", "Cart", "(", "\n", "é", " "])

    @given(st.lists(pieces, max_size=12).map("".join))
    def check(text):
        ranked_files, elements = locate_in(home, origin, Issue(text=text), 10)
        assert sum(file.score for file in ranked_files) == pytest.approx(1, abs=0.01)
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
        (
            "/app/src/g.rb:7:in 'Cart#total': no\n\tfrom /app/src/g.rb:2:in `block in add'",
            "src/g.rb:2 add, src/g.rb:7 total",
        ),
        ("#0 /app/src/H.php(7): Tax->rate()\n#1 /app/src/H.php(2): H->total()", "src/H.php:2 , src/H.php:7 "),
    ],
)
def test_tracebacks_of_every_language_are_read_innermost_last(text, frames):
    paths = [f"src/{name}" for name in ("a.py", "b.js", "C.java", "d.go", "e.rs", "f.c", "g.rb", "H.php")]
    assert ", ".join(f"{frame.path}:{frame.line} {frame.function}" for frame in find_frames(text, paths)) == frames


def test_a_traceback_leads_to_what_its_functions_call_in_other_files(snapshot_of):
    pay = "from shop import tax\n\n\ndef pay(x):\n    return tax.round_up(x)\n"
    context = traceback_context(snapshot_of(SHOP | {"shop/pay.py": pay}), 'File "shop/pay.py", line 80, in pay')
    reasons = [(element.name, why) for element, why in context]
    assert reasons == [("pay", "in the traceback"), ("round_up", "called by pay")]


def count_indexed_files(home):
    [database] = (home.path / "index").glob("*.db")
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT count(*) FROM known WHERE key LIKE '% index_file'").fetchone()[0]


def test_another_revision_costs_only_its_changed_files(home, rank_files):
    rank_files(SHOP, "Bug")
    indexed_before = count_indexed_files(home)
    one_changed_and_one_copied = {"shop/tax.py": "def levy(): ...", "shop/copy.py": SHOP["shop/cart.py"]}
    assert rank_files(one_changed_and_one_copied, "levy")[0].path == "shop/tax.py"
    assert count_indexed_files(home) == indexed_before + 1


def test_child_processes_fill_the_same_index(home, snapshot_of, monkeypatch):
    analysed_in_this_process = []
    analyse_and_cache = facts._analyse_and_cache

    def record_paths(snapshot, analysis, paths):
        analysed_in_this_process.extend(paths)
        return analyse_and_cache(snapshot, analysis, paths)

    monkeypatch.setattr(facts, "BYTES_PER_PROCESS", 10)
    monkeypatch.setattr(facts.os, "cpu_count", lambda: 3)
    monkeypatch.setattr(facts, "_analyse_and_cache", record_paths)
    # The first of the nine files has the word once, the second twice, and so on.
    files = {f"m{number}.py": f"def f():\n    return {'word ' * number}" for number in range(1, 10)}
    passages, hits = search_index(snapshot_of(files), sorted(files), QueryTerms(term_array("words")))
    assert passages.file[hits.document].tolist() == list(range(9))
    assert hits.frequency.tolist() == list(range(1, 10))
    assert len(analysed_in_this_process) == 3


def test_the_model_leads_and_a_strong_ranking_fills_in():
    ranking = [RankedFile(path=path, score=score, why="") for path, score in {"a": 0.4, "c": 0.1, "d": 0.01}.items()]
    assert fuse_rankings(["b", "c", "e"], ranking) == ["b", "a", "c", "e"]


def test_the_tree_in_the_prompt_holds_the_likeliest_files_and_no_tests(snapshot_of):
    paths = ["tests/test_a.py", *(f"package{number // 5}/module{number}.py" for number in range(900))]
    [question] = files_questions(
        snapshot_of({"a.py": ""}), Issue(text="Bug"), [RankedFile(path=path, score=0, why="") for path in paths], 3, ""
    )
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


@pytest.mark.slow
def test_embeddings_find_a_file_that_shares_no_word_with_the_issue(rank_files):
    require(None if importlib.util.find_spec("onnxruntime") else "The embeddings extra is not installed")
    files = {
        "a.py": "def parse_header(line):\n    return line.split()\n",
        "b.py": "def paint_widget(canvas):\n    canvas.fill(colour)\n",
        "c.py": "def charge_customer(invoice):\n    bank.debit(invoice.money)\n",
    }
    assert rank_files(files, "Payments get billed twice")[0].path == "a.py"
    assert rank_files(files, "Payments get billed twice", embeddings=True)[0].path == "c.py"
