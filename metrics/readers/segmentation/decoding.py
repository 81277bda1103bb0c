"""One mask's pixels, as its file holds them."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics.core.arrays import Floats, Ints, expand_ranges
from metrics.detection.geometry import polygons
from metrics.detection.geometry.rle import runs_of
from metrics.messages import InputError, Message
from metrics.readers.files import limits
from metrics.readers.files.file import READ_ERRORS, File, unreadable
from metrics.readers.files.photos import PHOTO_FORMATS
from metrics.readers.segmentation.colours import COLOURED, colour_value
from metrics.readers.segmentation.masks import Outlines

Pixels = NDArray[Any]
Size = tuple[int, ...]
"""Height and width."""
_GREYS_OF_A_PHOTO = 32
_ONE_BLOCK = 15_000_000


@dataclass(frozen=True, eq=False)
class Map:
    values: Pixels
    """Whole numbers, unless they are scores."""
    palette: Ints | None = None
    top: int = 0
    """The largest value that an 8-bit or a 16-bit file can hold."""
    is_lossy: bool = False
    objects: tuple[Ints, Floats] | None = None
    """Where the values number painted objects: each one's label, from 1, and its score."""
    is_missing: bool = False
    """It stands in for a mask that the model lacks, and predicts no class."""


def decode(file: File, *, like: Size | None = None, meaning: str | None = None) -> Map:
    """`like` is the other side's size, which tells a class axis from the image's."""
    from PIL import Image

    data = io.BytesIO(file.read())
    try:
        if file.suffix == ".npy":
            found = Map(np.load(data, allow_pickle=False))
        else:
            with Image.open(data, formats=PHOTO_FORMATS) as opened:
                found = _of_picture(opened, file)
    except InputError:
        raise
    except (*READ_ERRORS, SyntaxError) as error:
        raise unreadable(file.name, error) from None
    values = _flat(found.values, like, meaning, file)
    top = found.top or {"uint8": 255, "uint16": 65535}.get(values.dtype.name, 0)
    values = _narrow(values, file)
    return replace(found, values=_unsmeared(values) if meaning == "nearest" else values, top=top)


def painted(outlines: Outlines, image: int | None, size: Size, file: str) -> Map:
    """Each pixel holds the number of the highest-scoring object on it, or 0."""
    rows = range(0) if image is None else outlines.rows_of(image)
    shapes = outlines.shapes[rows.start : rows.stop].tolist()
    drawn = [at for at, shape in enumerate(shapes) if not isinstance(shape, dict)]
    if size[0] * size[1] > limits.PIXELS:
        raise _too_large(file)
    if drawn:
        canvases = np.tile(size, (len(drawn), 1))
        filled, _ = polygons.filled(
            [shapes[at] for at in drawn], canvases, is_normalised=outlines.is_normalised
        )
        for at, rle in zip(drawn, filled, strict=True):
            shapes[at] = rle
    canvas = np.zeros(size[0] * size[1], dtype=np.min_scalar_type(len(shapes)))
    for number, rle in enumerate(shapes, 1):
        if rle is None or tuple(rle["size"]) != size:
            raise InputError(
                Message("One of its outlines does not fit its image."),
                Message("Resize the masks to their images before encoding them."),
                file=file,
            )
        runs = runs_of(rle)
        canvas[expand_ranges((np.cumsum(runs) - runs)[1::2], runs[1::2])] = number
    scores = np.ones(len(rows)) if outlines.score is None else outlines.score[rows.start : rows.stop]
    labels = np.append(0, outlines.label[rows.start : rows.stop] + 1)
    return Map(np.ascontiguousarray(canvas.reshape(size[::-1]).T), objects=(labels, np.append(0.0, scores)))


def resized(values: Pixels, size: Size) -> Pixels:
    """Each pixel takes the value under its centre, so no new value appears."""
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int) for old, new in zip(values.shape, size, strict=True)
    )
    return values[rows][:, columns]


def check_size(shape: Sequence[int], file: str) -> None:
    if np.prod(shape, dtype=float) > limits.PIXELS:
        raise _too_large(file)


def _too_large(file: str) -> InputError:
    problem = Message("The image is larger than the limit of 200 megapixels.")
    return InputError(problem, Message("Cut it into tiles."), file=file)


def _of_picture(opened: Any, file: File) -> Map:
    is_lossy = opened.format == "JPEG" or opened.info.get("compression") in ("jpeg", "tiff_jpeg")
    if opened.format in ("WEBP", "AVIF"):
        is_lossy = b"VP8L" not in file.read(64)
    if opened.format == "TIFF" and opened.n_frames > 1:
        raise InputError(
            Message("It is a stack of {count} images.", count=opened.n_frames),
            Message("Save each as a file of its own."),
            file=file.name,
        )
    if opened.mode == "P":
        listed = colour_value(np.reshape(opened.getpalette() or [0, 0, 0], (-1, 3)))
        palette, greys = np.append(listed, np.zeros(256 - len(listed), int)), set(listed.tolist())
        is_grey = opened.format == "GIF" or len(greys) > _GREYS_OF_A_PHOTO or sorted(listed) == [0, 255]
        if is_grey and max(greys) < COLOURED:
            return Map(palette.astype(np.uint8)[_values_of(opened)])
        return Map(_values_of(opened), palette)
    if opened.mode in ("1", "L", "F") or opened.mode.startswith("I"):
        return Map(_values_of(opened.convert("L") if opened.mode == "1" else opened), is_lossy=is_lossy)
    pixels = np.asarray(opened if opened.mode == "RGB" else opened.convert("RGBA"))
    return Map(_of_colours(pixels), top=255, is_lossy=is_lossy)


