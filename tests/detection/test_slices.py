import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import metrics
from benchmarks.coverage import drawn, simulate
from metrics.core.fields import Field
from metrics.detection.comparison.reversals import vanishing_lead
from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.subsets.images import image_fields
from metrics.detection.subsets.scorers import METRICS, scorer_of
from metrics.detection.subsets.slices import recall_by_attribute
from metrics.detection.subsets.weak_spots import weak_spots
from tests.detection.scenes import A, B, Box, Scene, Z, random_scene, random_settings


def column(values):
    return np.fromiter(values, dtype=object)


def described(dataset, protocol=PROTOCOLS["coco"], **fields):
    return Evaluation(
        replace(dataset, image_fields={name: column(each) for name, each in fields.items()}), protocol
    )


def values_of(point):
    rates = {key: getattr(point.counts, key) for key in ("precision", "recall", "f1")}
    return {"map": point.map, "ap50_95": point.evaluation.averages["AP"], **rates}


@pytest.mark.parametrize("seed", range(24))
def test_a_slice_scores_as_if_the_files_held_it_alone(seed):
    settings, scene = random_settings(seed), random_scene(seed, images=9)
    protocol = settings.pop("protocol")
    sides = np.random.default_rng(seed).permutation(["left", "right", None] * 3)
    result = described(scene.dataset(), PROTOCOLS[protocol], side=sides)
    for row in result.at(**settings).slices("side").to_dict("records"):
        chosen = np.array([(side or "(none)") == row["value"] for side in sides])
        objects, found = (
            [box for box in side if chosen[box.image]] for side in (scene.objects, scene.detections)
        )
        expected = approx(
            values_of(replace(scene, objects=objects, detections=found).at(protocol, **settings)),
            abs=1e-12,
            nan_ok=True,
        )
        assert {key: row[key] for key in METRICS} == expected
        assert values_of(result.where(side=row["value"]).at(**settings)) == expected
        assert {
            key: scorer_of(result.at(**settings), key).within(chosen).whole[0] for key in METRICS
        } == expected


def test_kaist_s_slices_equal_pycocotools(shared_data):
    folder = shared_data / "slices-kaist-day-night"
    images = json.loads((folder / "ground_truth.json").read_text())["images"]
    for model, expected in json.loads((folder / "expected.json").read_text()).items():
        dataset = metrics.evaluate(folder / "ground_truth.json", folder / f"{model}.json").dataset
        result = described(
            dataset, **{key: [image[key] for image in images] for key in ("time_of_day", "scene")}
        )
        table = result.at().slices("time_of_day", "scene")
        assert len(table) == 5
        for row in table.itertuples():
            stats = expected[f"{row.field}={row.value}"]["stats"]
            assert (row.ap50_95, row.map) == approx((stats["AP"], stats["AP50"]), abs=1e-9)
            assert result.where({row.field: row.value}).coco == approx(stats, abs=1e-9)


def test_a_lead_that_vanishes_in_a_slice_is_named():
    truth = [Box(A, image=image) for image in range(60)]
    leader, rival = (
        described(Scene(truth, found, 60).dataset(), sky=["night"] * 20 + ["day"] * 40).at()
        for found in (truth, truth[:40])
    )
    assert vanishing_lead(leader, rival, "recall") == ("sky=night", 1, 1)


def test_values_of_one_field_add_and_fields_narrow():
    result = described(
        Scene([], [], 6).dataset(),
        sky="aabbcc",
        lane=[1, 2, 1, 2, 1, 2.0],
        tags=[["x", "y"], ["y"], [], None, ["x"], "x"],
    )
    assert result.where(sky=["a", "c"], lane=2).dataset.images == ("0001", "0005")
    assert result.where(tags="x").where(lane="..1").dataset.images == ("0000", "0004")
    assert result.where(tags=None).dataset.images == ("0002", "0003")
    for wrong, said in [
        ({"sea": "a"}, "sky, lane"),
        ({"sky": "d"}, "a, b, c"),
        ({"sky": "b", "tags": "x"}, "no images"),
    ]:
        with pytest.raises(metrics.InputError, match=said):
            result.where(wrong)


