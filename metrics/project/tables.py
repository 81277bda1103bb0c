"""The loaders of classification and retrieval."""

from __future__ import annotations

from metrics.readers.classification.reading import read_predictions
from metrics.readers.retrieval.reading import NoRun, read_collection

__all__ = ["NoRun", "read_collection", "read_predictions"]
