"""Photos by image name, and their sizes."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence

from metrics.readers import limits
from metrics.readers.box_set import Image
from metrics.readers.joining.images import link_images
from metrics.readers.sources import File

_HEADER_BYTES = 1 << 18
_ORIENTATION = 0x0112


def find_photos(images: Sequence[Image], photos: Sequence[File]) -> dict[int, File]:
    """The photo of each image that has exactly one, by the image's index."""
    if not photos:
        return {}
    distinct = list({photo.path: photo for photo in photos}.values())
    index = link_images(images, [Image(photo.path) for photo in distinct], by_id=False).index
    return {at: photo for at, photo in zip(index.tolist(), distinct, strict=True) if at >= 0}


def photo_size(photo: File) -> tuple[int, int] | None:
    """Width and height as the photo is shown, after its EXIF rotation. None where it cannot be read."""
    from PIL import Image as Pillow

    for most in (_HEADER_BYTES, None):
        data = photo.read(most)
        try:
            with warnings.catch_warnings(action="ignore"), Pillow.open(io.BytesIO(data)) as opened:
                width, height = opened.size
                has_exif = "exif" in opened.info
                is_turned = has_exif and opened.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
        except Pillow.DecompressionBombError:
            return _large_size(data, photo)
        except (OSError, ValueError, SyntaxError, EOFError):
            continue
        return (height, width) if is_turned else (width, height)
    return None


def _large_size(data: bytes, photo: File) -> tuple[int, int]:
    """Pillow's own limit is a little under ours, and is shared by every thread, so it is left alone."""
    from PIL import JpegImagePlugin, PngImagePlugin, TiffImagePlugin

    for kind in (JpegImagePlugin.JpegImageFile, PngImagePlugin.PngImageFile, TiffImagePlugin.TiffImageFile):
        try:
            width, height = kind(io.BytesIO(data)).size
        except (OSError, ValueError, SyntaxError):
            continue
        if width * height <= limits.PIXELS:
            return width, height
    raise limits.too_many_pixels(photo.name)
