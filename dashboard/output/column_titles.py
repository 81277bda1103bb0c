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
    "cost": later("Cost"),
    "meaning": later("Meaning"),
    "note": later("Note"),
    "size": later("Size"),
    "fixed": later("Newly found"),
    "broken": later("Newly missed"),
    "net": later("Net gain"),
    "rule": later("Rule"),
    "setting": later("New rule"),
    "moved": later("Change"),
    "outcome": later("Outcome"),
    "reason": later("Why"),
    "video": later("Video"),
    "track": later("Track"),
    "first_frame": later("First frame"),
    "last_frame": later("Last frame"),
    "frames": later("Frames"),
    "gaps": later("Gaps"),
    "longest_gap": later("Longest gap"),
    "frames_until_found": later("Frames until found"),
}
_MEANINGS = {key: term.line for key, term in TERMS.items()} | {
    "ap_small": later("AP over IoU 0.5 to 0.95, on objects under 32×32 pixels."),
    "ap_medium": later("AP over IoU 0.5 to 0.95, on objects from 32×32 to 96×96 pixels."),
    "ap_large": later("AP over IoU 0.5 to 0.95, on objects of 96×96 pixels or more."),
    "confidence": later("Detections that score this or more are kept."),
    "p_value": later("How often chance alone gives so large a difference. Under 0.05, it counts as real."),
    "interval": later(
        "Where the value is likely to lie on other such data. "
        "A corrected one is wider, to allow for many tests."
    ),
    "uncorrected_p_value": later("The p-value without allowing for the number of pairs that are tested."),
    "reciprocal_rank": later("1 / the rank of the first relevant document."),
    "threshold_on_these": later(
        "It meets the goal on these images, and misses it on new ones about half the time."
    ),
    "images_needed": later("About how many images it would take to decide this check."),
    "tier": later("Submissions in one tier cannot be told from its best one."),
}
# The benchmarks' own names for the numbers of their summaries.
_MEANINGS |= {
    "AP": _MEANINGS["ap50_95"],
    "AP50": _MEANINGS["ap50"],
    "AP75": _MEANINGS["ap75"],
    "APs": _MEANINGS["ap_small"],
    "APm": _MEANINGS["ap_medium"],
    "APl": _MEANINGS["ap_large"],
    "APr": later("AP over IoU 0.5 to 0.95, on rare classes."),
    "APc": later("AP over IoU 0.5 to 0.95, on common classes."),
    "APf": later("AP over IoU 0.5 to 0.95, on frequent classes."),
    "AR1": later("Recall with one detection per image and class, averaged over IoU 0.50 to 0.95."),
    "AR10": later("The same, with ten detections."),
    **dict.fromkeys(
        ("AR", "AR100", "AR@300"),
        later("Recall with all scored detections, averaged over the ten thresholds."),
    ),
    **dict.fromkeys(("ARs", "ARs@300"), later("Average recall on small objects.")),
    **dict.fromkeys(("ARm", "ARm@300"), later("Average recall on medium objects.")),
    **dict.fromkeys(("ARl", "ARl@300"), later("Average recall on large objects.")),
}
BOX_AUC = later("ROC AUC (boxes)")
_OF_BOX_AUC = later(
    "The chance that a right box outscores a wrong one. It ignores missed objects, so do not rank by it."
)
THRESHOLDS = ("threshold", "confidence")
"""Columns that are never rounded: a rounded threshold may keep other scores than its row counts."""


def heading(column: str, own: Mapping[str, str] | None = None) -> str:
    """`own` holds a table's special headings, already translated. An unknown column keeps its name."""
    if own and column in own:
        return own[column]
    return translate(_HEADINGS[column]) if column in _HEADINGS else column


def meaning(column: str, own: Mapping[str, str] | None = None) -> str:
    """A sentence on what a column holds; empty where its heading says all."""
    if heading(column, own) == translate(BOX_AUC):
        return translate(_OF_BOX_AUC)
    return translate(_MEANINGS.get(column, ""))


def meanings(table: pd.DataFrame, own: Mapping[str, str] | None = None) -> dict[str, str]:
    """By heading, for the columns that need one."""
    return {heading(name, own): text for name in map(str, table.columns) if (text := meaning(name, own))}


def titled(table: pd.DataFrame, own: Mapping[str, str] | None = None) -> pd.DataFrame:
    exact = {name: table[name].map(str, na_action="ignore") for name in THRESHOLDS if name in table}
    return table.assign(**exact).rename(columns=lambda column: heading(str(column), own))
