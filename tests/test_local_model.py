"""`patchbay model serve`, with the smallest real model that can chat."""

from importlib.util import find_spec

import pytest

from core import InputError
from core.llm import ModelSettings
from core.llm.choosing import model_for
from core.llm.local import prepare_serving
from core.llm.model import Request
from tests.support.agents import converse_on
from tests.support.browser import BIN, Server
from tests.support.components import require

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def extra():
    require(None if find_spec("transformers") else "the extra `local` is not installed")


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Other tests run beside it.
    server = Server(tmp_path, (BIN / "patchbay", "model", "serve", NAME, "--port"), health="health")
    yield ModelSettings(kind="endpoint", name=NAME, base_url=f"{server.url}/v1", answer_tokens=16)
    server.process.terminate()
    server.process.wait()


def test_a_real_model_answers_samples_and_takes_part_in_a_conversation(home, settings):
    model = model_for(home, settings)

    def ask(prompt, temperature):
        return model.complete(Request(stage="repair", model=NAME, prompt=prompt, temperature=temperature), [0])[0].text

    assert "Paris" in ask("What is the capital of France?", 0)
    assert ask("Invent a name.", 2) != ask("Invent a name.", 2)
    conversation = converse_on(home, model=settings, rules="commands: [stop]\nlimits: {steps: 1}")
    [turn] = conversation.transcript.turns
    assert turn.reply.text and turn.reply.usage.tokens > 50 and not turn.reply.usage.estimated


def test_a_folder_without_weights_is_refused(home, tmp_path):
    with pytest.raises(InputError, match="no weights"):
        prepare_serving(home, str(tmp_path), 0)
