"""Everything that speaks for a file, from the cheapest evidence to what only the leading files are worth."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from core.localize.bm25 import shares
from core.localize.history_signals import history_signals
from core.localize.quotes import find_quotes
from core.localize.scoring import Signal, Signals
from core.localize.search import Search
from core.repo.graph import imports_of
from core.repo.history import Commit
from core.repo.index import Numbers, Wanted
from core.repo.words import term
from core.wording import some

READ_CLOSELY = 25
NEIGHBOURS_OF = 5
KINDS = {"test": 8.0, "prose": 6.0, "other_text": 4.0}
"""These weights are set by hand: every fix in the data is to source code, so fitting would rule the rest out."""
_ASIDE = re.compile(r"(^|/)(docs?|examples?|bench(marks?)?|scripts|bin|tools)/")
_PROSE = re.compile(r"\.(md|rst|txt|adoc)$|(^|/)[A-Z_]+$")


def file_signals(search: Search, commits: Sequence[Commit]) -> Signals:
    signals = _text(search) | _mentions(search) | _definitions(search)
    first_look = np.sum([signal.values for signal in signals.values()], axis=0)
    leaders = search.leaders(first_look, search.is_source, READ_CLOSELY)
    others = search.leaders(first_look, ~search.is_source & ~search.is_test, NEIGHBOURS_OF)
    return {
        **signals,
        **_quotes(search, leaders + others),
        "neighbour": _imported_by(search, leaders[:NEIGHBOURS_OF], "it is imported by {}"),
        "tested": _imported_by(search, search.like_tests, "it is imported by {}, a test like the issue"),
        **history_signals(search, commits),
        **_kinds(search),
    }


def _text(search: Search) -> Signals:
    def share(scores: Numbers) -> Numbers:
        return shares(scores, search.is_source)

    passages = search.by_passage.scores(search.rare)

    def best_passage(place: int) -> str:
        within = slice(*np.searchsorted(search.passages.file, [place, place + 1]))
        return f"the part from line {search.passages.line[within][passages[within].argmax()]} resembles the issue"

    return {
        "text": Signal(share(search.by_file.scores(search.prose)), "its text resembles the issue", 0.4),
        "title": Signal(share(search.by_file.scores(search.title)), "it has the title's words", 0.4),
        "passage": Signal(share(search.best_per_file(passages)), best_passage, 0.4),
        "passage_prose": Signal(share(search.best_per_file(search.by_passage.scores(search.prose))), best_passage, 0.4),
        "path": Signal(np.sqrt(share(search.by_path.scores(search.rare))), "its path has the issue's words", 0.4),
    }


def _mentions(search: Search) -> Signals:
    clues = search.clues
    framed = list(dict.fromkeys(frame.path for frame in reversed(clues.frames)))
    sources = sum(search.is_source[search.place[path]] for path in clues.files) or 1
    in_traceback = search.per_file((path, 0.3 + 0.7 / depth) for depth, path in enumerate(framed, 1))
    modules = search.per_file((path, len(clues.modules) ** -0.5) for path in clues.modules)
    return {
        "named": Signal(search.per_file((path, sources**-0.5) for path in clues.files), "the issue names it", 2),
        "module": Signal(modules, "the issue names its module", 2),
        "traceback": Signal(
            in_traceback,
            lambda place: "the traceback ends in it" if in_traceback[place] == 1 else "it is in the traceback",
            3,
        ),
    }


def _definitions(search: Search) -> Signals:
    """A name counts by how few files use it, double in the title, and is shared between the files that define it."""
    spelled = {term(name): name for name in search.clues.names}
    rows = Wanted(np.array(list(spelled), "<u4").tobytes()).find(search.passages.name)[0]
    rows = rows[search.is_source[search.passages.file[rows]]]
    pairs = sorted({(search.paths[search.passages.file[row]], spelled[search.passages.name[row]]) for row in rows})
    definers, defined = Counter(name for _, name in pairs), defaultdict(list)
    weights = {name: search.rarity_of(name) * (1 + (name in search.issue.title)) / definers[name] for name in definers}
    for path, name in sorted(pairs, key=lambda pair: -weights[pair[1]]):
        defined[path].append(name)
    values = np.log1p(search.per_file((path, weights[name]) for path, name in pairs))
    return {"defines": Signal(values, lambda place: f"it defines {some(defined[search.paths[place]])}", 4)}


def _quotes(search: Search, paths: list[str]) -> Signals:
    quotes = {source.path: find_quotes(source, search.clues) for source in search.snapshot.sources(paths)}

    def signal(kind: str, reason: str) -> Signal:
        found = {path: [quote for quote in each if quote.kind == kind] for path, each in quotes.items()}
        matched = [
            (path, text) for path, each in found.items() for text in {t for quote in each for t in quote.matches}
        ]
        spread = Counter(text for _, text in matched)
        values = np.log1p(search.per_file((path, 1 / spread[text]) for path, text in matched))

        def words(place: int) -> str:
            best = max(found[search.paths[place]], key=lambda quote: sum(1 / spread[text] for text in quote.matches))
            return reason.format(line=best.line, text=best.text[:50].strip() + "…" * (len(best.text) > 50))

        return Signal(values, words, 2)

    return {
        "message": signal("message", "it has the text “{text}”"),
        "code": signal("code", "the issue quotes line {line}"),
    }


def _imported_by(search: Search, leaders: list[str], reason: str) -> Signal:
    imported = imports_of(search.snapshot, leaders)
    amounts = (
        (path, len(imported[leader]) ** -0.5 / rank)
        for rank, leader in enumerate(leaders, 1)
        for path in imported[leader]
    )

    def words(place: int) -> str:
        return reason.format(next(each for each in leaders if search.paths[place] in imported[each]).rpartition("/")[2])

    return Signal(search.per_file(amounts), words, 2)


def _kinds(search: Search) -> Signals:
    prose = np.array([_PROSE.search(path) is not None for path in search.paths])
    # A template or a page of the docs that the issue names may well be the place; a test seldom is.
    other = (~search.is_source & ~search.is_test) * (1 - search.per_file((path, 0.5) for path in search.clues.files))
    return {
        "aside": Signal(-np.array([_ASIDE.search(path) is not None for path in search.paths], float)),
        "test": Signal(-(search.is_test & ~search.is_source).astype(float)),
        "prose": Signal(-other * prose),
        "other_text": Signal(-other * ~prose),
    }
