"""How a result shows itself at a prompt, in a notebook and to a tracker."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from metrics.core import lazy_pandas as pd
from metrics.core.unique_names import numbered
from metrics.messages import Notice

_MOST_ROWS = 30


def shown(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3f}"


def as_html(result: object, table: pd.DataFrame, notices: Iterable[Notice] = ()) -> str:
    cells = table.to_html(index=False, float_format=shown, na_rep="–", max_rows=_MOST_ROWS, border=0)
    bullets = "".join(f"<li>{escape(str(notice))}</li>" for notice in notices)
    title = escape(repr(result)[1:-1])
    # Without the classes, a notebook would typeset a name between dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{title}</b>{cells}<ul>{bullets}</ul></div>'


def key_parts(names: Iterable[str]) -> list[str]:
    """Users' names in the characters that MLflow, the strictest tracker, allows. They stay distinct."""
    plain = (re.sub(r"[^\w-]+", "_", name) for name in names)
    return [re.sub(r" \((\d+)\)$", r".\1", name) for name in numbered(plain)]


def flat(values: Mapping[str, Any], prefix: str) -> dict[str, float]:
    """Python's own numbers, without those that are undefined."""
    numbers = {key: value.item() if hasattr(value, "item") else value for key, value in values.items()}
    return {prefix + key: value for key, value in numbers.items() if math.isfinite(value)}


def flat_by_model(models: Mapping[str, Mapping[str, Any]], prefix: str) -> dict[str, float]:
    starts = [f"{name}/" for name in key_parts(models)] if len(models) > 1 else [""]
    pairs = zip(starts, models.values(), strict=True)
    return flat({start + key: value for start, values in pairs for key, value in values.items()}, prefix)
