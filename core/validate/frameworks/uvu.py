"""This framework is uvu. Its reporter is `core/validate/probe/patchbay_uvu.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, runner_pattern


class Uvu(JavaScriptFramework):
    """All files always run. Only those that were asked for are reported."""

    program = runner_pattern("uvu")
    how_to_write_a_test = (
        "Write a test file that takes `test` from `uvu`, uses `uvu/assert`, and ends with `test.run()`."
    )
