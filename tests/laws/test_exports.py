"""An export with no fixes is its input, and one with a fix differs in that label alone."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import metrics
from metrics.core.zips import zipped
from metrics.options import Options
from metrics.project import Upload
from metrics.project.loader import load
from metrics.tasks.detection.audit import Audit
from metrics.writers.originals import EDITORS
from tests.laws.label_files import CLASSES, SPLITS, Writer, detections_of, thing
from tests.projects import reopened
from tests.writers.reviews import accepted, assert_same_labels, first_of, unpacked

SHAPES = {
    "yolo": ("box", "polygon", "rotated", "keypoints"),
    "coco": ("box", "polygon", "rotated", "keypoints"),
    "cvat": ("box", "polygon", "rotated", "keypoints"),
    "voc": ("box", "polygon", "rotated"),
    "label-studio": ("box", "polygon", "rotated"),
    "dota": ("rotated",),
}
KINDS = ("spurious", "wrong_class", "misplaced", "missing")
every_truth = pytest.mark.parametrize(
    ("format", "shape", "seed"),
    [(key, shape, seed) for key in EDITORS for shape in SHAPES[key] for seed in range(4)],
)


class Scene:
    def __init__(self, format, shape, seed, folder):
        self.random = random = Random(f"{format} {shape} {seed}")
        images = [*SPLITS["train"], *SPLITS["val"][:-1] * 2, "a"]
        self.things = [thing(random, id, image, shape) for id, image in enumerate(images, 1)]
        self.seen = {each.id: each._replace(upright=each.upright + 11.5) for each in self.things}
        self.unlabelled = [
            thing(random, 90 + at, name, shape) for at, name in enumerate(("a", "empty", "empty"))
        ]
        found = [*self.things, *self.seen.values(), *self.unlabelled]
        found = (
            [each._replace(shape="box", upright=each.corners, degrees=0) for each in found]
            if seed == 3
            else found
        )
        self.found = Upload("found.json", json.dumps(detections_of(found)).encode())
        writer, self.newline = Writer(random, self.things, shape), random.choice(["\n", "\r\n"])
        self.encoding, mark = random.choice([("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff")])
        texts = getattr(writer, format.replace("-", "_"))()
        self.files = {path: self.encoded(mark * bool(text) + text) for path, text in texts.items()}
        self.texts, self.is_zip, self.folder = writer.texts, seed % 2, folder
        self.work = load("detection", self.given(self.files), [self.found], Options())
        self.audit = Audit.of(self.work, Options())

    def encoded(self, text):
        return text.replace("\n", self.newline).encode(self.encoding)

    def given(self, files):
        if self.is_zip:
            return Upload("truth.zip", zipped(files))
        self.folder /= "again"
        for path, data in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(data)
        return self.folder if len(files) > 1 else self.folder / next(iter(files))

    def exported(self, audit):
        return unpacked(audit.truth_bytes(), next(iter(self.files)))

    def fixed(self, audit, kind, thing):
        dataset = first_of(audit)
        if kind == "missing":
            image = [each.removesuffix(".jpg") for each in dataset.images].index(thing.image)
            return accepted(audit, kind, image=image, label=CLASSES[thing.label], box=thing.corners)
        row = int(np.abs(dataset.objects.corners - thing.corners).sum(axis=1).argmin())
        if kind == "misplaced":
            return accepted(audit, kind, row, box=self.seen[thing.id].corners)
        return accepted(audit, kind, row, label=CLASSES[thing.label - 1] if kind == "wrong_class" else None)

    def assert_reads_back(self, audit):
        back = metrics.audit(self.given(self.exported(audit)), self.found)
        assert_same_labels(first_of(back), audit.corrected("found"), slack=0.51)


@every_truth
def test_an_export_without_fixes_is_its_input(format, shape, seed, tmp_path):
    scene = Scene(format, shape, seed, tmp_path)
    assert scene.exported(scene.audit) == scene.files
    assert scene.exported(scene.audit.reject(*range(len(scene.audit.suspects)))) == scene.files


@every_truth
def test_an_export_with_a_fix_differs_in_that_label_alone(format, shape, seed, tmp_path):
    scene = Scene(format, shape, seed, tmp_path)
    for kind in KINDS:
        thing = scene.random.choice(scene.unlabelled if kind == "missing" else scene.things[2:])
        audit = scene.fixed(scene.audit, kind, thing)
        files = scene.exported(audit)
        (path,) = (path for path in {*files, *scene.files} if files.get(path) != scene.files.get(path))
        before = scene.files.get(path, b"").decode(scene.encoding)
        after = files[path].decode(scene.encoding if before else "utf-8")
        if kind == "missing":
            assert _is_an_insertion(before.replace('"/>', '">'), after.replace('"/>', '">'))
        else:
            start, _, end = before.partition(scene.texts[thing.id].replace("\n", scene.newline))
            assert after.startswith(start.rstrip(", \t\r\n")) and after.endswith(end.lstrip(", \t\r\n"))
        assert not before or "\n" not in after.replace(scene.newline, "")
        scene.assert_reads_back(audit)


@every_truth
def test_many_fixes_read_back_and_are_the_same_from_a_saved_project(format, shape, seed, tmp_path):
    scene = Scene(format, shape, seed, tmp_path)
    audit = scene.audit
    for each in scene.things[2:]:
        audit = scene.fixed(
            audit, "spurious" if seed == 2 and each.image == "a" else scene.random.choice(KINDS[:3]), each
        )
    for each in scene.unlabelled:
        audit = scene.fixed(audit, "missing", each)
    scene.assert_reads_back(audit)
    saved = Audit.of(reopened(scene.work.with_decisions(audit.decisions)), Options())
    assert saved.truth_bytes() == audit.truth_bytes()
    assert scene.exported(replace(saved, decisions=())) == scene.files


def _is_an_insertion(before, after):
    at = next(
        (at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), len(before)
    )
    return after.endswith(before[at:]) and len(after) > len(before)
