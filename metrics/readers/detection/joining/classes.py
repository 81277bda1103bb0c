"""Which class of the truth each class of the detections is."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.arrays import Ints
from metrics.core.spelling import loose_form
from metrics.detection.dataset import ALL_CLASSES
from metrics.messages import InputError, Message, examples
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations, Label, Names
from metrics.readers.detection.boxes.class_lists import spells_names
from metrics.readers.detection.boxes.options import CLASS_ORDERS
from metrics.readers.detection.joining.coco_classes import COCO_IDS, by_coco_place

DROPPED = -2


@dataclass(frozen=True, eq=False)
class ClassLinks:
    classes: tuple[str, ...]
    truth_classes: int
    truth: Ints
    """For each label of the truth, its class or `DROPPED`. One more entry serves the label `ALL_CLASSES`."""
    detections: Ints
    respelled: tuple[tuple[str, str], ...]
    """The names that joined in spite of their case or spaces."""
    is_linked: bool
    """False where one side has only names and the other only ids."""
    titles: frozenset[str]
    """Every name before the class map."""


class TruthClasses:
    """The truth's classes, in order and under unique names."""

    def __init__(self, truth: Annotations) -> None:
        self.labels, self.is_classless = truth.labels, truth.hints.is_classless
        self.is_used = np.bincount(truth.label + 1, minlength=len(self.labels) + 1)[1:] > 0
        used_titles = {label.title for label, used in zip(self.labels, self.is_used, strict=True) if used}
        # Roboflow adds an empty parent category, often under its only child's name.
        kept = [
            at for at, each in enumerate(self.labels) if self.is_used[at] or each.title not in used_titles
        ]
        self.has_ids = all(label.id is not None for label in self.labels)
        self.has_names = any(label.name is not None for label in self.labels)
        self.order = sorted(kept, key=lambda at: self.labels[at].id or 0)
        if not self.has_ids:
            self.order.sort(key=lambda at: (loose_form(self.labels[at].title), self.labels[at].title))
        repeats = Counter(self.labels[at].title for at in kept)
        ids = Counter(self.labels[at].id for at in kept)
        self.titles = {}
        for at in self.order:
            label = self.labels[at]
            is_shared = repeats[label.title] > 1 and self.has_ids and ids[label.id] == 1
            self.titles[at] = f"{label.title} ({label.id})" if is_shared else label.title
        self.by_label = {self.labels[at]: self.titles[at] for at in self.order}
        self.by_id = {
            self.labels[at].id: self.titles[at] for at in self.order if self.labels[at].id is not None
        }
        self.by_name = {self.labels[at].title: self.titles[at] for at in reversed(self.order)}

    @cached_property
    def of_coco(self) -> dict[int, str]:
        """By their places among COCO's 80 classes, where most of the truth's have one of those names."""
        found = by_coco_place(self.titles.values())
        return found if 2 * len(found) > len(self.titles) else {}

    def in_order(self, order: str, *, by_name: bool) -> Mapping[int | None, str]:
        """The class that each of the detections' ids stands for."""
        titles = list(dict.fromkeys(self.titles.values()))
        if order == "as-written":
            return self.by_id
        if order in ("coco80", "coco91") and by_name and self.of_coco:
            return {(at if order == "coco80" else COCO_IDS[at]): title for at, title in self.of_coco.items()}
        if order == "coco80":
            return {at: self.by_id[key] for at, key in enumerate(COCO_IDS) if key in self.by_id}
        if order == "coco91":
            return {key: self.by_id[at] for at, key in enumerate(COCO_IDS) if at in self.by_id}
        if order in CLASS_ORDERS:
            return dict(enumerate(titles if order == "listed" else sorted(titles, key=loose_form)))
        names = next(csv.reader([" ".join(order.splitlines())], skipinitialspace=True), [])
        if unknown := [name for name in names if name and name not in titles]:
            raise InputError(
                Message(
                    "--class-order names a class that the truth lacks: {names}.", names=examples(unknown)
                ),
                Message(
                    "List the truth's classes, or choose among: {choices}.", choices=", ".join(CLASS_ORDERS)
                ),
            )
        return {at: name for at, name in enumerate(names) if name}


