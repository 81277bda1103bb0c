"""Files that say something of each model: its classes' thresholds, or its costs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import msgspec

from metrics.messages import InputError, Message, examples
from metrics.readers.files.sources import open_source

EVERY_MODEL = ""
ByModel = dict[str, dict[str, float]]
_MODEL_HEADINGS = ("model", "name", "model_name", "模型")


class _Class(msgspec.Struct):
    name: str
    threshold: float | None


class _Model(msgspec.Struct):
    name: str
    classes: list[_Class]


class _Advice(msgspec.Struct):
    models: list[_Model]


def read_thresholds(source: Any) -> ByModel:
    """What `boxscore thresholds` writes, or a number for each class. Those of one model serve for all."""
    file = None if isinstance(source, Mapping) else open_source(source).only_file()
    try:
        found = msgspec.json.decode(file.text()) if file else dict(source)
        if isinstance(found, dict) and isinstance(found.get("models"), list):
            models = msgspec.convert(found, _Advice).models
            found = {
                model.name if len(models) > 1 else EVERY_MODEL: {
                    each.name: each.threshold for each in model.classes if each.threshold is not None
                }
                for model in models
            }
        is_nested = all(isinstance(each, Mapping) for each in found.values())
        return _numbers(found if is_nested else {EVERY_MODEL: found})
    except (msgspec.DecodeError, ValueError, AttributeError):
        raise InputError(
            Message("It does not give a threshold for each class."),
            Message(
                "Give the JSON that boxscore thresholds writes, or one such as {text}.", text='{"car": 0.4}'
            ),
            file=file.name if file else None,
        ) from None


def read_costs(source: Any) -> ByModel:
    """A table with a `model` column. Its columns of numbers are the costs, and may have gaps."""
    from metrics.readers.tables.reading import read_table  # Most projects need no Arrow.

    if isinstance(source, Mapping):
        try:
            return _numbers({k: v if isinstance(v, Mapping) else {"cost": v} for k, v in source.items()})
        except ValueError:
            problem = Message("A cost is not a finite number.")
            raise InputError(problem, Message("Give numbers, by model and by kind of cost.")) from None
    table = read_table(source)
    key = next((each for each in table.columns if each.strip().lower() in _MODEL_HEADINGS), None)
    others = [each for each in table.columns if each != key and not table.is_index(each)]
    # A column that has one number is meant to hold numbers, so a slip in it is an error.
    numeric = [each for each in others if any(map(math.isfinite, table.numbers_or_nan(each).tolist()))]
    if key is None or not numeric:
        raise InputError(
            Message(
                "It needs a column “model” and one of numbers, and has {names}.",
                names=examples(table.columns),
            ),
            Message("Write a row for each model, with numbers such as its latency or size."),
            file=table.name,
        )
    costs: ByModel = {}
    columns = {each: (table.numbers_or_nan(each), table.is_empty(each), table.text(each)) for each in numeric}
    for row, model in enumerate(table.text(key)):
        wrong = [
            text[row]
            for each, empty, text in columns.values()
            if not (empty[row] or math.isfinite(each[row]))
        ]
        if wrong or model in costs:
            raise InputError(
                Message("“{value}” is not a number.", value=wrong[0])
                if wrong
                else Message("The model “{name}” has several rows.", name=model),
                Message("Write a row for each model, with numbers such as its latency or size."),
                file=table.name,
                place=table.place(row),
            )
        costs[model] = {
            name: float(each[row]) for name, (each, empty, _) in columns.items() if not empty[row]
        }
    return costs


def _numbers(given: Mapping[Any, Mapping[Any, Any]]) -> ByModel:
    values = [value for each in given.values() for value in each.values()]
    if not all(
        isinstance(each, Real) and not isinstance(each, bool) and math.isfinite(each) for each in values
    ):
        raise ValueError
    return {str(model): {str(k): float(v) for k, v in each.items()} for model, each in given.items()}
