"""Loads a project's open issues from its forge. What has arrived is kept if the loading has to stop."""

from collections.abc import Iterable

from core.errors import InputError
from core.forges import parse_link, parse_tracker
from core.forges.forge import OpenIssue, Tracker
from core.issues.issue import MAX_ISSUE_BYTES, issue_text, read_issue
from core.issues.listed_issue import ListedIssue
from core.issues.lists import MAX_ISSUES
from core.issues.rows import day_of, joined_text
from core.progress import Progress
from core.wording import count, list_first_few

_CUT_NOTICE = "\n\n(The rest is left out, since the issue is over 1 MB.)"


class HostedIssues:
    """HostedIssues collects the issues at some URLs, each of which names a project or a single issue."""

    def __init__(self, known: Iterable[ListedIssue], progress: Progress) -> None:
        """`known` are the issues that the inbox has. The comments of one that has not changed are not read again."""
        self.notes: list[str] = []
        self.is_complete = True
        """No open issue is missing, though comments may be."""
        self._loaded: dict[str, ListedIssue] = {}
        self._known = {issue.address: issue for issue in known if issue.url}
        self._progress = progress

    @property
    def issues(self) -> list[ListedIssue]:
        return list(self._loaded.values())

    def load(self, url: str) -> None:
        """Raises InputError if nothing can be loaded from the URL."""
        if link := parse_link(url):
            self._keep(ListedIssue(text=read_issue(url).text, url=link.url, number=str(link.number)))
            return
        if "?" in url:
            self.notes.append("The filter in the URL was ignored, so all open issues were loaded.")
        causes = []
        for tracker in parse_tracker(url, self._progress):
            try:
                listed = self._load_list(tracker)
            except InputError as error:  # The site may run another forge.
                causes.append(str(error))
                continue
            self._load_comments(tracker, [issue for issue in listed if not self._has_all_of(issue)])
            return
        raise InputError(" ".join(dict.fromkeys(causes)))

    def _load_list(self, tracker: Tracker) -> list[OpenIssue]:
        listed: dict[int, OpenIssue] = {}  # An issue comes twice if another is opened between two pages.
        try:
            for issue in tracker.open_issues():
                if len(listed) == MAX_ISSUES:
                    raise InputError(f"The project has over {MAX_ISSUES:,} open issues.")
                listed[issue.link.number] = issue
                self._keep_without_new_comments(issue)
        except InputError as error:
            if not listed:
                raise
            self.is_complete = False
            self.notes.append(f"Only the newest {count(len(listed), 'issue')} could be loaded. {error}")
        else:
            self._note_closed_issues(tracker)
        return list(listed.values())

    def _keep_without_new_comments(self, issue: OpenIssue) -> None:
        """An issue that has comments keeps its known text until they are read, so that the known ones are not lost."""
        loaded = _listed_issue(issue, [])
        if issue.comment_count:
            loaded = self._known.get(loaded.address, loaded.but(loaded_version=""))
        self._keep(loaded)

    def _has_all_of(self, issue: OpenIssue) -> bool:
        if not issue.comment_count:
            return True
        known = self._known.get(ListedIssue(text="", url=issue.link.url).address)
        return bool(issue.updated) and known is not None and known.loaded_version == issue.updated

    def _load_comments(self, tracker: Tracker, issues: list[OpenIssue]) -> None:
        for done, issue in enumerate(issues):
            self._progress.report(f"Reading the comments of #{issue.link.number}", done, len(issues))
            try:
                self._keep(_listed_issue(issue, tracker.comments(issue)))
            except InputError as error:
                missing = count(len(issues) - done, "issue")
                self.notes.append(f"The comments of {missing} were not read. Load them again for those. {error}")
                return

    def _note_closed_issues(self, tracker: Tracker) -> None:
        closed = []
        for address, issue in self._known.items():
            link = parse_link(issue.url)
            if link and link.project.is_same(tracker.project) and address not in self._loaded:
                closed.append(issue.label)
        if closed:
            self.notes.append(f"No longer open, but still in the inbox: {list_first_few(closed, 10)}.")

    def _keep(self, issue: ListedIssue) -> None:
        self._loaded[issue.address] = issue


def _listed_issue(issue: OpenIssue, comments: list[str]) -> ListedIssue:
    """No text is refused, since one odd issue must not keep the others out, and the user cannot mend it."""
    text = joined_text(issue.title.strip() or "(No title)", issue.body.strip(), comments).replace("\0", "")
    data = text.encode(errors="replace")
    if len(data) > MAX_ISSUE_BYTES:
        data = data[: MAX_ISSUE_BYTES - 1000] + _CUT_NOTICE.encode()
    return ListedIssue(
        text=issue_text(data),
        url=issue.link.url,
        number=str(issue.link.number),
        created=day_of(issue.created),
        loaded_version=issue.updated,
    )
