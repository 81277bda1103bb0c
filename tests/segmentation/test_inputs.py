"""However masks are saved they score alike, and what would give a plausible wrong number is a question."""

import json

import numpy as np
import pytest
from PIL import Image

import metrics
from metrics.detection.geometry.rle import rle_of_image
from metrics.messages import InputError, NeedsChoice
from metrics.project.work import Work
from metrics.readers.files.sources import Upload
from metrics.readers.segmentation.cityscapes import CLASSES
from metrics.readers.segmentation.colours import read_classes
from tests.projects import empty, reopened
from tests.readers.scene import uploads, zipped
from tests.segmentation.scenes import (
    COLOURS,
    NAMES,
    encoded,
    files,
    label_maps,
    of_arrays,
    probability_maps,
    scored,
    write,
)

TRUTH, FOUND = label_maps()
MIOU = of_arrays(TRUTH, FOUND).miou
OBJECT, SHARES = probability_maps()
MARKED = (SHARES >= 0.5).astype(np.uint8)
DICE = of_arrays(OBJECT, MARKED).summary()["dice"]


def own_palettes(maps):
    """As an optimiser writes them: each file has its colours in another order."""
    orders = [np.roll(np.arange(5), at) for at in range(len(maps))]
    return {
        f"i{at}.png": encoded(np.argsort(order).astype(np.uint8)[each], palette=COLOURS[order])
        for at, (each, order) in enumerate(zip(maps, orders, strict=True))
    }


LABELS = {
    "grey": files,
    "palette": lambda maps: files(maps, palette=COLOURS),
    "16 bits": lambda maps: files(maps.astype(np.uint16)),
    "grey as RGB": lambda maps: files(np.stack([maps] * 3, -1)),
    "TIFF": lambda maps: files(maps.astype(np.int32), "i{}.TIF", "TIFF"),
    "GIF": lambda maps: files(maps, "i{}.gif", "GIF"),
    "floats": lambda maps: files(maps.astype(np.float32)[:, None], "i{}.npy", "npy"),
    "a score for each class": lambda maps: files(np.eye(5)[maps], "i{}_pred.npy", "npy"),
    "one array": lambda maps: {"all.npy": encoded(maps.astype(np.int64), "npy")},
    "suffixes": lambda maps: (
        files(maps, "city/i{}_gtFine_labelTrainIds.png") | files(maps + 7, "city/i{}_gtFine_labelIds.png")
    ),
    "beside photos": lambda maps: files(maps, "i{}_mask.png") | files(COLOURS[maps[::-1]], "i{}.jpg", "JPEG"),
    "beside results": lambda maps: files(maps, "mask_i{}.png") | {"results.json": '{"miou": 0.5}'},
}
COLOURED = {
    "RGB": lambda maps: files(COLOURS[maps]),
    "RGBA": lambda maps: files(np.insert(COLOURS, 3, 255, axis=1)[maps]),
    "own palettes": own_palettes,
    "palette": LABELS["palette"],
}
BINARY = {
    "0 and 1": files,
    "0 and 255": lambda maps: files(255 * maps),
    "one bit": lambda maps: files(maps > 0),
    "dark red": lambda maps: files(np.array([(0, 0, 0), (128, 0, 0)], np.uint8)[maps]),
    "white first": lambda maps: files(1 - maps, palette=[(255, 255, 255), (0, 0, 0)]),
    "alpha": lambda maps: files(np.array([(0, 0, 0, 0), (0, 0, 0, 255)], np.uint8)[maps]),
    "16 bits": lambda maps: files(65535 * maps.astype(np.uint16)),
    "booleans": lambda maps: files(maps > 0, "i{}.npy", "npy"),
}
LISTS = {
    "classes.txt": "\n".join(f"{name} {r} {g} {b}" for name, (r, g, b) in zip(NAMES, COLOURS, strict=True)),
    "label_colors.txt": "\r\n".join(
        f"{r} {g} {b}\t{name}" for name, (r, g, b) in zip(NAMES, COLOURS, strict=True)
    ),
    "class_dict.csv": "name,r,g,b\n"
    + "\n".join(f"{n}, {r}, {g}, {b}" for n, (r, g, b) in zip(NAMES, COLOURS, strict=True)),
    "labelmap.txt": "# label:color_rgb:parts:actions\n"
    + "\n".join(f"{n}:{r},{g},{b}::" for n, (r, g, b) in zip(NAMES, COLOURS, strict=True)),
    "labels.txt": "\n".join(f"{name} #{bytes(rgb).hex()}" for name, rgb in zip(NAMES, COLOURS, strict=True)),
}


@pytest.mark.parametrize("form", LABELS)
def test_every_form_of_a_label_map_scores_alike(tmp_path, form):
    assert scored(tmp_path / "a", LABELS[form](TRUTH), files(FOUND)).miou == MIOU
    assert scored(tmp_path / "b", files(TRUTH), LABELS[form](FOUND)).miou == MIOU


