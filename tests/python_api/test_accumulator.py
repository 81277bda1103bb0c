"""Batches score as they would all at once, whatever the model does."""

import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest

import metrics


def images(seed, count=24, *, ids=True):
    random, targets, outputs = np.random.default_rng(seed), [], []
    for at in range(count):
        corner = random.uniform(0, 60, (size := random.integers(0, 6), 2))
        boxes = np.hstack([corner, corner + random.uniform(15, 35, (size, 2))])
        labels = random.integers(1, 4, size)
        targets.append({"boxes": boxes, "labels": labels, **({"image_id": count - at} if ids else {})})
        found = np.repeat(boxes, 2, axis=0) + random.normal(0, 1.5, (2 * size, 4))
        scores = random.random(2 * size).round(1).astype(np.float32)
        outputs.append({"boxes": found, "labels": np.repeat(labels, 2), "scores": scores})
    return targets, outputs


def accumulated(targets, outputs, size=5, **options):
    seen = metrics.Accumulator(**options)
    for start in range(0, len(targets), size):
        seen.update(targets[start : start + size], outputs[start : start + size])
    return seen


def assert_same(first, second):
    np.testing.assert_equal(first.at(confidence=0.7).to_dict(), second.at(confidence=0.7).to_dict())


def codes(result):
    return {notice.code for notice in result.notices}


def with_shapes(entries):
    rows, columns = np.mgrid[:100, :100]
    return [
        entry
        | {
            "masks": [
                (columns >= a) & (columns < c) & (rows >= b) & (rows < d) for a, b, c, d in entry["boxes"]
            ],
            "keypoints": entry["boxes"].reshape(-1, 2, 2),
        }
        for entry in entries
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("protocol", ["coco", "voc", "ultralytics"])
def test_batches_equal_evaluate(seed, protocol):
    sides = images(seed, ids=seed % 2)
    assert_same(
        accumulated(*sides, seed + 1, protocol=protocol).compute(),
        metrics.evaluate(*sides, protocol=protocol),
    )


@pytest.mark.parametrize("geometry", ["mask", "boundary", "keypoints", "rotated"])
def test_every_geometry_equals_evaluate(geometry):
    sides, options = [with_shapes(side) for side in images(1, 8)], {"geometry": geometry}
    if geometry == "keypoints":
        options["sigmas"] = [0.1, 0.1]
    if geometry == "rotated":
        corners = [0, 1, 2, 1, 2, 3, 0, 3]
        sides = [[each | {"boxes": each["boxes"][:, corners]} for each in side] for side in images(1, 8)]
    result = accumulated(*sides, 3, **options).compute()
    assert result.geometry == geometry and result.at().map > 0.3
    assert_same(result, metrics.evaluate(*sides, **options))


def test_ranks_gather_and_a_padded_image_counts_once():
    targets, outputs = images(2, 11)
    padded = [side + side[:1] for side in (targets, outputs)]
    first, second = (
        pickle.loads(pickle.dumps(accumulated(*(side[rank::2] for side in padded)))) for rank in (0, 1)
    )
    assert_same(first.merge(second).compute(), metrics.evaluate(targets, outputs))
    with pytest.raises(ValueError, match="protocol"):
        first.merge(metrics.Accumulator(protocol="voc"))


def test_ids_that_start_again_in_each_batch_lose_no_image():
    targets, outputs = images(3)
    result = accumulated([each | {"image_id": at % 5} for at, each in enumerate(targets)], outputs).compute()
    assert len(result.dataset.images) == 24 and "image_ids_reused" in codes(result)


def test_it_copies_and_keeps_nothing_alive():
    targets, outputs = images(4)
    expected, seen = metrics.evaluate(*images(4)), accumulated(targets, outputs)
    arrays = [each for entry in targets + outputs for each in entry.values() if isinstance(each, np.ndarray)]
    references = [weakref.ref(each) for each in arrays]
    for array in arrays:
        array[...] = 0
    del targets, outputs, arrays, array
    gc.collect()
    assert not any(each() is not None for each in references)
    assert_same(seen.compute(), expected)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda each: {"labels": each["labels"] - 1}, "scored_as_given"),
        (lambda each: {"labels": each["labels"] * 0}, None),
        (lambda each: {"boxes": each["boxes"][:, [2, 3, 0, 1]]}, "scored_as_given"),
        (lambda each: {"boxes": each["boxes"] / 100}, "scored_as_given"),
        (lambda each: {"boxes": each["boxes"] * np.nan}, "not_finite"),
        (lambda each: {"scores": each["scores"] * np.nan}, "not_finite"),
        (lambda each: {key: value[:0] for key, value in each.items()}, None),
    ],
)
def test_a_bad_epoch_gets_a_score(spoil, code):
    targets, outputs = images(5, 40)
    result = accumulated(targets, [each | spoil(each) for each in outputs]).compute()
    assert 0 <= result.at().map < 0.1
    assert code is None or code in codes(result)


def test_a_malformed_batch_adds_nothing_and_reset_forgets():
    targets, outputs = images(6)
    seen = accumulated(targets, outputs)
    with pytest.raises(metrics.InputError, match="2 targets, and its list of outputs has 1"):
        seen.update(targets[:2], outputs[:1])
    with pytest.raises(metrics.InputError, match="record 2"):
        seen.update(targets[:2], [outputs[0], {"boxes": [[0, 0, 1, 1]], "labels": []}])
    assert repr(seen) == "<Accumulator: coco, 24 images>"
    seen.reset()
    with pytest.raises(metrics.InputError, match="update"):
        seen.compute()


def test_accumulators_that_read_boxes_differently_do_not_merge():
    corners, sized, stated = (metrics.Accumulator(box_format=each) for each in (None, "xywh", "xyxy"))
    with pytest.raises(metrics.InputError, match="differ in --box-format"):
        corners.merge(sized)
    assert corners.merge(stated) is corners
    table = pd.DataFrame({"image": ["a"], "light": ["day"]})
    assert metrics.Accumulator(metadata=table).merge(metrics.Accumulator(metadata=table.copy()))
