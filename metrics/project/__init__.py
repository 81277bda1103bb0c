"""The one loader, and the saved file. An interface reaches the readers through this package alone."""

from metrics.readers.detection.parts.options import ReadingOptions
from metrics.readers.files import limits
from metrics.readers.files.photos import orientation, upright_size
from metrics.readers.files.sources import Upload

__all__ = ["ReadingOptions", "Upload", "limits", "orientation", "upright_size"]
