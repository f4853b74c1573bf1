"""This framework is Mocha. Its reporter is `core/validate/probe/patchbay_mocha.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, program_pattern


class Mocha(JavaScriptFramework):
    program = program_pattern("(?:_|ts-)?mocha")
    how_to_write_a_test = "Write a test file for Mocha, with `describe`, `it` and Node.js's own `assert`."
