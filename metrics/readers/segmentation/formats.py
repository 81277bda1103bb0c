"""The two ways in which a side may give its pixels."""

from __future__ import annotations

from typing import Any

from metrics.messages import Message
from metrics.readers.recognise import Format

MASKS, OUTLINES = "masks", "outlines"


def _listed(key: str, title: Message, looks_like: Message) -> Format[Any, Any]:
    """`reading` tells the two apart, since neither is one of the syntaxes that are parsed."""
    return Format(key, title, looks_like, (), lambda files, _: (), lambda files, _: files)


FORMATS = (
    _listed(
        MASKS,
        Message("Masks"),
        Message("a PNG, TIFF, GIF or .npy for each image, of classes, colours or probabilities"),
    ),
    _listed(OUTLINES, Message("Outlines"), Message("polygons or instance masks, in any format of detection")),
)
