"""Which model answers, and how much it may spend."""

from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from core.llm.keys import default_endpoint
from core.llm.local import DEFAULT_MODEL, DEFAULT_PORT
from core.records import Record

ModelKind = Literal["none", "endpoint", "paste", "recorded"]
PROVIDERS = {
    "OpenAI": ("https://api.openai.com/v1", "gpt-4o"),
    "OpenRouter": ("https://openrouter.ai/api/v1", "openai/gpt-4o"),
    "Ollama": ("http://localhost:11434/v1", "qwen2.5-coder"),
    "llama.cpp": ("http://localhost:8080/v1", "default"),
    "vLLM": ("http://localhost:8000/v1", "Qwen/Qwen2.5-Coder-7B-Instruct"),
    "LM Studio": ("http://localhost:1234/v1", "qwen2.5-coder-7b-instruct"),
    "This machine": (f"http://127.0.0.1:{DEFAULT_PORT}/v1", DEFAULT_MODEL),
}
"""Where each listens unless told otherwise, and a model's name in its spelling."""


class ModelSettings(Record):
    kind: ModelKind = "none"
    name: str = Field("gpt-4o", min_length=1)
    base_url: str = ""
    """Empty for `OPENAI_BASE_URL`, or else OpenAI."""
    context_tokens: int | None = Field(None, ge=512)
    """None to look it up by the model's name."""
    answer_tokens: int = Field(4096, ge=16)
    prompt_price: float | None = Field(None, ge=0)
    answer_price: float | None = Field(None, ge=0)
    """US dollars for a million tokens; None to look them up by the model's name."""
    concurrency: int = Field(4, ge=1, le=64)
    samples_per_request: int = Field(5, ge=1, le=128)
    tool_calls: bool = True
    """Whether agents' commands are offered as tools, or only described as text."""
    timeout: float = Field(600, gt=0)
    max_cost: float = Field(2.0, ge=0)
    max_tokens: int = Field(1_000_000, ge=0)
    """Both caps hold for a whole run."""

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        url = url.strip().rstrip("/").removesuffix("/chat/completions")
        parts = urlsplit(url)
        if url and (parts.scheme not in ("http", "https") or not parts.hostname):
            raise ValueError("it must start with http:// or https://")
        if parts.username or parts.query:
            raise ValueError("it must hold no password or query; give the key separately")
        return url

    @property
    def endpoint(self) -> str:
        return self.base_url or default_endpoint()

    def named(self, name: str | None) -> "ModelSettings":
        """Another model at the same endpoint, to which this one's size and prices do not apply."""
        same = not name or name == self.name
        return self if same else self.but(name=name, context_tokens=None, prompt_price=None, answer_price=None)