@pytest.mark.parametrize("truth", COLOURED)
@pytest.mark.parametrize("model", COLOURED)
def test_colours_that_agree_need_no_list(tmp_path, truth, model):
    assert scored(tmp_path, COLOURED[truth](TRUTH), COLOURED[model](FOUND)).miou == pytest.approx(MIOU)


@pytest.mark.parametrize("truth", BINARY)
@pytest.mark.parametrize("model", BINARY)
def test_every_form_of_a_binary_mask_scores_alike(tmp_path, truth, model):
    assert scored(tmp_path, BINARY[truth](OBJECT), BINARY[model](MARKED)).summary()["dice"] == DICE


@pytest.mark.parametrize("name", LISTS)
def test_colours_against_numbers_need_a_list_in_any_usual_layout(tmp_path, name):
    with pytest.raises(NeedsChoice, match="colour"):
        scored(tmp_path, files(COLOURS[TRUTH]), files(FOUND))
    model = scored(tmp_path, files(COLOURS[TRUTH]) | {name: LISTS[name]}, files(FOUND))
    assert (model.miou, [*model.data.classes]) == (MIOU, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "b,g,r,name\n0,0,0,sky\n3,2,1,road",
        '"name","r","g","b"\n"sky","0","0","0"\n"road","1","2","3"',
        "sep=;\nRemarks;Class;Red;Green;Blue;\nx;sky;0.0;0.0;0.0;\n;;;;;\ny;road;1.0;2.0;3.0;",
        "name,id,r,g,b\nroad,1,1,2,3\nsky,0,0,0,0",
    ],
)
def test_a_table_of_colours_is_read_by_its_headings(text):
    assert read_classes(Upload("a.csv", text.encode())) == read_classes(
        Upload("a.txt", b"sky 0 0 0\nroad 1 2 3")
    )


@pytest.mark.parametrize("text", ["name,r,g,b\nsky,0,0,0\nroad,1,,3", "a 0 0 0\nb 1 1 1\nc 1 2"])
def test_a_class_without_its_colour_is_named(text):
    with pytest.raises(InputError, match=r"a\.csv, (row|line) 3"):
        read_classes(Upload("a.csv", text.encode()))


@pytest.mark.parametrize("text", ["__ignore__\nsky\nroad", "name\nsky\nroad", "1,road\n0,sky"])
def test_a_list_s_names_are_not_shifted(text):
    assert read_classes(Upload("a.csv", text.encode())).names == {0: "sky", 1: "road"}


def test_arrays_come_whole_in_batches_by_name_and_as_scores():
    logits = np.moveaxis(np.eye(5)[FOUND] * 9 - 4, -1, 1)
    for truth, found in (
        (list(TRUTH), FOUND.tolist()),
        ([TRUTH[:4], TRUTH[4:]], (each for each in (logits[:2], logits[2:]))),
        (dict(zip("abcdef", TRUTH, strict=True)), dict(zip("fedcba", FOUND[::-1], strict=True))),
        (TRUTH[:, None], {"mine": FOUND}),
    ):
        assert of_arrays(truth, found).miou == MIOU
    assert of_arrays(OBJECT, np.stack([1 - SHARES, SHARES], 1)).summary()["dice"] == DICE


def blended(maps, method=Image.Resampling.BILINEAR):
    return np.array([Image.fromarray(each).resize((256, 192), method) for each in maps])


