"""A Hugging Face model on this machine, served by the engine that comes with `transformers`."""

import json
import shutil
import socket
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from core.errors import InputError
from core.home import Home, expanded

DEFAULT_MODEL = "Qwen/Qwen2.5-Coder-1.5B-Instruct"
DEFAULT_PORT = 8765
_PARTS = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
_GENERATION = "generation_config.json"


@dataclass(frozen=True)
class Serving:
    name: str
    """The model's, at the endpoint."""
    command: list[str]
    folder: Path
    """In which to run the command. There, the name is a path."""


def prepare_serving(home: Home, given: str, port: int) -> Serving:
    """Downloads the model, unless `given` is a folder. It will be served on loopback, and none of its code is run."""
    if not all(map(find_spec, ("torch", "transformers", "fastapi"))):
        raise InputError("Serving a model needs an extra. Install Patchbay again, as patchbay[local].")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(f"Port {port} is not free. Give another with --port.") from error
    local = expanded(given).resolve()
    name, files = (local.name, local) if local.is_dir() else (given, _downloaded(given))
    if not (files / "config.json").exists() or not any(files.glob("*.safetensors")):
        raise InputError(
            f"{given} has no config.json, or no weights as safetensors. For GGUF, use llama.cpp or Ollama."
        )
    folder = home.folder("served") / str(port)
    shutil.rmtree(folder, ignore_errors=True)
    _link_for_sampling(files, folder / name)
    # Most processors have no instructions for the weights' own 16 bits.
    precision = "auto" if import_module("torch").accelerator.is_available() else "float32"
    start = "from transformers.cli.transformers import main; main()"
    options = ["--host", "127.0.0.1", "--port", str(port), "--dtype", precision]
    return Serving(name, [sys.executable, "-P", "-c", start, "serve", name, *options], folder)


def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_PARTS, ignore_patterns=["*/*"]))
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is no folder, and cannot be downloaded: {str(error).splitlines()[0]}") from error


def _link_for_sampling(files: Path, links: Path) -> None:
    """The engine ignores a temperature, and so gives equal samples, unless the model's own settings say to sample."""
    links.mkdir(parents=True)
    for file in files.iterdir():
        if file.name != _GENERATION:
            (links / file.name).symlink_to(file)
    try:
        own = json.loads((files / (_GENERATION if (files / _GENERATION).exists() else "config.json")).read_bytes())
    except ValueError as error:
        raise InputError(f"The settings in {files} are not valid JSON: {error}.") from error
    own.pop("_from_model_config", None)
    (links / _GENERATION).write_text(json.dumps(own | {"do_sample": True}), encoding="ascii")
