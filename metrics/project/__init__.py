"""What every task shares: the loader, drafts, the saved file and marking."""

from metrics.readers.files import limits
from metrics.readers.files.file import File
from metrics.readers.files.photos import PHOTO_FORMATS, orientation, upright_size
from metrics.readers.files.sources import Upload, photos_in

# An interface reaches the readers through this package alone.
__all__ = ["PHOTO_FORMATS", "File", "Upload", "limits", "orientation", "photos_in", "upright_size"]
