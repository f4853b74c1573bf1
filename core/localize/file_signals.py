"""This module computes the signals by which files are ranked.

The signals from the index and the history are cheap, and are computed for all files. Those that read a file's text or
its imports are computed only for the files that lead by the cheap ones.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from core.localize.bm25 import relative_to_best
from core.localize.content_signals import content_signals
from core.localize.history_signals import history_signals
from core.localize.quotes import Quote, find_quotes
from core.localize.scoring import Signal, Signals, penalty, unweighted_total
from core.localize.search import Search
from core.repo.graph import imports_of
from core.repo.history import PastCommit
from core.repo.index import UINT32, NumberArray, QueryTerms
from core.repo.source import Source
from core.repo.words import term_of
from core.wording import list_first_few

SOURCE_FILES_READ = 30
OTHER_FILES_READ = 5
"""Quotes are looked for in this many of the leading files that are neither source code nor tests."""
IMPORTERS_FOLLOWED = 5
"""The imports of this many of the leading source files are followed."""
MAX_QUOTE_CHARACTERS = 50
FIXED_FILE_WEIGHTS = {"test": 8.0, "prose": 6.0, "other_text": 4.0}
"""These weights are set by hand: every fix in the data is to source code, so fitting would rule the rest out."""
_SUPPORTING_FOLDER = re.compile(r"(^|/)(docs?|examples?|bench(marks?)?|scripts|bin|tools)/")
# This matches `guide.md`, and names in capitals such as `LICENSE`.
_PROSE_FILE = re.compile(r"\.(md|rst|txt|adoc)$|(^|/)[A-Z_]+$")


def file_signals(search: Search, commits: Sequence[PastCommit]) -> Signals:
    """Returns the files' signals, by the names under which `weights.json` has their weights."""
    cheap_signals = {**_text_signals(search), **_mention_signals(search), "defines": _definition_signal(search)}
    cheap_signals |= history_signals(search, commits)
    cheap_scores = unweighted_total(cheap_signals)
    top_sources = search.top_paths(cheap_scores, search.is_source, SOURCE_FILES_READ)
    top_others = search.top_paths(cheap_scores, ~search.is_source & ~search.is_test, OTHER_FILES_READ)
    read_files = list(search.snapshot.sources(top_sources + top_others))
    return {
        **cheap_signals,
        **content_signals(search, [source for source in read_files if source.path in top_sources]),
        **_quote_signals(search, read_files),
        "neighbour": _import_signal(search, top_sources[:IMPORTERS_FOLLOWED], "it is imported by {}"),
        "tested": _import_signal(search, search.similar_tests, "it is imported by {}, a test like the issue"),
        **_kind_penalties(search),
    }


def _text_signals(search: Search) -> Signals:
    """Measures by BM25 how much each file's text, best passage and path resemble the issue."""
    passage_scores = search.by_passage.scores(search.rare_words_query)
    passage_prose_scores = search.by_passage.scores(search.prose_query)
    text = relative_to_best(search.by_file.scores(search.prose_query), search.is_source)
    opening = relative_to_best(search.by_file.scores(search.opening_query), search.is_source)
    title = relative_to_best(search.by_file.scores(search.title_query), search.is_source)
    passage = relative_to_best(search.max_per_file(passage_scores), search.is_source)
    passage_prose = relative_to_best(search.max_per_file(passage_prose_scores), search.is_source)
    path = relative_to_best(search.by_path.scores(search.rare_words_query), search.is_source)

    def name_best_passage(file: int) -> str:
        start, end = np.searchsorted(search.passages.file, [file, file + 1])
        best = start + passage_scores[start:end].argmax()
        return f"the part from line {search.passages.line[best]} resembles the issue"

    return {
        "text": Signal(text, "its text resembles the issue", telling=0.4),
        "opening": Signal(opening, "its text resembles the issue", telling=0.4),
        "title": Signal(title, "it has the title's words", telling=0.4),
        "passage": Signal(passage, name_best_passage, telling=0.4),
        "passage_prose": Signal(passage_prose, name_best_passage, telling=0.4),
        "path": Signal(np.sqrt(path), "its path has the issue's words", telling=0.4),
    }


def _mention_signals(search: Search) -> Signals:
    """Scores the files that the issue names by path, by module or in a traceback.

    The more files the issue names, the less each counts. In a traceback, the innermost file counts most.
    """
    clues = search.clues
    named_source_count = sum(search.is_source[search.index_of[path]] for path in clues.files) or 1
    named = search.sum_per_file((path, named_source_count**-0.5) for path in clues.files)
    modules = search.sum_per_file((path, len(clues.modules) ** -0.5) for path in clues.modules)
    innermost_first = dict.fromkeys(frame.path for frame in reversed(clues.frames))
    in_traceback = search.sum_per_file((path, 0.3 + 0.7 / depth) for depth, path in enumerate(innermost_first, 1))

    def describe_frame(file: int) -> str:
        return "the traceback ends in it" if in_traceback[file] == 1 else "it is in the traceback"

    return {
        "named": Signal(named, "the issue names it", telling=2),
        "module": Signal(modules, "the issue names its module", telling=2),
        "traceback": Signal(in_traceback, describe_frame, telling=3),
    }


