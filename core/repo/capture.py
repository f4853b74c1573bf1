"""Taking a snapshot of a folder or a git URL. Nothing is written to the user's repository."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from core.errors import InputError
from core.home import Home
from core.policy import check_host, permitted_path
from core.progress import UNWATCHED, Progress
from core.records import Record
from core.repo.git import Git, GitError
from core.repo.paths import is_env_file
from core.repo.snapshot import EMPTY_TREE, Snapshot, object_store

MAX_FILES = 200_000
MAX_UNTRACKED_BYTES = 20_000_000
NEVER_SOURCE = (".venv/", "venv/", ".tox/", ".nox/", "node_modules/", "__pycache__/", ".*_cache/", "*.pyc")
_URL = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", re.I)
_URL_WITH_SECRET = re.compile(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", re.I)


class Repository(Record):
    """Where the code is, as the user named it."""

    location: str
    revision: str = ""
    """Empty for a folder as it stands, uncommitted changes included, or a URL's default branch."""
    subfolder: str = ""

    @property
    def is_url(self) -> bool:
        return _URL.match(self.location) is not None

    @property
    def name(self) -> str:
        return re.split(r"[/:]", self.location.rstrip("/"))[-1].removesuffix(".git")


class Origin(Record):
    """What a snapshot was taken of."""

    repository: Repository
    tree: str
    commit: str | None
    uncommitted: bool = False
    version: str = ""
    """From the last tag before the commit."""

    def snapshot(self, home: Home) -> Snapshot:
        return Snapshot(home, self.tree, self.repository.subfolder)


def find_repository(location: str, revision: str = "", subfolder: str = "") -> Repository:
    """Check what can be checked at once. A folder inside a git repository becomes its subfolder."""
    location, revision = location.strip().strip("\"'"), revision.strip()
    inner = PurePosixPath(subfolder.strip().replace("\\", "/").strip("/"))
    if not location:
        raise InputError("Name the repository: a folder or a git URL.")
    if ".." in inner.parts:
        raise InputError("The subfolder must lie inside the repository.")
    if _URL_WITH_SECRET.match(location):
        raise InputError("Leave the user and password out of the URL. Your git credential helper supplies them.")
    if _URL.match(location):
        check_host(location)
    else:
        folder = permitted_path(location).resolve()
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        root = _git_root(folder)
        if revision and root is None:
            raise InputError(f"{folder} is not a git repository, so it has no revision {revision}.")
        if revision and Git(folder).commit_of(revision) is None:
            raise InputError(f"{root} has no revision {revision}.")
        location, inner = str(permitted_path(root or folder)), PurePosixPath(folder.relative_to(root or folder), inner)
    return Repository(location=location, revision=revision, subfolder="/".join(inner.parts))


def capture(
    home: Home, repository: Repository, progress: Progress = UNWATCHED, *, may_be_empty: bool = False
) -> Origin:
    store, folder = object_store(home), Path(repository.location)
    if repository.is_url:
        git, commit = _fetch(home, repository, progress)
        tree = committed = _copy_tree(git, commit, store)
    else:
        git = Git(folder)
        is_git = _git_root(folder) == folder
        commit = git.commit_of(repository.revision or "HEAD") or "" if is_git else ""
        tree = committed = _copy_tree(git, commit, store) if commit else ""
        if not repository.revision and not (is_git and _is_bare(git)):
            tree = _working_tree(home, git if is_git else None, folder, committed)
    if not tree:
        raise InputError(f"{repository.location} has no revision {repository.revision or 'yet'}.")
    tag = git.ask("describe", "--tags", "--abbrev=0", commit) if commit else None
    version = re.search(r"\d+(\.\d+)+", tag or "")
    origin = Origin(
        repository=repository,
        tree=tree,
        commit=commit or None,
        uncommitted=bool(commit) and tree != committed,
        version=version[0] if version else "",
    )
    if not origin.snapshot(home).files and not may_be_empty:
        raise InputError(f"There are no files in {repository.location}/{repository.subfolder}".rstrip("/") + ".")
    return origin


def git_of(home: Home, repository: Repository) -> Git:
    """The folder's own repository, or Patchbay's clone of the URL."""
    if not repository.is_url:
        return Git(Path(repository.location))
    return Git(home.folder("clones"), {"GIT_DIR": str(home.folder("clones") / _short_name(repository.location))})


