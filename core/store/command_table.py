"""The table `commands` holds the options of the command that last worked on a job's subject."""

from core.home import Home
from core.records import Record
from core.store.database import open_store


def save(home: Home, subject: str, options: Record) -> None:
    open_store(home).rows("INSERT OR REPLACE INTO commands VALUES (?, ?)", subject, options.model_dump_json())


def options_json(home: Home, subject: str) -> str | None:
    data: str | None = open_store(home).value("SELECT data FROM commands WHERE subject = ?", subject)
    return data


def delete(home: Home, subject: str) -> None:
    open_store(home).rows("DELETE FROM commands WHERE subject = ?", subject)
