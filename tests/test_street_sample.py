"""The sample has the features that the docs promise."""

import numpy as np
import pytest

from dashboard.state.startup import STREET, sample_cache
from metrics.core.curves import pr_leads
from metrics.detection.protocols import PROTOCOLS
from sample_data import make_street


@pytest.fixture(scope="module")
def models():
    cache = sample_cache()
    return {name: cache.evaluation(name, PROTOCOLS["coco"]) for name in cache.project.models}


def test_two_curves_cross_and_one_lies_inside_both(models):
    eager, careful, budget = (model.matches(0.5).pr_curve for model in models.values())
    assert {lead.leader for lead in pr_leads(eager, careful)} == {0, 1}
    assert {lead.leader for outer in (eager, careful) for lead in pr_leads(outer, budget)} == {0}


def test_the_leader_changes_with_iou(models):
    leaders = [max(models, key=lambda name: models[name].at(iou=iou).map) for iou in (0.5, 0.75)]
    assert leaders == ["eager", "careful"]


def test_it_has_a_rare_class_a_confused_pair_small_objects_crowds_and_empty_images(models):
    point, dataset = models["eager"].at(), models["eager"].dataset
    objects = point.per_class["objects"]
    assert objects.min() < objects.sum() / 50
    assert set(point.confusion.top_confusions(2)["truth"]) == {"car", "van"}
    assert (dataset.objects.area < 32**2).any() and dataset.objects.crowd.any()
    assert len(np.unique(dataset.objects.image)) < len(dataset.images) == 200
    assert not models["eager"].notices


def test_the_script_makes_the_committed_files(tmp_path):
    make_street.write(tmp_path, draw=False)
    for name in ("ground_truth.json", "eager.json", "careful.json", "budget.csv"):
        assert (tmp_path / name).read_text() == (STREET / name).read_text()


def test_all_samples_stay_under_seven_megabytes():
    files = [path for path in STREET.parent.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) < 7_000_000
