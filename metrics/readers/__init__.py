"""Files in, columns out."""

from metrics.readers.box_set import BoxSet
from metrics.readers.detection import join, read_detections, read_truth
from metrics.readers.options import NeedsChoice, ReadingOptions
from metrics.readers.sources import Upload

__all__ = ["BoxSet", "NeedsChoice", "ReadingOptions", "Upload", "join", "read_detections", "read_truth"]
