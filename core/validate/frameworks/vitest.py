"""This framework is Vitest. Its reporter is `core/validate/probe/patchbay_vitest.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, program_pattern


class Vitest(JavaScriptFramework):
    program = program_pattern("vitest")
    how_to_write_a_test = "Write a test file that imports `test` and `expect` from `vitest`. Use no snapshots."
