"""Classes whose names differ only in case, spaces or a full stop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from metrics.core.spelling import alike_form, alike_groups, similar_classes_question
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations, Names
from metrics.readers.detection.joining.classes import TruthClasses, link_classes

ClassMap = Mapping[str, str | None]


def with_spellings_merged(
    truth: Annotations, models: Sequence[tuple[Annotations, Names | None]], options: Options
) -> ClassMap:
    """The user's class map, with each spelling renamed to the truth's commonest if that was chosen."""
    class_map, choice = options.class_map, options.similar_classes
    if choice == "apart":
        return class_map
    classes = TruthClasses(truth)
    # Two categories of one name are told apart by their ids.
    names = {title: truth.labels[at].title for at, title in classes.titles.items() if title not in class_map}
    counts: Counter[str] = Counter()
    merged: dict[str, str] = {}
    for side, own_names in [(truth, None), *models]:
        own = (
            Options(class_map=class_map) if side is truth else side.options.updated({"class_map": class_map})
        )
        links = link_classes(
            classes, side.take(np.zeros(0, dtype=int)) if side is truth else side, own_names, own
        )
        times = np.bincount(side.label + 1, minlength=len(side.labels) + 1)[1:].tolist()
        known = set(counts)
        for code, count in zip(
            (links.truth if side is truth else links.detections).tolist(), times, strict=False
        ):
            if code >= 0 and count:
                counts[links.classes[code]] += count * (side is truth or links.classes[code] not in known)
        groups = alike_groups(counts, lambda title: alike_form(names.get(title, title)))
        groups = [group for group in groups if not known.issuperset(group)]
        if groups and choice is None and not side.hints.is_from_version_1:
            raise similar_classes_question(groups, side.name)
        for group in groups if choice else ():
            main = min(
                group, key=lambda title: (title not in known, title not in names, -counts[title], title)
            )
            merged |= {title: merged.get(main, main) for title in group if title != main}
    return {**merged, **{old: new and merged.get(new, new) for old, new in class_map.items()}}
