import pytest

from core.repair.candidates import Candidate, build_candidate
from core.repo.outline import Span
from core.runs import Sampling, Stage
from tests.support.endpoint import completion
from tests.support.runs import run_until

CODE = """import os


class Box:
    @property
    def size(self):
        return 1

    def other(self):
        return 2
"""


def rewritten(snapshot_of, answer):
    """Returns the new text of box.py for an answer about `Box.size`, or the reason why there is none."""
    snapshot = snapshot_of({"box.py": CODE})
    locations = [Span(path="box.py", start=7, end=7)]
    unbuilt = Candidate(number=1, origin="chat", given=answer.encode(), locations=locations, edit_format="functions")
    built = build_candidate(snapshot, unbuilt)
    return built.reason or built.patched(snapshot).read("box.py").decode()


@pytest.mark.parametrize(
    "answer",
    [
        "Here:\n```python\ndef size(self):\n    return 3\n```\nDone.",
        "```\n    @property\n    def size(self):\n        return 3\n```",
        "```python\nclass Box:\n  def size(self):\n      return 3\n  def other(self): ...\n\nprint(Box().size)\n```",
        "It was\n```\ndef size(self):\n    return 1\n```\nand is\n```\ndef size(self):\n    return 3\n```",
        "def size(self):\n    return 3\n\ndef test_size():\n    assert True",
    ],
)
def test_only_the_function_at_the_location_is_replaced(snapshot_of, answer):
    assert rewritten(snapshot_of, answer) == CODE.replace("return 1", "return 3")


def test_the_imports_and_helpers_that_it_needs_come_along(snapshot_of):
    answer = "```\nimport math\nimport sys\ndef tau():\n    return 6\ndef size(self):\n    return math.pi + tau()\n```"
    above = "import os\nimport math\n\n\ndef tau():\n    return 6\n"
    expected = CODE.replace("import os\n", above).replace("return 1", "return math.pi + tau()")
    assert rewritten(snapshot_of, answer) == expected


def test_an_answer_without_the_function_says_which_was_wanted(snapshot_of):
    assert rewritten(snapshot_of, "```\ndef area():\n    pass\n```").endswith("was shown: Box.size.")


def test_a_run_asks_for_whole_functions(home, endpoint):
    def respond(request):
        if "function again, whole" in request["messages"][0]["content"]:
            return completion("```\ndef half(n):\n    return n / 2\n```")
        return completion("```\ncalc/ops.py\nfunction: half\n```")

    endpoint.respond = respond
    run = run_until(home, Stage.PATCHES, endpoint.settings(), sampling=Sampling(edit_format="functions", total=1))
    assert b"+    return n / 2" in run.patches.candidate(1).patch


def test_an_import_comes_along_if_any_of_its_names_is_used_also_from_an_indented_fence(snapshot_of):
    answer = "1. So:\n   ```\n   from math import floor, ceil\n\n   def size(self):\n       return floor(1.5)\n   ```"
    assert "import os\nfrom math import floor, ceil\n" in rewritten(snapshot_of, answer)


def test_a_string_keeps_its_value_when_its_function_is_indented(snapshot_of):
    answer = 'def size(self):\n    """One.\n    Two."""\n    return """a\n  b"""'
    wanted = '        """One.\n        Two."""\n        return """a\n  b"""'
    assert rewritten(snapshot_of, answer) == CODE.replace("        return 1", wanted)


def test_a_function_with_a_comment_in_place_of_its_code_is_refused(snapshot_of):
    assert "leaves code out" in rewritten(snapshot_of, "def size(self):\n    x = 1\n    # ... rest unchanged\n    pass")
