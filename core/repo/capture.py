"""This module takes a snapshot of a folder or a git URL. It writes nothing to the user's repository."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from core.errors import InputError
from core.files import has_no_link
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.records import Record, TreeId
from core.repo.clones import clone_of, fetch_commit, short_hash
from core.repo.copying import check_file_count, copy_tree
from core.repo.git import Git, GitError
from core.repo.paths import is_env_file
from core.repo.snapshot import EMPTY_TREE, Snapshot, object_store
from core.repo.submodules import Submodule, copy_submodules
from core.server.policy import check_host, permitted_path

MAX_UNTRACKED_BYTES = 20_000_000
NEVER_SOURCE = (".venv/", "venv/", ".tox/", ".nox/", "node_modules/", "__pycache__/", ".*_cache/", "*.pyc")
"""A snapshot leaves out the untracked files that match one of these gitignore patterns."""
# This matches the start of `https://host/shop.git` and of `git@host:shop.git`.
_URL = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", re.I)
# This matches the start of `https://token@host/` and of `ssh://user:password@host/`.
_URL_WITH_SECRET = re.compile(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", re.I)
# This finds `1.2.3` in the tag `release-1.2.3`.
_VERSION = re.compile(r"\d+(\.\d+)+")


class Repository(Record):
    """A Repository says where the code is, as the user named it."""

    location: str
    revision: str = ""
    """An empty revision means a folder as it stands, uncommitted changes included, or a URL's default branch."""
    subfolder: str = ""

    @property
    def is_url(self) -> bool:
        return _URL.match(self.location) is not None

    @property
    def name(self) -> str:
        return re.split(r"[/:]", self.location.rstrip("/"))[-1].removesuffix(".git")


class Origin(Record):
    """An Origin holds a snapshot's git tree, and the repository and commit from which it was taken."""

    repository: Repository
    tree: TreeId
    commit: str | None
    uncommitted: bool = False
    version: str = ""
    """This is the version number in the last tag before the commit, or empty."""
    tag: str = ""
    submodules: tuple[Submodule, ...] = ()
    """These are the submodules whose files could be had."""

    def snapshot(self, home: Home) -> Snapshot:
        return Snapshot(home, self.tree, self.repository.subfolder)


def find_repository(location: str, revision: str = "", subfolder: str = "") -> Repository:
    """Returns the Repository that the user means, after the checks that need no fetch.

    A folder inside a git repository becomes that repository's subfolder.
    """
    location = location.strip().strip("\"'")
    revision = revision.strip()
    subfolder_path = PurePosixPath(subfolder.strip().replace("\\", "/").strip("/"))
    if not location:
        raise InputError("Name the repository: a folder or a git URL.")
    if ".." in subfolder_path.parts:
        raise InputError("The subfolder must lie inside the repository.")
    if _URL_WITH_SECRET.match(location):
        raise InputError("Leave the user and password out of the URL. Your git credential helper supplies them.")
    if _URL.match(location):
        check_host(location)
    else:
        folder = permitted_path(location).resolve()
        root = _checked_root(folder, revision)
        location = str(permitted_path(root))
        subfolder_path = PurePosixPath(folder.relative_to(root), subfolder_path)
    return Repository(location=location, revision=revision, subfolder="/".join(subfolder_path.parts))


