"""Photos, decoded only when shown, upright and no larger than a screen needs."""

from __future__ import annotations

import base64
import io
from dataclasses import dataclass

from PIL import ExifTags, Image, ImageOps

LONGEST_SIDE = 1600
MOST_PIXELS = 200_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
_QUARTER_TURNS = (5, 6, 7, 8)

# Pillow refuses twice this many pixels; its default would refuse photos within our limit.
Image.MAX_IMAGE_PIXELS = MOST_PIXELS


@dataclass(frozen=True)
class Photo:
    picture: Image.Image
    size: tuple[float, float]
    """The upright width and height before shrinking."""

    def data_url(self) -> str:
        return data_url(self.picture)


def open_photo(content: bytes | None, longest: int = LONGEST_SIDE) -> Photo | None:
    """None where there is no photo or it cannot be decoded: the boxes are then drawn without it."""
    if content is None:
        return None
    try:
        stored = Image.open(io.BytesIO(content), formats=_FORMATS)
        width, height = stored.size
        if width * height > MOST_PIXELS:
            return None
        if stored.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            width, height = height, width
        stored.draft("RGB", (longest, longest))
        picture = ImageOps.exif_transpose(stored)
        if picture.mode.startswith(("I", "F")):
            picture = _stretched(picture)
        picture = picture.convert("RGB")
        picture.thumbnail((longest, longest))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Photo(picture, (width, height))


def data_url(picture: Image.Image) -> str:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=82)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()


def _stretched(picture: Image.Image) -> Image.Image:
    """Medical and thermal images have more than 8 bits, which a plain conversion would clip to white."""
    values = picture.convert("F")
    low, high = (float(end) for end in values.getextrema())  # type: ignore[arg-type]
    scale = 255 / (high - low or 1)
    return values.point(lambda value: value * scale - low * scale).convert("L")
