import json
import math
from dataclasses import replace

import numpy as np
import pytest

import metrics
from benchmarks.coverage import coverage, simulate
from dashboard.state.startup import STREET
from metrics.detection.comparison.models import Comparison
from metrics.detection.comparison.reversals import reversals
from metrics.detection.comparison.steps import steps_of
from tests.commands import run
from tests.detection.scenes import A, B, Box, Scene, Z

TRUTH, EAGER, CAREFUL = (STREET / f"{name}.json" for name in ("ground_truth", "eager", "careful"))
PETS = [Box(corners, 0.9, label, image) for image in range(40) for label, corners in enumerate((A, B))]


def pets(**models):
    return Comparison(
        {name: Scene(PETS, found, 40, ("cat", "dog")).evaluate() for name, found in models.items()}
    )


def test_intervals_hold_on_a_small_set_with_a_rare_class():
    one, difference, width, false_alarms = coverage(simulate(np.random.default_rng(0), 1000), 50, trials=120)
    assert min(one, difference) >= 0.92 and false_alarms <= 0.06 and width < 1.6


def test_a_perfect_score_has_an_interval_with_a_width_and_four_images_have_none():
    low, high = pets(a=PETS).models["a"].only("cat").at().interval("recall")
    assert 0.88 < low < 0.97 and high == 1
    few = Comparison(
        {name: Scene(PETS[:8:2], PETS[:count:2], 4).evaluate() for name, count in (("a", 8), ("b", 2))}
    )
    result = few.bootstrap()
    assert math.isnan(result.intervals["a"][0]) and not result.pairs[0].is_clear
    assert [notice.code for notice in result.notices] == ["too_few_images"]


def test_a_class_fails_the_gate_where_the_mean_hides_it():
    old = [box for box in PETS if box.label == 1 or box.image < 20]
    new = [box for box in PETS if box.label == 0 or box.image < 20]
    models = pets(old=old, new=new)
    assert models.gate("old", "new").passed
    gate = models.gate("old", "new", by_class=True)
    assert {check.scope: check.verdict for check in gate.checks} == {
        "all": "undecided",
        "class=cat": "better",
        "class=dog": "worse",
    }
    assert not gate.passed and models.gate("old", "new", by_class=True, tolerance=0.5).passed


def test_a_small_loss_is_undecided_and_fails_only_a_strict_gate():
    models = pets(old=PETS, new=PETS[1:], same=PETS)
    (check,) = models.gate("old", "new").checks
    assert (check.verdict, check.fails) == ("undecided", False) and check.images_needed > check.images == 40
    assert not models.gate("old", "new", strict=True).passed
    assert models.gate("old", "new", strict=True, tolerance=0.05).checks[0].within_tolerance
    assert models.gate("old", "same", strict=True, by_class=True).passed


def test_an_undefined_metric_does_not_pass():
    assert not pets(old=PETS, new=[]).gate("old", "new", metric="precision").passed


def test_the_gate_command(tmp_path):
    summary = tmp_path / "gate.md"
    code, out, _ = run(
        "gate",
        TRUTH,
        CAREFUL,
        EAGER,
        "--by-class",
        "--slice-by",
        "objects_per_image",
        "--markdown",
        summary,
        "--json",
    )
    result = json.loads(out)
    assert (code, result["passed"], result["settings"]["metric"]) == (1, False, "ap50_95")
    first = result["checks"][0]
    assert (first["scope"], first["verdict"]) == ("all", "worse")
    assert [first["baseline"], first["candidate"]] == pytest.approx(
        [model["coco"]["AP"] for model in result["models"]]
    )
    assert {"class=dog", "objects_per_image=6"} <= {check["scope"] for check in result["checks"]}
    assert summary.read_text().startswith("**Failed: eager falls short of careful in mAP at IoU 0.5 to 0.95")
    assert run("gate", TRUTH, CAREFUL, EAGER, "--protocol", "voc")[0] == 0
    assert run("gate", TRUTH, CAREFUL)[0] == run("gate", TRUTH, CAREFUL, EAGER, "--slice-by", "moon")[0] == 2


