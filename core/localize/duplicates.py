"""This module finds the issues that likely report the same thing, by the cosine of their TF-IDF vectors."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from core.issues.issue import Issue
from core.repo.index import NumberArray
from core.repo.words import words

MIN_COSINE = 0.4
"""Two issues count as likely duplicates if their cosine is at least this."""
TITLE_WEIGHT = 3
"""The words of a title count this many extra times."""
WORDS_KEPT = 60
"""An issue's vector holds only this many of its words, those with the highest weights."""
MAX_DUPLICATES = 3

_Vector = dict[str, float]


def likely_duplicates(issues: Sequence[Issue]) -> list[list[int]]:
    """Returns, for each issue, the indexes of its likely duplicates, the most similar first."""
    vectors = _tf_idf_vectors(issues)
    postings = _postings_by_word(vectors)
    duplicates = []
    for index, vector in enumerate(vectors):
        cosines = np.zeros(len(issues))
        for word, weight in vector.items():
            issues_with_word, their_weights = postings[word]
            cosines[issues_with_word] += weight * their_weights
        cosines[index] = 0
        most_similar = np.argsort(-cosines, stable=True)[:MAX_DUPLICATES]
        duplicates.append([int(other) for other in most_similar if cosines[other] >= MIN_COSINE])
    return duplicates


def _tf_idf_vectors(issues: Sequence[Issue]) -> list[_Vector]:
    """Returns a vector of length 1 for each issue, in which a word weighs more the fewer issues have it."""
    word_counts = []
    for issue, text in zip(issues, _texts_without_template(issues), strict=True):
        word_counts.append(Counter(words(text) + words(issue.title) * TITLE_WEIGHT))
    issues_with_word = Counter(word for counts in word_counts for word in counts)

    vectors = []
    for counts in word_counts:
        weights = {}
        for word, count in counts.items():
            rarity = math.log(1 + (len(issues) + 10) / issues_with_word[word])
            weights[word] = math.log1p(count) * rarity
        kept = sorted(weights, key=lambda word: (-weights[word], word))[:WORDS_KEPT]
        length = math.hypot(*(weights[word] for word in kept))
        vectors.append({word: weights[word] / length for word in kept})
    return vectors


def _texts_without_template(issues: Sequence[Issue]) -> list[str]:
    """Returns the issues' texts without the lines that many of them share, which come from the tracker's template."""
    issues_with_line = Counter(line for issue in issues for line in set(issue.text.split("\n")))
    template_threshold = max(4, len(issues) // 10)
    texts = []
    for issue in issues:
        own_lines = [line for line in issue.text.split("\n") if issues_with_line[line] < template_threshold]
        texts.append("\n".join(own_lines))
    return texts


def _postings_by_word(vectors: list[_Vector]) -> dict[str, tuple[NumberArray, NumberArray]]:
    """Returns, for each word, the indexes of the vectors that have it and its weight in each of them."""
    indexes = defaultdict(list)
    weights = defaultdict(list)
    for index, vector in enumerate(vectors):
        for word, weight in vector.items():
            indexes[word].append(index)
            weights[word].append(weight)
    return {word: (np.array(indexes[word]), np.array(weights[word])) for word in indexes}
