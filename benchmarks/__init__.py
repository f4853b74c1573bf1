"""Each script here measures one thing about Patchbay. docs/benchmarks.md gives their commands and results."""
