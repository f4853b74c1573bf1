"""Making a batch, or adding instances to one."""

import json
from collections.abc import Mapping, Sequence

from core.bench.batches import GRADING, Batch, BatchSettings, Tests, batches_of
from core.bench.datasets import Dataset, checked_name
from core.bench.predictions import known_systems, systems
from core.bench.recordings import Recording
from core.bench.run_results import ASSISTED, collect_assisted
from core.errors import InputError
from core.home import Home
from core.runs.settings import changed, default_settings


def batch_settings(home: Home, tests: Tests = "whole", samples: int | None = None) -> BatchSettings:
    """The saved defaults, less what they say of one project. The cores go to instances, not to their patches."""
    saved = default_settings(home)
    checks = saved.checks.but(
        python="",
        image="",
        command="",
        excluded=(),
        parallel=1,
        enabled=tests != "none",
        nearest_only=tests == "nearest",
    )
    return BatchSettings(each=saved.but(auto=(), checks=checks, sampling=changed(saved.sampling, total=samples)))


def default_name(settings: BatchSettings) -> str:
    model = settings.each.model
    return {"endpoint": model.name, "recorded": "replay"}.get(
        model.kind, "selection" if settings.candidates else "no model"
    )


def plan_runs(
    dataset: Dataset,
    name: str,
    ids: Sequence[str],
    settings: BatchSettings,
    recordings: Mapping[str, Recording] | None = None,
    limit: int | None = None,
) -> Batch:
    """A new batch; or the one of that name, with these instances added. A replay takes only those that are recorded."""
    each = settings.each
    if recordings is not None:  # The recorded files stay as they were, so that the funnel is that of their run.
        settings = settings.but(
            each=each.but(model=each.model.but(kind="recorded"), sampling=each.sampling.but(fuse=False))
        )
    elif each.sampling.total == 0 or each.model.kind == "paste":  # Nobody is there to copy and paste.
        settings = settings.but(each=each.but(model=each.model.but(kind="none")))
    name, before = checked_name(name or default_name(settings), "batch"), batches_of(dataset)
    if name == GRADING or name.endswith(ASSISTED) or (name not in before and name in systems(dataset)):
        raise InputError(f"The name “{name}” is taken. Give the batch another.")
    if name in before and before[name].settings.method != settings.method:
        raise InputError(
            f"The batch “{name}” has another model, sampling or tests. Resume it as it was, or give another name."
        )
    if settings.each.model.kind == "none" and not settings.candidates and each.sampling.total != 0:
        raise InputError("There is no model. Choose one; or replay answers; or to locate only, ask for 0 patches.")
    if recordings is not None and not (ids := [key for key in ids if key in recordings]):
        raise InputError("The recorded answers are for none of the selected instances.")
    if settings.candidates:
        known_systems(dataset, settings.candidates)
    graded = None if settings.graded is None else [name]
    return _keep(dataset, name, ids[:limit], settings.but(graded=graded), recordings or {})


def plan_grading(dataset: Dataset, ids: Sequence[str], settings: BatchSettings) -> Batch:
    """Without `graded`, of every system. Grades that are there already cost nothing."""
    collect_assisted(dataset)
    with dataset.store.transaction():
        batch = _keep(dataset, GRADING, ids, settings.but(graded=known_systems(dataset, settings.graded or ())), {})
        sql = "DELETE FROM batch_items WHERE batch = ? AND instance NOT IN (SELECT value FROM json_each(?))"
        dataset.store.rows(sql, batch.id, json.dumps([*ids]))
        dataset.store.rows("UPDATE batch_items SET state = 'waiting', message = '' WHERE batch = ?", batch.id)
    return batch


def _keep(
    dataset: Dataset, name: str, ids: Sequence[str], settings: BatchSettings, recordings: Mapping[str, Recording]
) -> Batch:
    store = dataset.store
    with store.transaction():
        if (before := batches_of(dataset).get(name)) and before.is_running():
            raise InputError(f"The batch “{name}” is running. Wait for it, or stop it.")
        sql = """INSERT INTO batches (dataset, name, settings) VALUES (?, ?, ?)
                 ON CONFLICT DO UPDATE SET settings = excluded.settings RETURNING id"""
        batch = store.rows(sql, dataset.name, name, settings.model_dump_json())[0][0]
        for key in ids:
            sql = """INSERT INTO batch_items (batch, instance, recording) VALUES (?, ?, ?)
                     ON CONFLICT DO UPDATE SET recording = recording RETURNING recording"""
            given = recordings.get(key, Recording())
            kept = store.rows(sql, batch, key, given.model_dump_json())[0][0]
            if key in recordings and Recording.model_validate_json(kept) != given:
                raise InputError(f"The batch “{name}” replays other answers for {key}. Give this one another name.")
        if before and _grades(settings) > _grades(before.settings):  # Their runs stay, and cost nothing again.
            store.rows("UPDATE batch_items SET state = 'waiting' WHERE batch = ? AND state = 'done'", batch)
    return batches_of(dataset)[name]


def _grades(settings: BatchSettings) -> int:
    """How much: nothing, the chosen patches, or all samples."""
    return 0 if settings.graded is None else 1 + settings.grade_samples
