"""A Hugging Face model on this machine, served by the engine that comes with `transformers`."""

import socket
import sys
from importlib.util import find_spec
from pathlib import Path

from core.errors import InputError

DEFAULT_MODEL = "Qwen/Qwen2.5-Coder-1.5B-Instruct"
DEFAULT_PORT = 8765
_PARTS = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.tiktoken"]


def serving_command(name: str, port: int) -> tuple[str, list[str]]:
    """The model's name at the endpoint, and the command that serves it on loopback. It is downloaded first."""
    if not all(map(find_spec, ("torch", "transformers", "fastapi"))):
        raise InputError("Serving a model needs an extra. Install Patchbay again, as patchbay[local].")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} is not free. Give another with --port.") from error
    folder = Path(name).expanduser()
    name, folder = (str(folder.resolve()), folder) if folder.is_dir() else (name, _downloaded(name))
    if not (folder / "config.json").exists() or not any(folder.glob("*.safetensors")):
        raise InputError(f"{name} has no config.json, or no weights as safetensors. For GGUF, use llama.cpp or Ollama.")
    start = "from transformers.cli.transformers import main; main()"
    return name, [sys.executable, "-P", "-c", start, "serve", name, "--host", "127.0.0.1", "--port", str(port)]


def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_PARTS, ignore_patterns=["*/*"]))
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is no folder, and cannot be downloaded: {str(error).splitlines()[0]}") from error
