"""Ultralytics' AP wherever it is used, and finding the settings behind a printed number."""

import numpy as np
import pytest

import metrics
from dashboard.state.startup import sample_cache
from metrics.detection.comparison.printed_number import readings_of, reproduce
from metrics.detection.protocols import PROTOCOLS, protocol_named


def drawn_area(is_hit, objects, has_ramp):
    """Through every detection, as the rule is written."""
    if not len(is_hit):
        return 0
    recall, precision = np.cumsum(is_hit) / objects, np.cumsum(is_hit) / np.arange(1, len(is_hit) + 1)
    x, y = np.r_[0, recall, [recall[-1]] * (not has_ramp), 1], np.r_[1, precision, [0] * (2 - has_ramp)]
    grid = np.linspace(0, 1, 101)
    return np.trapezoid(np.interp(grid, x, np.maximum.accumulate(y[::-1])[::-1]), grid)


@pytest.mark.parametrize("name", ["ultralytics", "ultralytics-8.3"])
def test_the_trapezoids_hold_for_cut_offs_curves_and_slices(name):
    result = sample_cache().evaluation("eager", PROTOCOLS[name])
    point, ranking, objects = result.at(confidence=0.4), result.matcher.ranking, result.matcher.object_counts
    for kept, value in ((len(ranking), point.map), (point.kept, point.map_of_kept)):
        is_hit, label = point.matches.outcome[:kept] == 1, ranking.label[:kept]
        areas = [drawn_area(is_hit[label == at], count, "8.3" in name) for at, count in enumerate(objects)]
        assert value == pytest.approx(np.mean(areas), abs=1e-12)
    curve = point.matches.mean_pr_curve
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(point.map, abs=1e-12)
    for row in point.slices("camera").itertuples():
        alone = result.where(camera=row.value)
        assert (row.map, row.ap50_95) == pytest.approx((alone.at().map, alone.averages["AP"]), abs=1e-12)


def test_a_printed_number_is_traced_to_its_protocol_geometry_threshold_or_cut_off():
    result = sample_cache("masks").evaluation("coarse", protocol_named("coco", None, "mask"))
    readings = readings_of(result)

    def first(printed):
        found = reproduce(printed, readings).matches[0]
        return found.name, found.protocol.name, found.protocol.geometry, str(found.change or "")

    older = result.under(protocol_named("ultralytics-8.3")).protocol_summary["mAP50-95"]
    assert (
        first(f"{older:.5f}") == first(f"{100 * older:.3f} %") == ("mAP50-95", "ultralytics-8.3", "box", "")
    )
    assert first(f"{result.at(iou=0.3).map:.7f}") == ("mAP", "coco", "mask", "at IoU 0.3")
    assert first(f"{result.at(confidence=0.5).map_of_kept:.7f}")[3] == "without the detections under 0.5"
    assert not (nothing := reproduce("0.012345", readings)).matches and "None of" in str(nothing)
    for nonsense in ("", ".", "abc", "-1", "101", "nan"):
        with pytest.raises(metrics.InputError):
            reproduce(nonsense, readings)
