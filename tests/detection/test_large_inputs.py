"""Small files that would otherwise take memory by the square of their size."""

import numpy as np
import pytest

from metrics import InputError
from metrics.core.confusion import ConfusionMatrix
from metrics.detection.geometry import overlaps
from tests.detection.scenes import A, Box, Scene

PILE = Scene([Box(A)] * 600, [Box(A, 0.5)] * 600)


def test_under_voc_a_pile_keeps_one_pair_for_each_detection():
    point = PILE.at("voc")
    assert (point.counts.tp, point.counts.fp) == (1, 599)
    assert len(point.evaluation.matcher.same_class(0.5).object) == 600


def test_too_many_overlapping_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(overlaps, "MOST_PAIRS", 50_000)
    with pytest.raises(InputError, match="50,000 pairs"):
        _ = PILE.at("coco", max_detections=0).counts


def test_a_matrix_of_very_many_classes_lists_its_filled_cells():
    names = [f"c{at}" for at in range(20_000)]
    matrix = ConfusionMatrix.from_pairs(np.array([7, 7, 19_999]), np.array([8, 8, 0]), names)
    assert matrix.to_dict() == {"labels": names, "counts": None, "cells": [[7, 8, 2], [19_999, 0, 1]]}
    assert matrix.to_table().to_numpy().tolist() == [["c7", "c8", 2], ["c19999", "c0", 1]]
