"""This package turns the code in a bug report into an example that can be run. `core.validate` runs it."""