def link_classes(
    truth: TruthClasses, model: Annotations, names: Names | None, options: Options
) -> ClassLinks:
    """By name where both sides have one, else by id. `names` are those given for the detections' ids."""
    if names and spells_names(model, names):
        names = None
    labels = [_adjusted(label, names, options.class_offset) for label in model.labels]
    has_names = any(label.name is not None for label in labels)
    has_ids = all(label.id is not None for label in labels)
    is_linked = True
    respelled: dict[str, str] = {}
    with_objects = [title for at, title in truth.titles.items() if truth.is_used[at]]
    is_single = len(with_objects) == 1 and model.is_label_used.sum() == 1
    if is_single and (truth.is_classless or model.hints.is_classless):
        found: list[str | None] = [with_objects[0] if is_used else None for is_used in model.is_label_used]
    elif options.class_order is not None and has_ids:
        by_id = truth.in_order(options.class_order, by_name=not model.hints.is_from_version_1)
        found = [by_id.get(label.id) for label in labels]
    elif (has_names and truth.has_names) or _numbers_are_names(truth, model, labels, options):
        found = _by_name(truth, labels, respelled)
    else:
        found = [truth.by_id.get(label.id) for label in labels]
        is_linked = (has_ids and truth.has_ids) or not len(model.image) or not truth.order
    taken = set(truth.titles.values())
    titles = [
        title or (label.title if label.title not in taken else f"{label.title} (?)")
        for title, label in zip(found, labels, strict=True)
    ]
    new_name = options.class_map.get
    listed = [new_name(title, title) for title in truth.titles.values()]
    extra = sorted(
        {new for title in np.array(titles, object)[model.is_label_used] if (new := new_name(title, title))}
    )
    index = {title: at for at, title in enumerate(dict.fromkeys(filter(None, [*listed, *extra])))}

    def codes(each_title: Sequence[str | None]) -> Ints:
        found = [index.get((title and new_name(title, title)) or "", DROPPED) for title in each_title]
        return np.array([*found, ALL_CLASSES], dtype=np.int32)

    return ClassLinks(
        classes=tuple(index),
        truth_classes=len(set(filter(None, listed))),
        truth=codes([truth.titles.get(at) for at in range(len(truth.labels))]),
        detections=codes(titles),
        respelled=tuple(respelled.items()),
        is_linked=is_linked,
        titles=frozenset([*taken, *titles]),
    )


def _adjusted(label: Label, names: Names | None, offset: int | None) -> Label:
    if label.id is None:
        return label
    class_id = label.id + (offset or 0)
    return Label(class_id, label.name or (names or {}).get(class_id))


def _numbers_are_names(
    truth: TruthClasses, model: Annotations, labels: Sequence[Label], options: Options
) -> bool:
    """Whether a side of bare numbers, which a table's label column may be, spells the other side's names."""
    known = [label.title in truth.by_name for label in labels]
    if not truth.has_names:
        return any(known) and any(label.id is None for label in labels)
    if not truth.has_ids:
        return any(known)
    return model.hints.numbers_may_be_names and options.class_offset is None and all(known)


def _by_name(truth: TruthClasses, labels: Sequence[Label], respelled: dict[str, str]) -> list[str | None]:
    truth_spellings = Counter(map(loose_form, truth.by_name))
    own_spellings = Counter(map(loose_form, {label.title for label in labels}))
    loosely = {loose_form(name): title for name, title in truth.by_name.items()}
    found = []
    for label in labels:
        title = truth.by_label.get(label) or truth.by_name.get(label.title)
        key = loose_form(label.title)
        if title is None and truth_spellings[key] == own_spellings[key] == 1:
            title = respelled[label.title] = loosely[key]
        found.append(title)
    return found
