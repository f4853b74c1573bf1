"""Measurements on public data. Each takes the data's folder as an argument; see docs/benchmarks.md."""
