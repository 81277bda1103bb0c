"""Whatever was chosen in reading and joining, a fix changes its own line and no other."""

import json

import numpy as np
import pytest

from metrics.options import Options
from metrics.project.loader import load
from metrics.tasks.detection.audit import Audit
from tests.laws.scenes import write
from tests.projects import reopened
from tests.writers.reviews import accepted, first_of, unpacked

NAMES = ["cat", "dog", "CAT"]
ROWS = [(at // 2 + 1, at % 2, 10 + 30 * at, 20 + 10 * at) for at in range(12)]
"""An image, a class, and the corner of a box of 40 by 40."""
TARGET, BAD = ROWS[9], (1, 0, float("nan"), 5)
CASES = {
    "copies in the truth": ([*ROWS, *ROWS], ROWS, {"truth_copies": "drop"}),
    "copies of detections": (ROWS, [*ROWS, *ROWS], {"copies": "drop"}),
    "spellings": ([(1, 2, 400, 400), *ROWS], ROWS, {"similar_classes": "merge"}),
    "a fix to a spelling": ([*ROWS[:9], (5, 2, *TARGET[2:]), *ROWS[10:]], ROWS, {"similar_classes": "merge"}),
    "a dropped class": ([(1, 2, 400, 400), *ROWS], ROWS, {"class_map": {"CAT": ""}}),
    "a merged class": ([(1, 2, 400, 400), *ROWS], ROWS, {"class_map": {"CAT": "cat"}}),
    "a renamed class": (ROWS, ROWS, {"class_map": {"cat": "feline"}}),
    "labelled images": (ROWS[4:], ROWS, {"score_images": "labelled"}),
    "detected images": (ROWS, ROWS[4:], {"score_images": "detected"}),
    "bad records": ([BAD, (5, *BAD[1:]), *ROWS], ROWS, {"skip_invalid": True}),
    "an offset": (ROWS, [(row[0] - 1, *row[1:]) for row in ROWS], {"image_offset": 1}),
    "a split": (ROWS, ROWS[4:], {"split": "val"}),
}


def by_image(rows, suffix, text, start="", end=""):
    return {
        f"{'train' if at < 3 else 'val'}/labels/{at}{suffix}": start.replace("?", str(at))
        + "".join(text(*row[1:]) for row in rows if row[0] == at)
        + end
        for at in range(1, 7)
    }


def yolo(rows, names):
    files = by_image(rows, ".txt", lambda k, x, y: f"{k} {(x + 20) / 500} {(y + 20) / 500} 0.08 0.08\n")
    return files | {"data.yaml": f"train: train/images\nval: val/images\nnames: {names}\n"}


def voc(rows, names):
    def text(k, x, y):
        box = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + 40}</xmax><ymax>{y + 40}</ymax>"
        return f"<object><name>{names[k]}</name><bndbox>{box}</bndbox></object>\n"

    start = "<annotation><filename>?.jpg</filename><size><width>500</width><height>500</height></size>\n"
    return by_image(rows, ".xml", text, start, "</annotation>\n")


def coco(rows, names):
    images = [{"id": at, "file_name": f"{at}.jpg", "width": 500, "height": 500} for at in range(1, 7)]
    classes = [{"id": at, "name": name} for at, name in enumerate(names)]
    records = ",\n".join(
        json.dumps({"id": at, "image_id": image, "category_id": k, "bbox": [x, y, 40, 40]})
        for at, (image, k, x, y) in enumerate([*rows, (6, 0, 450, 450)], 1)
    )
    head = json.dumps({"images": images, "categories": classes})[:-1]
    return {"truth.json": f'{head}, "annotations": [\n{records}\n]}}\n'}


def cvat(rows, names):
    def text(k, x, y):
        return f'<box label="{names[k]}" xtl="{x}" ytl="{y}" xbr="{x + 40}" ybr="{y + 40}"/>\n'

    start = '<image id="?" name="?.jpg" width="500" height="500">\n'
    images = "".join(by_image(rows, "", text, start, "</image>\n").values())
    return {"annotations.xml": f"<annotations><version>1.1</version>\n{images}</annotations>\n"}


@pytest.mark.parametrize("kind", ["spurious", "wrong_class"])
@pytest.mark.parametrize(
    ("case", "format"),
    [
        (case, format)
        for case in CASES
        for format in (yolo, voc, coco, cvat)
        if case != "a split" or format in (yolo, voc)
    ],
)
def test_the_diff_shows_the_fix_alone(case, format, kind, tmp_path):
    rows, found, options = CASES[case]
    names = NAMES[: max(row[1] for row in rows) + 1]
    files = format(rows, names)
    table = "image,label,x1,y1,x2,y2,score,width,height\n" + "".join(
        f"{image},{NAMES[k]},{x},{y},{x + 40},{y + 40},0.9{k},500,500\n" for image, k, x, y in found
    )
    options = Options().updated(({"split": "all"} if format in (yolo, voc) else {}) | options)
    work = load("detection", write(tmp_path / "t", files), [write(tmp_path, {"p.csv": table})], options)
    audit = Audit.of(work, Options())
    dataset = first_of(audit)
    row = int(np.abs(dataset.objects.corners[:, :2] - TARGET[2:]).sum(axis=1).argmin())
    new = int(dataset.classes[dataset.objects.label[row]] != "dog")
    label = options.class_map.get(NAMES[new], NAMES[new])
    audit = accepted(audit, kind, row, label=label if kind == "wrong_class" else None)

    fixed = [] if kind == "spurious" else [(TARGET[0], new, *TARGET[2:])]
    wanted = format([kept for each in rows for kept in (fixed if each[2:] == TARGET[2:] else [each])], names)
    saved = Audit.of(reopened(work.with_decisions(audit.decisions)), Options())
    for each in (audit, saved):
        written = unpacked(each.truth_bytes(), next(iter(files)))
        assert {path: without_ids(data.decode()) for path, data in written.items()} == {
            path: without_ids(text) for path, text in wanted.items()
        }


def without_ids(text):
    """The expected COCO file is numbered anew."""
    return [line.partition(",")[2] if line.startswith('{"id"') else line for line in text.splitlines()]
