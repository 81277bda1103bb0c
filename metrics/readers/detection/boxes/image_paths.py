"""Image names as different tools write them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from metrics.readers.files.sources import PHOTO_SUFFIXES

_SUFFIXES = PHOTO_SUFFIXES | {".dcm"}
_SUFFIX = re.compile(rf"(?<=[^/])({'|'.join(map(re.escape, sorted(_SUFFIXES)))})$", re.IGNORECASE)
_LABEL_SUFFIX = re.compile(r"(?<=[^/])\.(txt|xml|json|csv|md)$", re.IGNORECASE)
_SPLIT = re.compile(r"(?:.*[_. -])?((?:train(?:ing|val)?|val(?:id|idation)?|test(?:ing)?)\d*)", re.IGNORECASE)
_FRAME = re.compile(r"^frame_0*(?=\d+$)")
_VIDEO_SUFFIX = re.compile(r"\.(mp4|avi|mov|mkv|webm)$")
_EXPORT_MARKS = re.compile(
    r"(?:^|(?<=[/\\]))[0-9a-f]{8}(?:-|__)(?=[^/\\]+$)|(?:_[A-Za-z]{3,4})?\.rf\.\w{20,32}(?=\.|$)"
)
_NAME_KEYS = ("file_name", "filename", "image_path", "image", "image_name", "path")
_MAY_NAME_PHOTOS = (
    "img_path", "filepath", "input_path", "file", "img", "name", "source", "source-ref", "external_id",
)  # fmt: skip
_KIND_FOLDERS = {"", ".", "..", "images", "labels", "annotations", "jpegimages", "img1"}


def base_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/").rpartition("/")[2].strip())


def stem(name: str) -> str:
    """Without folders and a known suffix, so that `cam.1.jpg` and `cam.1` are both `cam.1`."""
    return _SUFFIX.sub("", without_label_suffix(base_name(name)))


def without_label_suffix(name: str) -> str:
    return _LABEL_SUFFIX.sub("", name)


def stem_key(name: str) -> str:
    """CVAT calls a video's frame 7 `frame_000007`."""
    return _FRAME.sub("", stem(name).casefold())


def uploaded_name(name: str) -> str:
    """Without the code that Label Studio puts before a photo's name, or Roboflow after it."""
    return _EXPORT_MARKS.sub("", name)


def is_photo_name(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def folders(name: str) -> tuple[str, ...]:
    """The folders that can tell two images apart, which `images` and `labels` do not."""
    parts = name.replace("\\", "/").casefold().split("/")[:-1]
    return tuple(_VIDEO_SUFFIX.sub("", part) for part in parts if part not in _KIND_FOLDERS)


def value_key(text: str) -> str | None:
    """The value of a name that is only digits."""
    return (text.lstrip("0") or "0") if text.isascii() and text.isdigit() else None


def split_of(path: str) -> tuple[str, ...]:
    """The split that the innermost such folder or file name stands for, if any."""
    matches = (_SPLIT.fullmatch(part) for part in reversed(path.split("/")))
    return next(((match[1].lower(),) for match in matches if match), ())


def image_name_in(record: Mapping[str, Any]) -> str | None:
    """Under any of the usual keys. Hugging Face keeps the path inside `image`."""
    for key in filter(record.__contains__, _NAME_KEYS):
        name = value.get("path") if isinstance(value := record[key], dict) else value
        if isinstance(name, str) and name:
            return name
    for key in filter(record.__contains__, _MAY_NAME_PHOTOS):
        if isinstance(name := record[key], str) and is_photo_name(name):
            return name
    return None
