"""A classifier on some of its rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from metrics.classification.data import Predictions
from metrics.core.arrays import Flags


def only_rows(data: Predictions, chosen: Flags) -> Predictions:
    rows = np.flatnonzero(chosen)
    return replace(
        data,
        truth=data.truth[rows],
        scores=None if data.scores is None else data.scores[rows],
        predicted=None if data.predicted is None else data.predicted[rows],
        ids=None if data.ids is None else data.ids[rows],
        fields={name: column[rows] for name, column in data.fields.items()},
        source_rows=rows if data.source_rows is None else data.source_rows[rows],
    )
