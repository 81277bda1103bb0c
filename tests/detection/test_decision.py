"""Choosing a model: thresholds by class, costs, families, steps and what changed."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import metrics
from dashboard.output.report.detection import detection_report
from dashboard.output.standings import measure_of, standings
from dashboard.output.tables.threshold_advice import advice_json, advice_table
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import FOLDER, STREET, sample_cache, sample_draft
from dashboard.state.view import View
from metrics import Goal
from metrics.core.families import Families, families_of
from metrics.detection.comparison.steps import steps_of
from metrics.readers.detection.model_settings import read_costs
from metrics.tasks.detection.project import work_of
from metrics.tasks.detection.settings import with_thresholds
from sample_data import make_clips
from tests.commands import run

TRUTH, EAGER, CAREFUL, BUDGET = (
    STREET / name for name in ("ground_truth.json", "eager.json", "careful.json", "budget.csv")
)
OWN = {"person": 0.7, "car": 0.05, "van": 0.5}


@pytest.fixture(scope="module")
def eager():
    return metrics.evaluate(TRUTH, EAGER)


def as_json(*arguments):
    code, out, err = run(*arguments, "--json")
    assert code == 0, err
    return json.loads(out)


def test_thresholds_by_class_count_as_if_the_rest_were_not_in_the_file(eager):
    names = {each["id"]: each["name"] for each in json.loads(TRUTH.read_text())["categories"]}
    kept = [e for e in json.loads(EAGER.read_text()) if e["score"] >= OWN.get(names[e["category_id"]], 0.25)]
    point, cut = eager.at(confidence=OWN), metrics.evaluate(TRUTH, kept).at(confidence=0)
    for name in ("counts", "ignored", "image_counts", "mean_image_precision"):
        assert getattr(point, name) == getattr(cut, name)
    assert (point.map, point.map_of_kept) == (eager.at().map, cut.map)
    assert point.confusion.to_dict() == cut.confusion.to_dict()
    assert point.error_types["count"].tolist() == cut.error_types["count"].tolist()
    assert point.interval("f1") == pytest.approx(cut.interval("f1"))
    assert (point.boxes()["outcome"] == "fp").sum() == cut.counts.fp
    with pytest.raises(ValueError, match="no class named 'cow'"):
        eager.at(confidence={"cow": 0.5})


def test_written_thresholds_give_the_advised_counts_by_every_road(tmp_path):
    file, project = tmp_path / "thresholds.json", tmp_path / "p.boxscore"
    (model,) = as_json("thresholds", TRUTH, EAGER, "--goal", "f1", "--output", file)["models"]
    expected = sum(each["tp"] for each in model["classes"]), sum(each["fp"] for each in model["classes"])
    run("save", TRUTH, EAGER, "--thresholds", file, "--output", project)
    scored = (
        as_json("evaluate", TRUTH, EAGER, "--thresholds", file),
        as_json("compare", TRUTH, EAGER, CAREFUL, "--thresholds", file, "--resamples", 100),
        as_json("report", project, "--output", tmp_path / "report.html"),
    )
    assert {(each["models"][0]["tp"], each["models"][0]["fp"]) for each in scored} == {expected}
    for result in (metrics.evaluate(project), metrics.evaluate(TRUTH, EAGER, thresholds=file)):
        assert (result.at().counts.tp, result.at().counts.fp) == expected
    assert "have their own confidence" in (tmp_path / "report.html").read_text()


def test_thresholds_and_costs_follow_a_renamed_model():
    draft = with_thresholds(sample_draft("detection", "street"), "careful", OWN)
    draft = draft.changed([], {"costs": {"careful": {"ms": 3}}})
    project = draft.renamed(draft.with_role("model")[1], "", "slow").scored.result
    assert [each.thresholds for each in project.models.values()] == [{}, OWN, {}]
    assert project.options.costs == {"slow": {"ms": 3}}


@pytest.mark.parametrize("text", ["[1]", '{"car": "high"}', "car,0.4", '{"models": [1]}'])
def test_a_file_that_holds_no_thresholds_is_named(tmp_path, text):
    (tmp_path / "t.json").write_text(text)
    code, _, err = run("evaluate", TRUTH, EAGER, "--thresholds", tmp_path / "t.json")
    assert code == 2 and "t.json: It does not give a threshold" in err


@pytest.mark.parametrize("goal", ["precision", "precision=90", "f1=2", "cost=1", "recall=nan", "speed=1"])
def test_a_goal_that_makes_no_sense_is_refused(goal):
    assert run("thresholds", TRUTH, EAGER, "--goal", goal)[0] == 2


def test_the_table_and_the_json_give_the_same_thresholds():
    view, goal = View.from_query(sample_cache(), {}), Goal("precision", 0.9)
    classes = json.loads(advice_json([view], goal))["models"][0]["classes"]
    table = advice_table(view, goal).dropna(subset="threshold").set_index("name")["threshold"].to_dict()
    assert table and table == {each["name"]: each["threshold"] for each in classes if each["met"]}


@pytest.mark.parametrize("goal", [Goal("precision", 0.9), Goal("recall", 0.8), Goal("false_positives", 0.5)])
def test_a_promise_has_a_margin(eager, goal):
    advice, plain = eager.at().advice(goal), eager.at().advice(Goal(goal.kind, goal.target, margin=False))
    assert advice.threshold_on_these == plain.threshold
    assert (advice.threshold < plain.threshold) == (goal.kind == "recall")
    assert advice.bound <= goal.target if goal.kind == "false_positives" else advice.bound >= goal.target


def test_a_goal_that_cannot_be_promised_says_what_can(eager):
    advice = eager.only(["bus"]).at().advice(Goal("precision", 0.99))
    assert not advice.met and 0.5 < advice.bound < 0.99
    assert eager.only(["bus"]).at(confidence=advice.threshold_on_these).counts.precision == 1


def test_the_goal_of_counting_has_the_least_error(eager):
    cars = eager.only(["car"])
    boxes = cars.at(confidence=0).boxes().query("name == 'car' and outcome != 'ignored'")
    found, objects = boxes[boxes["score"].notna()], boxes[boxes["score"].isna()]["image"].value_counts()

    def error(threshold):
        kept = found[found["score"] >= threshold]["image"].value_counts()
        return kept.sub(objects, fill_value=0).abs().sum() / len(eager.dataset.images)

    advice = cars.at().advice(Goal("count"))
    assert advice.count_error == pytest.approx(error(advice.threshold))
    assert advice.count_error == pytest.approx(min(map(error, found["score"].unique())))


def test_a_class_that_is_never_found_fails_the_gate():
    found = json.loads(EAGER.read_text())
    both = metrics.compare(TRUTH, {"old": found, "new": [e for e in found if e["category_id"] != 4]})
    for metric in ("map", "precision"):
        checks = both.gate("old", "new", by_class=True, metric=metric).checks
        assert [(each.scope, each.fails) for each in checks if each.never_found] == [("class=bus", True)]


def test_the_best_within_a_budget_and_the_unbeaten(tmp_path):
    (costs := tmp_path / "costs.csv").write_text(
        "Model,ms,fps,note\neager,30,33,x\ncareful,40,25,y\nbudget,5,,z\n"
    )
    files = TRUTH, EAGER, CAREFUL, BUDGET
    by_ms, by_fps = as_json("compare", *files, "--costs", costs, "--budget", "ms=29", "--resamples", 100)[
        "costs"
    ]
    assert [each["model"] for each in by_ms["models"] if each["unbeaten"]] == ["budget", "eager"]
    assert [each["model"] for each in by_fps["models"] if each["unbeaten"]] == ["eager"]
    assert (by_ms["best_within_budget"], by_fps["best_within_budget"]) == ("budget", None)
    trade_off = metrics.compare(TRUTH, {"eager": EAGER, "careful": CAREFUL}, costs=costs).trade_off("fps")
    assert [trade_off.best_within(least) for least in (25, 34)] == ["eager", None]
    costs.write_text("model,ms\neager,30\ncareful,fast\n")
    with pytest.raises(metrics.InputError, match=r"costs.csv, row 3: “fast” is not a number"):
        metrics.compare(TRUTH, {"eager": EAGER}, costs=costs)


@pytest.mark.parametrize(
    ("text", "costs"),
    [
        ("model,time,GPU\na,12.5 ms,A100\nb,3ms,3090\nc,-,T4\n", [{"time (ms)": 12.5}, {"time (ms)": 3}, {}]),
        (
            "\ufeffModel;ms;params\r\na;1,5 ms;3,2M\r\nb;#N/A;11M\r\nc;n/a;\r\n;;\r\n",
            [{"ms": 1.5, "params (M)": 3.2}, {"params (M)": 11}, {}],
        ),
    ],
)
def test_costs_may_have_units_gaps_and_notes(tmp_path, text, costs):
    (file := tmp_path / "costs.csv").write_bytes(text.encode())
    assert read_costs(file) == dict(zip("abc", costs, strict=True))


def test_costs_in_two_units_are_refused(tmp_path):
    (file := tmp_path / "costs.csv").write_text("model,size\na,900 KB\nb,4 MB\n")
    with pytest.raises(metrics.InputError, match="row 3: “4 MB” is in another unit"):
        read_costs(file)


def test_a_comparison_names_the_model_that_has_no_thresholds_of_its_own():
    project = with_thresholds(sample_draft(), "eager", OWN).scored.result
    view = View.from_query(ProjectCache(project), {"metric": "f1"})
    assert "own confidence, but 0.25 for careful)" in str(measure_of([view.of("eager"), view.of("careful")]))


def test_the_best_model_s_own_seeds_are_no_reversals():
    views = View.from_query(sample_cache("clips"), {}).every_model()
    assert {each.rival.partition("-")[0] for each in standings(views, resamples=100).reversals} == {"small"}


def test_a_change_in_precision_is_explained_by_false_alarms():
    changes = metrics.compare(TRUTH, {"careful": CAREFUL, "eager": EAGER}).changes("careful", "eager")
    sides = [
        changes.side_behind(each, is_gain=gain) for each in ("precision", "recall") for gain in (False, True)
    ]
    assert sides == ["new", "cured", "broken", "fixed"]


def test_costs_and_steps_follow_results_that_are_shown_under_other_names():
    both = metrics.compare(TRUTH, {"a": EAGER, "b": CAREFUL}, costs={"a": 3, "b": 4}, steps={"a": 1})
    work = work_of({"b": both.models["a"].provenance})
    options = work.joined("detection").options
    assert (options.costs, options.steps) == ({"b": {"cost": 3}}, {"b": 1})


def test_families_differ_by_welch_s_test():
    values = {
        "s-seed1": 0.40,
        "s-seed2": 0.42,
        "s-seed10": 0.41,
        "m_fold0": 0.5,
        "m_fold1": 0.44,
        "yolo11": 0.1,
    }
    members = families_of(values)
    assert members == {"m": ["m_fold0", "m_fold1"], "s": ["s-seed1", "s-seed2", "s-seed10"]}
    families, reference = (
        Families.of("map", values, members),
        ttest_ind([0.5, 0.44], [0.4, 0.42, 0.41], equal_var=False),
    )
    assert families.deviations["s"] == pytest.approx(0.01)
    assert families.pairs[0].p_value == pytest.approx(reference.pvalue)
    assert families.pairs[0].interval == pytest.approx(tuple(reference.confidence_interval()))


@pytest.mark.parametrize(
    ("names", "steps"),
    [
        (
            "step2k step500 step1k step1.5k",
            {"step500": 500, "step1k": 1000, "step1.5k": 1500, "step2k": 2000},
        ),
        (
            "model_final model_0009999 model_0004999",
            {"model_0004999": 4999, "model_0009999": 9999, "model_final": 14999},
        ),
        ("epoch1 best last epoch2 epoch3", {"epoch1": 1, "epoch2": 2, "epoch3": 3, "last": 4}),
        ("lr1e-3 lr1e-4 lr1e-5", {}),
        (" ".join(f"efficientdet_d{n}" for n in range(8)), {}),
        (" ".join(f"seed{n}" for n in range(8)), {}),
        ("seed12345 seed23456 seed34567", {}),
        ("run_20240101 run_20240102 run_20240103", {}),
        ("0 1 2 3 4", {}),
    ],
)
def test_a_run_is_inferred_only_from_names_that_say_so(names, steps):
    assert list(steps_of(names.split()).items()) == list(steps.items())


def test_steps_can_be_given_and_every_model_is_placed_or_named():
    flags = [text for each in ("budget=1", "eager=2", "careful=3") for text in ("--steps", each)]
    history = as_json("compare", TRUTH, EAGER, CAREFUL, BUDGET, EAGER, *flags, "--resamples", 100)["history"]
    assert [each["model"] for each in history["steps"]] == ["budget", "eager", "careful"]
    assert history["unplaced"] == ["eager (2)"]


def test_models_that_share_a_step_have_no_history():
    assert steps_of("abc", dict.fromkeys("abc", 1)) == {}
    assert list(steps_of("abcde", dict(zip("abcde", (3, 1, 1, 2, 4), strict=True)))) == ["d", "a", "e"]


def test_marking_says_that_classes_have_their_own_confidence(tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "ann.json").write_bytes(EAGER.read_bytes())
    (tmp_path / "own.json").write_text(json.dumps(OWN))
    assert (
        "confidence by class"
        in run("mark", TRUTH, tmp_path / "class", "--thresholds", tmp_path / "own.json")[1]
    )


def test_a_step_far_below_the_best_is_not_level_with_it():
    both = metrics.compare(TRUTH, {"epoch1": BUDGET, "epoch2": EAGER, "epoch3": EAGER})
    history = both.where(objects_per_image="2").history()
    assert history.bootstrap.values["epoch1"] < history.bootstrap.values["epoch2"] - 0.05
    assert (history.best, history.level_with_best, history.undecided) == ("epoch2", ["epoch3"], ["epoch1"])


def test_false_alarms_that_are_new_and_cured():
    def model(*lefts):
        return [np.array([[x, 0, x + 10, 10, 0.9, label] for x, label in lefts], dtype=float)]

    truth = [{"boxes": [[0, 0, 10, 10], [0, 50, 10, 60]], "labels": [1, 2]}]
    old, new = model((0, 1), (20, 1), (40, 1), (60, 1)), model((21, 1), (40, 2), (80, 1), (100, 1))
    changes = metrics.compare(truth, {"old": old, "new": new}).changes("old", "new")
    assert (changes.totals, changes.alarm_totals) == ((0, 1), (2, 3))
    expected = pd.DataFrame(
        [["1", 0, 1, 2, 2], ["2", 0, 0, 0, 1]], columns=["name", "fixed", "broken", "cured", "new"]
    )
    pd.testing.assert_frame_equal(changes.with_alarms("name"), expected, check_dtype=False)


@pytest.mark.parametrize("printed", ["1", "0", "0.9", "0.86", "86", "86%"])
def test_a_number_with_too_few_digits_reproduces_nothing(eager, printed):
    with pytest.raises(metrics.InputError, match="too few digits"):
        eager.reproduce(printed)


def test_ultralytics_precision_is_explained_where_it_is_confirmed():
    result = metrics.evaluate(TRUTH, EAGER, protocol="ultralytics")
    assert "means over the classes" in str(result.reproduce(f"{result.protocol_summary['P']:.5f}"))


def test_the_clips_sample_is_what_its_script_makes_and_leads_to_a_family(tmp_path):
    make_clips.write(tmp_path)
    assert all(
        each.read_bytes() == (FOLDER / "clips" / each.name).read_bytes() for each in tmp_path.iterdir()
    )
    view = View.from_query(sample_cache("clips"), {"budget": "20"})
    result = standings(view.every_model())
    assert str(result.verdict).startswith(
        "Choose large: its mean mAP at IoU 0.5 to 0.95 is clearly the highest"
    )
    assert "Choose small-seed" in str(result.cost_sentences("latency (ms)", 20)[0])
    report = detection_report(view)
    assert all(
        text in report for text in ("Seeds and folds", "Within the budget", "Whole groups are resampled")
    )
