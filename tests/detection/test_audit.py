"""Finding label mistakes, deciding on them, and writing the corrected truth."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import metrics
import sample_data
from benchmarks.audit import ours, share_found
from metrics.detection.geometry.rle import rle_of_image
from metrics.options import Options
from metrics.project import Upload
from metrics.project.loader import load
from metrics.project.saved.file import project_bytes
from sample_data.label_errors import KINDS, plant
from tests.commands import run
from tests.projects import reopened, work_with

STREET = Path(sample_data.__file__).parent / "street"
MODELS = {name: STREET / f"{name}.json" for name in ("eager", "careful")}
FORMATS = {"coco": "json", "yolo": "zip", "cvat": "xml", "label-studio": "json"}


def written(path, content):
    path.write_text(json.dumps(content))
    return path


def planted_in(truth, folder, seed=1):
    damaged, errors = plant(json.loads(truth.read_bytes()), seed)
    return written(folder / "truth.json", damaged), errors


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    truth, errors = planted_in(STREET / "ground_truth.json", tmp_path_factory.mktemp("planted"))
    return truth, errors, metrics.audit(truth, MODELS)


def rows_of(dataset, crowds=True):
    truth = dataset.objects
    rows = zip(truth.image, truth.label, truth.corners.round(2).tolist(), truth.crowd, strict=True)
    return sorted(
        (Path(dataset.images[i]).stem, dataset.classes[c], box)
        for i, c, box, crowd in rows
        if crowds or not crowd
    )


def test_each_kind_is_found_and_named(street):
    _, errors, audit = street
    assert share_found(ours(audit.project.models.values()), errors) > 0.85
    blamed = {each.annotation_id: each.kind for each in audit.suspects}
    for kind in KINDS[1:]:
        named = [kind in map(blamed.get, error.ids) for error in errors if error.kind == kind]
        assert np.mean(named) > 0.6, kind
    likelihoods = [each.likelihood for each in audit.suspects]
    assert likelihoods == sorted(likelihoods, reverse=True)


@pytest.mark.parametrize(
    ("folder", "models", "least"),
    [("coco-val2017-100-yolact-4-models", "yolact*.json", 0.55), ("slices-kaist-day-night", "m*.json", 0.65)],
)
def test_errors_planted_in_real_data_are_found(shared_data, tmp_path, folder, models, least):
    read = {path.stem: metrics.read_detections(path) for path in sorted((shared_data / folder).glob(models))}
    shares = []
    for seed in range(4):
        truth, errors = planted_in(shared_data / folder / "ground_truth.json", tmp_path, seed)
        shares.append(share_found(ours(metrics.audit(truth, read).project.models.values()), errors))
    assert np.mean(shares) >= least


def test_the_scale_of_the_scores_does_not_matter(street):
    first = street[2].project.models["eager"]
    scaled = replace(first, predictions=replace(first.predictions, score=first.predictions.score * 100 - 50))
    assert ours([first]) == ours([scaled])


@pytest.mark.parametrize("labels", [0, 1, 2])
@pytest.mark.parametrize("detections", [0, 1])
def test_next_to_nothing_can_be_audited(labels, detections):
    box = [[0.0, 0, 10, 10]]
    truth = [{"boxes": np.reshape(box * labels, (-1, 4)), "labels": np.ones(labels, int)}] * 1
    found = [
        {
            "boxes": np.reshape(box * detections, (-1, 4)),
            "labels": [1] * detections,
            "scores": [0.9] * detections,
        }
    ]
    audit = metrics.audit(truth, found)
    assert any(each.kind == "duplicate" for each in audit.suspects) == (labels == 2)
    if labels == 2:
        assert len(audit.accept(0).truth.labels) == 1


def test_fixes_change_a_copy_and_raise_the_scores(street):
    audit = street[2]
    before = rows_of(audit.project.models["eager"])
    fixed = audit.accept(*range(40)).reject(40)
    assert (fixed.effect()["change"] > 0.01).all()
    assert (audit.reject(*range(40)).effect()["change"] == 0).all()
    assert rows_of(audit.project.models["eager"]) == before
    assert len(fixed.undo().decisions) == 40 and len(fixed.reject(0).decisions) == 41
    assert fixed.decisions_table()["annotation_id"].tolist() == [
        each.annotation_id for each in audit.suspects[:41]
    ]


def test_another_class_keeps_a_label_that_would_be_removed(street):
    audit = street[2]
    at, suspect = next(each for each in enumerate(audit.suspects) if each[1].kind == "spurious")
    assert suspect.annotation_id not in [each.id for each in audit.accept(at).truth.labels]
    truth = audit.accept(at, label="dog").truth
    assert [truth.classes[each.label] for each in truth.labels if each.id == suspect.annotation_id] == ["dog"]


def test_decisions_outlast_a_merge_and_a_new_model(street):
    truth, _, audit = street
    fixed = audit.accept(*range(30))
    merged = metrics.audit(truth, {**MODELS, "budget": STREET / "budget.csv"}, class_map={"van": "car"})
    merged = replace(merged, decisions=fixed.decisions)
    assert len(merged.decided) >= 25
    assert "van" not in merged.corrected("budget").classes
    assert merged.truth_bytes("coco") == fixed.truth_bytes("coco")


def test_untouched_annotations_are_written_as_they_were(street):
    truth, _, audit = street
    touched = {each.annotation_id for each in audit.suspects[:40]}
    before, after = json.loads(truth.read_bytes()), json.loads(audit.accept(*range(40)).truth_bytes("coco"))
    by_id = {each["id"]: each for each in after["annotations"]}
    for each in before["annotations"]:
        assert each["id"] in touched or by_id[each["id"]] == each | {"area": pytest.approx(each["area"])}
    assert len(by_id) == len(after["annotations"])
    assert (after["images"], after["categories"]) == (before["images"], before["categories"])


@pytest.mark.parametrize("format", FORMATS)
def test_the_corrected_truth_reads_back(street, tmp_path, format):
    fixed, path = street[2].accept(*range(40)), tmp_path / f"fixed.{FORMATS[format]}"
    fixed.export(path, format)
    back = metrics.evaluate(path, STREET / "budget.csv", images=STREET / "images").dataset
    assert rows_of(back) == rows_of(fixed.corrected("eager"), crowds=format != "yolo")
    if format != "yolo":
        kept = {str(each.id) for each in fixed.truth.labels if each.id is not None}
        assert kept <= set(map(str, back.objects.fields["id"])) and "occluded" in back.objects.fields


@pytest.mark.parametrize(
    ("shape", "format"),
    [("segmentation", each) for each in FORMATS] + [("keypoints", each) for each in ("coco", "yolo", "cvat")],
)
def test_shapes_and_awkward_names_read_back(tmp_path, shape, format):
    value = {
        "segmentation": [[10, 10, 50, 10, 50, 20, 40, 30, 10, 30]],
        "keypoints": [12, 14, 2, 0, 0, 0, 30, 20, 1],
    }
    label = {"id": 7, "image_id": 3, "category_id": 5, "bbox": [10, 10, 40, 20], shape: value[shape]}
    image = {"id": 3, "file_name": "a 100%25.jpg", "width": 100, "height": 50}
    truth = {"images": [image], "categories": [{"id": 5, "name": "<猫>: &"}], "annotations": [label]}
    found = tmp_path / "found.csv"
    found.write_text(
        "image,label,x1,y1,x2,y2,score\na 100%25.jpg,<猫>: &,10,10,50,30,0.9\n", encoding="utf-8"
    )
    audit = metrics.audit(written(tmp_path / "truth.json", truth), found)
    audit.export(path := tmp_path / f"out.{FORMATS[format]}", format)
    (back,) = metrics.audit(path, found, image_sizes={"a 100%25.jpg": (100, 50)}).truth.labels
    points = back.polygon if shape == "segmentation" else back.keypoints
    assert points.ravel() == pytest.approx(np.ravel(value[shape]))


@pytest.mark.parametrize("format", ["cvat", "label-studio"])
def test_a_rotated_box_stays_one(tmp_path, format):
    box = '<box label="a" xtl="20" ytl="20" xbr="60" ybr="40" rotation="30"/>'
    (truth := tmp_path / "t.xml").write_text(
        f'<annotations><image name="a.jpg" width="99" height="70">{box}</image></annotations>'
    )
    (found := tmp_path / "found.csv").write_text("image,label,x1,y1,x2,y2,score\na.jpg,a,20,12,60,48,0.9\n")
    audit = metrics.audit(truth, found)
    audit.export(path := tmp_path / f"out.{FORMATS[format]}", format)
    assert metrics.audit(path, found).truth.labels[0].quad == pytest.approx(audit.truth.labels[0].quad)


@pytest.mark.parametrize("format", FORMATS)
def test_masks_of_pixels_and_of_several_parts_read_back(tmp_path, format):
    pixels = np.zeros((50, 100), dtype=bool)
    pixels[5:45, 10:60], pixels[15:30, 20:40] = True, False
    masks = [rle_of_image(pixels), [[62, 2, 72, 2, 72, 20, 62, 20], [80, 25, 98, 25, 98, 48, 80, 48]]]
    labels = [
        {"id": at, "image_id": 1, "category_id": 1, "bbox": box, "segmentation": masks[at]}
        for at, box in enumerate(([10, 5, 50, 40], [62, 2, 36, 46]))
    ]
    image = {"id": 1, "file_name": "a.jpg", "width": 100, "height": 50}
    truth = {"images": [image], "categories": [{"id": 1, "name": "a"}], "annotations": labels}
    found = written(tmp_path / "found.json", truth | {"annotations": [e | {"score": 0.9} for e in labels]})
    metrics.audit(written(tmp_path / "t.json", truth), found).export(
        path := tmp_path / f"o.{FORMATS[format]}", format
    )
    assert metrics.evaluate(path, found, geometry="mask").at(iou=0.95).counts.tp == 2


@pytest.mark.parametrize("format", FORMATS)
def test_an_odd_polygon_is_exported_as_a_polygon_or_as_its_box(tmp_path, format):
    triangle = [10, 10, 50, 10, 50, 30]
    masks = [triangle, [[str(each) for each in triangle]]] * 2 + [[[*triangle, 5]], [[None] * 6], "none"]
    labels = [
        {"id": at, "image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 20], "segmentation": mask}
        for at, mask in enumerate(masks)
    ]
    image = {"id": 1, "file_name": "a.jpg", "width": 100, "height": 50}
    truth = {"images": [image], "categories": [{"id": 1, "name": "a"}], "annotations": labels}
    (found := tmp_path / "found.csv").write_text("image,label,x1,y1,x2,y2,score\na.jpg,a,10,10,50,30,0.9\n")
    audit = metrics.audit(written(tmp_path / "t.json", truth), found)
    audit.export(path := tmp_path / f"o.{FORMATS[format]}", format)
    back = metrics.audit(path, found, image_sizes={"a.jpg": (100, 50)})
    assert rows_of(back.corrected("found")) == [("a", "a", [10, 10, 50, 30])] * len(masks)
    assert [each.polygon.ravel().round(3).tolist() for each in back.truth.labels[:2]] == [triangle] * 2


def test_a_yolo_truth_keeps_its_class_ids(tmp_path):
    lines = "7 0.5 0.5 0.2 0.2\n3 0.2 0.2 0.1 0.1\n"
    for folder, text in (("truth", lines), ("found", lines.replace("\n", " 0.9\n"))):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.b.txt").write_text(text)
    audit = replace(metrics.audit(tmp_path / "truth", tmp_path / "found"), truth_input=None)
    audit.export(tmp_path / "out.zip", "yolo")
    assert zipfile.Path(tmp_path / "out.zip", "labels/a.b.txt").read_text() == lines


def test_decisions_belong_to_their_truth_and_return_with_it(street):
    fixed = street[2].accept(0)
    work = work_with(fixed.project, fixed.decisions)
    draft = work.drafts["detection"]
    assert work.with_draft("detection", draft.removed(draft.with_role("model")[0])).decisions
    other = draft.take([Upload("other.json", (STREET / "ground_truth.json").read_bytes())], "truth")
    assert work.with_draft("detection", other).decisions == work.with_draft("detection", None).decisions == ()
    saved = reopened(work.with_draft("detection", other))
    again = saved.drafts["detection"]
    assert saved.with_draft("detection", again.preferred(again.entries[0])).decisions == fixed.decisions
    assert not reopened(saved.with_draft("detection", again.removed(again.entries[0]))).reviews


def test_the_report_has_the_review_and_on_request_the_crops(street, tmp_path):
    fixed, saved, report = street[2].accept(0), tmp_path / "review.boxscore", tmp_path / "report.html"
    saved.write_bytes(project_bytes(work_with(fixed.project, fixed.decisions)))
    for flags in ([], ["--crops"]):
        run("report", saved, "--output", report, "--images", STREET / "images", *flags)
        text = report.read_text(encoding="utf-8")
        assert "1 accepted," in text and "favour that model" in text
        assert text.count("data:image/jpeg;base64,/9j/") == (24 + 4) * len(flags)  # The summary has four.


def test_a_format_of_fractions_asks_for_the_sizes():
    side = [{"boxes": [[0, 0, 10, 10]], "labels": [1]}]
    with pytest.raises(metrics.InputError, match="sizes"):
        metrics.audit(side, [side[0] | {"scores": [0.5]}]).truth_bytes("yolo")


def test_the_command_gives_a_saved_review(street, tmp_path):
    fixed, saved = street[2].accept(0, 1, 2).reject(3), tmp_path / "review.boxscore"
    work = load("detection", street[0], MODELS, Options())
    saved.write_bytes(project_bytes(work.with_decisions(fixed.decisions)))
    files = [f"--{name}={tmp_path / name}" for name in ("output", "decisions", "corrected")]
    result = json.loads(run("audit", saved, "--json", *files)[1])
    assert result["models"][0]["map_after"] > 0
    assert [each["verdict"] for each in result["suspects"][:5]] == ["accepted"] * 3 + ["rejected", None]
    assert (tmp_path / "corrected").read_bytes() == fixed.truth_bytes("coco")
    assert len((tmp_path / "decisions").read_text().splitlines()) == 5
    code, _, errors = run("audit", street[0], MODELS["eager"], "--corrected", street[0])
    assert code == 2 and "overwritten" in errors


@pytest.mark.parametrize(
    ("shape", "line"),
    [
        ({"boxes": [[-10, 0, 40, 50]]}, "0.15 0.25 0.5 0.5"),
        ({"boxes": [[-10, 0, 120, 50]]}, "0.5 0.25 1 0.5"),
        ({"boxes": [[-10, 0, 120, 10, 120, 60, -10, 50]]}, "0 0 1 0.1 1 0.6 0 0.5"),
        (
            {"boxes": [[0, 0, 50, 50]], "keypoints": [[[20, 30, 2], [20, 118, 1]]]},
            "0.25 0.25 0.5 0.5 0.2 0.3 2 0 0 0",
        ),
    ],
)
def test_yolo_lines_stay_within_what_ultralytics_loads(shape, line):
    truth = {"labels": [0], "file_name": "a.jpg", "width": 100, "height": 100} | shape
    packed = metrics.audit([truth], [truth | {"scores": [0.5]}]).truth_bytes("yolo")
    assert zipfile.ZipFile(io.BytesIO(packed)).read("labels/a.txt").decode() == f"0 {line}\n"
