"""Makes a new run's setup and sampling from a person's choices. It may take the place of an earlier run that failed."""

from core.runs.settings import PRESETS, Sampling, Setup
from core.runs.stages import Stage


def sampling_presets(saved: Sampling) -> dict[str, Sampling]:
    """Returns the presets by name. The saved sampling is added as the first, unless it is a preset already."""
    if saved in PRESETS.values():
        return PRESETS
    return {"As in Settings": saved, **PRESETS}


def apply_preset(saved: Sampling, preset: Sampling) -> Sampling:
    """Returns the preset, but with the saved choice of embeddings and edit format, on which no preset decides."""
    return preset.but(embeddings=saved.embeddings, edit_format=saved.edit_format)


def with_stages_of(earlier: Setup, setup: Setup) -> Setup:
    """Returns the setup with an earlier run's stages. If these sample no patches, the given patches come along too."""
    if Stage.LINES in earlier.stages:
        return setup.but(stages=earlier.stages)
    return setup.but(stages=earlier.stages, candidates=earlier.candidates)


def can_use_reproduction_test(setup: Setup) -> bool:
    """Tells whether a run with these stages can be given a reproduction test, and has a use for it."""
    if Stage.REPRODUCTION in setup.stages:
        return True
    # A run that tests no patches can still rank the files by the code that the test reaches.
    return Stage.FILES in setup.stages and Stage.TESTS not in setup.stages


def uses_sampling_settings(setup: Setup) -> bool:
    """Tells whether any stage samples answers from a model. Elements and edit locations both need the files."""
    return Stage.FILES in setup.stages or Stage.REPRODUCTION in setup.stages
