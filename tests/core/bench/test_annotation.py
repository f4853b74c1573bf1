from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

from core import Home, InputError
from core.bench.annotation import queue as queues
from core.bench.annotation.agreement import agreement, cohen, fleiss
from core.bench.annotation.exchange import export_labels, import_labels, read_labels
from core.bench.annotation.labels import Label, agreed_values, amend, annotator_named, entries, history_of, save
from core.bench.annotation.queue import Queue
from core.bench.annotation.schemes import EXAMPLE, built_in, keep_scheme, read_scheme, schemes
from core.bench.annotation.subsets import filter_from, keep_subset, members
from core.bench.annotation.suggestions import check_suggestions, suggest
from core.bench.datasets import Dataset
from core.repo.outline import Span
from tests.support.bench import GOOD, OPS, USELESS, dataset_of, diff, predict, row

FAIR = read_scheme(b"dimensions:\n  fair: [Yes, No]", "fair.yaml")
HEADER = "instance_id,description quality,solution in description,line location,function location,file location\n"


@pytest.fixture
def queue(home):
    dataset = dataset_of(home, [row(n) for n in range(1, 4)])
    return Queue(dataset, keep_scheme(dataset.home, FAIR))


def label(queue, annotator, value, item=None):
    item = item or queue.next_for(annotator)
    amend(
        queue.dataset.home,
        queue.scheme,
        item,
        annotator,
        "done" if value else "skipped",
        values={"fair": value} if value else {},
    )
    return item


def test_annotators_at_once_give_each_item_its_number_of_labels_and_none_is_lost(home, tmp_path):
    dataset = dataset_of(home, [row(n) for n in range(40)])
    Queue(dataset, FAIR).set_per_item(3)

    def annotate(name):
        # Under another path, the same home gets a connection of its own, as in another process.
        link = tmp_path / f"home-of-{name}"
        link.symlink_to(home.path)
        own, given = Queue(Dataset(Home(link), dataset.name), FAIR), []
        while own.next_for(name):
            given.append((label(own, name, "Yes"), name))
        return given

    with ThreadPoolExecutor(8) as pool:
        given = [each for own in pool.map(annotate, "abcdefgh") for each in own]
    assert sorted(given) == sorted((entry.item, entry.annotator) for entry in entries(dataset.home, FAIR))
    assert Counter(item for item, _ in given) == dict.fromkeys(dataset.ids, 3)


def test_a_skipped_or_abandoned_item_goes_to_another_and_a_draft_is_kept(queue, monkeypatch):
    queue.set_per_item(1)
    one, two, three = queue.items
    assert (label(queue, "a", None), queue.next_for("a"), queue.next_for("b"), queue.next_for("c")) == (
        one,
        two,
        one,
        three,
    )
    amend(queue.dataset.home, FAIR, two, "a", note="half a thought")
    assert (queue.next_for("d"), queue.progress(), queue.entries()[0].state) == (None, (0, 3), "skipped")
    monkeypatch.setattr(queues, "HELD_SECONDS", 0)
    assert [label(queue, "d", "No") for _ in range(3)] == queue.items
    assert (queue.next_for("a"), queue.next_for("b")) == (two, None)


def test_a_disagreement_shows_once_all_have_labelled_and_settling_it_changes_no_kappa(queue):
    home, (one, two, _) = queue.dataset.home, queue.items
    queue.set_per_item(3)
    for name, values in {"a": ("Yes", "No"), "b": ("No", "No")}.items():
        assert [label(queue, name, value) for value in values] == [one, two]
    assert queue.disputes() == ({}, {})
    label(queue, "c", "Yes")
    before = agreement(FAIR, queue.entries())
    assert ([*queue.disputes()[0]], agreed_values(home, FAIR)[one]) == ([one], {})
    save(home, FAIR, one, "a", Label(values={"fair": "No"}), "settled")
    assert ([*map(list, queue.disputes())], agreed_values(home, FAIR)[one]) == ([[], [one]], {"fair": "No"})
    assert agreement(FAIR, queue.entries()) == before


def test_a_correction_keeps_the_earlier_label_in_the_history(queue):
    home, item = queue.dataset.home, label(queue, "a", "Yes")
    amend(home, FAIR, item, "a", values={"fair": "no"})
    assert [(each.state, each.label.values["fair"]) for each in history_of(home, FAIR, item)] == [
        ("done", "Yes"),
        ("done", "No"),
    ]
    with pytest.raises(InputError, match="Choose a value for fair"):
        amend(home, FAIR, queue.items[1], "a", "done")
    assert annotator_named(home, " Rater  É") == annotator_named(home, "rater e\u0301") == "Rater É"


def test_equal_patches_are_one_item(queue):
    predict(queue.dataset, "a", [GOOD, GOOD, ""])
    predict(queue.dataset, "b", [GOOD, USELESS])
    patches = Queue(queue.dataset, built_in("patches"))
    assert sorted(patches.patch(item).decode() for item in patches.items) == sorted([GOOD, GOOD, USELESS])


