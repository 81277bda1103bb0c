"""A large results file is fetched while the truth is parsed, which changes nothing but the time."""

import hashlib
import json

import pytest

import metrics
from metrics.project.loader import load_project
from metrics.readers.files import limits

BOX = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 10]}


@pytest.fixture(name="files")
def two_files(tmp_path):
    truth, found = tmp_path / "truth.json", tmp_path / "found.json"
    document = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "cat"}], "annotations": [BOX]}
    truth.write_text(json.dumps(document))
    found.write_text(json.dumps([BOX | {"score": 0.9, "note": "x" * 2_000_000}]))
    return truth, found


def test_it_is_read_whole_and_keeps_its_digest(files):
    assert metrics.evaluate(*files).at().map == 1
    (model,) = load_project(files[0], [files[1]]).detections.values()
    assert model.origin.sha256 == hashlib.sha256(files[1].read_bytes()).hexdigest()


@pytest.mark.parametrize("at_fault", ["truth.json", "found.json"])
def test_its_faults_are_told_after_those_of_the_truth(files, monkeypatch, at_fault):
    monkeypatch.setattr(limits, "FILE_BYTES", 1_500_000)
    if at_fault == "truth.json":
        files[0].write_text('{"images": [')
    with pytest.raises(metrics.InputError, match=at_fault):
        metrics.evaluate(*files)
