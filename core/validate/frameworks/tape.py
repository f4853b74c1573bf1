"""This framework is tape. Its reporter is `core/validate/probe/patchbay_tape.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, runner_pattern


class Tape(JavaScriptFramework):
    """All files always run. Only those that were asked for are reported."""

    program = runner_pattern("tape")
    how_to_write_a_test = "Write a test file that takes `test` from `tape`, and ends each test with `t.end()`."
