"""The size of a photo, from its header."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING

from metrics.readers.files import limits
from metrics.readers.files.file import File

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_HEADER_BYTES = 1 << 18
_ORIENTATION = 0x0112


def photo_size(photo: File) -> tuple[int, int] | None:
    """Width and height as the photo is shown, after its EXIF rotation. None where it cannot be read."""
    from PIL import Image as Pillow

    for most in (_HEADER_BYTES, None):
        data = photo.read(most)
        try:
            with warnings.catch_warnings(action="ignore"), Pillow.open(io.BytesIO(data)) as opened:
                return upright_size(opened)
        except Pillow.DecompressionBombError:
            return _large_size(data, photo)
        except (OSError, ValueError, SyntaxError, EOFError):
            continue
    return None


def orientation(opened: Picture) -> int:
    """The EXIF orientation that is still to be applied, from the header alone. Pillow turns a TIFF itself."""
    return opened.getexif().get(_ORIENTATION, 1) if "exif" in opened.info else 1


def upright_size(opened: Picture) -> tuple[int, int]:
    width, height = opened.size
    return (height, width) if orientation(opened) in (5, 6, 7, 8) else (width, height)


def _large_size(data: bytes, photo: File) -> tuple[int, int]:
    """Pillow's own limit is a little under ours, and is shared by every thread, so it is left alone."""
    from PIL import JpegImagePlugin, PngImagePlugin, TiffImagePlugin

    for kind in (JpegImagePlugin.JpegImageFile, PngImagePlugin.PngImageFile, TiffImagePlugin.TiffImageFile):
        try:
            width, height = upright_size(kind(io.BytesIO(data)))
        except (OSError, ValueError, SyntaxError):
            continue
        if width * height <= limits.PIXELS:
            return width, height
    raise limits.too_many_pixels(photo.name)
