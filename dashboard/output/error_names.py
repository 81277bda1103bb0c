"""The error types in the current language."""

from __future__ import annotations

from dashboard.i18n.language import tr, translate
from metrics.detection.analysis.errors import ERROR_NAMES


def error_names() -> dict[str, str]:
    return {kind: name.render(translate) for kind, name in ERROR_NAMES.items()}


def error_meanings() -> dict[str, str]:
    return {
        "localisation": tr(
            "A localisation error: the right class, with an IoU between 0.1 and the threshold."
        ),
        "class": tr("It fits an object of another class."),
        "duplicate": tr("It fits an object that an earlier detection took."),
        "background": tr("No object overlaps it by more than IoU 0.1."),
        "both": tr("It loosely overlaps an object of another class."),
        "miss": tr("A missed object that has no poor fit or wrong class on it."),
    }
