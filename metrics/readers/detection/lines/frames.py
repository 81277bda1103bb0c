"""Lines that start with the number of a video frame, as in MOT and VisDrone."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from metrics.messages import place
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import as_size, missing, whole_number
from metrics.readers.detection.boxes.video_names import video_name
from metrics.readers.detection.lines.text_lines import Lines
from metrics.readers.files import limits
from metrics.readers.files.file import File


def framed(lines: Lines, first: int = 1) -> dict[str, Any]:
    """Each file is a sequence. Every frame up to its last is an image, with or without boxes."""
    numbers = [whole_number(word) for word in lines.words]
    frame = np.array([-1 if number is None else number for number in numbers], dtype=np.int64)[lines.word]
    images: list[Image] = []
    image = np.zeros(len(frame), dtype=np.int32)
    for at, file in enumerate(lines.files):
        own = lines.file == at
        if (frame[own] < 0).any():
            raise missing("frame").at(file.name, place("line", int(lines.record[own & (frame < 0)][0])))
        sequence = video_name(file.file.path)
        about = _sequence_info(lines.request, file.file) if lines.request.is_truth else {}
        start = int(frame[own].min(initial=first))
        last = max(int(frame[own].max(initial=0)), whole_number(about.get("seqlength", "")) or 0)
        limits.check_unpacked(0, len(images) + last, file.name)
        image[own] = len(images) + frame[own] - start
        size = as_size(about.get("imwidth")), as_size(about.get("imheight"))
        names = (f"{sequence}/{n}".lstrip("/") for n in range(start, last + 1))
        images += [Image(name, None, *size, fields={"video": sequence or "video"}) for name in names]
    return {"images": images, "image": image}


def _sequence_info(request: Request, file: File) -> dict[str, str]:
    path = str(PurePosixPath(file.folder).parent / "seqinfo.ini")
    for info in (each for each in request.files if each.path == path):
        info.is_used = True
        return dict(re.findall(r"(\w+) *= *(\S+)", info.text().lower()))
    return {}
