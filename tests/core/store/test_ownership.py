"""All SQL is in the store's package, and each table has one module that owns it."""

import ast
import re
from pathlib import Path

from core.store.database import open_store

ROOT = Path(__file__).parents[3]
STORE = ROOT / "core" / "store"
INDEX_CACHE = ROOT / "core" / "repo" / "cache.py"
"""The index is a database of its own, which may be deleted at any time."""
STATEMENT = re.compile(r"\b(SELECT .*FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA)\b", re.S)
WRITE = re.compile(r"\b(INSERT|UPDATE|DELETE)\b|\.insert\(")


def tables_named_in(file):
    return set(re.findall(r"\b(?:FROM|JOIN|INTO|UPDATE) (\w+)", file.read_text())) | set(
        re.findall(r"\.insert\(\s*\"(\w+)\"", file.read_text())
    )


def test_there_is_no_sql_outside_the_store():
    with_sql = set()
    for package in ("core", "cli", "pages", "sandbox"):
        for file in (ROOT / package).rglob("*.py"):
            texts = (node.value for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Constant))
            if any(isinstance(text, str) and STATEMENT.search(text) for text in texts):
                with_sql.add(file)
    assert {file for file in with_sql if file.parent != STORE} == {INDEX_CACHE}


def test_each_table_is_named_by_one_owner_and_the_overviews_only_read(home):
    tables = open_store(home).column("SELECT name AS value FROM sqlite_schema WHERE type = 'table'")
    for table in set(tables) - {"sqlite_sequence"}:
        owners = [file.name for file in STORE.glob("*_table.py") if table in tables_named_in(file)]
        assert len(owners) == 1, (table, owners)
    assert not WRITE.search((STORE / "overviews.py").read_text())
