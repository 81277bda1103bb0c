"""The size of a photo, from its header."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from metrics.readers.files import limits
from metrics.readers.files.file import READ_ERRORS, File

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

PHOTO_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "JPEG2000", "PPM")
"""Pillow's names for the kinds that are measured and shown."""
_ORIENTATION = 0x0112


def photo_size(photo: File) -> tuple[int, int] | None:
    """Width and height as the photo is shown, after its EXIF rotation. None where it cannot be read."""
    from PIL import Image as Pillow

    limits.check_bytes(photo.size, photo.name)
    # Pillow refuses twice its limit, which by default is a little under ours.
    if Pillow.MAX_IMAGE_PIXELS is not None:
        Pillow.MAX_IMAGE_PIXELS = max(Pillow.MAX_IMAGE_PIXELS, limits.PIXELS // 2)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            photo.opener() as stream,
            Pillow.open(stream, formats=PHOTO_FORMATS) as opened,
        ):
            width, height = upright_size(opened)
    except Pillow.DecompressionBombError:
        raise limits.too_many_pixels(photo.name) from None
    except (*READ_ERRORS, SyntaxError):
        return None
    if width * height > limits.PIXELS:
        raise limits.too_many_pixels(photo.name)
    return width, height


def orientation(opened: Picture) -> int:
    """The EXIF orientation that is still to be applied, from the header alone. Pillow turns a TIFF itself."""
    return opened.getexif().get(_ORIENTATION, 1) if "exif" in opened.info else 1


def upright_size(opened: Picture) -> tuple[int, int]:
    width, height = opened.size
    return (height, width) if orientation(opened) in (5, 6, 7, 8) else (width, height)
