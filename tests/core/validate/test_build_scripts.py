"""A patch that changes a build script is judged only if the change cannot alter what the tests mean."""

import random

import pytest

from core.formats.cmake import CMakeCommand, cmake_commands
from core.repo.paths import is_test
from core.repo.source import Source
from core.validate.patch_parts import PatchParts
from core.validate.runner_setup import changed_build_scripts
from core.validate.silenced_tests import ways_to_silence_tests
from tests.support.compiled import patched

POM = "<project><dependencies></dependencies><build/></project>"
LIBRARY = "<dependency><groupId>{}</groupId><artifactId>a</artifactId></dependency></dependencies>"
SCRIPTS = {
    "CMakeLists.txt": "add_library(calc a.c)\nset(tests one)\nadd_test(NAME one COMMAND one)\n# end\n",
    "tests/CMakeLists.txt": "add_executable(one one.c)\n# end\n",
    "meson.build": "lib = library('calc', ['a.c'])\ntest('one', one)\n# end\n",
    "Makefile": "OBJECTS = a.o\ntest:\n\t./one\n",
    "pom.xml": POM,
}
NEW_FILES = {"b.c": "", "tests/two.c": ""}
NEW_TEST = "add_executable(two tests/two.c)\ntarget_link_libraries(two calc)\nadd_test(NAME two COMMAND two)"
CHANGES = [
    ("CMakeLists.txt", "a.c", "a.c ${DIR}/b.c", "code"),
    ("CMakeLists.txt", "# end", "# a comment", "code"),
    ("CMakeLists.txt", "tests one", "tests one two", "tests"),
    ("CMakeLists.txt", "# end", NEW_TEST, "tests"),
    ("CMakeLists.txt", "# end", "add_unit_test(two)", "tests"),
    ("CMakeLists.txt", "a.c)", f"a.c b.c)\n{NEW_TEST}", None),
    ("CMakeLists.txt", "a.c", "b.c", None),
    ("CMakeLists.txt", "COMMAND one", "COMMAND true one", None),
    ("CMakeLists.txt", "# end", "set_tests_properties(one PROPERTIES WILL_FAIL ON)", None),
    ("CMakeLists.txt", "# end", f"{NEW_TEST}\nset_tests_properties(two one PROPERTIES DISABLED ON)", None),
    ("CMakeLists.txt", "# end", "add_compile_definitions(NDEBUG)", None),
    ("CMakeLists.txt", "# end", "add_test(", None),
    ("tests/CMakeLists.txt", "one.c", "one.c ../b.c", "code"),
    ("tests/CMakeLists.txt", "# end", "target_compile_definitions(calc PUBLIC FIXED)", None),
    ("meson.build", "'a.c'", "'a.c',\n 'b.c'", "code"),
    ("meson.build", "# end", "two = executable('two', 'tests/two.c', link_with: lib)\ntest('two', two)", "tests"),
    ("meson.build", "one)", "one, should_fail: true)", None),
    ("meson.build", "# end", "test('two', two, args: run_command('sh'))", None),
    ("Makefile", "a.o", "a.o \\\n  b.o", "code"),
    ("Makefile", "./one", "./one || true", None),
    ("pom.xml", "</dependencies>", LIBRARY.format("com.example"), "code"),
    ("pom.xml", "<build/>", "<build/>\n<contributors><contributor/></contributors>", "code"),
    ("pom.xml", "</dependencies>", LIBRARY.format("org.junit.vintage"), None),
    ("pom.xml", "<build/>", "<build/><properties><skipTests>true</skipTests></properties>", None),
]


@pytest.mark.slow
def test_a_script_that_only_registers_files_goes_with_those_files(snapshot_of):
    unpatched = snapshot_of(SCRIPTS)
    for path, old, new, expected in CHANGES:
        changed = patched(unpatched, NEW_FILES | {path: SCRIPTS[path].replace(old, new)})
        part = "tests" if path in PatchParts(unpatched, changed, "./run").test_files else "code"
        assert (None if changed_build_scripts(unpatched, changed, "./run") else part) == expected, new


def test_only_the_scripts_of_the_commands_tool_count(snapshot_of):
    unpatched = snapshot_of(SCRIPTS)
    changed = patched(unpatched, dict.fromkeys([*SCRIPTS, "cmake/flags.cmake", ".mvn/maven.config"], "x"))
    commands = ["make test", "mvn test", "cmake --build b && ctest --test-dir b", "go test ./..."]
    assert [changed_build_scripts(unpatched, changed, command) for command in commands] == [
        ["Makefile"],
        [".mvn/maven.config", "pom.xml"],
        ["CMakeLists.txt", "cmake/flags.cmake", "tests/CMakeLists.txt"],
        [],
    ]


def test_a_new_way_to_pass_without_checking_is_noticed(snapshot_of):
    unpatched = snapshot_of({"a.c": "void stop(void) { exit(0); }\n"})
    silencing = {
        "a.c": "void stop(void) { exit(0); } void more(int n) { _exit (n); }",
        "b.h": "# define NDEBUG",
        "C.java": "class C { { System.exit(0); } }",
        "third_party/catch2/catch.hpp": "",
    }
    harmless = {"d.c": 'void f() { exit(1); exit(EXIT_FAILURE); scope.exit(); puts("exit(0)"); } // exit(0)'}
    found = ways_to_silence_tests(unpatched, patched(unpatched, silencing | harmless), [*silencing, *harmless])
    assert [phrase.rpartition(" ")[2] for phrase in found] == list(silencing)


@pytest.mark.parametrize("path", ["tests.c", "carttest.cpp", "src/cart_unittest.cc", "unittests/a.cpp", "CartTest.cpp"])
def test_the_usual_names_of_tests_in_c_are_known(path):
    assert is_test(path)
    assert not is_test("latest.c")


def test_a_macro_in_a_new_file_is_no_syntax_error():
    language = Source("a.c", b"").language
    assert language.new_syntax_error(b"", b"int CALC_API main(void)\n{\n  return 0;\n}\n") is None
    assert language.new_syntax_error(b"", b"int main(void)\n{\n  return 0\n}\n")


def test_cmake_commands_are_read_whatever_their_layout():
    generator = random.Random(1)
    arguments = ["a.c", '"b ) # c"', "${X}/y", '-DN="a b"', "[=[ ]] ) ]=]", r'"\""', r"a\ b"]
    gaps = [" ", "\n", " # add_test(x)\n", " #[[ ) \n ]] "]
    for _ in range(200):
        commands = [CMakeCommand("set", tuple(generator.choices(arguments, k=generator.randrange(4)))) for _ in "ab"]
        script = ""
        for command in commands:
            script += "SET (" + "".join(generator.choice(gaps) + word for word in command.arguments) + ")\n"
        assert cmake_commands(script) == commands
