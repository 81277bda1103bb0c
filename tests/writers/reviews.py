"""Deciding on any label, whether or not it is a suspect, and comparing what is read back."""

import io
import zipfile
from dataclasses import replace

import numpy as np

from metrics.detection.audit.label_shapes import LabelShape
from metrics.detection.audit.suspects import Suspect, annotation_ids


def first_of(audit):
    return next(iter(audit.project.models.values()))


def accepted(audit, kind, row=-1, *, image=None, label=None, box=None):
    dataset, box = first_of(audit), None if box is None else tuple(map(float, box))
    truth, own = dataset.objects, (None, None, box)
    if row >= 0:
        image = int(truth.image[row])
        own = (
            annotation_ids(truth)[row],
            dataset.classes[truth.label[row]],
            tuple(truth.corners[row].tolist()),
        )
    label = label or (own[1] if kind == "misplaced" else None)
    suspect = Suspect(kind, dataset.images[image], *own, label, box, 1.0, image, row, -1, 0.0, (1, 1))
    return replace(audit, decisions=(*audit.decisions, audit._decide(suspect, "accepted", None)))


def unpacked(data, name):
    if not data.startswith(b"PK"):
        return {name: data}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def assert_same_labels(found, wanted, slack, *, shapes=True):
    """In any order, to `slack` pixels. A label without an outline may have been given its box as one."""

    def facts(dataset, row):
        truth, joints = dataset.objects, dataset.objects.shapes.keypoints
        shape, corners = LabelShape.of(truth, row), truth.corners[row]
        reach = (shape.area or truth.box_area[row]) / max(np.ptp(corners.reshape(2, 2), axis=0).sum(), 1e-9)
        points = [] if joints is None else np.nan_to_num(joints[row]).ravel()
        return np.array([*corners, *([reach, *points] if shapes else [])])

    def grouped(dataset):
        groups, truth = {}, dataset.objects
        for row in range(len(truth)):
            image = dataset.images[truth.image[row]].removesuffix(".jpg").removesuffix(".png")
            key = image, dataset.classes[truth.label[row]], bool(truth.crowd[row]), bool(truth.difficult[row])
            groups.setdefault(key, []).append(facts(dataset, row))
        return groups

    found, wanted = grouped(found), grouped(wanted)
    assert {key: len(each) for key, each in found.items()} == {key: len(each) for key, each in wanted.items()}
    for key, rows in wanted.items():
        gaps = np.abs(np.array(rows)[:, None] - np.array(found[key])).max(axis=2)
        assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) <= slack, (key, rows, found[key])
