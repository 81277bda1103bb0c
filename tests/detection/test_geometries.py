"""Masks, rotated boxes and keypoints: against pycocotools and Shapely in seeded scenes, and on bad input."""

import copy
import json

import numpy as np
import pytest
import shapely
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import metrics
from metrics.core.arrays import as_values
from metrics.detection.geometry.rle import AREA, CORNERS, HEIGHT, measure_rles, rle_of_image, runs_of
from metrics.detection.geometry.rotated import shared_area
from metrics.detection.geometry.shapes import turned
from tests.detection.shape_scenes import HIGH, SQUARE, WIDE, codes, document, rle, scene, scored, star, upload

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("geometry", "kind"), [("mask", "segm"), ("keypoints", "keypoints")])
def test_random_scenes_with_crowds_equal_pycocotools(seed, geometry, kind):
    truth, found = scene(seed, geometry, with_boxes=seed % 2)
    reference = COCO()
    reference.dataset = copy.deepcopy(truth)
    reference.createIndex()
    run = COCOeval(reference, reference.loadRes(copy.deepcopy(found)), kind)
    run.evaluate(), run.accumulate(), run.summarize()
    ours = np.nan_to_num(list(scored(truth, found, geometry=geometry).coco.values()), nan=-1)
    assert ours == pytest.approx(run.stats, abs=1e-9) and ours[0] > 0.02


@pytest.mark.parametrize("geometry", ["mask", "boundary", "keypoints"])
@pytest.mark.parametrize("floor", [0.05, 0.5, 0.9])
def test_a_floor_leaves_out_only_pairs_that_fall_short_of_it(geometry, floor):
    truth, found = scene(1, geometry.replace("boundary", "mask"), with_boxes=True)
    measure = scored(truth, found, geometry=geometry).matcher.geometry
    detections, objects = np.indices((len(found), len(truth["annotations"]))).reshape(2, -1)
    pairs = detections, objects, measure.dataset.objects.crowd[objects]
    whole, spared = measure.overlap(*pairs), measure.overlap_from(floor, *pairs)
    assert (whole >= floor).any() and (spared != whole).any()
    assert ((spared == whole) | ((spared == 0) & (whole < floor))).all()


def test_masks_of_random_pixels_are_measured_as_their_pixels_are():
    random = np.random.default_rng(0)
    images = [random.random(random.integers(1, 7, 2)) < random.random() for _ in range(500)]
    rles = list(map(rle_of_image, images))
    for pixels, each, facts in zip(images, rles, measure_rles(as_values(rles)), strict=True):
        y, x = np.nonzero(pixels)
        corners = [x.min(), y.min(), x.max() + 1, y.max() + 1] if len(x) else [0] * 4
        assert facts.tolist() == [*pixels.shape, len(x), *corners]
        assert runs_of(each).tolist() == plain_runs(each["counts"])


@pytest.mark.parametrize("depth", [70, 900, 50_000])
def test_a_mask_that_is_nested_too_deeply_is_refused(depth):
    found = json.dumps([{**WHERE, "segmentation": each, "score": 1} for each in ([SQUARE], "deep")])
    with pytest.raises(metrics.InputError, match="nested deeper"):
        scored(
            document([{**WHERE, "segmentation": [SQUARE]}]),
            found.replace('"deep"', "[" * depth + "]" * depth),
        )


@pytest.mark.parametrize("geometry", ["mask", "boundary"])
@pytest.mark.parametrize("spell", [float, str])
def test_masks_read_alike_with_their_numbers_as_floats_or_text(geometry, spell):
    def respelled(value):
        if isinstance(value, dict):
            return {key: respelled(each) for key, each in value.items()}
        return (
            list(map(respelled, value))
            if isinstance(value, list)
            else value
            if isinstance(value, str)
            else spell(value)
        )

    truth, found = scene(0, "mask", with_boxes=False)
    clean = scored(truth, found, geometry=geometry)
    for record in (*truth["annotations"], *found):
        record["segmentation"] = respelled(record["segmentation"])
    result = scored(truth, found, geometry=geometry)
    assert result.coco == pytest.approx(clean.coco, nan_ok=True)
    for row in range(len(truth["annotations"])):
        ours, theirs = (each.matcher.geometry.object_outline(row).rings for each in (result, clean))
        assert list(map(np.ndarray.tolist, ours)) == list(map(np.ndarray.tolist, theirs))


def plain_runs(text):
    """The format, one character at a time. None where it is misspelt."""
    runs, value, place = [], 0, 0
    for code in (byte - 48 for byte in text.encode()):
        if not 0 <= code < 64 or place > 5:
            return None
        value, place = value | (code & 31) << 5 * place, place + 1
        if code < 32:
            runs.append(value - (code >> 4 << 5 * place) + (runs[-2] if len(runs) > 2 else 0))
            value = place = 0
    return None if place else runs


