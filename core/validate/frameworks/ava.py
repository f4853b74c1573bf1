"""This framework is AVA. Its reporter is `core/validate/probe/patchbay_ava.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, program_pattern


class Ava(JavaScriptFramework):
    """All files always run. Only those that were asked for are reported."""

    program = program_pattern("ava")
    how_to_write_a_test = "Write a test file that takes `test` from `ava`. Use no snapshots."
