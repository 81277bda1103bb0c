"""For each reading option, small files whose score depends on it. A new option needs a scene here."""

import io
import json
import shlex
from typing import NamedTuple

import numpy as np
import openpyxl
from PIL import Image

import metrics
from metrics.messages import as_flag_text, keyword
from metrics.options import option_named
from tests import commands
from tests.projects import empty
from tests.readers import scene
from tests.readers.scene import CLASSES, DETECTIONS, IMAGES, MODELS, OBJECTS, TRUTHS, as_csv, upload
from tests.segmentation import scenes as masks

COMMANDS = {
    "detection": "evaluate",
    "classification": "classify",
    "retrieval": "rank",
    "segmentation": "segment",
}
MEASURES = {"detection": "map", "classification": "roc_auc", "retrieval": "map", "segmentation": "miou"}


class Scene(NamedTuple):
    task: str
    truth: dict | None
    model: dict
    options: dict
    """The first is the one that the scene is about. A dictionary for a file's option is its files."""

    def without_first(self):
        return self._replace(options=dict(list(self.options.items())[1:]))

    def written(self, folder):
        """The truth, the model and the options, with paths in the place of files."""
        options = {
            name: write(folder / name, value) if is_file(name) else value
            for name, value in self.options.items()
        }
        return (
            self.truth and write(folder / "truth", self.truth),
            write(folder / "model", self.model),
            options,
        )


def is_file(option):
    return option_named(option).kind.holds is not None


def write(folder, files):
    """A lone file's path, or else the folder's."""
    for each in scene.uploads(files):
        (folder / each.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / each.name).write_bytes(each.data)
    return folder / next(iter(files)) if len(files) == 1 else folder


def workbook(**sheets):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(packed)
    return {"book.xlsx": packed.getvalue()}


def photo():
    packed = io.BytesIO()
    Image.new("RGB", (scene.WIDTH, scene.HEIGHT)).save(packed, "JPEG")
    return packed.getvalue()


def boxes(rows, header="image,label,x1,y1,x2,y2,score"):
    return {"boxes.csv": as_csv(header.split(",")[: len(rows[0])], rows)}


def results(rows, **more):
    return {"results.json": [each | more for each in scene.annotations(rows)]}


def moved(rows, change):
    return [(*row[:2], *change(row[2:6]), *row[6:]) for row in rows]


def on_grid(box):
    return [value * 1000 / side for value, side in zip(box, (scene.WIDTH, scene.HEIGHT) * 2, strict=True)]


