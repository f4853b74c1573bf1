"""This framework is node-tap. `core/validate/probe/patchbay_tap_output.cjs` copies what each test file prints."""

from core.validate.frameworks.javascript import JavaScriptFramework, runner_pattern


class Tap(JavaScriptFramework):
    program = runner_pattern("tap")
    how_to_write_a_test = "Write a test file that takes `test` from `tap`, and ends each test. Use no snapshots."
