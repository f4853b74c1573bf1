"""Prepares a Hugging Face model to be served on this machine, by the engine that comes with `transformers`."""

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
_REQUIRED_PACKAGES = ("torch", "transformers", "fastapi")
_FILES_TO_DOWNLOAD = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
_GENERATION_CONFIG = "generation_config.json"


@dataclass(frozen=True)
class ServerCommand:
    """A ServerCommand says how to start the server of a local model."""

    name: str
    """The model has this name at the endpoint."""
    command: list[str]
    folder: Path
    """The command must run in this folder, where the model's name is also the path to its files."""


def prepare_serving(home: Home, given: str, port: int) -> ServerCommand:
    """Downloads the model, unless `given` is a folder, and returns the command that serves it.

    The server listens on loopback only, and runs none of the model's own code.
    """
    if not all(find_spec(package) for package in _REQUIRED_PACKAGES):
        raise InputError("Serving a model needs an extra. Install Patchbay again, as patchbay[local].")
    _check_port_is_free(port)
    name, model_folder = _find_or_download(given)

    folder = home.folder("served") / str(port)
    shutil.rmtree(folder, ignore_errors=True)
    _link_with_sampling_on(model_folder, folder / name)

    # Most processors have no instructions for 16-bit weights.
    precision = "auto" if import_module("torch").accelerator.is_available() else "float32"
    entry_point = "from transformers.cli.transformers import main; main()"
    options = ["--host", "127.0.0.1", "--port", str(port), "--dtype", precision]
    return ServerCommand(name, [sys.executable, "-P", "-c", entry_point, "serve", name, *options], folder)


def _check_port_is_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(f"Port {port} is not free. Give another with --port.") from error


def _find_or_download(given: str) -> tuple[str, Path]:
    """Returns the model's name, and the folder that holds its files."""
    folder = expanded(given).resolve()
    if folder.is_dir():
        name = folder.name
    else:
        name = given
        folder = _download(given)
    if not (folder / "config.json").exists() or not any(folder.glob("*.safetensors")):
        raise InputError(
            f"{given} has no config.json, or no weights as safetensors. For GGUF, use llama.cpp or Ollama."
        )
    return name, folder


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_FILES_TO_DOWNLOAD, ignore_patterns=["*/*"]))
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is no folder, and cannot be downloaded: {str(error).splitlines()[0]}") from error


def _link_with_sampling_on(model_folder: Path, link_folder: Path) -> None:
    """Fills a folder with links to the model's files, and with generation settings that turn sampling on.

    Without that setting the engine ignores the temperature, and every sample is the same.
    """
    link_folder.mkdir(parents=True)
    for file in model_folder.iterdir():
        if file.name != _GENERATION_CONFIG:
            (link_folder / file.name).symlink_to(file)

    config_file = model_folder / _GENERATION_CONFIG
    if not config_file.exists():
        config_file = model_folder / "config.json"
    try:
        config = json.loads(config_file.read_bytes())
    except ValueError as error:
        raise InputError(f"The settings in {model_folder} are not valid JSON: {error}.") from error
    config.pop("_from_model_config", None)
    config["do_sample"] = True
    (link_folder / _GENERATION_CONFIG).write_text(json.dumps(config), encoding="ascii")
