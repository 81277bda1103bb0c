"""The loader, as the readers' tests call it."""

from metrics import read_detections, read_truth
from metrics.messages import NeedsChoice
from metrics.options import Options
from metrics.project.loader import load_project
from metrics.readers.files.sources import Upload

__all__ = ["NeedsChoice", "Upload", "join", "read_detections", "read_truth"]


def join(truth, detections, **options):
    (dataset,) = load_project(truth, [detections], Options(**options)).models.values()
    return dataset
