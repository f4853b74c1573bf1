import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from core.bench.annotation.labels import Entry, Label, keep
from core.bench.annotation.schemes import built_in
from core.bench.evaluation import grade_key
from core.bench.figures import Bar
from core.bench.grading import Grade
from core.bench.places import functions_edited, lost_at, right_levels
from core.bench.predictions import Prediction, Sampled, Trail, keep_prediction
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
    assert [*right_levels(GOLD.encode(), [HALF], patch.encode()).values()] == levels


@pytest.mark.parametrize(("added", "functions"), [("    pass\n", (HALF,)), ("\n\ndef twice(n):\n    pass\n", ())])
def test_lines_added_after_a_function_belong_to_it_by_their_indent(snapshot_of, added, functions):
    assert functions_edited(snapshot_of(CALC), diff(OPS, "", added).encode()) == functions


def test_the_location_is_lost_at_the_first_stage_that_lacks_it():
    whole, add = Trail(files=[OPS], elements=[HALF], lines=[HALF]), [Span(path=OPS, start=1, end=2)]
    trails = whole.but(files=[TESTS], elements=add), whole.but(elements=add), whole.but(lines=add), whole
    lost = [lost_at(GOLD.encode(), [HALF], trail, ELSEWHERE.encode()) for trail in trails]
    assert lost == ["files", "elements", "edit locations", "chosen patch"]
    assert lost_at(GOLD.encode(), [HALF], whole, GOOD.encode()) is None


def test_shares_unique_solutions_and_rates_by_label_lead_to_their_instances(home):
    dataset = dataset_of(home, [row(n) for n in range(1, 5)])
    one, two, three, _ = dataset.ids
    predict(dataset, "a", [GOOD, GOOD, ELSEWHERE], resolved=[True, True, False])
    predict(dataset, "b", [GOOD, USELESS, GOOD, ""], resolved=[True, False, True, False])
    for key in (one, three):
        keep(dataset.home, built_in("issues"), Entry(key, "x", "done", 0, Label(values={"file location": "None"})))
    report = build_report(dataset, dataset.ids)
    assert [(each["resolved"], each["judged"], each["no_patch"]) for each in report.summary()] == [(2, 4, 1)] * 2
    assert {key: bar.instances for key, bar in bars(report, "unique").items()} == {("", "a"): [two], ("", "b"): [three]}
    assert {key: bar.ratio for key, bar in bars(report, "by issues file location").items()} == {
        ("None", "a"): "1 of 2",
        ("None", "b"): "2 of 2",
    }
    assert {key: bar.count for key, bar in bars(report, "location").items() if key[1] == "a"} == {
        ("File", "a"): 3,
        ("Line", "a"): 2,
    }
    assert b"b,acme__calc-2,unresolved" in report.csv_files()["verdicts.csv"]


def test_each_way_of_choosing_gets_its_credit_once_all_samples_are_graded(home):
    dataset, good, useless, breaking = (
        dataset_of(home, [row(1), row(2), row(3)]),
        *(each.encode() for each in (GOOD, USELESS, BREAKING)),
    )
    made = [({breaking: 3, good: 1}, good, good), ({useless: 2, good: 2}, useless, b""), ({}, b"", b"")]
    for key, (votes, chosen, greedy) in zip(dataset.ids, made, strict=True):
        groups = [Sampled(patch=patch, votes=number) for patch, number in votes.items()]
        keep_prediction(
            dataset,
            "ours",
            "unattended",
            key,
            Prediction(patch=chosen, run="r", groups=groups, greedy=greedy, tested=True),
        )

    def grade(patch, status):
        for key in dataset.ids:
            data = Grade(status=status, reason="").model_dump_json()
            grade_table.save(home, grade_key(dataset.digest(key), patch), data)

    for patch, status in ((GOLD.encode(), "resolved"), (good, "resolved"), (useless, "unresolved")):
        grade(patch, status)
    assert bars(build_report(dataset, dataset.ids), "selection") == {}
    grade(breaking, "unresolved")
    assert {
        label: (bar.count, bar.total)
        for (_, label), bar in bars(build_report(dataset, dataset.ids), "selection").items()
    } == {
        "random pick": (0.75, 3),
        "greedy": (1, 3),
        "vote": (0.5, 3),
        "vote with tests": (1, 3),
        "best possible": (2, 3),
    }
