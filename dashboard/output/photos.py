"""Photos, decoded only when shown, upright and no larger than a screen needs."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageOps

from metrics.project import PHOTO_FORMATS, limits, orientation, upright_size

LONGEST_SIDE = 1600
CROP_WIDTH = 260

# Pillow refuses twice this many pixels; its default would refuse photos within our limit.
Image.MAX_IMAGE_PIXELS = limits.PIXELS


@dataclass(frozen=True)
class Photo:
    picture: Image.Image
    size: tuple[float, float]
    """The upright width and height before shrinking."""

    @property
    def nbytes(self) -> int:
        return 4 * self.picture.width * self.picture.height

    def data_url(self) -> str:
        return data_url(self.picture)


def open_photo(content: bytes | None, longest: int = LONGEST_SIDE) -> Photo | None:
    """None where there is no photo or it cannot be decoded: the boxes are then drawn without it."""
    if content is None:
        return None
    try:
        stored = Image.open(io.BytesIO(content), formats=PHOTO_FORMATS)
        width, height = upright_size(stored)
        if width * height > limits.PIXELS:
            return None
        stored.draft("RGB", (longest, longest))
        picture = stored if orientation(stored) == 1 else ImageOps.exif_transpose(stored)
        if picture.mode.startswith(("I", "F")):
            picture = _stretched(picture)
        picture = picture.convert("RGB")
        picture.thumbnail((longest, longest))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Photo(picture, (width, height))


def crop_url(photo: Photo, window: Sequence[float], size: Sequence[float]) -> str:
    """The left, top, width and height `window` of a photo that is `size` in the same units."""
    left, top, width, height = window
    across, down = photo.picture.width / size[0], photo.picture.height / size[1]
    extent = (left * across, top * down, (left + width) * across, (top + height) * down)
    crop = photo.picture.transform(
        (2 * CROP_WIDTH, round(2 * CROP_WIDTH * height / width)),
        Image.Transform.EXTENT,
        extent,
        Image.Resampling.BILINEAR,
        fillcolor="#555",
    )
    return data_url(crop.reduce(2), quality=72)


def data_url(picture: Image.Image, quality: int = 80) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(as_jpeg(picture, quality)).decode()


def as_jpeg(picture: Image.Image, quality: int = 90) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=quality)
    return encoded.getvalue()


def _stretched(picture: Image.Image) -> Image.Image:
    """Medical and thermal images have more than 8 bits, which a plain conversion would clip to white."""
    values = picture.convert("F")
    low, high = (float(end) for end in values.getextrema())  # type: ignore[arg-type]
    scale = 255 / (high - low or 1)
    return values.point(lambda value: value * scale - low * scale).convert("L")
