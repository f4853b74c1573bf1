"""An optional signal: how near the leading files' best passages are to the issue, by a small local model."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import InputError
from core.home import Home
from core.localize.scoring import Signal, Signals
from core.localize.search import Search
from core.repo import cache as index
from core.repo.index import Numbers

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES, PASSAGES, LINES, TOKENS = 20, 2, 25, 128
_PARTS = ("tokenizer.json", "onnx/model_quantized.onnx")


def meaning_signal(search: Search, others: Signals) -> Signal:
    scores = np.sum([signal.values for signal in others.values()], axis=0)
    likeness, texts = search.by_passage.scores(search.whole + 2 * search.title), []
    for source in search.snapshot.sources(search.leaders(scores - scores.min() + 1, search.is_source, FILES)):
        within = np.flatnonzero(search.passages.file == search.place[source.path])
        for line in search.passages.line[within[np.argsort(-likeness[within], stable=True)[:PASSAGES]]]:
            texts.append((source.path, "\n".join([source.path, *source.lines[line - 1 : line + LINES]])))
    issue, title, *passages = vectors(
        search.snapshot.home, [search.issue.text, search.issue.title, *(t for _, t in texts)]
    )
    nearest: dict[str, float] = {}
    for (path, _), vector in zip(texts, passages, strict=True):
        nearest[path] = max(nearest.get(path, -1), float(vector @ (3 * issue + title)))
    usual = np.percentile([*nearest.values()] or [0], 25)
    return Signal(
        search.per_file((path, max(0, near - usual)) for path, near in nearest.items()),
        "its meaning is near the issue's",
    )


def vectors(home: Home, texts: list[str]) -> list[Numbers]:
    name = os.environ.get("PATCHBAY_EMBEDDING_MODEL") or MODEL
    spaced = [re.sub(r"[\W_]+", " ", re.sub(r"([a-z])([A-Z])", r"\1 \2", text[: 20 * TOKENS])) for text in texts]
    keys = [hashlib.sha256(f"{name} {text}".encode()).hexdigest() for text in spaced]
    known = index.look_up(home, keys)
    found = {key: _embed(name, text).tobytes() for key, text in zip(keys, spaced, strict=True) if key not in known}
    index.keep(home, found)
    return [np.frombuffer(known.get(key) or found[key], np.float32) for key in keys]


def _embed(name: str, text: str) -> Numbers:
    """One at a time: in a batch, quantizing would make a vector depend on its neighbours."""
    tokenizer, model = _load(name)
    ids = np.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = model.run(None, {each.name: inputs[each.name] for each in model.get_inputs()})[0][0].mean(axis=0)
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


@cache
def _load(name: str) -> tuple[Any, Any]:
    """From a folder, or else from Hugging Face."""
    try:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError as error:
        raise InputError("Embeddings need an extra. Install Patchbay again, as patchbay[embeddings].") from error
    try:
        words, weights = (
            str(Path(name, part)) if Path(name).is_dir() else hf_hub_download(name, part) for part in _PARTS
        )
        tokenizer, model = Tokenizer.from_file(words), onnxruntime.InferenceSession(weights)
    except Exception as error:  # The tokenizer's library raises no narrower class.
        raise InputError(f"Cannot load the embedding model {name}. It needs {' and '.join(_PARTS)}.") from error
    tokenizer.enable_truncation(TOKENS)
    tokenizer.no_padding()
    return tokenizer, model
