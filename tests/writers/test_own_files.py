"""Fixes in the variants of each format that the law's scenes lack, and when own files cannot be given."""

import json
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

import metrics
from metrics.core.zips import zipped
from metrics.options import Options
from metrics.project import Upload
from metrics.project.loader import load
from metrics.project.work import Work
from metrics.tasks.detection.audit import Audit
from tests.commands import run
from tests.projects import empty, reopened
from tests.writers.reviews import accepted, assert_same_labels, first_of, unpacked

VERSION_1 = Path(__file__).parents[1] / "released" / "version-1.boxscore"
SPLITS = ("train", "valid")
IMAGE = {"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}


def found_on(image="a.jpg", label="cat"):
    return Upload("found.csv", f"image,label,x1,y1,x2,y2,score\n{image},{label},10,10,50,30,0.9\n".encode())


def coco(*annotations, **more):
    records = [{"id": at, "image_id": 1, "category_id": 1} | each for at, each in enumerate(annotations, 1)]
    classes = [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}]
    document = {"images": [IMAGE], "categories": classes, "annotations": records} | more
    return Upload("truth.json", json.dumps(document, indent=2).encode())


def read_back(audit, name, found, slack=1e-4, **options):
    back = metrics.audit(Upload(name, audit.truth_bytes()), found, **options)
    assert_same_labels(first_of(back), audit.corrected("found"), slack)


