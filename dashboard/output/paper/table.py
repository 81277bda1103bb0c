"""The table of results, before it is put into any format."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dashboard.i18n.language import tr
from dashboard.output.paper.choices import PaperChoices
from dashboard.output.text import DASH, PrintedCell, sentences
from dashboard.write_up import Quantity, WriteUp, chosen_among
from metrics.core import lazy_pandas as pd
from metrics.core.families import Families, families_of
from metrics.core.uncertainty import NO_INTERVAL, Interval


@dataclass(frozen=True)
class PaperTable:
    header: list[str]
    rows: list[list[PrintedCell]]
    caption: str
    key: str
    """What the bold type, the brackets and the like mean. The default caption ends with it."""
    numbers: pd.DataFrame
    """The same as fractions, at full precision."""


class _Number(NamedTuple):
    quantity: Quantity
    value: float
    interval: Interval = NO_INTERVAL
    deviation: float = math.nan


def row_kinds(write_up: WriteUp) -> dict[str, str]:
    """What the rows can be, with their titles. The default is first: families, if all models are in one."""
    families = families_of(write_up.models)
    kinds = {"models": tr("Models")} | ({"families": tr("Seeds and folds")} if families else {})
    if len(families) > 1 and sum(map(len, families.values())) == len(write_up.models):
        kinds = dict(reversed(kinds.items()))
    return kinds | {key: each.title for key, each in write_up.breakdowns.items() if key not in kinds}


def measures_for(write_up: WriteUp, rows: str) -> Sequence[str]:
    return list(write_up.quantities) if rows in ("models", "families") else write_up.breakdowns[rows].measures


def row_names(write_up: WriteUp, rows: str) -> list[str]:
    if rows in ("models", "families"):
        return list(_runs(write_up, rows))
    return list(write_up.breakdowns[rows].scores(write_up.breakdowns[rows].measures[0]))


def paper_table(write_up: WriteUp, choices: PaperChoices) -> PaperTable:
    kind = chosen_among(row_kinds(write_up), [choices.rows] if choices.rows else [], "rows")[0]
    measures = chosen_among(measures_for(write_up, kind), choices.measures, "measure")
    if is_by_model := kind in ("models", "families"):
        measures = measures if choices.measures else list(write_up.usual)
        header, setting = [tr("Model"), *(write_up.quantities[key].title for key in measures)], []
        grid = _by_model(write_up, kind, measures, choices)
    else:
        measures = measures if choices.measures else measures[:1]
        titles = {key: write_up.quantities[key].title for key in measures}
        columns = [
            f"{model} {titles[key]}" if len(titles) > 1 else model
            for key in measures
            for model in write_up.models
        ]
        header = [write_up.breakdowns[kind].title, *columns]
        setting = [tr("{measures} of each model.", measures=", ".join(titles.values()))]
        grid = _by_breakdown(write_up, kind, measures, choices)
    best = _best_places(list(grid.values()), 0 if is_by_model else len(write_up.models), choices)
    rows = [
        [
            PrintedCell(name),
            *(
                PrintedCell(_text(each, each.value, choices), _spread(each, choices), (row, at) in best)
                for at, each in enumerate(numbers)
            ),
        ]
        for row, (name, numbers) in enumerate(grid.items())
    ]
    key = _key([each for numbers in grid.values() for each in numbers], choices, has_best=bool(best))
    setting.append(write_up.setting_for(measures) if write_up.setting_for else write_up.setting)
    caption = choices.caption or sentences([*setting, key])
    return PaperTable(header, rows, caption, key, _frame(header, grid))


def _runs(write_up: WriteUp, rows: str) -> dict[str, list[str]]:
    """By row, its models. One that is in no family has a row of its own."""
    families = families_of(write_up.models) if rows == "families" else {}
    titles = {model: f"{name} (n = {len(runs)})" for name, runs in families.items() for model in runs}
    found: dict[str, list[str]] = {}
    for model in write_up.models:
        found.setdefault(titles.get(model, model), []).append(model)
    return found


def _by_model(
    write_up: WriteUp, kind: str, measures: Sequence[str], choices: PaperChoices
) -> dict[str, list[_Number]]:
    with_interval = {"first": measures[:1], "all": measures, "none": ()}[choices.intervals]

    def number(models: Sequence[str], key: str) -> _Number:
        quantity, values = write_up.quantities[key], {each: write_up.value(each, key) for each in models}
        if len(models) > 1:
            family = Families(key, {"": values})
            deviation = family.deviations[""] if choices.intervals != "none" else math.nan
            return _Number(quantity, family.means[""], deviation=deviation)
        interval = write_up.interval(models[0], key) if key in with_interval else NO_INTERVAL
        return _Number(quantity, values[models[0]], interval)

    runs = _runs(write_up, kind)
    return {
        name: [number(runs[name], key) for key in measures]
        for name in chosen_among(runs, choices.only, "row")
    }


def _by_breakdown(
    write_up: WriteUp, kind: str, measures: Sequence[str], choices: PaperChoices
) -> dict[str, list[_Number]]:
    scores = {key: write_up.breakdowns[kind].scores(key) for key in measures}

    def number(row: str, key: str, model: str) -> _Number:
        value, interval = scores[key].get(row, {}).get(model, (math.nan, NO_INTERVAL))
        return _Number(
            write_up.quantities[key], value, interval if choices.intervals == "all" else NO_INTERVAL
        )

    return {
        row: [number(row, key, model) for key in measures for model in write_up.models]
        for row in chosen_among(scores[measures[0]], choices.only, "row")
    }


def _best_places(grid: list[list[_Number]], side_by_side: int, choices: PaperChoices) -> set[tuple[int, int]]:
    """Models stand under each other, or so many side by side. Those that print as the best does tie."""
    rows, columns = range(len(grid)), range(len(grid[0]) if grid else 0)
    if not side_by_side:
        contests = [[(row, at) for row in rows] for at in columns]
    else:
        starts = columns[::side_by_side]
        contests = [
            [(row, at) for at in range(start, start + side_by_side)] for row in rows for start in starts
        ]
    best = set()
    for places in contests:
        rivals = {(row, at): grid[row][at] for row, at in places if not math.isnan(grid[row][at].value)}
        texts = {place: _text(each, each.value, choices) for place, each in rivals.items()}
        if len(set(texts.values())) > 1 and (better := next(iter(rivals.values())).quantity.better):
            winner = max((each.value * better, place) for place, each in rivals.items())[1]
            best |= {place for place, text in texts.items() if text == texts[winner]}
    return best


def _text(number: _Number, value: float, choices: PaperChoices) -> str:
    if math.isnan(value):
        return DASH
    if number.quantity.is_share:
        return f"{value:z.3f}" if choices.fractions else f"{100 * value:z.1f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _spread(number: _Number, choices: PaperChoices) -> str:
    if not math.isnan(number.deviation):
        return f"± {_text(number, number.deviation, choices)}"
    low, high = (_text(number, end, choices) for end in number.interval)
    return "" if math.isnan(number.interval[0]) else f"[{low}, {high}]"


def _key(numbers: Sequence[_Number], choices: PaperChoices, *, has_best: bool) -> str:
    lines = {
        tr("Scores are in percent."): not choices.fractions and any(n.quantity.is_share for n in numbers),
        tr("Brackets hold 95% intervals."): any(not math.isnan(n.interval[0]) for n in numbers),
        tr("± is the standard deviation over n runs."): any(not math.isnan(n.deviation) for n in numbers),
        tr("The best is in bold."): has_best,
    }
    return sentences(line for line, applies in lines.items() if applies)


def _frame(header: Sequence[str], grid: Mapping[str, list[_Number]]) -> pd.DataFrame:
    columns: list[pd.Series] = [pd.Series(list(grid), name=header[0], dtype=object)]
    for at, title in enumerate(header[1:]):
        numbers = [row[at] for row in grid.values()]
        columns.append(pd.Series([each.value for each in numbers], name=title))
        for suffix, values in (
            ("low", [each.interval[0] for each in numbers]),
            ("high", [each.interval[1] for each in numbers]),
            ("deviation", [each.deviation for each in numbers]),
        ):
            if not all(map(math.isnan, values)):
                columns.append(pd.Series(values, name=f"{title} {suffix}"))
    return pd.concat(columns, axis=1)
