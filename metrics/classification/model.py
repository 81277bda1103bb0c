"""What the three kinds of classifier have alike."""

from __future__ import annotations

from dataclasses import dataclass

from metrics.classification.data import Predictions


@dataclass(frozen=True, eq=False)
class ClassifierEvaluation:
    predictions: Predictions

    @property
    def name(self) -> str:
        return self.predictions.name

    @property
    def has_scores(self) -> bool:
        return self.predictions.scores is not None
