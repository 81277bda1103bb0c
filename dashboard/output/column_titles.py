"""What a table's column is called on a page, in a report and in an export."""

from __future__ import annotations

from collections.abc import Mapping

from dashboard.i18n.language import later, translate
from dashboard.output.glossary import TERMS
from metrics.core import lazy_pandas as pd

_HEADINGS = {key: term.name for key, term in TERMS.items()} | {
    "name": later("Class"),
    "model": later("Model"),
    "image": later("Image"),
    "objects": later("Objects"),
    "detections": later("Detections"),
    "truth": later("Truth"),
    "predicted": later("Predicted"),
    "count": later("Count"),
    "share": later("Share"),
    "score": later("Score"),
    "threshold": later("Threshold"),
    "confidence": later("Confidence"),
    "ap_small": later("AP small"),
    "ap_medium": later("AP medium"),
    "ap_large": later("AP large"),
    "type": later("Error type"),
    "cost": later("Cost in mAP"),
    "meaning": later("Meaning"),
    "note": later("Note"),
    "size": later("Size"),
    "fixed": later("Fixed"),
    "broken": later("Broken"),
    "net": later("Net"),
    "rule": later("Rule"),
    "setting": later("Becomes"),
    "moved": later("Moved by"),
    "outcome": later("Outcome"),
    "reason": later("Why"),
}
THRESHOLDS = ("threshold", "confidence")
"""Columns that are never rounded: a rounded threshold may keep other scores than its row counts."""


def heading(column: str, own: Mapping[str, str] | None = None) -> str:
    """`own` holds a table's special headings, already translated. An unknown column keeps its name."""
    if own and column in own:
        return own[column]
    return translate(_HEADINGS[column]) if column in _HEADINGS else column


def titled(table: pd.DataFrame, own: Mapping[str, str] | None = None) -> pd.DataFrame:
    exact = {name: table[name].map(str, na_action="ignore") for name in THRESHOLDS if name in table}
    return table.assign(**exact).rename(columns=lambda column: heading(str(column), own))