def _definition_signal(search: Search) -> Signal:
    """Scores the files that define a name from the issue.

    A name weighs more if few files use it, and double if it is in the title. The files that define it share its weight.
    """
    definitions = _definitions_of_names(search)
    weights = {}
    for name, defining_files in Counter(name for _, name in definitions).items():
        title_factor = 2 if name in search.issue.title else 1
        weights[name] = search.rarity_of(name) * title_factor / defining_files
    values = np.log1p(search.sum_per_file((path, weights[name]) for path, name in definitions))

    names_by_path = defaultdict(list)
    for path, name in definitions:
        names_by_path[path].append(name)

    def list_names(file: int) -> str:
        names = sorted(names_by_path[search.paths[file]], key=lambda name: -weights[name])
        return f"it defines {list_first_few(names)}"

    return Signal(values, list_names, telling=4)


def _definitions_of_names(search: Search) -> list[tuple[str, str]]:
    """Returns a sorted pair of path and name for each name from the issue that a source file defines."""
    passages = search.passages
    name_of_term = {term_of(name): name for name in search.clues.names}
    name_terms = QueryTerms(np.array(list(name_of_term), UINT32))
    defining, _ = name_terms.find(passages.name)
    in_source_files = defining[search.is_source[passages.file[defining]]]
    definitions = set()
    for passage in in_source_files:
        path = search.paths[passages.file[passage]]
        name = name_of_term[passages.name[passage]]
        definitions.add((path, name))
    return sorted(definitions)


def _quote_signals(search: Search, sources: Sequence[Source]) -> Signals:
    """Scores those of the files that have a message or a line of code that the issue quotes."""
    messages = {}
    code_lines = {}
    for source in sources:
        quotes = find_quotes(source, search.clues)
        messages[source.path] = [quote for quote in quotes if quote.kind == "message"]
        code_lines[source.path] = [quote for quote in quotes if quote.kind == "code"]
    return {
        "message": _quote_signal(search, messages, "it has the text “{text}”"),
        "code": _quote_signal(search, code_lines, "the issue quotes line {line}"),
    }


def _quote_signal(search: Search, quotes_by_path: dict[str, list[Quote]], reason: str) -> Signal:
    """Gives each matched text of the issue a weight of 1, which the files that have the text share."""
    matches: list[tuple[str, str]] = []
    for path, quotes in quotes_by_path.items():
        texts = {text for quote in quotes for text in quote.matches}
        matches += [(path, text) for text in texts]
    files_with_text = Counter(text for _, text in matches)
    values = np.log1p(search.sum_per_file((path, 1 / files_with_text[text]) for path, text in matches))

    def weight_of(quote: Quote) -> float:
        return sum(1 / files_with_text[text] for text in quote.matches)

    def name_best_quote(file: int) -> str:
        best = max(quotes_by_path[search.paths[file]], key=weight_of)
        text = best.text[:MAX_QUOTE_CHARACTERS].strip()
        if len(best.text) > MAX_QUOTE_CHARACTERS:
            text += "…"
        return reason.format(line=best.line, text=text)

    return Signal(values, name_best_quote, telling=2)


def _import_signal(search: Search, importers: list[str], reason: str) -> Signal:
    """Scores the files that the importers import. An importer counts more if it comes early and has few imports."""
    imports = imports_of(search.snapshot, importers)
    amounts = []
    for rank, importer in enumerate(importers, 1):
        for path in imports[importer]:
            amounts.append((path, len(imports[importer]) ** -0.5 / rank))

    def name_importer(file: int) -> str:
        first_importer = next(importer for importer in importers if search.paths[file] in imports[importer])
        file_name = first_importer.rpartition("/")[2]
        return reason.format(file_name)

    return Signal(search.sum_per_file(amounts), name_importer, telling=2)


def _kind_penalties(search: Search) -> Signals:
    """Marks down the kinds of file that a fix seldom changes: tests, prose, other text, and supporting folders."""
    in_supporting_folder = np.array([_SUPPORTING_FOLDER.search(path) is not None for path in search.paths])
    is_prose = np.array([_PROSE_FILE.search(path) is not None for path in search.paths])
    is_other: NumberArray = ~search.is_source & ~search.is_test
    # A template or a page of the docs that the issue names may well hold the bug, so its penalty is halved.
    other_penalty = 1 - search.sum_per_file((path, 0.5) for path in search.clues.files)
    return {
        "aside": penalty(in_supporting_folder),
        "test": penalty(search.is_test & ~search.is_source),
        "prose": penalty(is_other & is_prose, other_penalty),
        "other_text": penalty(is_other & ~is_prose, other_penalty),
    }
