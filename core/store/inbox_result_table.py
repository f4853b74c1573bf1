"""The table `inbox_results` holds what each imported issue's example did when it last ran."""

from core.home import Home
from core.store.database import open_store


def put(home: Home, entry_id: int, *, summary_json: str, outcome_json: str, bisection_json: str | None) -> None:
    sql = "INSERT OR REPLACE INTO inbox_results (entry, summary, outcome, bisection) VALUES (?, ?, ?, ?)"
    open_store(home).rows(sql, entry_id, summary_json, outcome_json, bisection_json)


def set_bisection(home: Home, entry_id: int, *, summary_json: str, bisection_json: str | None) -> None:
    sql = "UPDATE inbox_results SET summary = ?, bisection = ? WHERE entry = ?"
    open_store(home).rows(sql, summary_json, bisection_json, entry_id)


def delete(home: Home, entry_id: int) -> None:
    open_store(home).rows("DELETE FROM inbox_results WHERE entry = ?", entry_id)


def all_summaries(home: Home) -> dict[int, str]:
    """Returns the JSON of each summary, by its entry's id."""
    return dict(open_store(home).table("SELECT json_array(entry, summary) AS value FROM inbox_results"))


def summary_json(home: Home, entry_id: int) -> str | None:
    data: str | None = open_store(home).value("SELECT summary FROM inbox_results WHERE entry = ?", entry_id)
    return data


def outcome_json(home: Home, entry_id: int) -> str | None:
    data: str | None = open_store(home).value("SELECT outcome FROM inbox_results WHERE entry = ?", entry_id)
    return data


def bisection_json(home: Home, entry_id: int) -> str | None:
    data: str | None = open_store(home).value("SELECT bisection FROM inbox_results WHERE entry = ?", entry_id)
    return data
