"""This module reads a data set's files from its source, which is a path or a name on the Hugging Face Hub."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from core.bench.instances import MAX_DATA_BYTES
from core.errors import InputError
from core.formats.tables import read_file
from core.home import expanded
from core.server.policy import check_host

_TABLE_SUFFIXES = (".parquet", ".jsonl", ".json", ".csv", ".tsv")
"""Where the Hub has a split in several formats, the earliest of these is taken."""
# For example: SWE-bench/SWE-bench_Lite, or SWE-bench/SWE-bench_Lite:dev
_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*/\w[\w.-]*)(?::(?P<split>\w+))?")


def default_name_of(source: str) -> str:
    """Returns the last part of a path or a name on the Hub, without a table's suffix."""
    return Path(source).stem if _has_table_suffix(source) else Path(source).name


def read_source_files(source: str) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each file. A source that could be either a path or a name on the Hub is a path."""
    path = expanded(source)
    hub_name = _HUB_NAME.fullmatch(source)
    if not hub_name or path.exists() or _has_table_suffix(source):
        yield path.name, read_file(path, MAX_DATA_BYTES, named=True)
        return
    for file in _download_split(hub_name["name"], hub_name["split"] or "test"):
        yield file.name, read_file(file, MAX_DATA_BYTES, named=False)


def _has_table_suffix(source: str) -> bool:
    return source.lower().endswith(_TABLE_SUFFIXES)


def _download_split(name: str, split: str) -> list[Path]:
    """Downloads the tables of one split, and returns their paths. A data set's own script is never fetched."""
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.errors import RepositoryNotFoundError

    check_host("https://huggingface.co")
    try:
        tables = _tables_of_split(list_repo_files(name, repo_type="dataset"), split)
        paths = [Path(hf_hub_download(name, table, repo_type="dataset")) for table in tables]
    except RepositoryNotFoundError as error:
        raise InputError(
            f"{name} is neither a file nor a data set on the Hub. For a private one, set HF_TOKEN."
        ) from error
    except Exception as error:  # The library's own errors and those of its HTTP client have no other common class.
        raise InputError(f"There is no file {name}, and the Hub did not serve it ({type(error).__name__}).") from error
    if not paths:
        raise InputError(f"{name} has no table for the split “{split}”. Name another as {name}:SPLIT.")
    return paths


def _tables_of_split(files: Sequence[str], split: str) -> list[str]:
    """Returns the files in one format whose paths have the split as a word, such as data/test-00000.parquet."""
    split_as_word = re.compile(rf"(^|[/_.-]){split}[/_.-]")
    split_files = [file for file in files if split_as_word.search(file)]
    for suffix in _TABLE_SUFFIXES:
        if tables := [file for file in split_files if file.endswith(suffix)]:
            return tables
    return []