@given(st.integers(2, 5).flatmap(lambda n: st.lists(st.lists(st.integers(0, 3), min_size=n, max_size=n), min_size=2)))
def test_the_kappas_are_those_of_statsmodels(ratings):
    two, table = [(each[0], each[1]) for each in ratings], np.zeros((4, 4))
    for pair in two:
        table[pair] += 1
    with np.errstate(all="ignore"):
        theirs = (
            inter_rater.cohens_kappa(table, return_results=False),
            inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0]),
        )
    assert [cohen(two)[1], fleiss(ratings)[1]] == [None if np.isnan(each) else pytest.approx(each) for each in theirs]


@pytest.mark.parametrize("as_json", [False, True])
def test_labels_come_back_from_an_export_as_they_were(queue, as_json):
    home, (one, two, _) = queue.dataset.home, queue.items
    marked = [Span(path="-a b.py", start=3, end=9), Span(path="c.py", start=1, end=1)]
    save(
        home,
        FAIR,
        one,
        "=a",
        Label(values={"fair": "Yes"}, note='=HYPERLINK("x"),\n-2', unsure=True, locations=marked),
        "done",
    )
    save(home, FAIR, one, "=a", Label(values={"fair": "No"}), "settled")
    label(queue, "b", None, two)
    data = export_labels(FAIR, queue.entries(), as_json=as_json)
    scheme, read = read_labels([("labels", data)], schemes(home).values())
    assert (scheme, [each.in_words() for each in read]) == (FAIR, [each.in_words() for each in queue.entries()])
    assert [each.label for each in read] == [each.label for each in queue.entries()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "x-1,Great,,,,", "row 1 .x-1.: “Great” is no value of description quality"),
        (HEADER + "x-1,Info in NL,,,,\nx-1,Not enough info,,,,", "twice"),
        (HEADER.replace("solution in", "solution"), "no rows"),
        (HEADER.replace("solution in", "solution") + "x-1,Info in NL,,,,", "no column solution in description"),
    ],
    ids=range(4),
)
def test_bad_labels_are_refused_with_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_labels([("a.csv", text.encode())], [built_in("issues")])


def test_subsets_are_filters_on_agreed_labels(queue):
    home, scheme = queue.dataset.home, built_in("issues")
    rows = [
        "info in nl,No solution,None",
        "Not enough info,No solution,None",
        "Info in NL,MISLEADING,Stacktrace",
        ",,None",
    ]
    text = HEADER + "".join(f"x-{number},{each},,\n" for number, each in enumerate(rows))
    import_labels(home, *read_labels([("a.csv", text.encode())], schemes(home).values()))
    keep_subset(home, "hard", filter_from(scheme, ["Not enough info"], ["line_location=none"]))
    assert members(home, "lite-s") == members(home, "hard") == {"x-0"}
    with pytest.raises(InputError, match="several dimensions"):
        filter_from(scheme, ["None"], [])


def test_a_scheme_may_change_but_not_under_its_labels(queue):
    home, example = queue.dataset.home, read_scheme(EXAMPLE.encode(), "a")
    assert read_scheme(example.as_yaml().encode(), "a") == example
    label(queue, "a", "Yes")
    keep_scheme(home, read_scheme(b"dimensions: {fair: [Yes, Partly]}", "fair.yaml"))
    with pytest.raises(InputError, match="Labels use “Yes”"):
        keep_scheme(home, read_scheme(b"dimensions: {fair: [Always, Never]}", "fair.yaml"))
    with pytest.raises(InputError, match="“Note” is taken"):
        read_scheme(b"dimensions: {Note: [a, b]}", "a.yaml")


def test_suggestions_come_from_plain_checks_and_are_never_labels(queue):
    gold = (
        diff(OPS, "return n // 2", "return n / 2 + 0.0")
        .replace("-    return n // 2", "-    return number // 2")
        .encode()
    )
    traceback = '  File "/site-packages/calc/ops.py", line 6, in half\n    return number // 2\nTypeError'
    assert {each.value for name, each in suggest(traceback, gold).items() if "location" in name} == {"Stacktrace"}
    told = suggest("In ops.py, `half` should `return n/2 + 0.0`.", gold)
    assert [each.value for each in told.values()] == ["Info in NL", "Exact patch", "None", *["Natural language"] * 2]

    home = queue.dataset.home
    assert (check_suggestions(queue.dataset), entries(home, built_in("issues"))) == ([], [])
    text = HEADER + "acme__calc-1,,,,,None\nacme__calc-2,,,,,Keywords"
    import_labels(home, *read_labels([("a.csv", text.encode())], schemes(home).values()))
    [checked] = check_suggestions(queue.dataset)
    assert (checked.dimension, checked.suggested, checked.observed) == ("file location", 2, 0.5)
