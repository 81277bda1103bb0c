"""What each reading option is called on the pages."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dashboard.i18n.language import later, tr, translate
from metrics.messages import TextFilter, flag

_TITLES = {
    "format": later("Format"),
    "encoding": later("Encoding"),
    "join_by": later("Join images by"),
    "angles": later("Angles"),
    "box_format": later("Box layout"),
    "score_column": later("Where the score is"),
    "class_names": later("Class names"),
    "class_offset": later("Add to the class ids"),
    "class_order": later("What the class ids count"),
    "class_map": later("Classes"),
    "columns": later("Columns"),
    "sheet": later("Sheet"),
    "split": later("Split to score"),
    "images": later("Photos"),
    "image_sizes": later("Image sizes"),
    "metadata": later("Metadata"),
    "skip_invalid": later("Skip bad records"),
    "label": later("Label column"),
    "score": later("Score columns"),
    "positive": later("Positive class"),
    "query": later("Query column"),
    "document": later("Document column"),
    "relevance": later("Relevance column"),
    "max_detections": later("Cap"),
    "protocol": later("Protocol"),
    "geometry": later("Geometry"),
    "sigmas": later("Sigmas"),
    "baseline": later("Baseline"),
    "candidate": later("Candidate"),
    "k": later("Cut-off k"),
}


def option_title(option: str) -> str:
    name = option.removeprefix("truth_").removeprefix("qrels_")
    title = translate(_TITLES[name]) if name in _TITLES else flag(option)
    return title if name == option else tr("{option} of the truth", option=title)


def as_control_text(option: str, value: Any, escape: TextFilter = str) -> str:
    """An option in a message, as the control that sets it."""
    if value is None:
        return tr("“{option}”", option=option_title(option))
    shown = (
        ", ".join(f"{old} = {new or ''}" for old, new in value.items())
        if isinstance(value, Mapping)
        else value
    )
    return tr("“{option}: {value}”", option=option_title(option), value=escape(str(shown)))