LARGE = [blended(each, Image.Resampling.NEAREST) for each in (TRUTH, FOUND)]
IDS = np.array([*CLASSES], dtype=np.uint8)
DOUBTS = {
    "one too high": (files(TRUTH), files(FOUND + 1), MIOU, 0),
    "one too low": (files(TRUTH + 1), files(FOUND), MIOU, 0),
    "another order": (files(TRUTH), files(np.array([0, 3, 2, 1, 4], np.uint8)[FOUND]), MIOU, 0),
    "spread greys": (files(TRUTH), files(FOUND * 60), MIOU, 0),
    "true Cityscapes ids": (files(IDS[TRUTH]), files(FOUND), MIOU, 0),
    "predicted Cityscapes ids": (files(TRUTH), files(IDS[FOUND]), MIOU, 0),
    "another size": (files(LARGE[0]), files(FOUND), MIOU, 0),
    "255 among greys": (
        *(files(np.array([0, 64, 128, 192, 255], np.uint8)[each]) for each in (TRUTH, FOUND)),
        MIOU,
        0,
    ),
    "blended classes": (files(LARGE[0]), files(blended(FOUND)), MIOU, 0.03),
    "a blended truth": (files(blended(TRUTH)), files(LARGE[1]), MIOU, 0.03),
    "JPEG colours": (
        files(LARGE[0], palette=COLOURS),
        files(COLOURS[LARGE[1]], "i{}.jpg", "JPEG"),
        MIOU,
        0.02,
    ),
    "a JPEG truth": (files(255 * OBJECT, "i{}.jpg", "JPEG"), files(MARKED), DICE, 0.002),
    "a JPEG prediction": (files(OBJECT), files(255 * MARKED, "i{}.jpg", "JPEG"), DICE, 0.002),
    "a blended binary truth": (files(blended(255 * OBJECT)), files(blended(MARKED, 0)), DICE, 0.01),
    "a truth of 1 here and 255 there": (files(255 * OBJECT) | files(OBJECT[:1]), files(MARKED), DICE, 0),
    "a model of 1 here and 255 there": (files(OBJECT), files(MARKED) | files(255 * MARKED[:1]), DICE, 0),
    "inverted": (files(255 * OBJECT), files(255 - 255 * MARKED), DICE, 0),
    "the only object under another number": (files(OBJECT), files(2 * MARKED), DICE, 0),
    "logits": (files(OBJECT), files(np.log(SHARES / (1 - SHARES)), "i{}.npy", "npy"), DICE, 0),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_is_a_question_whose_first_repair_gives_the_right_number(tmp_path, doubt):
    truth, model, expected, tolerance = DOUBTS[doubt]
    with pytest.raises(NeedsChoice) as asked:
        scored(tmp_path, truth, model)
    repaired = scored(tmp_path, truth, model, **asked.value.repairs[0].changes)
    assert repaired.summary()["dice" if expected == DICE else "miou"] == pytest.approx(
        expected, abs=tolerance + 1e-12
    )


def test_a_missing_mask_is_named_and_counts_as_its_user_says(tmp_path):
    sides = tmp_path, files(TRUTH), files(FOUND[:5])
    with pytest.raises(NeedsChoice, match="no mask for 1 image: i5"):
        scored(*sides)
    assert scored(*sides, score_images="detected").miou == of_arrays(TRUTH[:5], FOUND[:5]).miou
    blank = np.concatenate([FOUND[:5], np.full_like(FOUND[:1], 255)])
    assert scored(*sides, score_images="all").miou == of_arrays(TRUTH, blank).miou


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("i5.png", b"no picture", "cannot be read"),
        ("i5.png", encoded(FOUND[5])[:-60], "cannot be read"),
        ("i5.npy", encoded(np.array([[{}]]), "npy"), "pickled"),
        ("i5.npy", encoded(np.zeros((48, 64)), "npy")[:-9], "cut short"),
        ("i5.npy", encoded(np.full((48, 64), np.nan), "npy"), "NaN"),
        ("i5.png", encoded(np.zeros((15000, 14000), bool)), "200 megapixels"),
    ],
    ids=["text", "cut short", "pickle", "short array", "NaN", "too large"],
)
def test_an_unusable_mask_is_named(tmp_path, name, content, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        scored(tmp_path, files(TRUTH), files(FOUND[:5]) | {name: content})


def instances(maps, **more):
    return [
        {"image_id": at, "category_id": label, "segmentation": rle_of_image(each == label), **more}
        for at, each in enumerate(maps)
        for label in range(1, 5)
        if (each == label).any()
    ]


def test_instances_stand_on_either_side(tmp_path):
    images = [{"id": at, "file_name": f"i{at}.jpg", "width": 64, "height": 48} for at in range(6)]
    categories = [{"id": at, "name": name} for at, name in enumerate(NAMES) if at]
    truth = {
        "a.json": json.dumps({"images": images, "categories": categories, "annotations": instances(TRUTH)})
    }
    model = {"b.json": json.dumps(instances(FOUND, score=0.9))}
    assert scored(tmp_path / "a", truth, files(FOUND)).miou == MIOU
    assert scored(tmp_path / "b", truth, model).miou == MIOU
    assert scored(tmp_path / "c", files(TRUTH, "{:04}.png"), model).miou == MIOU


def test_polygons_are_painted_from_the_lowest_score_and_follow_the_threshold(tmp_path):
    truth = np.repeat([[0, 1, 1, 2, 2, 2, 0, 0]], 4, axis=0).astype(np.uint8)
    lines = "1 .375 0 .75 0 .75 1 .375 1 .9\n0 .125 0 .625 0 .625 1 .125 1 .4\n"
    sides = tmp_path, files([truth, 0 * truth]), {"i0.txt": lines}
    assert scored(*sides, threshold=0.3).miou == 1
    assert scored(*sides).per_class["recall"].tolist() == [1, 0, 1]
    swapped = scored(tmp_path / "b", {"i0.txt": lines.replace(" .9", "").replace(" .4", "")}, sides[1])
    assert (swapped.data.images, swapped.per_class["pixels"].tolist()) == (("i0", "i1"), [44, 16, 4])


@pytest.mark.parametrize(("axis", "top"), [(-1, 1), (1, 1), (1, 255), (-1, 1.0)])
def test_a_mask_in_three_equal_channels_is_no_score_for_each_class(axis, top):
    truth, model = (np.stack([top * each] * 3, axis) for each in (OBJECT, MARKED))
    assert of_arrays(truth, model).summary()["dice"] == DICE


def test_a_mask_for_each_class_must_cover_each_pixel_once():
    planes = np.moveaxis(np.eye(5, dtype=int)[FOUND], -1, 1)
    assert of_arrays(TRUTH, planes).miou == MIOU
    with pytest.raises(InputError, match="in none of them"):
        of_arrays(TRUTH, planes[:, 1:])


def test_yolo_ids_join_as_they_are_where_the_truth_lacks_class_0(tmp_path):
    left, right = "{} 0 0 .4 0 .4 1 0 1{}\n", "{} .6 0 1 0 1 1 .6 1{}\n"
    truth, model = ({"i0.txt": left.format(1, score) + right.format(2, score)} for score in ("", " .9"))
    assert scored(tmp_path / "a", truth, model).miou == 1
    for id, dice in ((2, 1), (1, 0)):
        lone = scored(tmp_path / str(id), {"i0.txt": left.format(2, "")}, {"i0.txt": left.format(id, " .9")})
        assert lone.summary()["dice"] == dice


def test_names_start_at_1_where_0_is_unlabelled():
    truth = TRUTH + 1
    truth[:, :6] = 0
    with pytest.raises(NeedsChoice) as asked:
        of_arrays(truth, FOUND)
    names = [*"abcdef"]
    found = of_arrays(truth, FOUND, class_names=names, **asked.value.repairs[1].changes)
    assert found.per_class.equals(of_arrays(TRUTH[:, 6:], FOUND[:, 6:], class_names=names).per_class)


@pytest.mark.parametrize("value", ["0", "#e0e0c0"])
def test_an_unlabelled_value_that_counts_as_a_class_gets_a_notice(tmp_path, value):
    truth, model = (TRUTH + 1, FOUND + 1) if value == "0" else (COLOURS[TRUTH], COLOURS[FOUND])
    truth[:, :6] = 0 if value == "0" else (224, 224, 192)
    sides = tmp_path, files(truth), files(model)
    assert f"no model predicts its value {value}." in str(*scored(*sides).data.notices)
    repaired = scored(*sides, truth_value_map={value: None})
    assert not repaired.data.notices
    assert repaired.miou == pytest.approx(of_arrays(TRUTH[:, 6:], FOUND[:, 6:]).miou)


def test_a_project_keeps_masks_of_one_name_and_size_apart_and_leaves_photos_out(tmp_path):
    sides = (files(each, "i{}.npy", "npy") for each in (TRUTH, FOUND))
    truth, model = (write(tmp_path / name, each) for name, each in zip("ab", sides, strict=True))
    write(truth, files(COLOURS[TRUTH], "images/i{}.jpg", "JPEG"))
    result = metrics.evaluate_segmentation(truth, model)
    for photos in (False, True):
        joined = reopened(result.work, photos).joined("segmentation")
        assert bool(joined.photo("i3")) == photos
        assert np.array_equal(joined.pixels("b", "i3")[:2], [TRUTH[3], FOUND[3]])


def test_dropped_folders_and_zips_are_told_apart():
    folders = (
        files(TRUTH, "set/gt/i{}.png")
        | files(FOUND, "set/unet/i{}.png")
        | {"set/classes.txt": "\n".join(NAMES)}
    )
    draft = empty("segmentation").take(uploads(folders), "truth")
    draft = draft.take([zipped(files(TRUTH), "a.zip"), zipped(files(FOUND), "b.zip")], "model")
    result = reopened(Work({"segmentation": draft})).joined("segmentation").result()
    assert (result.values(), [*result.data.classes]) == ({"unet": MIOU, "a": 1, "b": MIOU}, NAMES)


@pytest.mark.parametrize("own", ["i{}.png", "i{}_pred.png", "i{}_mask.png"])
@pytest.mark.parametrize("copy", ["i{}_gt.png", "gt_i{}.png", "i{}_gtFine_labelIds.png"])
def test_a_copy_of_the_truth_among_a_model_s_masks_is_not_scored(tmp_path, own, copy):
    assert scored(tmp_path, files(TRUTH), files(FOUND, own) | files(TRUTH, copy)).miou == MIOU


def test_a_plain_name_is_no_photo_where_it_holds_a_mask(tmp_path):
    with pytest.raises(InputError, match="masks of one image"):
        scored(tmp_path, files(TRUTH), files(FOUND) | files(TRUTH, "i{}_mask.png"))
