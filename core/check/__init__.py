"""A check is a run that judges other people's patches: diffs, commits, branches or pull requests. It asks no model.

`start` begins one, and `comment` words its result. Its first job is in `core/runs/check_case.py`.
"""
