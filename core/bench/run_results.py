"""What a run has come to, as a prediction."""

from core.bench.datasets import Dataset
from core.bench.predictions import Prediction, Sampled, Trail, keep_prediction, predictions_of
from core.localize.excerpts import window
from core.repo.outline import Span, merge
from core.runs.listing import TOUCHED
from core.runs.run import Run, open_run
from core.runs.stages import Stage

ASSISTED = " (assisted)"


def prediction_from(run: Run) -> Prediction:
    groups = (
        {g: run.representative(g.label).patch or b"" for g in run.votes.groups} if run.revision(Stage.VOTES) else {}
    )
    candidates = run.patches.candidates if run.revision(Stage.PATCHES) else ()
    # Agentless draws its greedy sample first.
    greedy = next((each.number for each in candidates if each.origin in ("greedy", "recorded")), None)
    return Prediction(
        patch=run.patch or next(iter(groups.values()), b""),
        usage=run.ledger.spent(),
        run=run.id,
        head=run.head,
        trail=_trail(run) if run.revision(Stage.FILES) and not run.setup.candidates else None,
        groups=[Sampled(patch=patch, votes=group.votes) for group, patch in groups.items()],
        greedy=greedy and next((patch for group, patch in groups.items() if greedy in group.members), b""),
        tested=bool(run.revision(Stage.DECISION) and run.trials.trials),
    )


def _trail(run: Run) -> Trail:
    elements = run.elements.chosen if run.revision(Stage.ELEMENTS) else ()
    lines = [span for spans in run.locations.sets for span in spans] if run.revision(Stage.LINES) else []
    return Trail(
        files=run.files.chosen,
        elements=[Span(path=each.path, start=each.start, end=each.end) for each in elements],
        lines=merge(
            window(run.snapshot.source(span.path), span, run.settings.sampling.context_lines) for span in lines
        ),
    )


def collect_assisted(dataset: Dataset) -> None:
    """What people have decided in a batch's runs is a system of its own. The unattended results stay as they are."""
    sql = f"""SELECT name, instance, run, (SELECT max(id) FROM revisions WHERE run = runs.id)
              FROM batches JOIN batch_items ON batch = batches.id JOIN runs ON runs.id = run
              WHERE dataset = ? AND {TOUCHED}"""
    rows = dataset.store.rows(sql, dataset.name)
    known = {name: predictions_of(dataset, name + ASSISTED) for name in {row["name"] for row in rows}}
    for name, instance, run_id, head in rows:
        if known[name].get(instance, Prediction()).head != head and (run := open_run(dataset.home, run_id)).patch:
            keep_prediction(dataset, name + ASSISTED, "assisted", instance, prediction_from(run))
