"""One run's score, its steps coloured by stage, and its way through the reference."""

import streamlit as st

from core import Home
from core.trajectories.assessment import WEIGHTS, Assessment, tier
from core.trajectories.labels import STAGES
from core.trajectories.library import correct
from core.trajectories.matching import alignment
from core.trajectories.reference import Labelled
from core.trajectories.tools import in_words
from pages.widgets.code import show_text
from pages.widgets.run_library import TIER_TAGS
from pages.widgets.session import deciding
from pages.widgets.text import notice, write
from pages.widgets.view import view

SHOWN_CHARACTERS = 30_000


def show_summary(key: str, run: Labelled, found: Assessment) -> None:
    name, tokens = tier(found.score, run.trajectory.passed), sum(each.tokens for each in found.waste)
    view(
        "score",
        key,
        found=found,
        weights=WEIGHTS,
        tier=name,
        tone=TIER_TAGS.get(name or "", ""),
        passed=run.trajectory.passed,
        tokens=tokens,
    )


def show_timeline(key: str, run: Labelled, found: Assessment, *, height: int) -> int:
    """Returns the place of the step that is selected."""
    selected: int = st.session_state.get(f"step:{key}", 0)
    view(
        "timeline",
        f"timeline:{key}",
        {"select": lambda place: st.session_state.update({f"step:{key}": place})},
        height=height,
        scroll_to=selected,
        steps=[
            (act, in_words(step).partition("\n")[0][:300])
            for act, step in zip(run.acts, run.trajectory.steps, strict=True)
        ],
        wasted={step: each.kind for each in found.waste for step in each.steps},
        corrected=run.corrections,
        divergence=found.divergence,
        selected=selected,
        stages=STAGES,
    )
    return selected


def show_step(home: Home, key: str, run: Labelled, found: Assessment, place: int) -> None:
    step, act, choice = run.trajectory.steps[place], run.acts[place], f"stage:{key}:{place}"
    st.session_state[choice] = act.stage
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Stage",
            STAGES,
            required=True,
            format_func=STAGES.__getitem__,
            key=choice,
            label_visibility="collapsed",
            size="small",
            on_change=deciding(lambda: correct(home, key, place, st.session_state[choice])),
        )
        if place in run.corrections:
            st.button("Undo", size="small", on_click=deciding(lambda: correct(home, key, place, None)))
    waste = [
        f"Wasted: {each.kind}" + f", {each.tokens:,} tokens in all." * bool(each.tokens)
        for each in found.waste
        if place in each.steps
    ]
    write(
        " ".join([f"Step {place + 1}. {act.why}", *[f"{step.tokens:,} tokens."] * bool(step.tokens), *waste]), "small"
    )
    show_text("call", in_words(step)[:SHOWN_CHARACTERS], height=220, growth=0)
    for tab, (name, text) in zip(
        st.tabs(["Output", "Reasoning"]), {"output": step.output, "reasoning": step.thought}.items(), strict=True
    ):
        with tab:
            show_text(name, text[:SHOWN_CHARACTERS] or "None was recorded.", height=240)


def show_reference(run: Labelled, found: Assessment) -> None:
    if found.reference is None:
        return notice(
            "info", "A reference needs two other passing runs of this task. Import more runs, or their outcomes."
        )
    legend = "Each column is a passing run, from the top down; runs that begin alike share their first states. "
    write(
        legend
        + "A filled state is one that this run reaches too. The best path is framed, with this run's steps on it.",
        "small",
    )
    return view(
        "reference",
        "reference",
        height=570,
        nodes=found.reference.nodes,
        paths=found.reference.paths,
        best=found.best,
        reached=run.counts,
        aligned=alignment(run, found.reference.paths[found.best]),
        missed=found.divergence and found.reference.paths[found.best].states.index(found.divergence.missed),
    )
