"""Where a data set's files come from: a path, or a name on the Hugging Face Hub."""

import re
from collections.abc import Iterator
from pathlib import Path

from core.bench.instances import MAX_DATA_BYTES
from core.errors import InputError
from core.home import expanded
from core.policy import check_host
from core.tables import read_file

_SUFFIXES = (".parquet", ".jsonl", ".json", ".csv", ".tsv")
_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(\w+))?")


def name_for(source: str) -> str:
    return Path(source).stem if source.lower().endswith(_SUFFIXES) else Path(source).name


def files_of(source: str) -> Iterator[tuple[str, bytes]]:
    path, named = expanded(source), _ON_THE_HUB.fullmatch(source)
    is_local = not named or path.exists() or source.lower().endswith(_SUFFIXES)
    for file in _download(named[1], named[2] or "test") if named and not is_local else [path]:
        yield file.name, read_file(file, MAX_DATA_BYTES, named=is_local)


def _download(name: str, split: str) -> list[Path]:
    """Only tables are fetched, and never a data set's script."""
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.errors import RepositoryNotFoundError

    check_host("https://huggingface.co")
    try:
        files = list_repo_files(name, repo_type="dataset")
        of_split = [file for file in files if re.search(rf"(^|[/_.-]){split}[/_.-]", file)]
        formats = ([file for file in of_split if file.endswith(suffix)] for suffix in _SUFFIXES)
        paths = [Path(hf_hub_download(name, file, repo_type="dataset")) for file in next(filter(None, formats), [])]
    except RepositoryNotFoundError as error:
        raise InputError(
            f"{name} is neither a file nor a data set on the Hub. For a private one, set HF_TOKEN."
        ) from error
    except Exception as error:  # The errors of its HTTP client have no common class with its own.
        raise InputError(f"There is no file {name}, and the Hub did not serve it ({type(error).__name__}).") from error
    if not paths:
        raise InputError(f"{name} has no table for the split “{split}”. Name another as {name}:SPLIT.")
    return paths