def _checked_root(folder: Path, revision: str) -> Path:
    """Checks that the folder and the revision exist. Returns the git repository's root, or else the folder."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    root = _git_root(folder)
    if revision and root is None:
        raise InputError(f"{folder} is not a git repository, so it has no revision {revision}.")
    if revision and Git(folder).commit_of(revision) is None:
        raise InputError(f"{root} has no revision {revision}.")
    return root or folder


def capture(
    home: Home, repository: Repository, progress: Progress = UNWATCHED, *, may_be_empty: bool = False
) -> Origin:
    """Copies the repository's files into Patchbay's object store, and returns the Origin of that snapshot."""
    store = object_store(home)
    git = git_of(home, repository)
    if repository.is_url:
        commit: str | None = fetch_commit(home, repository.location, repository.revision, progress)
        takes_working_tree = False
        is_git = True
    else:
        is_git = _git_root(git.folder) == git.folder
        commit = git.commit_of(repository.revision or "HEAD") if is_git else None
        takes_working_tree = not repository.revision and not (is_git and _is_bare(git))

    committed_tree = copy_tree(git, commit, store) if commit else None
    tree = committed_tree
    if takes_working_tree:
        tree = _copy_working_tree(home, git if is_git else None, git.folder, committed_tree)
    if not tree:
        raise InputError(f"{repository.location} has no revision {repository.revision or 'yet'}.")

    tag = (git.ask("describe", "--tags", "--abbrev=0", commit) or "") if commit else ""
    version = _VERSION.search(tag)
    source = repository.location if repository.is_url else git.folder
    origin = Origin(
        repository=repository,
        tree=tree,
        commit=commit,
        uncommitted=committed_tree is not None and tree != committed_tree,
        version=version[0] if version else "",
        tag=tag,
        submodules=copy_submodules(Snapshot(home, tree, repository.subfolder), source, progress),
    )
    if not origin.snapshot(home).files and not may_be_empty:
        raise InputError(f"There are no files in {repository.location}/{repository.subfolder}".rstrip("/") + ".")
    return origin


def repository_key(repository: Repository) -> str:
    """Returns a name that is the same for a repository and for all its linked worktrees."""
    if repository.is_url or not Path(repository.location, ".git").exists():
        return repository.location
    common_folder = Git(Path(repository.location)).ask("rev-parse", "--path-format=absolute", "--git-common-dir")
    return common_folder or repository.location


def git_of(home: Home, repository: Repository) -> Git:
    """Returns the folder's own repository, or Patchbay's clone of the URL."""
    if repository.is_url:
        return clone_of(home, repository.location)
    return Git(Path(repository.location))


def _is_bare(git: Git) -> bool:
    return git.ask("rev-parse", "--is-inside-work-tree") == "false"


def _git_root(folder: Path) -> Path | None:
    """Returns the root of the folder's git repository, or None if it has none.

    A repository further up that tracks nothing in the folder does not count.
    """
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


def _copy_working_tree(home: Home, git: Git | None, folder: Path, committed_tree: str | None) -> str:
    """Copies the folder's files into the store, and returns their tree.

    `git` is the folder's own repository, if it has one. It only lists the files, so its filters never run.
    """
    autocrlf = _git_setting(git, "core.autocrlf") or "false"
    file_mode = _git_setting(git, "core.fileMode") or "true"
    settings = ["-c", f"core.autocrlf={autocrlf}", "-c", f"core.fileMode={file_mode}"]
    settings += ["-c", "core.safecrlf=false", "-c", "core.looseCompression=1"]
    saved_index = home.folder("index") / short_hash(f"{folder} {autocrlf} {file_mode}")
    with object_store(home).working_in(folder).staging(committed_tree, saved_index) as staged:
        lister = git or staged
        tracked = _tracked_paths(lister, staged)
        excludes = [f"--exclude={pattern}" for pattern in NEVER_SOURCE]
        untracked = lister.names("ls-files", "-z", "--others", "--exclude-standard", *excludes)
        check_file_count(untracked)
        behind_links = _paths_behind_links(folder, tracked)
        if behind_links:  # git refuses to look at these, so it would not notice that they are gone.
            staged("update-index", "--force-remove", "-z", "--stdin", stdin=_path_list(behind_links))
        paths = sorted(tracked - behind_links) + _untracked_to_keep(home, folder, untracked)
        staged(*settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_path_list(paths))
        return staged.text("write-tree")


def _paths_behind_links(folder: Path, paths: set[str]) -> set[str]:
    """Returns the paths of which some folder has been replaced by a symbolic link."""
    parents = {path.rpartition("/")[0] for path in paths}
    linked_parents = {parent for parent in parents if not has_no_link(folder / parent, folder)}
    return {path for path in paths if path.rpartition("/")[0] in linked_parents}


def _path_list(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _git_setting(git: Git | None, name: str) -> str | None:
    return git.ask("config", name) if git else None


def _tracked_paths(*indexes: Git) -> set[str]:
    """Returns the paths in any of the indexes that are to be read from the folder.

    Submodules, and files outside a sparse checkout, are left out, so that they stay as they were committed.
    """
    paths = set()
    left_out = set()
    for git in indexes:
        for row in git.names("ls-files", "-z", "-t", "--stage"):  # A row is "H 100644 <id> 0\t<path>".
            path = row.partition("\t")[2]
            paths.add(path)
            is_outside_checkout = row.startswith("S ")
            is_submodule = row[2:8] == "160000"
            if is_outside_checkout or is_submodule:
                left_out.add(path)
    return paths - left_out


def _untracked_to_keep(home: Home, folder: Path, untracked: list[str]) -> list[str]:
    """Leaves out virtual environments, Patchbay's home, nested repositories, `.env` files and very large files."""
    skipped_folders = tuple(path.removesuffix("pyvenv.cfg") for path in untracked if path.endswith("/pyvenv.cfg"))
    if home.path.is_relative_to(folder):
        skipped_folders += (f"{home.path.relative_to(folder)}/",)
    kept = []
    for path in untracked:
        is_nested_repository = path.endswith("/")
        if is_nested_repository or path.startswith(skipped_folders) or is_env_file(path):
            continue
        if (folder / path).lstat().st_size <= MAX_UNTRACKED_BYTES:
            kept.append(path)
    return kept


def capture_files(home: Home, files: Mapping[str, bytes]) -> Origin:
    """Stores files that lie in no folder as a snapshot, and returns its Origin."""
    tree = Snapshot(home, EMPTY_TREE).with_files(files).tree
    return Origin(repository=empty_repository(home), tree=tree, commit=None)


def empty_repository(home: Home) -> Repository:
    """Returns a Repository that is an empty folder, for work that starts from no code of the user's."""
    return Repository(location=str(home.folder("empty")))
