"""These tests guard the promise that a program written against a release keeps working in every later one.

`released/` holds a record of what each release offered. `python -m tests.promises.record VERSION` adds one. A record is
never edited to make a test pass.
"""
