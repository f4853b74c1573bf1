import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from core.bench.annotation.labels import Label, LabelEntry, store_entry
from core.bench.annotation.schemes import built_in_scheme
from core.bench.evaluation import grade_key
from core.bench.figures import Bar
from core.bench.grading import Grade
from core.bench.places import functions_edited, location_by_level, stage_that_lost_location
from core.bench.predictions import LocalizationTrail, Prediction, VotedPatch, save_prediction
from core.bench.report import build_report
from core.repo.outline import Span
from core.store import grade_table
from tests.support.bench import BREAKING, ELSEWHERE, GOLD, GOOD, OPS, TESTS, USELESS, dataset_of, diff, predict, row
from tests.support.repos import CALC

HALF = Span(path=OPS, start=5, end=6)


def bars(report, name):
    return {(bar.group, bar.label): bar for figure in report.figures if figure.name == name for bar in figure.bars}


@given(st.integers(1, 3000), st.floats(0, 1))
def test_the_interval_is_wilsons(total, share):
    count = round(share * total)
    assert Bar("", "", count, total, ()).interval == pytest.approx(
        proportion_confint(count, total, method="wilson"), abs=1e-6
    )


@pytest.mark.parametrize(
    ("patch", "levels"),
    [
        (GOOD, [True, True, True]),
        (diff(OPS, "def half(n):", "def half(n=0):"), [True, True, False]),
        (ELSEWHERE, [True, False, False]),
        (diff(TESTS, "2", "3"), [False, False, False]),
        ("@@ not a diff", [False, False, False]),
    ],
    ids=["line", "function", "file", "other file", "malformed"],
)
def test_a_location_is_right_at_each_level_that_has_the_gold_patchs_places(patch, levels):
    assert [*location_by_level(GOLD.encode(), [HALF], patch.encode()).values()] == levels


@pytest.mark.parametrize(("added", "functions"), [("    pass\n", (HALF,)), ("\n\ndef twice(n):\n    pass\n", ())])
def test_lines_added_after_a_function_belong_to_it_by_their_indent(snapshot_of, added, functions):
    assert functions_edited(snapshot_of(CALC), diff(OPS, "", added).encode()) == functions


def test_the_location_is_lost_at_the_first_stage_that_lacks_it():
    whole = LocalizationTrail(files=[OPS], elements=[HALF], lines=[HALF])
    add = [Span(path=OPS, start=1, end=2)]
    trails = [whole.but(files=[TESTS], elements=add), whole.but(elements=add), whole.but(lines=add), whole]
    lost = [stage_that_lost_location(GOLD.encode(), [HALF], trail, ELSEWHERE.encode()) for trail in trails]
    assert lost == ["files", "elements", "edit locations", "chosen patch"]
    assert stage_that_lost_location(GOLD.encode(), [HALF], whole, GOOD.encode()) is None


def test_shares_unique_solutions_and_rates_by_label_lead_to_their_instances(home):
    dataset = dataset_of(home, [row(n) for n in range(1, 5)])
    one, two, three, _ = dataset.ids
    predict(dataset, "a", [GOOD, GOOD, ELSEWHERE], resolved=[True, True, False])
    predict(dataset, "b", [GOOD, USELESS, GOOD, ""], resolved=[True, False, True, False])
    unlocated = Label(values={"file location": "None"})
    for item in (one, three):
        store_entry(home, built_in_scheme("issues"), LabelEntry(item, "x", "done", 0, unlocated))
    report = build_report(dataset, dataset.ids)
    assert [(line["resolved"], line["judged"], line["no_patch"]) for line in report.summary()] == [(2, 4, 1)] * 2
    assert {key: bar.instances for key, bar in bars(report, "unique").items()} == {("", "a"): [two], ("", "b"): [three]}
    assert {key: bar.ratio for key, bar in bars(report, "by issues file location").items()} == {
        ("None", "a"): "1 of 2",
        ("None", "b"): "2 of 2",
    }
    assert {key: bar.count for key, bar in bars(report, "location").items() if key[1] == "a"} == {
        ("File", "a"): 3,
        ("Line", "a"): 2,
    }
    assert [figure.name for figure in report.figures if figure.by_annotation] == ["by issues file location"]
    assert b"b,acme__calc-2,unresolved" in report.csv_files()["verdicts.csv"]


def test_each_way_of_choosing_gets_its_credit_once_all_samples_are_graded(home):
    dataset = dataset_of(home, [row(1), row(2), row(3)])
    one, two, three = dataset.ids
    good = GOOD.encode()
    useless = USELESS.encode()
    breaking = BREAKING.encode()

    def add_run(instance_id, votes, chosen, greedy):
        groups = [VotedPatch(patch=patch, votes=number) for patch, number in votes.items()]
        prediction = Prediction(patch=chosen, run="r", groups=groups, greedy=greedy, tested=True)
        save_prediction(dataset, "ours", "unattended", instance_id, prediction)

    add_run(one, votes={breaking: 3, good: 1}, chosen=good, greedy=good)
    add_run(two, votes={useless: 2, good: 2}, chosen=useless, greedy=b"")
    add_run(three, votes={}, chosen=b"", greedy=b"")

    def grade(patch, status):
        for key in dataset.ids:
            data = Grade(status=status, reason="").model_dump_json()
            grade_table.save(home, grade_key(dataset.digest(key), patch), data)

    for patch, status in ((GOLD.encode(), "resolved"), (good, "resolved"), (useless, "unresolved")):
        grade(patch, status)
    assert bars(build_report(dataset, dataset.ids), "selection") == {}
    grade(breaking, "unresolved")
    selection = bars(build_report(dataset, dataset.ids), "selection")
    assert {bar.label: (bar.count, bar.total) for bar in selection.values()} == {
        "random pick": (0.75, 3),
        "greedy": (1, 3),
        "vote": (0.5, 3),
        "vote with tests": (1, 3),
        "best possible": (2, 3),
    }
