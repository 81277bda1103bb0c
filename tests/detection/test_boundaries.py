"""Boundaries from runs equal those from pixels, and one huge record cannot exhaust the memory."""

import json

import numpy as np
import pytest
from scipy import ndimage

import metrics
from metrics.detection.geometry.boundaries import SLOT_BITS, Runs, boundaries_of, paired_ious
from metrics.detection.geometry.rle import filled_runs, rle_of_image


def from_runs(masks):
    start, end, slot = filled_runs([*map(rle_of_image, masks)])
    return boundaries_of(Runs(start, end).moved(slot << SLOT_BITS), np.array([each.shape for each in masks]))


def from_pixels(mask):
    depth = max(1, round(0.02 * np.hypot(*mask.shape)))
    return mask & ~ndimage.minimum_filter(mask, 2 * depth + 1, mode="constant")


@pytest.mark.parametrize("seed", range(10))
def test_ragged_full_and_thin_masks_of_many_sizes(seed):
    random = np.random.default_rng(seed)
    shapes = [(200, 3), (3, 200), (1, 1), *random.integers(1, 300, (8, 2)).tolist()]
    first, second = (
        [
            ndimage.gaussian_filter(random.normal(size=each), 9) > random.choice([-9, -0.03, 0])
            for each in shapes
        ]
        for _ in range(2)
    )
    for each in (*first, *second):
        each[-1, -1] = True
    pairs = [(from_pixels(a), from_pixels(b)) for a, b in zip(first, second, strict=True)]
    assert from_runs(first).areas(len(shapes)).tolist() == [a.sum() for a, _ in pairs]
    found = paired_ious(from_runs(first), from_runs(second), len(shapes))
    assert found.tolist() == [(a & b).sum() / (a | b).sum() for a, b in pairs]


def test_a_record_with_very_many_keypoints_is_refused_with_its_file(tmp_path):
    box = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}
    rows = [box | {"score": 0.5, "keypoints": [1, 1, 2] * (3 if at else 20_000)} for at in range(9000)]
    (tmp_path / "poses.json").write_text(json.dumps(rows))
    truth = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "a"}], "annotations": [box | {"id": 1}]}
    with pytest.raises(metrics.InputError, match=r"poses\.json.*20,000 points"):
        metrics.evaluate(truth, tmp_path / "poses.json", geometry="box")
