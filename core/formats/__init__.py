"""Readers for the general formats of the files that users bring: tables, JSON, YAML and the harness's reports."""
