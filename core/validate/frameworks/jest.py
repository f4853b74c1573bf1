"""This framework is Jest. Its reporter is `core/validate/probe/patchbay_jest.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, program_pattern


class Jest(JavaScriptFramework):
    program = program_pattern("jest|(?:react-scripts|craco) test")
    how_to_write_a_test = "Write a test file for Jest, with `test` and `expect`. Use no snapshots."
