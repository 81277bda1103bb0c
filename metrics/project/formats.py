"""Every format, by task."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from metrics.readers.classification import formats as classification
from metrics.readers.detection import formats as detection
from metrics.readers.recognise import Format
from metrics.readers.retrieval import formats as retrieval

FORMATS: dict[str, Sequence[Format[Any, Any]]] = {
    "detection": detection.FORMATS,
    "classification": classification.FORMATS,
    "retrieval": retrieval.FORMATS,
}