@pytest.mark.parametrize("scale", [1e-9, 0.01, 1, 1000, 1e18, 1e300])
@pytest.mark.parametrize("whole", [False, True])
def test_a_bin_s_name_selects_exactly_its_rows(scale, whole):
    numbers = np.random.default_rng(0).normal(0, 20, 200)
    field = Field.of("n", column([*((numbers.round() if whole else numbers) * scale).tolist(), None]))
    assert len(field.values) == 5 and field.values[-1] == "(none)"
    for value in field.values[:-1]:
        as_range = replace(field, values=()).having(value)
        assert 30 < as_range.sum() < 70 and (as_range == field.having(value)).all()


def test_fields_that_name_each_image_are_not_offered():
    result = described(
        random_scene(0, images=30).dataset(),
        url=map(str, "abcdefghijklmnopqrstuvwxyzABCD"),
        same=[1] * 30,
        cam=["007", "08"] * 15,
    )
    assert list(result.fields) == ["cam", "objects_per_image"] and result.fields["cam"] == ("007", "08")
    assert len(result.where(url="a").dataset.images) == 1


def test_recall_by_attribute():
    dataset = Scene([Box(A), Box(B), Box(Z), Box(Z, crowd=True)], [Box(A), Box(B)]).dataset()
    fields = {"occluded": column([False, True, True, True]), "id": column([1, 2, 2, 1])}
    point = Evaluation(replace(dataset, objects=replace(dataset.objects, fields=fields))).at()
    assert [(row["value"], row["objects"], row["recall"]) for row in recall_by_attribute(point)] == [
        ("false", 1, 1),
        ("true", 2, 0.5),
    ]


@pytest.fixture(scope="module")
def street():
    return drawn(simulate(np.random.default_rng(1), 400)[0], np.arange(400)).dataset


def metadata(seed, images=400):
    random = np.random.default_rng(seed)
    return {
        name: random.choice(list("abcdef"[:count]), images)
        for name, count in (("sky", 2), ("road", 3), ("cam", 6))
    }


def blinded(dataset, images):
    """Half the detections on these images get the wrong place."""
    found = dataset.predictions
    lost = images[found.image] & (np.random.default_rng(0).random(len(found)) < 0.5)
    return replace(dataset, predictions=replace(found, corners=found.corners + 1000 * lost[:, None]))


def test_shuffled_metadata_raises_an_alarm_in_at_most_one_trial_in_twenty(street):
    # The model has a real weakness, of which the shuffled fields know nothing.
    dataset = blinded(street, np.arange(400) < 60)
    spots = [described(dataset, **metadata(seed)).at().weak_spots() for seed in range(100)]
    assert sum(any({"sky", "road", "cam"} & set(dict(spot.where)) for spot in found) for found in spots) <= 5


@pytest.mark.parametrize("planted", [{"road": "b"}, {"sky": "a", "road": "c"}])
@pytest.mark.parametrize("metric", ["map", "recall"])
def test_a_planted_weak_spot_is_found_and_named_once(street, planted, metric):
    fields = metadata(0)
    chosen = image_fields(described(street, **fields).dataset).choose(tuple(planted.items()))
    healthy, weak = (described(each, **fields).at() for each in (street, blinded(street, chosen)))
    for spots in (weak.weak_spots(metric), weak_spots(weak, metric, baseline=healthy)):
        assert [dict(spot.where) for spot in spots] == [planted]
        assert spots[0].images == chosen.sum() and spots[0].shortfall > 0.3
    assert weak_spots(weak, metric, baseline=weak) == []


def test_a_slice_that_only_holds_the_harder_class_is_not_weak():
    labels = [int(image % 10 < (8 if image < 100 else 2)) for image in range(200)]
    truth = [Box(A, label=label, image=image) for image, label in enumerate(labels)]
    found = [box for box in truth if box.label == 0 or box.image // 10 % 5 == 0]
    point = described(
        Scene(truth, found, 200, ("easy", "hard")).dataset(), place=["yard"] * 100 + ["road"] * 100
    ).at()
    assert point.slices("place")["recall"].tolist() == approx([0.84, 0.36])
    assert point.weak_spots() == point.weak_spots("recall") == []
