"""Which issues likely report the same thing."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from core.issues import Issue
from core.repo.words import words

ALIKE = 0.4
"""The cosine from which two issues count as likely duplicates."""
TITLE_WEIGHT = 3
WORDS_KEPT = 60
MOST = 3


def likely_duplicates(issues: Sequence[Issue]) -> list[list[int]]:
    """For each issue the places of the others, likest first, by their rarest words."""
    lines = Counter(line for issue in issues for line in set(issue.text.split("\n")))
    common = max(4, len(issues) // 10)
    # What many issues say word for word is the tracker's template.
    texts = ["\n".join(line for line in issue.text.split("\n") if lines[line] < common) for issue in issues]
    counts = [Counter(words(text) + words(each.title) * TITLE_WEIGHT) for each, text in zip(issues, texts, strict=True)]
    spread = Counter(word for found in counts for word in found)
    vectors, holders = [], defaultdict[str, list[tuple[int, float]]](list)
    for place, found in enumerate(counts):
        weights = {word: math.log1p(n) * math.log(1 + (len(issues) + 10) / spread[word]) for word, n in found.items()}
        kept = sorted(weights, key=lambda word: (-weights[word], word))[:WORDS_KEPT]
        length = math.hypot(*(weights[word] for word in kept))
        vectors.append({word: weights[word] / length for word in kept})
        for word, weight in vectors[-1].items():
            holders[word].append((place, weight))
    columns = {word: np.array(pairs).T for word, pairs in holders.items()}
    found_alike = []
    for place, vector in enumerate(vectors):
        cosines = np.zeros(len(issues))
        for word, weight in vector.items():
            cosines[columns[word][0].astype(int)] += weight * columns[word][1]
        cosines[place] = 0
        found_alike.append(
            [int(other) for other in np.argsort(-cosines, stable=True)[:MOST] if cosines[other] >= ALIKE]
        )
    return found_alike
