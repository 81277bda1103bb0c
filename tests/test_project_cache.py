from concurrent.futures import wait
from threading import Event

import pytest

from dashboard.state import project_cache
from dashboard.state.query import score_range
from dashboard.state.startup import sample_cache
from metrics.detection.protocols import PROTOCOLS, protocol_named


@pytest.fixture
def cache():
    return project_cache.ProjectCache(sample_cache().project)


def test_evaluations_are_shared_until_their_bytes_pass_the_bound(cache, monkeypatch):
    first = cache.evaluation("eager", PROTOCOLS["coco"])
    for cap in range(1, 12):
        cache.evaluation("eager", protocol_named("coco", cap))
    assert cache.evaluation("eager", PROTOCOLS["coco"]) is first
    monkeypatch.setattr(project_cache, "CACHE_BYTES", 2 * first.nbytes)
    cache = project_cache.ProjectCache(cache.project)
    first = cache.evaluation("eager", PROTOCOLS["coco"])
    for cap in range(1, 12):
        cache.evaluation("eager", protocol_named("coco", cap))
    assert cache.evaluation("eager", PROTOCOLS["coco"]) is not first


def test_what_a_page_needs_at_once_is_kept_whatever_its_bytes(cache, monkeypatch):
    monkeypatch.setattr(project_cache, "CACHE_BYTES", 1000)
    cache = project_cache.ProjectCache(cache.project)

    def page():
        return [cache.evaluation(model, PROTOCOLS["coco"], ["car"]) for model in cache.project.models]

    assert page() == page()


def test_photos_are_kept_until_their_bytes_pass_the_bound(cache, monkeypatch):
    first = cache.photo("street_001.jpg")
    monkeypatch.setattr(project_cache, "PHOTO_BYTES", 2 * first.nbytes)
    cache = project_cache.ProjectCache(cache.project)
    first = cache.photo("street_001.jpg")
    cache.photo("street_002.jpg")
    assert cache.photo("street_001.jpg") is first
    cache.photo("street_003.jpg")
    cache.photo("street_004.jpg")
    assert cache.photo("street_001.jpg") is not first


def test_a_job_is_shared_and_given_up_when_its_last_visitor_moves_on(cache):
    def endless(report):
        while True:
            report(0.5)
            Event().wait(0.005)

    job = cache.job("slow", endless, "first visitor")
    assert cache.job("slow", endless, "second visitor") is job
    assert cache.job("quick", lambda report: 7, "first visitor").future.result(60) == 7
    assert not job.future.done()
    cache.job("quick", lambda report: 8, "second visitor")
    assert wait([job.future], 60).done


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ((0.2, 0.9), (0, 1, 0.01)),
        ((-3.27, 8.41), (-3.3, 8.5, 0.1)),
        ((1, 99.5), (1, 100, 1)),
        ((5, 5), (5, 5.1, 0.1)),
    ],
)
def test_the_slider_takes_the_range_of_the_scores(scores, expected):
    assert score_range(*scores) == expected
