"""Files that say something of each model: its classes' thresholds, or its costs."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import msgspec

from metrics.messages import InputError, Message, examples
from metrics.readers.files.sources import open_source

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

EVERY_MODEL = ""
ByModel = dict[str, dict[str, float]]
_MODEL_HEADINGS = ("model", "name", "model_name", "模型")
_GAP = re.compile(r"[-–—?]*|#?n/?a|nan|none|null", re.IGNORECASE)
_AMOUNT = re.compile(r"([-+]?[\d.,]*\d(?:e[-+]?\d+)?)\s*([^\d\s]*)", re.IGNORECASE)
_COSTS_REMEDY = Message("Write a row for each model, with numbers such as its latency or size.")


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
    others = (each for each in table.columns if each != key and not table.is_index(each))
    columns = dict(filter(None, (_cost_column(table, each) for each in others)))
    if key is None or not columns:
        problem = Message(
            "It needs a column “model” and one of numbers, and has {names}.", names=examples(table.columns)
        )
        raise InputError(problem, _COSTS_REMEDY, file=table.name)
    costs: ByModel = {}
    for row, model in enumerate(table.text(key)):
        if model in costs:
            problem = Message("The model “{name}” has several rows.", name=model)
            raise InputError(problem, _COSTS_REMEDY, file=table.name, place=table.place(row))
        if model:
            costs[model] = {name: each[row] for name, each in columns.items() if not math.isnan(each[row])}
    return costs


def _cost_column(table: Table, heading: str) -> tuple[str, list[float]] | None:
    """Its name, with the unit that its cells have, and NaN for a gap. None for a column of notes."""
    from metrics.readers.tables.grids import to_column

    cells = table.text(heading)
    amounts = {row: _AMOUNT.fullmatch(cell) for row, cell in enumerate(cells) if not _GAP.fullmatch(cell)}
    found = {row: each for row, each in amounts.items() if each}
    # Where half the cells are numbers, all are meant to be, so a slip is an error.
    if not found or 2 * len(found) < len(amounts):
        return None
    bare = to_column([found[row][1] if row in found else "" for row in range(len(cells))])
    values = replace(table, cells={**table.cells, heading: bare}).numbers_or_nan(heading).tolist()
    unit = next(iter(found.values()))[2]
    for row in amounts:
        if math.isnan(values[row]):
            problem = Message("“{value}” is not a number.", value=cells[row])
            raise InputError(problem, _COSTS_REMEDY, file=table.name, place=table.place(row))
        if found[row][2].lower() != unit.lower():
            raise InputError(
                Message("“{value}” is in another unit than the cells above it.", value=cells[row]),
                Message("Use one unit in each column."),
                file=table.name,
                place=table.place(row),
            )
    is_named = unit.lower() in re.split(r"[\s_()\[\]]+", heading.lower())
    return (f"{heading} ({unit})" if unit and not is_named else heading), values


def _numbers(given: Mapping[Any, Mapping[Any, Any]]) -> ByModel:
    values = [value for each in given.values() for value in each.values()]
    if not all(
        isinstance(each, Real) and not isinstance(each, bool) and math.isfinite(each) for each in values
    ):
        raise ValueError
    return {str(model): {str(k): float(v) for k, v in each.items()} for model, each in given.items()}
