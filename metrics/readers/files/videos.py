"""Single frames of a video file, through PyAV."""

from __future__ import annotations

import io
from collections.abc import Iterator
from importlib.util import find_spec
from threading import Lock
from typing import Any

from cachetools import LRUCache

from metrics.readers.files import limits
from metrics.readers.files.file import READ_ERRORS, File
from metrics.readers.files.sources import VIDEO_FORMATS

_DECODES_ON = 40
"""A frame that lies this little ahead is reached sooner by decoding on than by seeking."""
_REORDERED = 16
"""A frame may be stored this many after its time, so a seek aims earlier."""
_KEPT_BYTES = 32 << 20


def can_decode_videos() -> bool:
    return find_spec("av") is not None


class Video:
    """It stays open where it has got to, since a player asks for one frame after another."""

    def __init__(self, file: File) -> None:
        self._file, self._lock = file, Lock()
        self._jpegs: LRUCache[int, bytes] = LRUCache(_KEPT_BYTES, len)
        self._frames: Iterator[Any] = iter(())
        self._times: list[int] = []
        self._next: int | None = None

    def jpeg(self, place: int) -> bytes | None:
        """None where the file has no such frame, or cannot be decoded."""
        import av

        with self._lock:
            try:
                if place not in self._jpegs:
                    self._decode_to(place)
            except (av.FFmpegError, IndexError, *READ_ERRORS):
                self._next = None
            return self._jpegs.get(place)

    def _decode_to(self, place: int) -> None:
        if not self._times:
            packets = self._opened().demux(video=0)
            self._times = sorted(each.pts for each in packets if each.pts is not None)
        wanted = self._times[place]
        if self._next is None or not 0 <= place - self._next <= _DECODES_ON:
            container = self._opened()
            if place > _REORDERED:
                container.seek(self._times[place - _REORDERED], stream=container.streams.video[0])
            self._frames = container.decode(video=0)
        # A browser's requests overtake each other, so the frames just before are kept too.
        near = {self._times[at]: at for at in range(max(place - 6, 0), place + 1)}
        self._next = None
        for frame in self._frames:
            if frame.pts in near and frame.width * frame.height <= limits.PIXELS:
                frame.to_image().save(encoded := io.BytesIO(), "JPEG", quality=85)
                self._jpegs[near[frame.pts]] = encoded.getvalue()
            if frame.pts is None or frame.pts >= wanted:
                self._next = place + 1
                return

    def _opened(self) -> Any:
        import av

        # The format is named, because FFmpeg would take a disguised playlist and open what that lists.
        return av.open(self._file.opener(), "r", VIDEO_FORMATS[self._file.suffix])
