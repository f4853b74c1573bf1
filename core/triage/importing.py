"""Puts issues into the inbox. An issue that is there already is updated, and keeps what a person decided about it."""

from collections.abc import Sequence

from core.home import Home
from core.issues.listed_issue import KnownIssues, ListedIssue
from core.records import Record
from core.repo.capture import Repository
from core.store import inbox_result_table, inbox_table
from core.store.database import transaction
from core.wording import count


class ImportSummary(Record):
    """An ImportSummary says what an import has changed in the inbox."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    notes: tuple[str, ...] = ()
    is_complete: bool = True
    """This is false if a tracker's open issues could be loaded only in part."""

    def plus(self, other: "ImportSummary") -> "ImportSummary":
        return ImportSummary(
            new=self.new + other.new,
            updated=self.updated + other.updated,
            unchanged=self.unchanged + other.unchanged,
            notes=self.notes + other.notes,
            is_complete=self.is_complete and other.is_complete,
        )

    @property
    def sentence(self) -> str:
        issues = count(self.new + self.updated + self.unchanged, "issue")
        return f"Imported {issues}: {self.new:,} new, {self.updated:,} updated, {self.unchanged:,} unchanged."


def known_issues(home: Home, repository: Repository) -> KnownIssues:
    """Returns the repository's issues by their entries' ids, at whichever revision they were imported."""
    known = KnownIssues()
    for row in inbox_table.issues_at_location(home, repository.location, repository.subfolder):
        known.put(row.id, ListedIssue.model_validate_json(row.issue_json))
    return known


def store_issues(home: Home, repository: Repository, issues: Sequence[ListedIssue]) -> tuple[list[int], ImportSummary]:
    """Returns the issues' ids, in their order. Each is marked as not ranked, since the code may have changed."""
    ids = []
    new = 0
    updated = 0
    with transaction(home):
        known = known_issues(home, repository)
        for issue in issues:
            entry_id = known.find(issue)
            if entry_id is None:
                ids.append(inbox_table.add(home, _columns(repository, issue)))
                new += 1
                continue
            earlier = known.by_id[entry_id]
            known.remove(entry_id)  # No other issue of this import may take its place too.
            inbox_table.update(home, entry_id, _columns(repository, earlier.updated_by(issue)))
            ids.append(entry_id)
            if issue.text != earlier.text:
                inbox_result_table.delete(home, entry_id)  # Its example may be another now.
                updated += 1
    return ids, ImportSummary(new=new, updated=updated, unchanged=len(ids) - new - updated)


def _columns(repository: Repository, issue: ListedIssue) -> inbox_table.ImportedColumns:
    return inbox_table.ImportedColumns(
        repository=repository.model_dump_json(),
        project=repository.name,
        number=issue.number,
        title=issue.title,
        issue=issue.model_dump_json(),
    )
