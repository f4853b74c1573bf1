import shutil
import sys

import pytest

from core.environments.plan import Plan
from core.validate.reports import DOES_NOT_COMPILE, NOT_REBUILT
from tests.support.components import require
from tests.support.repos import CALC
from tests.support.trials import findings

HALF_IN_C = """\
#include <Python.h>
static PyObject *half(PyObject *self, PyObject *n) { return PyFloat_FromDouble(PyLong_AsLong(n) / 2); }
static PyMethodDef methods[] = {{"half", half, METH_O, NULL}, {NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_half", NULL, -1, methods};
PyMODINIT_FUNC PyInit__half(void) { return PyModule_Create(&module); }
"""
TESTS = "import unittest\nfrom calc._half import half\nclass Test(unittest.TestCase):\n"
TESTS += "    def test_even(self): assert half(4) == 2\n"
WITH_EXTENSION = {
    "setup.py": "from setuptools import Extension, setup\n"
    "setup(name='calc', packages=['calc'], ext_modules=[Extension('calc._half', ['calc/half.c'], optional=True)])",
    "calc/__init__.py": "",
    "calc/half.c": HALF_IN_C,
    "test_half.py": TESTS,
}
NEW_TEST = {"test_half.py": TESTS + "    def test_odd(self): assert half(3) == 1.5\n"}


@pytest.mark.slow
def test_a_patch_to_an_extension_module_is_compiled_before_its_tests(judge):
    require(None if shutil.which("cc") else "There is no C compiler.")
    plan = Plan(
        kind="build",
        python=f"3.{sys.version_info.minor}",
        install=["uv pip install -e ."],
        command="python -m unittest",
    )
    trials = judge(
        WITH_EXTENSION,
        {"calc/half.c": HALF_IN_C.replace("/ 2", "/ 2.0")} | NEW_TEST,
        {"calc/half.c": HALF_IN_C.replace("/ 2", "/ 3")},
        {"calc/half.c": HALF_IN_C.replace("/ 2", "/")},
        {"calc/half.c": "#include <absent/library.h>\n" + HALF_IN_C} | NEW_TEST,
        plan=plan,
        sandbox="bubblewrap",
    )
    assert findings(trials) == ["fixes", "breaks", "breaks", "untested"]
    assert trials.verdict("C").reason.startswith(f"{DOES_NOT_COMPILE} calc/half.c:2:")
    assert trials.verdict("D").reason.startswith(NOT_REBUILT)


@pytest.mark.slow
def test_a_patch_to_code_that_the_environment_does_not_compile_gets_no_verdict(judge):
    files = CALC | {"setup.py": "", "calc/half.c": HALF_IN_C, "examples/use.c": ""}
    trials = judge(files, {"calc/half.c": ""}, {"examples/use.c": "int x;"})
    assert findings(trials) == ["untested", "unproven"]
    assert "calc/half.c" in trials.verdict("A").reason
