"""Exports with fixes, as pycocotools, Datumaro and Label Studio's SDK read them."""

import json
import subprocess
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from metrics.options import Options
from metrics.tasks.detection.audit import Audit
from tests.laws.label_files import CLASSES, HEIGHT, WIDTH
from tests.laws.test_exports import KINDS, SHAPES, Scene
from tests.writers.reviews import unpacked

PARSERS = Path(__file__).parent / "parsers"
TRUTHS = [(format, shape) for format, shapes in SHAPES.items() for shape in shapes]
CONVERSIONS = [(*truth, to) for truth in TRUTHS for to in ("coco", "cvat", "label-studio")]
# Of YOLO's lines, Datumaro reads boxes alone.
CONVERSIONS += [(format, shape, "yolo") for format, shape in TRUTHS if shape == "box"]


def reviewed(format, shape, folder, seed=0):
    scene = Scene(format, shape, seed, folder)
    audit = Audit.of(scene.work, Options(geometry="mask" if shape == "polygon" and seed < 3 else None))
    for kind, thing in zip(KINDS, [*scene.things[2:5], scene.unlabelled[1]], strict=True):
        audit = scene.fixed(audit, kind, thing)
    return audit


def job_for(audit, to, folder):
    """The export, laid out as its parser wants it."""
    data = audit.exports.write(to)
    name = {"coco": "annotations/instances_val.json", "cvat": "annotations.xml"}.get(to, "tasks.json")
    for path, content in unpacked(data, name).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    if to == "label-studio":
        labels = "".join(f"<Label value={quoteattr(name)}/>" for name in CLASSES)
        names = {name for label in audit.truth.labels for name in label.attributes}
        texts = "".join(f'<TextArea name="{name}" toName="image" perRegion="true"/>' for name in names)
        tags = (("RectangleLabels", "label"), ("PolygonLabels", "polygon"))
        controls = "".join(f'<{tag} name="{name}" toName="image">{labels}</{tag}>' for tag, name in tags)
        config = f'<View><Image name="image" value="$image"/>{controls}{texts}</View>'
        return {"path": str(folder / name), "config": config}
    photos = folder / "images" / ("val" if to == "coco" else "")
    photos.mkdir(parents=True)
    for name in audit.truth.names:
        Image.new("1", (WIDTH, HEIGHT)).save(photos / name)
    return {"path": str(folder), "format": {"coco": "coco_instances"}.get(to, to)}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """All in one run, since the parsers are slow to import."""
    python = PARSERS / ".venv" / "bin" / "python"
    if not python.exists():
        pytest.skip("Datumaro and Label Studio's SDK are not installed; see docs/testing.md")
    audits = {truth: reviewed(*truth, tmp_path_factory.mktemp("truth")) for truth in TRUTHS}
    jobs = {key: job_for(audits[key[:2]], key[2], tmp_path_factory.mktemp("export")) for key in CONVERSIONS}
    asked, answered = (tmp_path_factory.mktemp("jobs") / name for name in ("asked", "answered"))
    asked.write_text(json.dumps(list(jobs.values())))
    subprocess.run([python, "-I", PARSERS / "parse.py", asked, answered], check=True)
    return audits, dict(zip(jobs, json.loads(answered.read_text()), strict=True))


@pytest.mark.parametrize(("format", "shape", "to"), CONVERSIONS)
def test_other_tools_find_each_label_on_its_image(parsed, format, shape, to):
    truth, found = parsed[0][format, shape].truth, parsed[1][format, shape, to]
    assert isinstance(found, list), found
    images = [Path(name).name.removesuffix(".jpg") for name in truth.dataset.images]
    wanted = [(images[each.image], truth.classes[each.label], each.corners) for each in truth.labels]

    def has(labels, image, name, box):
        return any(
            each[:2] == (image, name) and np.allclose(each[2], box, atol=0.51) for each in map(tuple, labels)
        )

    assert all(has(found, *each) for each in wanted), (found, wanted)
    assert all(has(wanted, *each) for each in found), (found, wanted)


@pytest.mark.parametrize(("format", "shape"), TRUTHS)
@pytest.mark.parametrize("seed", [0, 3], ids=["model with shapes", "model without"])
def test_pycocotools_scores_the_export_against_itself_as_perfect(format, shape, seed, tmp_path):
    exports = reviewed(format, shape, tmp_path, seed).exports
    (tmp_path / "out.json").write_bytes(exports.write("coco"))
    truth = COCO(tmp_path / "out.json")
    records = truth.dataset["annotations"]
    for kind in ["bbox", *{"polygon": ["segm"], "keypoints": ["keypoints"]}.get(shape, [])]:
        key = {"segm": "segmentation"}.get(kind, kind)
        found = [
            {"image_id": each["image_id"], "category_id": each["category_id"], "score": 1}
            | {key: truth.annToRLE(each) if kind == "segm" else each[key]}
            for each in records
            if kind != "keypoints" or each["num_keypoints"]
        ]
        scoring = COCOeval(truth, truth.loadRes(found), kind)
        scoring.params.kpt_oks_sigmas = np.full(3, 0.1)
        scoring.evaluate(), scoring.accumulate(), scoring.summarize()
        assert scoring.stats[0] == pytest.approx(1)