def _detection_scenes():
    coco, table = TRUTHS["coco"], MODELS["table"]
    labels, found = (
        {k: v for k, v in side["yolo"].items() if k.endswith(".txt")} for side in (TRUTHS, MODELS)
    )
    head, renamed = (
        ["image", "label", "x1", "y1", "x2", "y2", "score"],
        dict(zip(CLASSES, "猫门狗", strict=True)),
    )
    chinese = [
        boxes([(r[0], renamed[r[1]], *r[2:]) for r in rows])["boxes.csv"] for rows in (OBJECTS, DETECTIONS)
    ]
    shifted = [each | {"category_id": each["category_id"] - 1} for each in scene.annotations(DETECTIONS)]
    backwards = [each | {"category_id": 3 - each["category_id"]} for each in scene.annotations(DETECTIONS)]
    roles = {"image": "p", "label": "k", "x1": "a", "y1": "b", "x2": "c", "y2": "d"}
    by_stem = json.loads(json.dumps(coco["coco.json"]))
    for image in by_stem["images"]:
        image["file_name"] = f"{4 - image['id']}.jpg"
    turned = [{"image_id": 1, "category_id": 1, "bbox": [10, 20, 100, 70], "angle": 2, "score": 0.9}]
    names = {"data.yaml": f"names: {json.dumps(CLASSES)}\n"}
    splits = {f"labels/{'val' if k == 'c.txt' else 'train'}/{k}": v for k, v in labels.items()} | names
    sizes = {"sizes.csv": as_csv(["image", "width", "height"], [(name, 400, 200) for name in IMAGES])}
    last = scene.lines(DETECTIONS, lambda label, *rest: [label, *rest])
    return {
        "format": (coco, TRUTHS["voc"] | MODELS["labelme"] | table, {"format": "voc"}),
        "truth_format": (TRUTHS["voc"] | scene.labelme(OBJECTS[:3]), table, {"truth_format": "voc"}),
        "encoding": (
            {"t.csv": chinese[0]},
            {"p.csv": chinese[1].encode("big5hkscs", "replace")},
            {"encoding": "big5hkscs"},
        ),
        "sheet": (coco, workbook(a=[head, *DETECTIONS[:2]], b=[head, *DETECTIONS]), {"sheet": "b"}),
        "truth_sheet": (
            workbook(a=[head[:6], *OBJECTS[:2]], b=[head[:6], *OBJECTS]),
            table,
            {"truth_sheet": "b"},
        ),
        "join_by": (
            {"t.json": by_stem},
            {"p.json": [each | {"image_id": 4 - each["image_id"]} for each in scene.annotations(DETECTIONS)]},
            {"join_by": "name"},
        ),
        "box_format": (coco, boxes(moved(DETECTIONS, scene.xywh)), {"box_format": "xywh"}),
        "truth_box_format": (boxes(moved(OBJECTS, scene.xywh)), table, {"truth_box_format": "xywh"}),
        "angles": (coco, {"p.json": turned}, {"angles": "degrees"}),
        "truth_angles": (
            {"t.json": coco["coco.json"] | {"annotations": [turned[0] | {"score": None}]}},
            table,
            {"truth_angles": "degrees"},
        ),
        "score_column": (coco, last, {"score_column": "second", "skip_invalid": True, "box_format": "xywh"}),
        "class_names": (TRUTHS["voc"], found, {"class_names": names}),
        "truth_class_names": (labels, MODELS["labelme"], {"truth_class_names": names}),
        "class_offset": (coco, {"p.json": shifted}, {"class_offset": 1}),
        "class_order": (coco, {"p.json": backwards}, {"class_order": "dog,fire door,cat"}),
        "class_map": (coco, table, {"class_map": {"cat": "dog", "fire door": None}}),
        "columns": (coco, boxes(DETECTIONS, "p,k,a,b,c,d,e"), {"columns": roles | {"score": "e"}}),
        "truth_columns": (boxes(OBJECTS, "p,k,a,b,c,d"), table, {"truth_columns": roles}),
        "split": (splits, found, {"split": "val"}),
        "images": (labels | names, table, {"images": {f"{name}.jpg": photo() for name in IMAGES}}),
        "image_sizes": (labels | names, table, {"image_sizes": sizes}),
        "metadata": (coco, table, {"metadata": {"m.csv": "image,light\na.1,day\nb,day\nc,night\n"}}),
        "image_offset": (
            coco,
            {"p.json": [each | {"image_id": each["image_id"] - 1} for each in scene.annotations(DETECTIONS)]},
            {"image_offset": 1},
        ),
        "box_scale": (coco, boxes(moved(DETECTIONS, on_grid)), {"box_scale": "1000"}),
        "truth_box_scale": (
            boxes(moved(OBJECTS, on_grid)),
            found | names,
            {"truth_box_scale": "1000"},
        ),
        "copies": (coco, boxes(DETECTIONS * 2), {"copies": "drop"}),
        "truth_copies": (boxes(OBJECTS * 2), table, {"truth_copies": "drop"}),
        "crowds": (
            boxes([(*row, 1) for row in OBJECTS], "image,label,x1,y1,x2,y2,iscrowd"),
            table,
            {"crowds": "objects"},
        ),
        "similar_classes": (
            boxes([("a.1", "CAT", *OBJECTS[0][2:]), *OBJECTS[1:]]),
            table,
            {"similar_classes": "merge"},
        ),
        "score_images": (
            labels | names,
            found | {f"new{at}.txt": found["b.txt"] for at in range(9)},
            {"score_images": "labelled"},
        ),
        "skip_invalid": (coco, boxes([*DETECTIONS, ("b", "cat", "?", 1, 2, 3, 0.5)]), {"skip_invalid": True}),
    }


