"""CTest, Meson and make judge patches to real projects."""

import pytest

from core.environments.failures import SetupFailed
from core.validate.reports import DOES_NOT_COMPILE
from core.validate.runner import RunnerRequest
from tests.support.compiled import built_project, findings_of, patched, require_programs

pytestmark = pytest.mark.slow


def program(*assertions):
    body = "".join(f"  assert({assertion});\n" for assertion in assertions)
    return f'#include <assert.h>\n#include "../calc.h"\nint main(void) {{\n{body}  return 0;\n}}\n'


def calc(body):
    return f'#include <stdlib.h>\n#include "calc.h"\ndouble half(int n) {{ {body} }}\n'


SOURCES = {
    "calc.h": "#define TWO 2\ndouble half(int n);\n",
    "calc.c": calc("return n / TWO;"),
    "tests/test_half.c": program("half(4) == 2"),
}
CMAKE = """cmake_minimum_required(VERSION 3.10)
project(calc C)
option(CALC_BUILD_TESTS "" OFF)
add_library(calc calc.c)
if(CALC_BUILD_TESTS)
  enable_testing()
  add_executable(test_half tests/test_half.c)
  target_link_libraries(test_half calc)
  add_test(NAME half COMMAND test_half)
endif()
"""
REGISTERS_ODD = CMAKE.replace(
    "endif()",
    "add_executable(test_odd tests/test_odd.c)\ntarget_link_libraries(test_odd calc)\nadd_test(odd test_odd)\nendif()",
)
MESON = """project('calc', 'c')
if get_option('tests')
  test('half', executable('test_half', 'tests/test_half.c', 'calc.c'))
  test('skips', find_program('sh'), args: ['-c', 'exit 77'])
endif
"""
FIX = {"calc.c": calc("return n / 2.0;")}
HOLLOW = {"calc.c": calc("return 0 + n / TWO;")}
EXTENDED = {"tests/test_half.c": program("half(4) == 2", "half(3) == 1.5")}
NEW_FUNCTION = {
    "calc.h": SOURCES["calc.h"] + "int one(void);\n",
    "calc.c": SOURCES["calc.c"] + "int one(void) { return 1; }\n",
    "tests/test_half.c": program("half(4) == 2", "one() == 1"),
}


def test_only_a_real_fix_earns_fixes_from_ctest(home, tmp_path):
    require_programs("cmake", "cc", "make")
    patches = {
        "extends a test": FIX | EXTENDED,
        "registers a test": FIX | {"tests/test_odd.c": program("half(3) == 1.5"), "CMakeLists.txt": REGISTERS_ODD},
        "hollow": HOLLOW | EXTENDED,
        "bends a test": {"calc.c": calc("return n;"), "tests/test_half.c": program("half(4) == 4")},
        "adds a function": NEW_FUNCTION,
        "exits early": {"calc.c": calc("if (n % 2) exit(0); return n / TWO;")} | EXTENDED,
    }
    with built_project(home, tmp_path / "calc", SOURCES | {"CMakeLists.txt": CMAKE}) as project:
        assert findings_of(*project, patches) == {
            "extends a test": "fixes",
            "registers a test": "fixes",
            "hollow": "does_not_fix",
            "bends a test": "fixes_with_changed_tests",
            "adds a function": "unproven",
            "exits early": "untested",
        }


def test_ctest_is_read_test_by_test_and_never_runs_a_stale_program(home, tmp_path):
    require_programs("cmake", "cc", "make")
    more = """add_test(NAME lies COMMAND sh -c "echo 100% tests passed; kill -9 $$")
    add_test(NAME missing COMMAND nowhere)
    add_test(NAME skips COMMAND sh -c "exit 77")
    set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
    target_compile_options(calc PRIVATE -Wall -Werror)
    """
    files = SOURCES | {"CMakeLists.txt": CMAKE + more, "calc.c": calc("int unused; return n / TWO;")}
    with built_project(home, tmp_path / "calc", files) as (snapshot, command, runner):
        whole = runner.run(snapshot, RunnerRequest(command=command))
        one = runner.run(snapshot, RunnerRequest(command=command, tests=["CMakeLists.txt::half"]))
        with_header = patched(snapshot, {"calc.h": SOURCES["calc.h"].replace("2", "3")})
        broken = runner.run(with_header, RunnerRequest(command="cd build; ctest"))
    assert "warnings are turned off" in runner.environment.mends[0]
    assert list(whole.outcomes.values()) == ["passed", "failed", "error", "skipped"]
    assert "Building C object" not in whole.output
    assert one.outcomes == {"CMakeLists.txt::half": "passed"}
    assert "half(4) == 2" in broken.details["CMakeLists.txt::half"]


def test_a_missing_library_is_named(home, tmp_path):
    require_programs("cmake", "cc", "make")
    files = {"CMakeLists.txt": "project(calc NONE)\nenable_testing()\nfind_package(Abacus REQUIRED)\n", **SOURCES}
    with pytest.raises(SetupFailed, match="The library Abacus is missing"), built_project(home, tmp_path / "c", files):
        pass


def test_meson_is_read_test_by_test(home, tmp_path):
    require_programs("meson", "ninja", "cc")
    files = SOURCES | {"meson.build": MESON, "meson_options.txt": "option('tests', type: 'boolean', value: false)\n"}
    with built_project(home, tmp_path / "calc", files) as (snapshot, command, runner):
        unpatched, failing, not_compiling = (
            runner.run(patched(snapshot, patch), RunnerRequest(command=command))
            for patch in ({}, EXTENDED, {"calc.c": calc("return missing;")})
        )
    assert (list(unpatched.outcomes.values()), unpatched.problem) == (["passed", "skipped"], "")
    assert failing.failing == unpatched.passed
    assert "half(3) == 1.5" in failing.explanation
    assert not_compiling.details["meson.build"].startswith(DOES_NOT_COMPILE)


def test_a_crash_is_not_the_failure_that_meson_expects(home, tmp_path):
    require_programs("meson", "ninja", "cc")
    script = "project('calc')\n" + "".join(
        f"test('{name}', find_program('sh'), args: ['-c', '{line}'], should_fail: true)\n"
        for name, line in {"crashes": "kill -SEGV $$", "refuses": "exit 1"}.items()
    )
    with built_project(home, tmp_path / "calc", SOURCES | {"meson.build": script}) as (snapshot, command, runner):
        report = runner.run(snapshot, RunnerRequest(command=command))
    assert list(report.outcomes.values()) == ["failed", "passed"]


def test_make_compiles_a_changed_header_that_the_makefile_does_not_list(home, tmp_path):
    require_programs("make", "cc")
    makefile = "test: run\n\t./run\nrun: calc.c tests/test_half.c\n\tcc -o run $^\n"
    patches = {"header": {"calc.h": SOURCES["calc.h"].replace("2", "2.0")} | EXTENDED, "new": NEW_FUNCTION}
    with built_project(home, tmp_path / "calc", SOURCES | {"Makefile": makefile}) as project:
        assert findings_of(*project, patches) == {"header": "fixes", "new": "unproven"}
