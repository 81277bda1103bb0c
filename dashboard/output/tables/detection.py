"""The headings that a detector's tables share."""

from __future__ import annotations

from dashboard.i18n.language import tr, translate
from dashboard.output.column_titles import BOX_AUC
from dashboard.output.text import plain_message
from dashboard.state.view import View
from metrics.detection.subsets.scorers import RANKED_METRICS


def class_headings() -> dict[str, str]:
    return {"roc_auc": translate(BOX_AUC)}


def score_headings(view: View) -> dict[str, str]:
    """For a table whose APs are means over the classes."""
    names = {metric: plain_message(view.name_of(metric)) for metric in RANKED_METRICS}
    return class_headings() | names | {"cost": tr("Cost in {metric}", metric=view.map_title)}
