"""Tables as CSV, Markdown and LaTeX, and results as JSON. Users' text stays text in each."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, is_dataclass
from numbers import Integral, Real
from typing import Any

from dashboard.output import latex
from dashboard.output.text import DASH, PrintedCell, for_markdown_file, number
from metrics.core import lazy_pandas as pd
from metrics.messages import Notice

JSON_SCHEMA = 1
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_ARTICLE_POINTS = 345


def to_csv(table: pd.DataFrame) -> bytes:
    """Full precision, with a BOM for Excel. Text that would run as a formula gets a leading apostrophe."""

    def guard(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell

    guarded = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biuf":
            # As objects, or whole numbers beside a blank would gain a decimal point.
            guarded.isetitem(position, pd.array([*map(guard, table.iloc[:, position])], dtype=object))
    return guarded.rename(columns=guard).to_csv(index=False).encode("utf-8-sig")


def text_rows(table: pd.DataFrame, escape: Callable[[str], str] = str) -> list[list[str]]:
    """The header and the rows, rounded for reading."""

    def show(cell: object) -> str:
        if isinstance(cell, str):
            return escape(cell)
        if isinstance(cell, Integral):
            return str(cell)
        return number(float(cell)) if isinstance(cell, Real) else DASH

    rows: list[Iterable[object]] = [table.columns, *table.itertuples(index=False)]
    return [[show(cell) for cell in row] for row in rows]


def to_markdown(table: pd.DataFrame) -> str:
    header, *rows = text_rows(table, for_markdown_file)
    rule = ["---:" if dtype.kind in "iuf" else "---" for dtype in table.dtypes]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def to_latex(table: pd.DataFrame) -> str:
    """Not a float, so that a long one can run over pages. It fits the text of an `article`."""
    header, *rows = text_rows(table)
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    parts = latex.tabulars(header, [[*map(PrintedCell, row)] for row in rows], alignment, _ARTICLE_POINTS)
    body = latex.BETWEEN_TABLES.join(each.text for each in parts)
    return latex.with_needs(f"\\begin{{center}}{latex.TABLE_STYLE}\n{body}\\end{{center}}\n", "booktabs")


def result_json(
    task: str,
    settings: Mapping[str, object],
    notices: Iterable[Notice],
    models: Iterable[Mapping[str, object]],
    **extra: object,
) -> str:
    """The envelope that every command's `--json` shares."""
    listed = [{"code": notice.code, "message": notice.message} for notice in notices]
    result = {"schema": JSON_SCHEMA, "task": task, "settings": settings, "notices": listed}
    return to_json({**result, "models": list(models), **extra})


def to_json(value: object) -> str:
    """Strict JSON at full precision, with `null` for undefined."""
    return json.dumps(_plain(value), allow_nan=False)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return [item if type(item) is int else _plain(item) for item in value]


def stacked(column: str, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The tables as one, with their names in a first column."""
    return pd.concat(tables, names=[column]).reset_index(level=0) if tables else pd.DataFrame()
