"""Boxes and scores that cannot be right, and those that deserve a word."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.detection.parts.annotations import Annotations, place
from metrics.readers.detection.parts.values import Rejects
from metrics.readers.detection.joining.classes import ClassLinks, alike
from metrics.readers.detection.parts.corners import is_inverted, is_outside
from metrics.readers.detection.parts.options import NeedsChoice, Repair

_INVERTED_SHARE = 0.01
_PREFILTERED = 0.25
_NOT_NORMALISED = 3
_SUSPECT_SHARE = 0.3


def check_sides(truth: Annotations, model: Annotations) -> None:
    if _has_real_scores(truth) and len(model.image) and not _has_real_scores(model):
        raise NeedsChoice(
            Message(
                "The ground truth has scores and the detections ({other}) have none, so they look swapped.",
                other=model.name,
            ),
            Message("Give the ground truth first, and then the detections."),
            options=["sides"],
            file=truth.name,
        )


def _has_real_scores(boxes: Annotations) -> bool:
    """Open Images and some labelling tools give every object a confidence of 1."""
    if boxes.numbers.shape[1] == 5:
        return not ((boxes.numbers[:, 0] == 1).all() or _are_flags(boxes.numbers[:, 4]))
    return boxes.score is not None and bool(np.isfinite(boxes.score).all()) and not _are_flags(boxes.score)


def _are_flags(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def without_bad_boxes(boxes: Annotations, *, is_truth: bool, xywh_fits: bool) -> Annotations:
    """Refuse inverted boxes, or skip them. A few inverted detections are what real models emit, and stay."""
    rejects = Rejects(skip=boxes.options.skip_invalid)
    if boxes.is_normalised:
        stray = np.abs(boxes.numbers).max(axis=1, initial=0) > _NOT_NORMALISED
        problem = Message("The box is in pixels, and most of the others are normalised.")
        boxes = rejects.without(boxes, stray, problem)
    layout = boxes.layouts[0]
    is_sized = layout.endswith("wh")
    inverted = (
        (boxes.numbers[:, 2] < 0) | (boxes.numbers[:, 3] < 0) if is_sized else is_inverted(boxes.numbers)
    )
    count = int(inverted.sum())
    if count > (0 if is_truth else _INVERTED_SHARE * len(inverted)):
        error = _inverted_error(boxes, inverted)
        if (
            xywh_fits
            and (boxes.numbers[:, 2:] >= 0).all()
            and not (is_sized or rejects.skip or boxes.layout_is_fixed)
        ):
            raise _hint_at_xywh(error, "truth_box_format" if is_truth else "box_format")
        rejects.add(error, count)
        boxes = boxes.take(~inverted)
    elif count:
        first = int(inverted.argmax())
        where: Message = place(boxes.unit, int(boxes.record[first]))
        if (inside := boxes.files[boxes.file[first]]) != boxes.name:
            where = Message("{file}, {place}", file=inside.removeprefix(f"{boxes.name}/"), place=where)
        notice = Notice(
            "inverted_boxes",
            "{file}: some boxes ({count:,}) end before they start, the first in {place}. "
            "They are kept and match nothing.",
            file=boxes.name,
            count=count,
            place=where,
        )
        boxes = boxes.noting(notice)
    return boxes.noting(*rejects.notices)


def _inverted_error(boxes: Annotations, inverted: Flags) -> InputError:
    at = int(inverted.argmax())
    problem = Message(
        "The box {numbers} is inverted: read as {layout}, it ends before it starts. "
        "Inverted boxes: {count:,} of {total:,}.",
        numbers=", ".join(f"{value:g}" for value in boxes.numbers[at]),
        layout=boxes.layouts[0],
        count=int(inverted.sum()),
        total=len(inverted),
    )
    return boxes.error_at(at, problem, Message("Correct it or remove it."))


def _hint_at_xywh(error: InputError, option: str) -> NeedsChoice:
    repair = Repair({option: "xywh"}, Message("As a corner and a size (xywh), every box is upright."))
    return NeedsChoice(
        error.problem,
        Message(
            "If the last two numbers are a width and a height, use {flags}. Otherwise correct the boxes, or "
            "use --skip-invalid.",
            flags=repair.flags,
        ),
        options=[option, "skip_invalid"],
        repairs=[repair],
        file=error.file,
        place=error.place,
    )


def box_notices(boxes: Annotations, corners: Floats, areas: Floats, sizes: Floats | None) -> list[Notice]:
    notices = []
    if flat := int((~is_inverted(corners[areas == 0])).sum()):
        notices.append(
            Notice(
                "zero_area",
                "{file}: some boxes ({count:,}) have no area. They are kept and match nothing.",
                file=boxes.name,
                count=flat,
            )
        )
    if sizes is None:
        outside = is_outside(corners, 1.0, 1.0, 0.002)
    else:
        outside = is_outside(corners, sizes[:, 0][boxes.image], sizes[:, 1][boxes.image], 0.999)
    if outside.sum() > max(_SUSPECT_SHARE * len(outside), 10):
        notices.append(
            Notice(
                "outside_image",
                "{file}: some boxes ({count:,} of {total:,}) reach outside their image. They are kept, but "
                "so many suggest another box layout or image size.",
                file=boxes.name,
                count=int(outside.sum()),
                total=len(outside),
            )
        )
    elif outside.any():
        notices.append(
            Notice(
                "outside_image",
                "{file}: some boxes ({count:,} of {total:,}) reach outside their image. They are kept as "
                "they are.",
                file=boxes.name,
                count=int(outside.sum()),
                total=len(outside),
            )
        )
    return notices


def score_notices(model: Annotations, *, is_last: bool) -> list[Notice]:
    if not len(model.image):
        return [
            Notice("no_detections", "{file} has no detections, so every object is a miss.", file=model.name)
        ]
    if model.score is None:
        unscored = Notice(
            "no_scores",
            "{file} has no scores. The counts and the matrix are right, but curves and AP need scores.",
            file=model.name,
        )
        return [unscored]
    lowest, highest = float(model.score.min()), float(model.score.max())
    if is_last and highest > 1 and not (model.score % 1).any():
        whole = Notice(
            "scores_are_whole",
            "{file}: the scores are whole numbers from {lowest:g} to {highest:g}, so they may be track ids. "
            "If they are, AP and the curves mean nothing: export again with scores (save_conf=True).",
            file=model.name,
            lowest=lowest,
            highest=highest,
        )
        return [whole]
    filtered = Notice(
        "prefiltered",
        "{file}: the lowest score is {lowest:.3g}, so the file looks pre-filtered and AP is understated. "
        "Export with a threshold near 0.001.",
        file=model.name,
        lowest=lowest,
    )
    is_percent = 1 < highest <= 100 and lowest >= 0
    return [filtered] if lowest >= _PREFILTERED * (100 if is_percent else 1) else []


def truth_notices(truth: Annotations) -> list[Notice]:
    scored = Notice(
        "truth_has_scores",
        "{file}: the ground truth has scores, which are not used. Check that it is not a model's output.",
        file=truth.name,
    )
    return [scored] if _has_real_scores(truth) else []


def class_notices(model: Annotations, links: ClassLinks) -> list[Notice]:
    notices = []
    if links.respelled:
        notices.append(
            Notice(
                "classes_respelled",
                "{file}: these class names are joined in spite of their case or spaces: {pairs}.",
                file=model.name,
                pairs=examples(f"“{ours}” = “{theirs}”" for ours, theirs in links.respelled),
            )
        )
    if pairs := alike(links.classes):
        notices.append(
            Notice(
                "classes_alike",
                "These classes look alike and are scored apart: {pairs}. "
                "Merge them with --class-map if they are one.",
                pairs=examples(f"“{one}” ≠ “{other}”" for one, other in pairs),
            )
        )
    if strays := links.classes[links.truth_classes :]:
        notices.append(
            Notice(
                "classes_not_in_truth",
                "{file}: the truth lacks {count:,} of its classes: {names}. Their detections are false "
                "positives and do not enter mAP. Rename, merge or drop classes with --class-map.",
                file=model.name,
                count=len(strays),
                names=examples(strays),
            )
        )
    return notices
