"""Arrays in memory, as the .npy files that they would be saved as."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from metrics.messages import InputError, Message
from metrics.readers.files.file import File
from metrics.readers.segmentation.decoding import Pixels, check_size


def array_files(given: Any, name: str) -> list[File]:
    """From one image, a batch, a list of either, or a mapping by image name."""
    if isinstance(given, Mapping):
        images = {str(key): _array(each, name) for key, each in given.items()}
    else:
        images = {str(at): each for at, each in enumerate(_images_in(given, name))}
    files = []
    for key, image in images.items():
        check_size(sorted(image.shape)[-2:], name)
        data = _saved(image)
        files.append(File(f"{key}.npy", f"{name}[{key}]", len(data), partial(io.BytesIO, data)))
    return files


def is_batch(values: Pixels) -> bool:
    """As against one image's colours, or its probability for each class."""
    if values.ndim != 3:
        return values.ndim > 3
    if values.dtype.kind != "f":
        return not (values.shape[-1] in (1, 3, 4) and min(values.shape[:2]) > 4)
    sums = (values.sum(axis=axis) for axis in (0, -1) if values.shape[axis] > 1)
    return values.shape[-1] > 1 and not any(np.allclose(each, 1, atol=0.01) for each in sums)


def _images_in(given: Any, name: str) -> Iterator[Pixels]:
    is_rows = (
        isinstance(given, list | tuple)
        and given
        and np.ndim(given[0][:1] if isinstance(given[0], list) else given[0]) < 2
    )
    if isinstance(given, Iterable) and not is_rows and not hasattr(given, "__array__"):
        for each in given:
            yield from _images_in(each, name)
    else:
        values = _array(given, name)
        yield from values if is_batch(values) else [values]


def _array(given: Any, name: str) -> Pixels:
    if hasattr(given, "detach"):
        given = given.detach().cpu()
    try:
        values = np.asarray(given)
    except (TypeError, ValueError):
        values = np.array(None)
    if values.dtype.kind not in "biuf" or values.ndim < 2:
        raise InputError(
            Message("A value of type {kind} cannot be read.", kind=type(given).__name__),
            Message("Give paths, or arrays with a number for each pixel."),
            file=name,
        )
    return values


def _saved(image: Pixels) -> bytes:
    """A copy, since a training loop fills its arrays again. Labels take a byte where they fit one."""
    if (
        image.dtype.kind in "iu"
        and image.size
        and image.dtype != np.uint16
        and 0 <= image.min() <= image.max() < 256
    ):
        image = image.astype(np.uint8)
    stream = io.BytesIO()
    np.save(stream, image, allow_pickle=False)
    return stream.getvalue()
