"""The table `gold_comparisons` holds how each distinct patch of an instance behaves beside the gold patch."""

from core.home import Home
from core.store.database import open_store


def save(home: Home, digest: str, candidate: str, data: str) -> None:
    """Adds the comparison, or replaces it. `digest` is that of the instance, and `candidate` is the patch's id."""
    sql = "INSERT OR REPLACE INTO gold_comparisons (digest, candidate, data) VALUES (?, ?, ?)"
    open_store(home).rows(sql, digest, candidate, data)


def json_by_candidate(home: Home, digest: str) -> dict[str, str]:
    """Returns all the comparisons of one instance."""
    sql = "SELECT candidate, data FROM gold_comparisons WHERE digest = ? ORDER BY candidate"
    return {row["candidate"]: row["data"] for row in open_store(home).rows(sql, digest)}
