"""The reports of doctest and Catch2 are read case by case, and believed only if they are whole."""

import random

from core.validate.frameworks.case_program import read_cases

DOCTEST = b"""<doctest><TestSuite>
<TestCase name="adds"><OverallResultsAsserts successes="1" failures="0"/></TestCase>
<TestCase name="gives up"><Message><Text>no</Text></Message><OverallResultsAsserts failures="1"/></TestCase>
<TestCase name="throws"><Exception crash="false">oh</Exception><OverallResultsAsserts failures="0"/></TestCase>
<TestCase name="later" skipped="true"/>
</TestSuite><OverallResultsTestCases successes="1" failures="2"/></doctest>"""
CATCH = b"""<Catch2TestRun>
<TestCase name="adds"><OverallResult success="true" skips="0"/></TestCase>
<TestCase name="halves"><OverallResult success="false"/></TestCase>
<TestCase name="later"><OverallResult success="true" skips="1"/></TestCase>
<OverallResults failures="1"/></Catch2TestRun>"""


def test_each_case_has_its_outcome():
    assert [outcome for _, outcome, _ in read_cases(DOCTEST)] == ["passed", "failed", "failed", "skipped"]
    assert [outcome for _, outcome, _ in read_cases(CATCH)] == ["passed", "failed", "skipped"]


def test_a_report_of_a_crash_or_with_a_hidden_failure_is_not_believed():
    assert read_cases(DOCTEST.replace(b'crash="false"', b'crash="true"')) is None
    assert read_cases(DOCTEST.replace(b'failures="2"', b'failures="3"')) is None
    assert read_cases(CATCH.replace(b'<OverallResult success="false"/>', b"<FatalErrorCondition/>")) is None


def test_damage_never_makes_a_failed_case_pass():
    generator = random.Random(1)
    for report, failing in ((DOCTEST, "gives up"), (CATCH, "halves")):
        for _ in range(300):
            cut = generator.randrange(len(report))
            cases = read_cases(report[:cut] + report[cut + generator.randrange(1, 20) :]) or []
            assert (failing, "passed") not in [case[:2] for case in cases]