def test_the_verdict_names_its_metric_and_where_the_order_reverses():
    out = run("compare", TRUTH, EAGER, CAREFUL, "--resamples", 100)[1]
    assert out.splitlines()[-2].startswith(
        "Choose eager: its mAP at IoU 0.5 is clearly the highest, 0.855 against 0.752"
    )
    assert ["mAP", "at", "IoU", "0.5", "to", "0.95", "careful", "0.603", "0.442"] in map(
        str.split, out.splitlines()
    )
    result = json.loads(
        run("compare", TRUTH, EAGER, CAREFUL, "--metric", "f1", "--resamples", 100, "--json")[1]
    )
    eager, careful = result["models"]
    assert result["pairs"][0]["difference"] == pytest.approx(eager["f1"] - careful["f1"])
    assert eager["map_interval"][0] < eager["map"] < eager["map_interval"][1] != eager["interval"][1]
    assert run("compare", TRUTH, EAGER, CAREFUL, "--resamples", 10**12)[0] == 2


def test_reversals_equal_the_scores_of_their_class_size_and_slice():
    both = metrics.compare(TRUTH, {"eager": EAGER, "careful": CAREFUL}).models
    points = {name: each.at() for name, each in both.items()}

    def value(result, kind, name, metric):
        if kind == "size":
            return result.averages[f"AP{name[0]}"]
        part = {"class": lambda: result.only([name]), "slice": lambda: result.where([name.split("=")])}
        point = part[kind]().at() if kind in part else result.at()
        return point.to_flat_dict().get(metric, result.averages["AP"])

    found = [each for each in reversals(points, "careful", "recall") if each.kind != "size"]
    found += reversals(points, "eager", "map")
    assert {each.kind for each in found} == {"metric", "size", "class", "slice"}
    for each in found:
        leader = both["eager" if each.rival == "careful" else "careful"]
        expected = [value(side, each.kind, each.name, each.metric) for side in (both[each.rival], leader)]
        assert [each.value, each.leader_value] == pytest.approx(expected)
        assert each.value - each.leader_value >= 0.005


@pytest.mark.parametrize(("images", "expected"), [(10, [("class", "dog", 1, 0)]), (9, [])])
def test_a_class_reverses_the_order_only_on_ten_images(images, expected):
    cats, dogs = PETS[::2], PETS[1::2][:images]
    models = {"leader": cats, "rival": dogs}
    points = {name: Scene(cats + dogs, found, 40, ("cat", "dog")).at() for name, found in models.items()}
    found = [each for each in reversals(points, "leader", "recall") if each.kind == "class"]
    assert [(each.kind, each.name, each.value, each.leader_value) for each in found] == expected
    assert reversals({"a": points["leader"], "b": points["leader"]}, "a", "map") == []


@pytest.mark.parametrize(
    ("names", "steps"),
    [
        ("epoch1 epoch10 epoch2 best", [1, 2, 10]),
        ("v8_150ep v8_50ep v8_260ep", [50, 150, 260]),
        ("model_0009999 model_0004999 model_0014999", [4999, 9999, 14999]),
        ("epoch=3-loss=0.41 epoch=12-loss=0.38 epoch=7-loss=0.4", [3, 7, 12]),
        ("resnet18 resnet34 resnet50", []),
        ("size320 size416 size608", []),
    ],
)
def test_steps_are_read_from_names(names, steps):
    assert list(steps_of(names.split()).values()) == steps


def test_a_history_names_the_best_step_and_what_was_lost():
    cats = [box for box in PETS if box.label == 0]
    noisy = [*PETS[1:], replace(PETS[0], corners=Z)]
    history = pets(epoch10=cats, epoch1=PETS[:10], epoch2=noisy, epoch3=PETS).history()
    assert (history.best, history.level_with_best, history.undecided) == ("epoch3", [], ["epoch2"])
    assert history.table["step"].tolist() == [1, 2, 3, 10]
    assert [(each.name, each.best, each.last) for each in history.lost_classes] == [("dog", 1, 0)]
    assert history.lost_objects[["name", "last_found"]].value_counts().to_dict() == {("dog", "epoch3"): 40}


def test_many_models_are_listed_against_the_best(tmp_path):
    boxes = json.loads(EAGER.read_text())
    for step in range(1, 12, 2):
        (tmp_path / f"epoch{step}.json").write_text(json.dumps(boxes[: 200 * step]))
    command = ("compare", TRUTH, *sorted(tmp_path.iterdir()), "--resamples", 100, "--score-images", "all")
    out = run(*command)[1]
    assert out.index("epoch9") < out.index("epoch11") and "The best step is 11" in out
    assert (out.count("95% interval +"), run(*command, "--all-pairs")[1].count("95% interval +")) == (5, 15)
    assert len(json.loads(run(*command, "--json")[1])["pairs"]) == 15
