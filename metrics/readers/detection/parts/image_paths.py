"""Image names as different tools write them."""

from __future__ import annotations

import re
import unicodedata

from metrics.readers.files.sources import PHOTO_SUFFIXES

_SUFFIXES = PHOTO_SUFFIXES | {".heic", ".avif", ".dcm", ".dng", ".ppm", ".pgm", ".jp2", ".mpo"}
_SUFFIX = re.compile(rf"(?<=[^/])({'|'.join(map(re.escape, sorted(_SUFFIXES)))})$", re.IGNORECASE)
_LABEL_SUFFIX = re.compile(r"(?<=[^/])\.(txt|xml|json)$", re.IGNORECASE)
_KIND_FOLDERS = {"", ".", "..", "images", "labels", "annotations", "jpegimages"}


def base_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/").rpartition("/")[2].strip())


def stem(name: str) -> str:
    """Without folders and a known suffix, so that `cam.1.jpg` and `cam.1` are both `cam.1`."""
    return _SUFFIX.sub("", without_label_suffix(base_name(name)))


def without_label_suffix(name: str) -> str:
    return _LABEL_SUFFIX.sub("", name)


def stem_key(name: str) -> str:
    return stem(name).casefold()


def is_photo_name(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def folders(name: str) -> tuple[str, ...]:
    """The folders that can tell two images apart, which `images` and `labels` do not."""
    parts = name.replace("\\", "/").casefold().split("/")[:-1]
    return tuple(part for part in parts if part not in _KIND_FOLDERS)


def value_key(text: str) -> str | None:
    """The value of a name that is only digits."""
    return (text.lstrip("0") or "0") if text.isascii() and text.isdigit() else None
