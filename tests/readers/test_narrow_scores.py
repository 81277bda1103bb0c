"""A single- or half-precision 0.7 reaches a threshold of 0.7, in whatever holds it."""

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics.readers.tables.reading import read_table

TRUTH = [{"boxes": [[10, 20, 110, 90]], "labels": [1], "image_id": 1}]
BOX = {"xmin": 10, "ymin": 20, "xmax": 110, "ymax": 90}


class Tensor:
    """As much of a 0-d tensor as the readers use."""

    shape = ()

    def __init__(self, value):
        self.tolist, self.dtype = value.tolist, f"torch.{value.dtype}"


def coco(scores):
    return [{"image_id": 1, "category_id": 1, "bbox": [10, 20, 100, 70], "score": each} for each in scores]


def frame(scores, dtype=None):
    return pd.DataFrame({"image_id": 1, "class_id": 1, **BOX, "score": pd.Series(scores, dtype=dtype)})


CONTAINERS = {
    "COCO results": coco,
    "a COCO object": lambda scores: {"images": [{"id": 1}], "categories": [], "annotations": coco(scores)},
    "records": lambda scores: [{"image_id": 1, "class_id": 1, "box": BOX, "score": each} for each in scores],
    "lists": lambda scores: [{"boxes": [[*BOX.values()]] * 2, "labels": [1, 1], "scores": scores}],
    "a column of objects": lambda scores: frame(scores, object),
}
SCORES = {
    "float32": [np.float32(0.7), np.float32(0.1)],
    "float16": [np.float16(0.9), np.float16(0.1)],
    "0-d arrays": [np.array(0.7, np.float32), np.array(0.1, np.float32)],
    "0-d tensors": [Tensor(np.float32(0.7)), Tensor(np.float32(0.1))],
    "beside a double": [np.float32(0.7), 0.1],
}


def assert_kept(detections, confidence):
    assert metrics.read_detections(detections).score.tolist() == [confidence, 0.1]
    assert metrics.evaluate(TRUTH, detections).at(confidence=confidence).counts.tp == 1


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("container", CONTAINERS)
def test_scalars(container, kind):
    assert_kept(CONTAINERS[container](SCORES[kind]), 0.9 if kind == "float16" else 0.7)


@pytest.mark.parametrize("dtype", ["float32", "float16", "Float32", "float32[pyarrow]"])
def test_a_data_frame_s_column(dtype):
    assert_kept(frame([0.9, 0.1], dtype), 0.9)


def test_doubles_and_boxes_keep_every_digit():
    (record,) = coco([0.699999989])
    found = metrics.read_detections([record | {"bbox": np.float32([10.1, 20, 100, 70])}])
    assert (found.score[0], found.numbers[0, 0]) == (0.699999989, float(np.float32(10.1)))


@pytest.mark.parametrize("dtype", ["float32", "float16", object])
def test_a_classifier_s_table(dtype):
    scores = pd.Series([np.float32(0.9), 0.1], dtype=dtype)
    (model,) = metrics.read_predictions(pd.DataFrame({"label": [1, 0], "score": scores}))
    assert model.scores.tolist() == [0.9, 0.1]


def test_a_classifier_s_arrays():
    assert metrics.Predictions.from_arrays([1, 0], np.float32([0.7, 0.1])).scores.tolist() == [0.7, 0.1]


def test_long_ids_in_a_column_of_objects_with_a_gap_keep_their_digits():
    ids = pd.Series([2**60 + 1, None], dtype=object)
    assert read_table(pd.DataFrame({"id": ids, "other": 1})).text("id") == [str(2**60 + 1), ""]
