"""What deserves a word about boxes, scores and classes that can be scored."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Floats
from metrics.core.spelling import alike_groups
from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import Notice, examples
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.corners import is_inverted, is_outside
from metrics.readers.detection.joining.checks import has_real_scores
from metrics.readers.detection.joining.classes import ClassLinks

_PREFILTERED = 0.25
_SUSPECT_SHARE = 0.3


def box_notices(boxes: Annotations, corners: Floats, areas: Floats, sizes: Floats | None) -> list[Notice]:
    notices = []
    if flat := int((~is_inverted(corners[areas == 0])).sum()):
        notices.append(
            Notice(
                "zero_area",
                "{file}: {count:,} box has no area. It is kept and matches nothing.",
                "{file}: {count:,} boxes have no area. They are kept and match nothing.",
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
                "{file}: {count:,} box of {total:,} reaches outside its image. It is kept, but it suggests "
                "another box layout or image size.",
                "{file}: {count:,} boxes of {total:,} reach outside their image. They are kept, but so many "
                "suggest another box layout or image size.",
                file=boxes.name,
                count=int(outside.sum()),
                total=len(outside),
            )
        )
    elif outside.any():
        notices.append(
            Notice(
                "outside_image",
                "{file}: {count:,} box of {total:,} reaches outside its image. It is kept as it is.",
                "{file}: {count:,} boxes of {total:,} reach outside their image. They are kept as they are.",
                file=boxes.name,
                count=int(outside.sum()),
                total=len(outside),
            )
        )
    return notices


def score_notices(model: Annotations) -> list[Notice]:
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
    ignored = Notice(
        "all_ignored",
        "{file}: every object is a crowd or an ignored region, so there is nothing to find.",
        file=truth.name,
    )
    is_ignored = (truth.label == ALL_CLASSES) | (False if truth.crowd is None else truth.crowd)
    return [scored] * has_real_scores(truth) + [ignored] * bool(len(is_ignored) and is_ignored.all())


def shape_notices(boxes: Annotations) -> list[Notice]:
    quads = boxes.shapes.quads
    count = 0 if quads is None else int((~np.isnan(quads[:, 0, 0])).sum())
    notice = Notice(
        "rotated_boxes",
        "{file}: {count:,} rotated box is scored as the upright box that encloses it.",
        "{file}: {count:,} rotated boxes are scored as the upright boxes that enclose them.",
        file=boxes.name,
        count=count,
    )
    return [notice] if count else []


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
    if pairs := [group[:2] for group in alike_groups(links.classes)]:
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
                "{file}: the truth lacks {count:,} of its classes: {names}. That class's detections are "
                "false positives and do not enter mAP. Rename, merge or drop classes with --class-map.",
                "{file}: the truth lacks {count:,} of its classes: {names}. Their detections are false "
                "positives and do not enter mAP. Rename, merge or drop classes with --class-map.",
                file=model.name,
                count=len(strays),
                names=examples(strays),
            )
        )
    return notices
