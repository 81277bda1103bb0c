"""Which video a file of tracks is about."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

_GENERIC = re.compile(
    r"^(data|annotations)$|(^|[-_])(gt|det|results?|tracks|pred(iction)?s?|output)$", re.IGNORECASE
)
"""What names a file's kind, and not its video."""


def video_name(path: str) -> str:
    """Of a file that holds one video: its own name, or its folder's."""
    parts = PurePosixPath(path).with_suffix("").parts
    return next(filter(None, (_GENERIC.sub("", part) for part in reversed(parts))), "")
