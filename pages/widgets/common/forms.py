"""The fields of the settings. Each function draws some, and returns what they hold by the settings' own names."""

from typing import Any

import streamlit as st

from core.llm.keys import default_endpoint
from core.llm.settings import PROVIDERS, ModelKind, ModelSettings
from core.runs import Sampling, Stage
from core.runs.settings import PRESETS
from core.server import permissions
from core.validate import CheckSettings
from sandbox import SANDBOXES

MODEL_KINDS: dict[ModelKind, str] = {
    "endpoint": "Endpoint",
    "paste": "Copy and paste",
    "recorded": "Recorded answers",
    "none": "No model",
}
Fields = dict[str, Any]


def model_kind(current: ModelKind, key: str, *, recorded: bool) -> ModelKind:
    kinds = [kind for kind in MODEL_KINDS if recorded or kind != "recorded"]
    return st.segmented_control(
        "Model", kinds, default=current, required=True, format_func=MODEL_KINDS.__getitem__, key=f"{key}:kind"
    )


def endpoint_fields(model: ModelSettings, key: str) -> Fields:
    known = next((name for name, (url, _) in PROVIDERS.items() if url == model.base_url), None)
    chosen = st.pills(
        "Provider", PROVIDERS, default=known, key=f"{key}:provider", wrap=True, label_visibility="collapsed"
    )
    url, name = PROVIDERS[chosen] if chosen and chosen != known else (model.base_url, model.name)
    left, right = st.columns([2, 3])
    return {
        "name": left.text_input("Model name", name, key=f"{key}:name:{chosen}").strip(),
        "base_url": right.text_input("Base URL", url, placeholder=default_endpoint(), key=f"{key}:url:{chosen}"),
    }


def model_fields(model: ModelSettings, key: str) -> Fields:
    """For agents, who cannot do without a model that answers anew."""
    kinds: list[ModelKind] = ["endpoint", "paste"]
    current = model.kind if model.kind in kinds else "paste"
    kind = st.segmented_control(
        "Model", kinds, default=current, required=True, format_func=MODEL_KINDS.__getitem__, key=f"{key}:kind"
    )
    if kind == "paste":
        st.caption("You carry each prompt to any chat window, and its answer back. No key is needed.")
        return {"kind": kind}
    fields = endpoint_fields(model, key)
    st.caption("The key comes from Settings, or from `OPENAI_API_KEY`.")
    return {"kind": kind, **fields}


def numbers(record: ModelSettings | Sampling | CheckSettings, key: str, **labels: str) -> Fields:
    """One row of number fields. Their limits are the record's own, which are checked on saving."""
    fields = {}
    for column, (name, label) in zip(st.columns(len(labels)), labels.items(), strict=True):
        value, whole = getattr(record, name), "float" not in str(type(record).model_fields[name].annotation)
        fields[name] = column.number_input(
            label,
            value=value if value is None or whole else float(value),
            min_value=0 if whole else 0.0,
            step=1 if whole else 0.1,
            format="%d" if whole else "%g",
            placeholder="Looked up" if value is None else None,
            key=f"{key}:{name}:{value}",
        )
    return fields


def sampling_fields(saved: Sampling, key: str) -> Fields:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Sampling")
        preset = PRESETS.get(
            st.segmented_control("Preset", PRESETS, label_visibility="collapsed", size="small") or "", saved
        )
    fields = numbers(
        preset,
        key,
        top_files="Files",
        location_samples="Location samples",
        location_sets="Location sets",
        context_lines="Window lines",
    )
    fields |= numbers(
        preset,
        key,
        greedy="Greedy per set",
        samples="Sampled per set",
        temperature="Temperature",
        reproductions="Reproduction tests",
    )
    fields["embeddings"] = st.checkbox(
        "Rank files with embeddings too (needs the extra of that name)", saved.embeddings, key=f"{key}:embeddings"
    )
    whole = st.checkbox(
        "Ask for whole functions instead of edits, which suits small models",
        saved.edit_format == "functions",
        key=f"{key}:whole",
    )
    return fields | {"edit_format": "functions" if whole else "blocks"}


def test_fields(checks: CheckSettings, key: str) -> Fields:
    return environment_fields(checks, key) | {
        "enabled": st.checkbox("Run the tests", checks.enabled, key=f"{key}:enabled")
    }


def environment_fields(checks: CheckSettings, key: str) -> Fields:
    python, command = st.columns(2)
    return {
        "python": python.text_input(
            "Python for the tests", checks.python, placeholder="Worked out from the repository", key=f"{key}:python"
        ),
        "command": command.text_input(
            "Test command", checks.command, placeholder="Worked out from the repository", key=f"{key}:command"
        ),
    }


def sandbox_field(checks: CheckSettings, key: str) -> str:
    """Without the tick of consent, `local` is not taken."""
    names = [name for name in ("auto", *SANDBOXES) if name != "local" or permissions.may_run_without_isolation()]
    current = checks.sandbox if checks.sandbox in names else "auto"
    name = st.segmented_control("Sandbox", names, default=current, required=True, key=f"{key}:sandbox")
    consent = "I accept that the repository's and the model's code will run with my own rights, without isolation"
    if name == "local" and not st.checkbox(consent, checks.sandbox == "local", key=f"{key}:consent"):
        st.caption("Until you accept, the sandbox stays isolated.")
        return "auto"
    return name


def auto_field(current: tuple[Stage, ...], key: str) -> list[Stage]:
    return st.pills(
        "Stages that approve themselves",
        list(Stage),
        selection_mode="multi",
        default=current,
        format_func=lambda stage: stage.label,
        key=f"{key}:auto",
        wrap=True,
    )