def _classification_scenes():
    rows = [(0, 0.1, 0.8), (0, 0.6, 0.3), (1, 0.4, 0.2), (1, 0.9, 0.7)]
    named = [("甲乙"[row[0]], row[1]) for row in rows]
    answers = [(f"LABEL_{int(row[1] > 0.5)}", max(row[1], 1 - row[1]), row[0]) for row in rows]
    return {
        "format": (
            {"t.csv": as_csv(["label", "score", "truth"], answers)},
            {"format": "table", "score": ["score"]},
        ),
        "encoding": (
            {"t.csv": as_csv(["label", "score"], named).encode("big5")},
            {"encoding": "big5", "positive": "乙"},
        ),
        "sheet": (
            workbook(a=[("label", "x", "y"), *rows], b=[("label", "score"), *(r[::2] for r in rows)]),
            {"sheet": "b"},
        ),
        "label": ({"t.csv": as_csv(["ill", "score"], [row[:2] for row in rows])}, {"label": "ill"}),
        "score": ({"t.csv": as_csv(["label", "score", "other"], rows)}, {"score": ["other"]}),
        "similar_classes": (
            {"t.csv": "label,predicted\ncat,cat\nCAT,cat\ncat,dog\ndog,dog\nfox,fox"},
            {"similar_classes": "merge"},
        ),
        "true_labels": (
            {"p.csv": as_csv(["id", "score"], [(at, row[1]) for at, row in enumerate(rows)][::-1])},
            {
                "true_labels": {
                    "t.csv": as_csv(["id", "label"], [(at, row[0]) for at, row in enumerate(rows)])
                }
            },
        ),
        "pair_by": (
            {"p.csv": as_csv(["", "score"], [(at, row[1]) for at, row in enumerate(rows)])},
            {
                "true_labels": {
                    "t.csv": as_csv(["id", "label"], [(at, row[0]) for at, row in enumerate(rows)][::-1])
                },
                "pair_by": "id",
            },
        ),
        "label_separator": (
            {"t.csv": "label,predicted\ncat|dog,cat|dog\ncat|fox,cat|dog\ncat|owl,cat|owl"},
            {"label_separator": "bar"},
        ),
        "positive": ({"t.csv": as_csv(["label", "score"], named)}, {"positive": "甲"}),
    }


def _retrieval_scenes():
    judged, ranked = (
        [("q", "a", 1), ("q", "b", 0), ("q", "c", 2)],
        [("q", "a", 0.2), ("q", "b", 0.9), ("q", "c", 0.5)],
    )
    grades, scores = ("query", "document", "relevance"), ("query", "document", "score")
    qrels, run = {"q.csv": as_csv(grades, judged)}, {"r.csv": as_csv(scores, ranked)}

    def both(*ids):
        return {"q.csv": as_csv([*ids, "relevance"], judged)}, {"r.csv": as_csv([*ids, "score"], ranked)}

    return {
        "format": (qrels, run, {"format": "table"}),
        "qrels_format": (qrels, run, {"qrels_format": "table"}),
        "encoding": (qrels, {"r.csv": run["r.csv"].encode("utf-16-le")}, {"encoding": "utf-16-le"}),
        "sheet": (qrels, workbook(a=[scores, *ranked[:1]], b=[scores, *ranked]), {"sheet": "b"}),
        "qrels_sheet": (workbook(a=[grades, *judged[:1]], b=[grades, *judged]), run, {"qrels_sheet": "b"}),
        "order_by": (
            qrels,
            {"r.txt": "q Q0 a 1 0.2 x\nq Q0 c 2 0.5 x\nq Q0 b 3 0.9 x"},
            {"order_by": "rank"},
        ),
        "query": (*both("asked", "document"), {"query": "asked"}),
        "document": (*both("query", "given"), {"document": "given"}),
        "relevance": ({"q.csv": as_csv(["query", "document", "stars"], judged)}, run, {"relevance": "stars"}),
        "score": (
            qrels,
            {"r.csv": as_csv([*scores, "other"], [(*r, -r[2]) for r in ranked])},
            {"score": ["other"]},
        ),
    }


