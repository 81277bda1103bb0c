"""From polygons to run-length masks, and back for drawing.

Shapely and hotcoco are imported where they are used, so that scoring boxes does not wait for them.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np

from metrics.core.arrays import Flags, Floats, Ints, Values, expand_ranges, running_total
from metrics.detection.dataset import Boxes
from metrics.detection.geometry.packed_rles import MOST_PIXELS, Rle
from metrics.detection.geometry.rle import compressed, decoded, runs_of
from metrics.detection.geometry.shapes import Parts, parts_of, turned

LONGEST_OUTLINE = 2_000_000
"""In pixels. The filler walks an outline in fifths of a pixel, and keeps every step."""
_MOST_TRACED_RUNS = 1500
_decode_all = msgspec.json.Decoder(list[Parts]).decode


def of_rows(side: Boxes, rows: Ints, masks: Values) -> tuple[Sequence[Parts | None], list[bool]]:
    """`of_row` for each, at once where all are the JSON of plain polygons; and which have no mask."""
    with suppress(TypeError, msgspec.ValidationError):
        objects = _decode_all(b"[%b]" % b",".join(masks))
        if all(objects) and all(count >= 6 and count % 2 == 0 for count in {*map(len, chain(*objects))}):
            return objects, [False] * len(objects)
    listed = decoded(masks)
    return [*map(partial(of_row, side), rows.tolist(), listed)], [not mask for mask in listed]


def of_row(side: Boxes, row: int, mask: Any) -> Parts | None:
    """Its polygons that have an inside; without any, its quadrilateral or its box. None for nonsense."""
    if not mask:
        quads = side.shapes.quads
        has_quad = quads is not None and not np.isnan(quads[row]).any()
        return [
            (quads[row] if quads is not None and has_quad else turned(side.corners[row], 0.0))
            .ravel()
            .tolist()
        ]
    return parts_of(mask)


def filled(
    objects: Sequence[Parts | None], canvases: Ints, *, is_normalised: bool
) -> tuple[list[Rle | None], Flags]:
    """Each one's mask as pycocotools fills it, or None where unsafe; and whether it crosses itself."""
    import shapely
    from hotcoco import mask as coco

    parts = [part for each in objects for part in each or ()]
    owner = np.repeat(np.arange(len(objects)), [len(each or ()) for each in objects])
    corners = np.array([len(part) // 2 for part in parts], dtype=np.int64)
    points = np.fromiter(chain.from_iterable(parts), float, 2 * corners.sum()).reshape(-1, 2)
    part_of, start = np.repeat(np.arange(len(parts)), corners), running_total(corners)
    if is_normalised:
        points *= canvases[owner[part_of], ::-1]
    is_bad = np.array([each is None for each in objects]) | (canvases.prod(axis=1) >= MOST_PIXELS)
    is_far = ~(np.abs(points) < LONGEST_OUTLINE)
    is_bad[owner[part_of[np.flatnonzero(is_far) // 2]]], points[is_far] = True, 0
    steps = np.maximum(*np.abs(np.diff(points, axis=0, prepend=0)).T)
    steps[start[:-1]] = 0
    is_bad |= np.bincount(owner[part_of], steps, len(objects)) > LONGEST_OUTLINE

    crosses = np.zeros(len(objects), dtype=bool)
    if parts:
        crosses[owner[~shapely.is_simple(shapely.linearrings(points, indices=part_of))]] = True
    if is_normalised:
        parts = [points[first:end].ravel().tolist() for first, end in pairwise(start.tolist())]
    spans = pairwise(np.searchsorted(owner, np.arange(len(objects) + 1)).tolist())

    def mask_of(own: Parts, height: int, width: int) -> Any:
        if not own:
            return compressed({"size": [height, width], "counts": [height * width]})
        pieces = coco.frPyObjects(own, height, width)
        return pieces[0] if len(pieces) == 1 else coco.merge(pieces)

    rles = [
        None if bad else mask_of(parts[first:end], *size)
        for bad, (first, end), size in zip(is_bad.tolist(), spans, canvases.tolist(), strict=True)
    ]
    return rles, crosses & ~is_bad


def traced(rle: Rle) -> list[Floats]:
    """The rings around a sound mask and its holes, true to about a pixel; coarser for a very ragged one."""
    import shapely

    height, ends = rle["size"][0], np.cumsum(runs_of(rle))
    start, end = ends[: len(ends) - 1 : 2], ends[1::2]
    start, end = start[end > start], end[end > start]
    columns = (end - 1) // height - start // height + 1
    x = expand_ranges(start // height, columns)
    top, bottom = ((np.repeat(edge, columns) - x * height).clip(0, height) for edge in (start, end))
    step = len(x) // _MOST_TRACED_RUNS + 1
    shown = (x - x.min(initial=0)) % step == 0
    strips = shapely.box(x[shown], top[shown], x[shown] + step, bottom[shown])
    whole = shapely.simplify(shapely.union_all(strips), 0.75)
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.get_parts(whole))]