def _short_name(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _is_bare(git: Git) -> bool:
    return git.ask("rev-parse", "--is-inside-work-tree") == "false"


def _git_root(folder: Path) -> Path | None:
    """None also for a folder that merely lies under a repository which tracks nothing in it."""
    git = Git(folder)
    try:
        if git.text("rev-parse", "--is-inside-work-tree") == "false":
            return folder
    except GitError as error:
        if (folder / ".git").exists():
            raise InputError(f"git cannot read {folder}: {error}") from error
        return None
    root = Path(git.text("rev-parse", "--show-toplevel"))
    return root if root == folder or git("ls-files") else None


def _fetch(home: Home, repository: Repository, progress: Progress) -> tuple[Git, str]:
    """Bring the one clone of a URL up to date, with the user's own git configuration and credentials."""
    url, revision = repository.location, repository.revision
    clone = git_of(home, repository)
    check_host(url)
    with home.lock(_short_name(url)):
        if clone.commit_of("refs/default") and clone.commit_of(revision) == revision:
            return clone, revision  # A commit's full id cannot have moved.
        progress.report(f"Fetching {url}")
        clone("init", "--bare", "--template=")
        refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+HEAD:refs/default")
        try:
            clone("fetch", "--quiet", "--prune", "--", url, *refs, progress=progress)
        except GitError as error:
            raise InputError(f"Cannot fetch {url}: {error}") from error
        clone("symbolic-ref", "HEAD", "refs/default")
        commit = clone.commit_of(revision or "HEAD")
        # A pull request's head is on no branch.
        if commit is None and clone.ask("fetch", "--quiet", "--", url, revision.partition(":")[0]) is not None:
            commit = clone.commit_of("FETCH_HEAD")
    if commit is None:
        raise InputError(f"{url} has no revision {revision}.")
    return clone, commit


def _copy_tree(git: Git, commit: str, store: Git) -> str:
    """Copy the objects of a commit's tree that the store lacks. Files that a filtered clone lacks are left out."""
    tree = git.text("rev-parse", f"{commit}^{{tree}}")
    if len(tree) != 40:
        raise InputError("Repositories in git's SHA-256 format are not supported.")
    rows = [row.split(maxsplit=3) for row in git.names("ls-tree", "-r", "-t", "-z", "--full-tree", tree)]
    _check_count(rows)
    wanted = _missing(store, {tree} | {name for _, kind, name, _ in rows if kind != "commit"})
    lacking = _missing(git, wanted)
    if wanted - lacking:
        pack = git("pack-objects", "--stdout", "--window=0", stdin="".join(f"{o}\n" for o in wanted - lacking).encode())
        store("index-pack", "--stdin", stdin=pack)
    if not lacking:
        return tree
    with store.staging(tree) as staged:
        removals = "".join(f"0 {name}\t{path}\0" for _, _, name, path in rows if name in lacking)
        staged("update-index", "-z", "--index-info", stdin=os.fsencode(removals))
        return staged.text("write-tree")


def _missing(git: Git, objects: set[str]) -> set[str]:
    known = git.text("cat-file", "--batch-check", stdin="\n".join(objects).encode())
    return {row[:40] for row in known.splitlines() if row.endswith("missing")}


def _working_tree(home: Home, git: Git | None, folder: Path, committed: str) -> str:
    """Hash the folder's files into the store. The user's git only lists them, so its filters never run."""
    line_ends = (git.ask("config", "core.autocrlf") if git else None) or "false"
    modes = (git.ask("config", "core.fileMode") if git else None) or "true"
    kept = home.folder("index") / _short_name(f"{folder} {line_ends} {modes}")
    with object_store(home).working_in(folder).staging(committed or None, kept) as staged:
        lister = git or staged
        listed = lister.names("ls-files", "-z", "-t", "--stage") + staged.names("ls-files", "-z", "-t", "--stage")
        # Submodules, and files outside a sparse checkout, stay as they were committed.
        absent = {row.partition("\t")[2] for row in listed if row.startswith("S ") or row[2:8] == "160000"}
        tracked = {row.partition("\t")[2] for row in listed} - absent
        excludes = [f"--exclude={pattern}" for pattern in NEVER_SOURCE]
        others = lister.names("ls-files", "-z", "--others", "--exclude-standard", *excludes)
        _check_count(others)
        paths = sorted(tracked) + _worth_keeping(home, folder, others)
        staged(
            *("-c", f"core.autocrlf={line_ends}", "-c", f"core.fileMode={modes}", "-c", "core.safecrlf=false"),
            *("-c", "core.looseCompression=1", "update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
            stdin=os.fsencode("".join(f"{path}\0" for path in paths)),
        )
        return staged.text("write-tree")


def _worth_keeping(home: Home, folder: Path, untracked: list[str]) -> list[str]:
    environments = [path.removesuffix("pyvenv.cfg") for path in untracked if path.endswith("/pyvenv.cfg")]
    own = [f"{home.path.relative_to(folder)}/"] if home.path.is_relative_to(folder) else []
    left_out = (*environments, *own)
    return [
        path
        for path in untracked
        if not path.endswith("/") and not path.startswith(left_out) and not is_env_file(path)
        if (folder / path).lstat().st_size <= MAX_UNTRACKED_BYTES
    ]


def _check_count(files: Collection[object]) -> None:
    if len(files) > MAX_FILES:
        raise InputError(f"The repository has over {MAX_FILES:,} files. Is this the right folder?")


def made_up(home: Home, files: Mapping[str, bytes]) -> Origin:
    """Of files that lie in no folder."""
    tree = Snapshot(home, EMPTY_TREE).with_files(files).tree
    return Origin(repository=nowhere(home), tree=tree, commit=None)


def nowhere(home: Home) -> Repository:
    return Repository(location=str(home.folder("empty")))
