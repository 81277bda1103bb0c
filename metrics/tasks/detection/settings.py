"""Options that change no box: what is resampled, each class's threshold, and the models' costs and steps."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from metrics.core.groups import Groups
from metrics.detection.dataset import Dataset
from metrics.messages import Notice, Settings, examples
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.readers.detection.model_settings import EVERY_MODEL, read_costs, read_thresholds

_READERS = {"thresholds": read_thresholds, "costs": read_costs}


def with_settings_read(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _READERS[name](value) if name in _READERS and value is not None else value
        for name, value in options.items()
    }


def with_settings(models: Mapping[str, Dataset], options: Options) -> dict[str, Dataset]:
    if not options.given.keys() & {"group_by", "thresholds", "costs", "steps"}:
        return dict(models)
    options = Options(**with_settings_read(options.given))
    first, thresholds = next(iter(models.values())), options.thresholds or {}
    Groups.of(len(first.images), first.image_fields, options.group_by)  # It refuses an unknown field.
    classes = {name for each in models.values() for name in each.classes}
    notices = tuple(_strays(models, classes, options))
    return {
        name: replace(
            dataset,
            group_by=options.group_by,
            thresholds={k: v for k, v in thresholds_for(name, thresholds).items() if k in classes},
            notices=(*dataset.notices, *notices),
        )
        for name, dataset in models.items()
    }


def with_thresholds(draft: Draft[Any], model: str, thresholds: Mapping[str, float]) -> Draft[Any]:
    """The other models keep theirs."""
    before = draft.shared.get("thresholds", {})
    by_model = {
        name: thresholds if name == model else thresholds_for(name, before) for name in draft.model_names
    }
    return draft.changed([], {"thresholds": {name: each for name, each in by_model.items() if each}})


def thresholds_for(model: str, thresholds: Mapping[str, Mapping[str, float]]) -> Mapping[str, float]:
    return thresholds.get(model, thresholds.get(EVERY_MODEL, {}))


def _strays(models: Collection[str], classes: set[str], options: Options) -> Iterator[Notice]:
    if unknown := {name for each in (options.thresholds or {}).values() for name in each} - classes:
        yield Notice(
            "thresholds_unjoined",
            "The thresholds name classes that are not here: {names}.",
            names=examples(sorted(unknown)),
        )
    for option in ("thresholds", "costs", "steps"):
        if unknown := set(options.given.get(option, ())) - {*models, EVERY_MODEL}:
            yield Notice(
                "models_unjoined",
                "{option} names models that are not here: {names}. These are: {models}.",
                option=Settings(option),
                names=examples(sorted(unknown)),
                models=examples(models, 8),
            )