def _values_of(picture: Any) -> Pixels:
    """Arrow shares the bytes that NumPy would copy twice, where Pillow holds them in one block."""
    import pyarrow as pa

    if picture.mode in ("L", "P") and picture.width * picture.height < _ONE_BLOCK:
        return np.asarray(pa.array(picture)).reshape(picture.height, picture.width)
    return np.asarray(picture)


def _of_colours(pixels: Pixels) -> Pixels:
    values = colour_value(pixels)
    if pixels.shape[-1] == 3 or pixels[..., 3].min() == 255:
        return values
    # Paint on a clear layer: in one colour it is the alpha alone that tells the mask.
    return pixels[..., 3] if values.min() == values.max() else np.where(pixels[..., 3] > 0, values, 0)


def _flat(values: Pixels, like: Size | None, meaning: str | None, file: File) -> Pixels:
    """One number for each pixel."""
    while values.ndim > 2 and 1 in (values.shape[0], values.shape[-1]):
        values = values[0] if values.shape[0] == 1 else values[..., 0]
    if values.ndim not in (2, 3) or not values.size or values.dtype.kind not in "biuf":
        raise InputError(
            Message(
                "It is no mask: it has the shape {shape} and the type {kind}.",
                shape=str(values.shape),
                kind=str(values.dtype),
            ),
            Message("Give numbers for each pixel of one image."),
            file=file.name,
        )
    if values.dtype.kind == "f" and np.isnan(values).any():
        problem = Message("Some of its values are not numbers (NaN).")
        raise InputError(problem, Message("Export it again from the tool that made it."), file=file.name)
    if values.ndim == 2:
        return _sigmoid(values) if meaning == "logits" else values
    if values.dtype.kind in "iu" and values.shape[-1] in (3, 4) and 1 < values.max() < 256:
        return _of_colours(values)
    is_last = (
        values.shape[:2] == like
        if like in (values.shape[:2], values.shape[1:])
        else values.shape[2] < values.shape[0]
    )
    classes = np.moveaxis(values, -1, 0) if is_last else values
    if _is_grey_picture(classes):
        return _flat(classes[0], like, meaning, file)
    if len(classes) > 2 or values.dtype.kind != "f":
        _refuse_unclear_planes(classes, file)
        return np.asarray(classes.argmax(axis=0))
    are_shares = meaning != "logits" and classes.min() >= 0 and np.allclose(classes.sum(axis=0), 1, atol=0.01)
    return np.asarray(classes[1]) if are_shares else _sigmoid(classes[1].astype(float) - classes[0])


def _is_grey_picture(planes: Pixels) -> bool:
    """One mask in red, green and blue alike, as OpenCV, Matplotlib and torchvision read its file."""
    return (
        len(planes) in (3, 4)
        and np.array_equal(planes[0], planes[1])
        and np.array_equal(planes[0], planes[2])
        and (len(planes) == 3 or planes[3].min() == planes[3].max() in (1, 255))
        and not (planes.dtype.kind == "f" and np.allclose(planes.sum(axis=0), 1, atol=0.01))
    )


def _refuse_unclear_planes(planes: Pixels, file: File) -> None:
    """Among masks of 0 and 1 a tie has no highest score, and would go to the first class unseen."""
    if planes.min() != 0 or planes.max() != 1:
        return
    marks = (planes == 1).sum(axis=0)
    if (marks != 1).any() and marks.sum() == np.count_nonzero(planes):
        raise InputError(
            Message("It has a mask for each class, and some pixels are in none of them or in several."),
            Message("Give each pixel's class, with 0 for the background and 255 for pixels to ignore."),
            file=file.name,
        )


def _sigmoid(logits: Pixels) -> Pixels:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-logits.astype(float))))


def _narrow(values: Pixels, file: File) -> Pixels:
    """Whole numbers as bytes where they fit, which are counted fastest."""
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    if values.dtype.kind == "f" and (values != np.rint(values)).any():
        return np.ascontiguousarray(values, dtype=values.dtype.newbyteorder("="))
    low, high = float(values.min()), float(values.max())
    if max(-low, high) >= 2**31:
        problem = Message("It holds a number too large to be a class or a score.")
        raise InputError(problem, Message("Export it again from the tool that made it."), file=file.name)
    return np.ascontiguousarray(values, dtype=np.uint8 if low >= 0 and high < 256 else np.int32)


def _unsmeared(values: Pixels) -> Pixels:
    """Each pixel takes the value of the nearest even patch. Colours are mended once the classes are known."""
    from scipy import ndimage

    if values.max() >= COLOURED:
        return values
    values = np.rint(values).astype(np.int32) if values.dtype.kind == "f" else values
    is_uneven = ndimage.maximum_filter(values, 3) != ndimage.minimum_filter(values, 3)
    # Between two even patches a blend can be as wide as a patch, but it lies between their values.
    low, high = ndimage.minimum_filter(values, 7), ndimage.maximum_filter(values, 7)
    is_uneven |= (low < values) & (values < high)
    if is_uneven.all():
        return values
    nearest = ndimage.distance_transform_edt(is_uneven, return_distances=False, return_indices=True)
    return np.asarray(values[tuple(nearest)])