def _segmentation_scenes():
    labels, found = masks.label_maps(images=3)
    truth, model = masks.files(labels), masks.files(found)
    ids, order = np.array([7, 8, 11, 12, 13], np.uint8), np.array([0, 2, 1, 3, 4], np.uint8)
    names, swap = {"classes.txt": "\n".join(masks.NAMES)}, {"1": "2", "2": "1"}
    polygon = {"i0.txt": "0 .1 .1 .9 .1 .5 .9\n"}
    return {
        "format": (truth, model | polygon, {"format": "masks"}),
        "truth_format": (truth | polygon, model, {"truth_format": "masks"}),
        "encoding": (
            truth | {"classes.txt": "a\nb\nc\nd\nкот".encode("cp1251")},
            model,
            {"encoding": "cp1250"},
        ),
        "class_names": (truth, model, {"class_names": names}),
        "truth_class_names": (truth, model, {"truth_class_names": names}),
        "class_offset": (truth, masks.files(found + 1), {"class_offset": -1}),
        "score_images": (truth, masks.files(found[:2]), {"score_images": "all"}),
        "metadata": (truth, model, {"metadata": {"m.csv": "image,light\ni0,day\ni1,night\n"}}),
        "ignore": (truth, model, {"ignore": 4}),
        "valid": (truth, model, {"valid": masks.files(labels > 0)}),
        "mask_values": (truth, masks.files(ids[found]), {"mask_values": "cityscapes-ids"}),
        "truth_mask_values": (masks.files(ids[labels]), model, {"truth_mask_values": "cityscapes-ids"}),
        "value_map": (truth, masks.files(order[found]), {"value_map": swap}),
        "truth_value_map": (masks.files(order[labels]), model, {"truth_value_map": swap}),
        "resize": (truth, masks.files(found[:, ::2, ::2]), {"resize": True}),
    }


SCENES = {
    **{("segmentation", name): Scene("segmentation", *each) for name, each in _segmentation_scenes().items()},
    **{("detection", name): Scene("detection", *each) for name, each in _detection_scenes().items()},
    **{
        ("classification", name): Scene("classification", None, *each)
        for name, each in _classification_scenes().items()
    },
    **{("retrieval", name): Scene("retrieval", *each) for name, each in _retrieval_scenes().items()},
}


def keywords(options):
    return {keyword(name): value for name, value in options.items()}


def flags(options):
    return shlex.split(" ".join(as_flag_text(name, value) for name, value in options.items()))


def in_python(task, truth, model=None, **options):
    """Through the task's own entry point."""
    if task == "classification":
        return metrics.evaluate_classifiers(truth or model, **options)
    if task == "segmentation":
        return metrics.evaluate_segmentation(truth, model or (), **options)
    if task == "retrieval":
        return metrics.evaluate_runs(truth, model or (), **options)
    return metrics.evaluate(truth, model, **options)


def numbers_of(task, result):
    """Every number of the first model, as `to_flat_dict` names them, with what slices there are."""
    if task == "segmentation":
        return result.to_flat_dict() | {"fields": sorted(result.data.fields.names)}
    if task != "detection":
        return result.to_flat_dict()
    result = next(iter(result.values())) if isinstance(result, dict) else result
    return result.at().to_flat_dict() | {"fields": sorted(result.fields)}


def by_command(task, *arguments):
    return commands.run(COMMANDS[task], *filter(None, arguments), "--json")


def dropped(case):
    """The draft that a page has once the scene's files are dropped and its options set."""
    draft = empty(case.task)
    for role, files in (("truth", case.truth), ("model", case.model)):
        # Files in one folder are one input, as they are for a command.
        prefix = f"{role}/" * (len(files or ()) > 1)
        draft = (
            draft.take([upload(prefix + name, each) for name, each in files.items()], role)
            if files
            else draft
        )
    return with_options(draft, case.options)


def with_options(draft, options):
    changes = {}
    for name, value in options.items():
        if option_named(name).is_input:
            draft = draft.take(scene.uploads(value), name)
        else:
            changes[name] = scene.uploads(value)[0] if is_file(name) else value
    for name in [name for name in changes if option_named(name).whose == "both sides"]:
        draft = draft.changed(draft.with_role("truth"), {name: changes[name]})
    return draft.changed(draft.with_role("model"), changes)
