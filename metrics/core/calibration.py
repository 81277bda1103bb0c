"""Whether scores can be read as probabilities."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metrics.core import lazy_pandas as pd
from metrics.core.arrays import Floats, ratio, ratios
from metrics.core.curves import Sweep


@dataclass(frozen=True, eq=False)
class Reliability:
    """Equal-width score bins from 0 to 1. An empty bin's means are NaN."""

    edges: Floats
    samples: Floats
    mean_score: Floats
    share_positive: Floats

    @property
    def ece(self) -> float:
        """Expected calibration error: the gap between score and share, weighted by each bin's samples."""
        gaps = np.abs(self.mean_score - self.share_positive)
        return ratio(float(np.nansum(self.samples * gaps)), float(self.samples.sum()))

    def to_frame(self) -> pd.DataFrame:
        means = {"mean_score": self.mean_score, "share_positive": self.share_positive}
        return pd.DataFrame(
            {"low": self.edges[:-1], "high": self.edges[1:], "samples": self.samples, **means}
        )


def reliability(sweep: Sweep, *, bins: int = 10, lowest: float = 0.0) -> Reliability | None:
    """Bin the samples that score `lowest` or more. None where a score lies outside 0 to 1.

    A bin holds its lower edge, and the last holds 1 too.
    """
    scores = sweep.thresholds
    if not len(scores) or scores[0] > 1 or scores[-1] < 0:
        return None
    edges = np.arange(bins + 1) / bins
    bin_of = np.searchsorted(edges[1:-1], scores, side="right")
    positives = np.diff(sweep.tp, prepend=0) * (scores >= lowest)
    samples = np.diff(sweep.tp + sweep.fp, prepend=0) * (scores >= lowest)
    totals = np.bincount(bin_of, samples, bins).astype(float)
    return Reliability(
        edges,
        totals,
        ratios(np.bincount(bin_of, samples * scores, bins), totals),
        ratios(np.bincount(bin_of, positives, bins), totals),
    )
