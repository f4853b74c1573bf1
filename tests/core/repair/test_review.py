import pytest

from core.repair.review import review_patch
from core.repair.signatures import signatures_text
from core.repo.outline import Span

SYSTEM = "import os\nfrom units.dims import Dimensions\n\n\ndef check(system: Dimensions, a, b):\n    return {}\n"
UNITS = {
    "units/__init__.py": "",
    "units/dims.py": "class Dimensions:\n    def is_dimensionless(self, dim):\n        return 1\n\n"
    "    def equivalent_dims(self, one, other):\n        return 2\n\n    def _private(self):\n        pass\n",
    "units/system.py": SYSTEM.format("system.is_dimensionless(a)"),
    "tests/test_units.py": "",
}


def reviewed(snapshot_of, code, other_files=None):
    """Reviews a patch that makes `check` return this code."""
    snapshot = snapshot_of(UNITS)
    changed_files = {"units/system.py": SYSTEM.format(code).encode()} | (other_files or {})
    return review_patch(snapshot, snapshot.with_files(changed_files))


def test_an_invented_method_is_warned_of_with_the_real_name(snapshot_of):
    [warning] = reviewed(snapshot_of, "system.are_dimensions_equivalent(a, b)").warnings
    assert "“are_dimensions_equivalent”, which exists nowhere" in warning
    assert "Did it mean Dimensions.equivalent_dims" in warning


@pytest.mark.parametrize(
    "code",
    [
        "system.equivalent_dims(a, b)",
        "a.casefold() or os.path.samefile(a, b)",
        "a.fresh()\nclass New:\n    def fresh(self) -> Later: pass",
        "1\ntry:\n    pass\nexcept Exception as error:\n    raise ValueError from error",
    ],
)
def test_sound_code_draws_no_warning(snapshot_of, code):
    assert reviewed(snapshot_of, code).warnings == ()


@pytest.mark.parametrize(
    "handler", ["except:\n    x = 1", "except Exception:\n    x = 1", "except KeyError:\n    pass"]
)
def test_a_swallowed_exception_is_warned_of(snapshot_of, handler):
    assert "swallows" in reviewed(snapshot_of, f"1\ntry:\n    pass\n{handler}").warnings[0]


def test_an_undefined_name_and_an_edited_test_are_warned_of(snapshot_of):
    result = reviewed(snapshot_of, "a * metres", {"tests/test_units.py": b"# gone"})
    assert result.undefined == ("metres",)
    assert "edits the tests: tests/test_units.py" in result.warnings[1]


def test_the_prompt_gets_the_signatures_of_what_is_called_and_of_its_sibling_methods(snapshot_of):
    assert signatures_text(snapshot_of(UNITS), [Span(path="units/system.py", start=5, end=6)]) == [
        "### units/dims.py",
        "class Dimensions:",
        "    def is_dimensionless(self, dim):",
        "    def equivalent_dims(self, one, other):",
        "",
    ]
