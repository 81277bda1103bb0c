"""Files in, columns out."""

from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.options import NeedsChoice, ReadingOptions
from metrics.readers.detection.reading import join, read_detections, read_truth
from metrics.readers.files.sources import Upload

__all__ = ["Annotations", "NeedsChoice", "ReadingOptions", "Upload", "join", "read_detections", "read_truth"]