def test_a_mutated_rle_is_sound_only_if_its_runs_fill_its_image():
    random, texts = np.random.default_rng(0), []
    for _ in range(3000):
        letters = list(rle(star(random, 5) / random.choice([1, 20]))["counts"])
        for _ in range(random.integers(0, 3)):
            at = int(random.integers(len(letters) + 1))
            letters[at : at + random.integers(0, 3)] = chr(random.integers(40, 130)) * random.choice(
                [0, 1, 1, 9]
            )
        texts.append("".join(letters))
    facts = measure_rles(as_values([{"size": [HIGH, WIDE], "counts": text} for text in texts]))
    written = as_values([json.dumps({"size": [HIGH, WIDE], "counts": text}).encode() for text in texts])
    assert (measure_rles(written) == facts).all()
    for text, own in zip(texts, facts, strict=True):
        if own[AREA]:
            x, y = np.nonzero(coco_mask.decode({"size": [HIGH, WIDE], "counts": text}).T)
            assert own[CORNERS].tolist() == [x.min(), y.min(), x.max() + 1, y.max() + 1]
    runs = list(map(plain_runs, texts))
    is_sound = [bool(each) and min(each) >= 0 and sum(each) == HIGH * WIDE for each in runs]
    assert (facts[:, HEIGHT] > 0).tolist() == is_sound and 500 < sum(is_sound) < 2500
    assert facts[is_sound, AREA].tolist() == [
        sum(r[1::2]) for r, ok in zip(runs, is_sound, strict=True) if ok
    ]


