"""The short per-class table, which is cheap enough to make for every step of a slider."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from metrics.core.arrays import ratios
from metrics.detection.operating_point import OperatingPoint

if TYPE_CHECKING:
    import pandas as pd


def class_rates(point: OperatingPoint) -> pd.DataFrame:
    """The `name`, `objects`, `ap`, `precision` and `recall` of `point.per_class`, the most objects first."""
    import pandas as pd

    evaluation, matrix = point.evaluation, point.confusion
    objects, tp = evaluation.matcher.object_counts, evaluation.matcher.count_objects(point.hit_objects)
    predicted = np.bincount(matrix.columns, matrix.values, matrix.size)[: len(tp)]
    columns: dict[str, np.ndarray] = {
        "name": np.array(evaluation.dataset.classes, dtype=object),
        "objects": objects,
        "ap": point.matches.ap,
        "precision": ratios(tp, predicted),
        "recall": ratios(tp, objects),
    }
    order = np.argsort(-objects, kind="stable")
    order = order[evaluation.selected[order]]
    return pd.DataFrame({name: values[order] for name, values in columns.items()}, copy=False)