@pytest.fixture
def yolo(tmp_path):
    for path, text in {
        "set/data.yaml": "train: images/train\nval: images/val\nnames: [cat, dog]\n",
        "set/labels/train/t.txt": "1 .5 .5 .1 .1\n",
        "set/labels/val/a.txt": "0 0.15 0.2 0.2 0.2\n",
        "found/a.txt": "0 0.15 0.2 0.2 0.2 0.9\n",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    return tmp_path / "set", tmp_path / "found"


def test_an_indented_file_stays_as_python_would_write_it():
    audit = metrics.audit(coco(*[{"bbox": [10, 10, 40, 20 + at]} for at in range(4)]), found_on())
    audit = accepted(accepted(audit, "spurious", 0), "spurious", 3)
    audit = accepted(
        accepted(audit, "missing", image=0, label="dog", box=(1, 2, 30, 40)), "misplaced", 1, box=(5, 5, 9, 9)
    )
    text = audit.truth_bytes().decode()
    assert text == json.dumps(json.loads(text), indent=2)
    assert [each["id"] for each in json.loads(text)["annotations"]] == [2, 3, 5]


@pytest.mark.parametrize(
    ("record", "options"),
    [
        ({"bbox": [30, 20, 40, 20, 10]}, {"truth_angles": "degrees-anticlockwise"}),
        ({"bbox": [10, 10, 40, 20], "angle": 0.2}, {"truth_angles": "radians"}),
        ({"bbox": [10, 10, 50, 30], "bbox_mode": 0}, {}),
        ({"bbox": [10, 10, 50, 30]}, {"truth_box_format": "xyxy"}),
        ({"bbox": [0.05, 0.1, 0.2, 0.2]}, {}),
        ({"bbox": [10, 10, 40, 20], "poly": [10, 20, 30, 10, 50, 20, 30, 30]}, {}),
        ({"segmentation": [[10, 10, 50, 10, 50, 30]]}, {}),
        ({"bbox": [10, 10, 40, 20], "id": "x", "category_id": "1", "category_name": "cat"}, {}),
    ],
)
def test_a_fix_is_written_in_the_layout_of_its_coco_file(record, options):
    audit = metrics.audit(coco(record), found_on(), **options)
    audit = accepted(audit, "missing", image=0, label="dog", box=(100, 20, 130, 60))
    read_back(accepted(audit, "misplaced", 0, box=(20, 15, 70, 45)), "t.json", found_on(), **options)
    read_back(accepted(audit, "wrong_class", 0, label="dog"), "t.json", found_on(), **options)


@pytest.mark.parametrize("annotations", [[], None])
def test_the_first_label_can_be_added(annotations):
    audit = metrics.audit(coco(annotations=annotations), found_on())
    read_back(accepted(audit, "missing", image=0, label="cat", box=(10, 10, 50, 30)), "t.json", found_on())


@pytest.mark.parametrize("kind", ["spurious", "wrong_class", "misplaced", "missing"])
def test_a_fix_to_a_video_changes_one_frame(kind):
    boxes = "".join(
        f'<box frame="{at}" keyframe="{int(at in (0, 4, 5))}" outside="{int(at == 5)}" xtl="{10 + at}" '
        'ytl="10" xbr="50" ybr="30"/>'
        for at in range(6)
    )
    labels = "<labels><label><name>cat</name></label><label><name>dog</name></label></labels>"
    meta = f"<meta><task><start_frame>0</start_frame><stop_frame>8</stop_frame>{labels}</task></meta>"
    truth = f'<annotations>{meta}<track id="0" label="cat">{boxes}</track></annotations>'
    audit = metrics.audit(Upload("t.xml", truth.encode()), found := found_on("frame_000000"))
    facts = {"wrong_class": {"label": "dog"}, "misplaced": {"box": (1, 2, 30, 40)}}.get(kind, {})
    if kind == "missing":
        audit = accepted(audit, kind, image=7, label="dog", box=(1, 2, 30, 40))
    else:
        audit = accepted(audit, kind, 2, **facts)
    read_back(audit, "t.xml", found)
    first, *added = fromstring(audit.truth_bytes()).iter("track")
    assert "".join(each.get("keyframe") for each in first) == ("100011" if kind == "missing" else "111111")
    assert all([each.get("outside") for each in track] == ["0", "1"] for track in added)


def test_a_label_is_added_to_the_right_video_of_a_project():
    frames = "<start_frame>0</start_frame><stop_frame>4</stop_frame><frame_filter>step=2</frame_filter>"
    tasks = "".join(
        f"<task><id>{at}</id><name>v{at}</name><subset>{subset}</subset>{frames}</task>"
        for at, subset in enumerate(("Train", "Train", "Test"))
    )
    box = '<box frame="0" outside="0" xtl="10" ytl="10" xbr="50" ybr="30"/>'
    meta = f"<meta><project><tasks>{tasks}</tasks></project></meta>"
    truth = f'<annotations>{meta}<track id="0" task_id="0" label="cat">{box}</track></annotations>'
    audit = metrics.audit(Upload("t.xml", truth.encode()), found := found_on("v0/frame_000000"), split="all")
    for image in range(9):
        audit = accepted(audit, "missing", image=image, label="cat", box=(1, 2, 30 + image, 40))
    read_back(audit, "t.xml", found, split="all")
    tracks = list(fromstring(audit.truth_bytes()).iter("track"))[4:7]
    assert [[each.get("frame") for each in track] for track in tracks] == [["6", "8"], ["8", "10"], ["10"]]


def test_a_removed_region_takes_its_relations_and_spares_its_other_class():
    def region(id, *labels):
        value = {"x": 5, "y": 10, "width": 20, "height": 20, "rectanglelabels": list(labels)}
        return {"id": id, "original_width": 200, "original_height": 100, "value": value}

    results = [
        region("p", "cat"),
        region("q", "cat", "dog"),
        {"type": "relation", "from_id": "q", "to_id": "p"},
    ]
    tasks = [{"data": {"image": "a.jpg"}, "annotations": [{"result": results}]}]
    audit = metrics.audit(Upload("t.json", json.dumps(tasks).encode()), found_on())
    (task,) = json.loads(accepted(accepted(audit, "spurious", 0), "spurious", 1).truth_bytes())
    assert task["annotations"] == [{"result": [region("q", "dog")]}]


def test_whole_numbers_and_an_old_encoding_stay():
    box = "<bndbox><xmin>10</xmin><ymin>10</ymin><xmax>50</xmax><ymax>30</ymax></bndbox>"
    text = (
        f'<?xml version="1.0" encoding="gbk"?><annotation><object><name>猫</name>{box}</object></annotation>'
    )
    audit = metrics.audit(Upload("a.xml", text.encode("gbk")), found_on(label="猫"))
    moved = accepted(audit, "misplaced", 0, box=(10, 10, 60.3, 30))
    assert moved.truth_bytes() == text.replace(">50<", ">60<").encode("gbk")


def test_a_renamed_class_is_written_under_its_own_name_and_a_merged_one_is_refused():
    truth = coco({"bbox": [10, 10, 40, 20]})
    renamed = metrics.audit(truth, found_on(), class_map={"dog": "hound"})
    document = json.loads(accepted(renamed, "wrong_class", 0, label="hound").truth_bytes())
    assert document["annotations"][0]["category_id"] == 2
    merged = metrics.audit(truth, found_on(), class_map={"dog": "pet", "cat": "pet"})
    merged = accepted(merged, "missing", image=0, label="pet", box=(1, 2, 30, 40))
    with pytest.raises(metrics.InputError, match="lack: pet"):
        merged.truth_bytes()
    assert json.loads(merged.truth_bytes("coco"))["categories"][-1]["name"] == "pet"


def test_a_file_that_changed_after_it_was_read_is_not_edited(yolo):
    audit = accepted(metrics.audit(*yolo), "spurious", 0)
    (yolo[0] / "labels/val/a.txt").write_text("1 0.15 0.2 0.2 0.2\n")
    with pytest.raises(metrics.InputError, match="changed since"):
        audit.truth_bytes()
    assert "changed since" in str(audit.exports.tried())


@pytest.mark.parametrize("way", ["dropped", "zip", "parts"])
def test_files_of_one_name_in_two_splits_are_told_apart(way, tmp_path):
    files = {f"{split}/labels/a.txt": f"0 0.5 0.5 0.{n} 0.2\n".encode() for n, split in enumerate(SPLITS, 1)}
    uploads = (
        [Upload("set.zip", zipped(files))] if way == "zip" else [Upload(*each) for each in files.items()]
    )
    found = Upload("run/valid/labels/a.txt", b"0 0.5 0.5 0.2 0.2 0.9\n")
    if way == "parts":
        uploads = [Upload(f"{path[:5]}.zip", zipped({path[6:]: data})) for path, data in files.items()]
        work = load("detection", uploads, [found], Options())
    else:
        work = Work().with_draft(
            "detection", empty("detection").take(uploads, "truth").take([found], "model")
        )
    for each in (work, reopened(work)):
        fixed = accepted(Audit.of(each, Options()), "spurious", 0)
        assert unpacked(fixed.truth_bytes(), "") == files | {"valid/labels/a.txt": b""}


def test_the_suffix_chooses_between_own_files_and_coco(yolo, tmp_path):
    (sizes := tmp_path / "sizes.csv").write_text("image,width,height\na,200,100\n")
    given = ["audit", *yolo, "--image-sizes", sizes, "--corrected"]
    assert "converted" not in run(*given, tmp_path / "own.zip")[2]
    files = unpacked((tmp_path / "own.zip").read_bytes(), "")
    assert len(files) == 3 and all((yolo[0] / path).read_bytes() == files[path] for path in files)
    assert unpacked(metrics.audit(*yolo).truth_bytes("yolo"), "") == files
    errors = run(*given, tmp_path / "other.json")[2]
    assert "converted to COCO" in errors and "1 image that is not scored is left out" in errors
    assert json.loads((tmp_path / "other.json").read_bytes())["images"][0]["file_name"] == "a.jpg"


def test_a_project_without_its_files_says_so_and_converts(tmp_path):
    code, _, errors = run("audit", VERSION_1, "--corrected", tmp_path / "a", "--corrected-format", "original")
    assert code == 2 and "version 1" in errors and "convert" in errors
    code, _, errors = run("audit", VERSION_1, "--corrected", tmp_path / "a.json")
    assert (
        code == 0 and "version 1" in errors and json.loads((tmp_path / "a.json").read_bytes())["annotations"]
    )


def test_a_format_without_an_editor_is_converted():
    audit = metrics.audit(Upload("t.csv", b"image,label,x1,y1,x2,y2\na.jpg,cat,1,2,30,40\n"), found_on())
    with pytest.raises(metrics.InputError, match="only to the files of YOLO"):
        audit.truth_bytes()
    assert len(json.loads(audit.truth_bytes("coco"))["annotations"]) == 1
