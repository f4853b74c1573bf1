"""The store's schema, as SQL scripts that run in the order of their names.

A store's version is the number of scripts that it has been through. A released script never changes: add a new one.
"""

from pathlib import Path

MIGRATIONS = sorted(Path(__file__).parent.glob("*.sql"))
