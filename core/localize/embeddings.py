"""This optional signal measures, with a small local model, how near the leading files' passages are to the issue."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import InputError
from core.home import Home
from core.localize.scoring import Signal, Signals, unweighted_total
from core.localize.search import Search
from core.repo import cache as index_cache
from core.repo.index import NumberArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
FILES_EMBEDDED = 20
PASSAGES_PER_FILE = 2
PASSAGE_LINES = 25
"""A passage is embedded as its first line and this many more."""
MAX_TOKENS = 128
MAX_CHARACTERS = 20 * MAX_TOKENS
_TOKENIZER_FILE = "tokenizer.json"
_WEIGHTS_FILE = "onnx/model_quantized.onnx"


def meaning_signal(search: Search, other_signals: Signals) -> Signal:
    """Scores the files that lead by the other signals, by how near their nearest passage is to the issue."""
    passages = _passages_to_embed(search, other_signals)
    texts = [search.issue.text, search.issue.title, *(text for _, text in passages)]
    issue_vector, title_vector, *passage_vectors = embed_texts(search.snapshot.home, texts)
    query_vector = 3 * issue_vector + title_vector
    similarities: dict[str, float] = {}
    for (path, _), vector in zip(passages, passage_vectors, strict=True):
        similarities[path] = max(similarities.get(path, -1), float(vector @ query_vector))
    # Only the similarity above the lower quartile counts.
    baseline = np.percentile(list(similarities.values()) or [0], 25)
    values = search.sum_per_file((path, max(0, similarity - baseline)) for path, similarity in similarities.items())
    return Signal(values, "its meaning is near the issue's")


def _passages_to_embed(search: Search, signals: Signals) -> list[tuple[str, str]]:
    """Returns the path and the text of each leading source file's best passages by BM25."""
    file_scores = unweighted_total(signals)
    positive_scores = file_scores - file_scores.min() + 1
    leading_paths = search.top_paths(positive_scores, search.is_source, FILES_EMBEDDED)
    passage_scores = search.by_passage.scores(search.issue_query + 2 * search.title_query)
    passages = []
    for source in search.snapshot.sources(leading_paths):
        in_file = np.flatnonzero(search.passages.file == search.index_of[source.path])
        best_first = in_file[np.argsort(-passage_scores[in_file], stable=True)]
        for start in search.passages.line[best_first[:PASSAGES_PER_FILE]]:
            lines = source.lines[start - 1 : start + PASSAGE_LINES]
            passages.append((source.path, "\n".join([source.path, *lines])))
    return passages


def embed_texts(home: Home, texts: list[str]) -> list[NumberArray]:
    """Returns a vector of length 1 for each text. The vectors are cached."""
    model_name = os.environ.get("PATCHBAY_EMBEDDING_MODEL") or DEFAULT_MODEL
    plain_texts = [_as_plain_words(text[:MAX_CHARACTERS]) for text in texts]
    keys = [hashlib.sha256(f"{model_name} {text}".encode()).hexdigest() for text in plain_texts]
    cached = index_cache.look_up(home, keys)
    computed = {}
    for key, text in zip(keys, plain_texts, strict=True):
        if key not in cached:
            computed[key] = _embed(model_name, text).tobytes()
    index_cache.keep(home, computed)
    vectors = cached | computed
    return [np.frombuffer(vectors[key], np.float32) for key in keys]


def _as_plain_words(text: str) -> str:
    """Splits identifiers and drops punctuation, so that `cart.roundUp_all` becomes `cart round Up all`."""
    split_at_capitals = re.sub(r"([a-z])([A-Z])", r"\1 \2", text)
    return re.sub(r"[\W_]+", " ", split_at_capitals)


def _embed(model_name: str, text: str) -> NumberArray:
    """Embeds one text alone. In a batch, quantization would make a vector depend on the other texts."""
    tokenizer, model = _load_model(model_name)
    ids = np.array([tokenizer.encode(text).ids])
    available = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    inputs = {model_input.name: available[model_input.name] for model_input in model.get_inputs()}
    token_vectors = model.run(None, inputs)[0][0]
    vector = token_vectors.mean(axis=0)
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


@cache
def _load_model(name: str) -> tuple[Any, Any]:
    """Returns the tokenizer and the model, from the folder of this name or else from Hugging Face."""
    try:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError as error:
        raise InputError("Embeddings need an extra. Install Patchbay again, as patchbay[embeddings].") from error

    def local_path(file: str) -> str:
        return str(Path(name, file)) if Path(name).is_dir() else hf_hub_download(name, file)

    try:
        tokenizer_path = local_path(_TOKENIZER_FILE)
        weights_path = local_path(_WEIGHTS_FILE)
        tokenizer = Tokenizer.from_file(tokenizer_path)
        model = onnxruntime.InferenceSession(weights_path)
    except Exception as error:  # The tokenizer's library raises no narrower class.
        message = f"Cannot load the embedding model {name}. It needs {_TOKENIZER_FILE} and {_WEIGHTS_FILE}."
        raise InputError(message) from error
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.no_padding()
    return tokenizer, model