WHERE = {"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40]}


@pytest.mark.parametrize(
    ("mask", "said"),
    [
        ({"size": [HIGH, WIDE], "counts": "0000"}, "do not add up"),
        ({"size": [HIGH, WIDE], "counts": [HIGH * WIDE + 5, -5]}, "do not add up"),
        ({"size": [HIGH], "counts": None}, "do not add up"),
        ({"size": [10, 20], "counts": [100, 100]}, "20×10, and its image is 230×170"),
        ([[0, 0, 1e12, 0, 5, 5]], "polygon"),
        ([[0, 0, 9, 0, 5, 5, 3]], "polygon"),
        ([["a", 0, 9, 0, 5, 5]], "polygon"),
        ("text", "polygon"),
    ],
)
def test_a_bad_mask_is_named_by_its_record_and_can_be_skipped(mask, said):
    truth = document([{**WHERE, "segmentation": [SQUARE]}])
    found = [
        {**WHERE, "segmentation": each, "score": score} for each, score in ((rle(SQUARE), 0.5), (mask, 0.9))
    ]
    with pytest.raises(metrics.InputError, match=rf"found.json, record 2: .*{said}"):
        scored(truth, found, geometry="mask")
    skipped = scored(truth, found, geometry="mask", skip_invalid=True)
    assert skipped.at().map == 0.5 and "shapes_skipped" in codes(skipped)
    assert "other_geometry" in codes(scored(truth, found))


@pytest.mark.parametrize("geometry", ["mask", "rotated"])
def test_a_polygon_that_crosses_itself_gets_a_notice_with_its_record(geometry):
    bow = [10, 10, 50, 50, 50, 10, 10, 50]
    truth = document(
        [{**WHERE, "category_id": 2, "segmentation": [SQUARE]}, {**WHERE, "segmentation": [bow]}]
    )
    result = scored(truth, [{**WHERE, "poly": bow, "score": 1}], geometry=geometry)
    said = [notice.message for notice in result.notices if notice.code == "self_crossing"]
    assert "truth.json" in said[0] and "record 2" in said[0] and result.at(iou=0.99).counts.tp == 1


def test_keypoints_in_a_line_match_and_get_no_notice_of_a_flat_box():
    points = [20, 20, 2, 40, 20, 2]
    flat = {**WHERE, "bbox": [20, 20, 20, 0], "keypoints": points, "score": 1}
    files = document([{**WHERE, "keypoints": points}]), [flat]
    poses, boxes = (scored(*files, geometry=each) for each in ("keypoints", "box"))
    assert poses.at().counts.tp == 1 and "zero_area" not in codes(poses)
    assert boxes.at().counts.tp == 0 and "zero_area" in codes(boxes)


def test_keypoints_are_counted_and_need_as_many_sigmas():
    points = [20, 20, 2, 40, 40, 2, 30, 20, 2]
    truth, good = document([{**WHERE, "keypoints": points}]), {**WHERE, "keypoints": points, "score": 1}
    assert "sigmas_assumed" in codes(scored(truth, [good], geometry="keypoints"))
    with pytest.raises(metrics.InputError, match="record 2: It has 2 keypoints"):
        scored(truth, [good, {**good, "keypoints": points[:6]}], geometry="keypoints")
    with pytest.raises(metrics.InputError, match="3 keypoints, and the list of sigmas has 2"):
        scored(truth, [good], sigmas=[0.1, 0.1])
    with pytest.raises(metrics.InputError, match="has no masks"):
        scored(truth, [good], geometry="mask")
    errors = (
        scored(truth, [{**good, "keypoints": [23, 24, *points[2:]]}], sigmas=[0.1] * 3).at().keypoint_errors()
    )
    assert errors["distance"].tolist() == [5, 0, 0]
    assert errors["similarity"][0] == pytest.approx(np.exp(-25 / (8 * 0.01 * 0.53 * 1600)))


def test_the_shared_area_of_quadrilaterals_equals_shapely_s():
    random = np.random.default_rng(0)
    # Whole numbers give many shared edges and corners.
    quads = np.concatenate(
        [random.integers(0, 5, (2, 4000, 4, 2)), random.normal(1e4, 9, (2, 4000, 4, 2))], 1
    )
    polygons = shapely.polygons(quads)
    simple = shapely.is_valid(polygons).all(axis=0)
    wanted = shapely.area(shapely.intersection(*polygons[:, simple]))
    assert shared_area(*quads[:, simple]) == pytest.approx(wanted, abs=1e-8) and simple.sum() > 1000


def overlap_of(result):
    return result.matcher.measure(np.array([0]), np.array([0]))[0]


def test_dota_needs_more_than_the_threshold_and_ultralytics_takes_gaussians():
    truth = [{"boxes": [[0, 0, 40, 0, 40, 10, 0, 10]], "labels": [1]}]
    found = [{"boxes": [[10, 5, 20, 10, 0]], "labels": [1], "scores": [0.9]}]
    results = {
        name: metrics.evaluate(truth, found, protocol=name, angles="radians")
        for name in ("voc", "dota", "ultralytics")
    }
    assert [results[name].at(iou=0.5).counts.tp for name in ("voc", "dota")] == [1, 0]
    distance = 100 / (4 * 2000 / 12) + np.log(2000 / (2 * 800)) / 2
    assert overlap_of(results["ultralytics"]) == pytest.approx(1 - np.sqrt(1 - np.exp(-distance)), abs=1e-6)


class Tensor:
    """As torch's on a GPU: it becomes an array only after `cpu`."""

    def __init__(self, values):
        self.values = np.asarray(values)

    def __len__(self):
        return len(self.values)

    def __iter__(self):
        return map(Tensor, self.values)

    def cpu(self):
        return self.values


def test_arrays_bring_masks_keypoints_and_angles():
    pixels = np.zeros((2, 1, 30, 40))
    pixels[0, :, 5:25, 5:25], pixels[1, :, 5:25, 5:20] = 1, 0.8
    nothing = {"masks": np.zeros((0, 30, 40)), "labels": []}
    masks = metrics.evaluate(
        [nothing, {"masks": [rle_of_image(pixels[0, 0] > 0)], "labels": [1]}],
        [nothing, {"masks": Tensor(pixels[1:]), "labels": [1], "scores": [0.9]}],
    )
    assert (masks.geometry, overlap_of(masks)) == ("mask", 0.75)
    ring = masks.matcher.geometry.detection_outline(0).rings[0]
    assert shapely.Polygon(ring).equals(shapely.box(5, 5, 20, 25))

    entry = {"boxes": [[0, 0, 20, 20]], "labels": [1], "keypoints": Tensor([[[5, 5], [9, 9]]])}
    poses = metrics.evaluate([entry], [{**entry, "keypoints": [[[5, 5, 1], [900, 9, 1]]]}], sigmas=[0.1, 0.1])
    assert overlap_of(poses) == 0.5
    assert poses.matcher.geometry.detection_outline(0, against=0).distances.tolist() == [0, 891]

    corners = turned(np.array([[10.0, 20, 70, 30]]), np.array([0.5]))
    bars = metrics.evaluate(
        [{"boxes": corners, "labels": [1]}],
        [{"boxes": [[40, 25, 60, 10, 0.5]], "labels": [1]}],
        angles="radians",
    )
    assert (bars.geometry, overlap_of(bars)) == ("rotated", pytest.approx(1))
    with pytest.raises(metrics.InputError, match="“masks” has 2"):
        metrics.read_truth([{"boxes": [[0, 0, 9, 9]], "labels": [1], "masks": pixels}])


@pytest.mark.parametrize("sizes", [None, {"a": (100, 100)}])
@pytest.mark.parametrize(
    ("geometry", "truth", "found", "wanted"),
    [
        ("mask", ".1 .1 .9 .1 .9 .9 .5 .9 .1 .9", ".1 .1 .5 .1 .5 .9 .3 .9 .1 .9", 0.5),
        ("rotated", ".5 .1 .9 .5 .5 .9 .1 .5", ".5 .1 .7 .3 .3 .7 .1 .5", 0.5),
        ("keypoints", ".5 .5 .4 .4 .4 .4 2 .6 .6 2 0 0 0", ".5 .5 .4 .4 .4 .4 .9 .6 .6 .9 .1 .1 .9", 1),
    ],
)
def test_yolo_s_shapes_are_scored_with_or_without_the_image_sizes(sizes, geometry, truth, found, wanted):
    files = upload("a.txt", f"0 {truth}"), upload("a.txt", f"0 {found} .8")
    kind = "yolo-pose" if geometry == "keypoints" else None
    result = metrics.evaluate(*files, geometry=geometry, image_sizes=sizes, format=kind)
    assert overlap_of(result) == pytest.approx(wanted) and "other_protocol" in codes(result)
    assert not codes(result) & {"polygons_as_boxes", "rotated_boxes"}
    assert ("shapes_without_sizes" in codes(result)) == (sizes is None and geometry != "rotated")
