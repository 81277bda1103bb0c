"""What the three tasks share."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from pytest import approx

from dashboard.output.verdicts import curve_verdict, difference_verdict, ranking_verdict
from metrics.core.calibration import reliability
from metrics.core.confusion import ConfusionMatrix
from metrics.core.curves import DRAWING_CELLS, pr_leads, roc_leads, sweep
from metrics.core.groups import Groups
from metrics.core.thresholds import Goal, Sample, advise
from metrics.core.uncertainty import Difference, Gap, differences

IMAGES = 4
GOALS = [
    Goal("f_beta", 1),
    Goal("f_beta", 2),
    Goal("f_beta", 0.5),
    Goal("precision", 0.75),
    Goal("precision", 1),
    Goal("recall", 0.5),
    Goal("recall", 1),
    Goal("false_positives", 0.5),
    Goal("cost", fp_cost=1, fn_cost=5),
    Goal("cost", fp_cost=9, fn_cost=1),
    Goal("youden"),
]


def merit(goal, tp, fp, positives, negatives):
    """Exact, and None where the goal is not met."""
    precision, recall, beta = Fraction(tp, max(tp + fp, 1)), Fraction(tp, positives), Fraction(goal.target)
    return {
        "f_beta": tp and (1 + beta**2) * precision * recall / (beta**2 * precision + recall),
        "precision": recall if precision >= goal.target else None,
        "recall": precision if recall >= goal.target else None,
        "false_positives": recall if fp <= goal.target * IMAGES else None,
        "cost": -goal.fp_cost * fp - goal.fn_cost * (positives - tp),
        "youden": recall - Fraction(fp, negatives),
    }[goal.kind]


@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_advice_equals_a_brute_force_search(goal):
    for seed in range(60):
        random = np.random.default_rng(seed)
        positive, missed = np.append([True, False], random.random(20) < 0.5), seed % 3
        scores = random.integers(-5, 6, 22) + 2.0 * positive
        candidates = sorted(set(scores), reverse=True)
        if goal.kind == "cost":
            candidates.insert(0, math.nextafter(candidates[0], math.inf))
        totals = int(positive.sum()) + missed, int((~positive).sum())
        merits = {
            at: merit(
                goal, int((scores[positive] >= at).sum()), int((scores[~positive] >= at).sum()), *totals
            )
            for at in candidates
        }
        feasible = [at for at in candidates if merits[at] is not None]
        sample = partial(
            Sample, Groups(np.arange(IMAGES)), np.zeros(22, int), positive, scores, np.zeros(IMAGES)
        )
        advice = advise(sweep(positive, scores, missed=missed), replace(goal, margin=False), sample)
        assert (advice.threshold if advice.met else None) == max(feasible, key=merits.get, default=None)


def ranked(outcomes, missed=0):
    return sweep([mark == "+" for mark in outcomes], -np.arange(len(outcomes)), missed=missed)


def test_one_curve_encloses_another_or_they_cross():
    strong, weak, late = ranked("++-+-"), ranked("-+-++"), ranked("-+++-")
    assert [lead.leader for lead in pr_leads(strong.pr_curve, weak.pr_curve)] == [0]
    assert [lead.leader for lead in roc_leads(weak.roc_curve, strong.roc_curve)] == [1]
    early = ranked("++--+")
    leads = pr_leads(early.pr_curve, late.pr_curve)
    assert [(lead.start, lead.end, lead.leader) for lead in leads] == [(0, 2 / 3, 0), (2 / 3, 1, 1)]
    text = str(curve_verdict("PR", ["early", "late"], leads, [0.87, 0.75], [0.8, 0.86]))
    assert "cross" in text and "early wins on area" in text and "late wins on best F1" in text
    assert pr_leads(strong.pr_curve, strong.pr_curve) == []


def pair_of(a, b, difference, interval, p_value):
    return Difference(a, b, difference, interval, p_value, p_value, interval)


def test_verdicts_name_the_winner_only_when_it_is_clear():
    clear, unclear = (
        pair_of("a", "b", -0.1, (-0.2, -0.05), 0.01),
        pair_of("b", "c", 0.01, (-0.1, 0.1), 0.6),
    )
    assert str(difference_verdict(clear, "mAP")).startswith(
        "b clearly beats a (mAP +0.1000, 95% interval +0.0500"
    )
    assert str(difference_verdict(unclear, "mAP")).startswith("No clear difference")
    verdict = ranking_verdict({"a": 0.4, "b": 0.5, "c": 0.49}, [clear, unclear], "mAP")
    assert str(verdict) == "b has the highest mAP, 0.500, but there is no clear difference from c."


def test_what_could_not_be_tested_is_not_called_level():
    untested = pair_of("a", "b", math.nan, (math.nan, math.nan), math.nan)
    assert "cannot be compared" in str(difference_verdict(untested, "mAP"))
    pairs = [untested, pair_of("a", "c", 0.4, (0.3, 0.5), 0.002)]
    assert "clearly beats" in str(ranking_verdict({"a": 0.5, "b": math.nan, "c": 0.1}, pairs, "mAP"))


def test_a_thinned_curve_stays_on_the_full_one():
    random = np.random.default_rng(0)
    positive = random.random(100_000) < 0.3
    full = sweep(positive, random.normal(positive)).roc_curve
    thin = full.thinned
    assert len(thin.x) < 3000 and (thin.x[-1], thin.y[-1]) == (1, 1)
    along, thin_along = full.x + full.y, thin.x + thin.y
    assert np.abs(np.interp(along, thin_along, thin.x) - full.x).max() <= 1 / DRAWING_CELLS


@pytest.mark.parametrize("freedom", [4, 50, math.inf])
def test_a_corrected_interval_excludes_zero_exactly_when_the_difference_is_clear(freedom):
    gaps = {(str(at), "b"): Gap(value, 0.01, freedom) for at, value in enumerate(np.linspace(-0.2, 0.2, 101))}
    pairs = differences({**gaps, ("untested", "b"): Gap(0.5)})[:-1]
    assert [pair.is_clear for pair in pairs] == [
        not low <= 0 <= high for low, high in (p.interval for p in pairs)
    ]
    assert [pair.p_value for pair in pairs] == approx([min(1, 101 * p.uncorrected_p_value) for p in pairs])
    assert any(pair.uncorrected_p_value < 0.05 and not pair.is_clear for pair in pairs)


def test_there_is_no_winner_among_zeros_and_no_p_of_zero():
    assert "none leads" in str(ranking_verdict({"a": 0.0, "b": 0.0}, [], "mAP"))
    sentence = str(difference_verdict(Gap(0.5, 0.01).between("a", "b", 3), "mAP"))
    assert "p < 0.001" in sentence and "0.000" not in sentence


def test_ece_weighs_each_bin_by_its_samples():
    scored = sweep([1, 0, 1, 1, 0], [1.0, 0.9, 0.95, 0.25, 0.05])
    assert reliability(scored).ece == approx((3 * (0.95 - 2 / 3) + 0.75 + 0.05) / 5)
    assert reliability(scored, lowest=0.9).ece == approx(0.95 - 2 / 3)
    assert reliability(sweep([1], [3.0])) is None


def test_a_class_named_background_is_not_the_background():
    matrix = ConfusionMatrix.from_pairs(
        np.array([0, 0, 1]), np.array([0, 1, 0]), ["background"], has_background=True
    )
    assert matrix.to_dict() == {"labels": ["background", "(background)"], "counts": [[1, 1], [1, None]]}


def test_shares_count_the_classes_that_are_not_shown():
    matrix = ConfusionMatrix.from_pairs(np.array([0, 0, 0, 0, 2]), np.array([0, 2, 2, 1, 2]), "abc")
    shown = matrix.most_confused(2)
    assert shown.tolist() == [0, 2] and matrix.view(shown, "row").tolist() == [[0.25, 0.5], [0, 1]]


@pytest.mark.parametrize("seed", range(10))
def test_the_shortest_threshold_keeps_the_same_scores(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=200) * 10.0 ** random.integers(-3, 3)
    swept = sweep(random.random(200) < 0.5, scores)
    for score in scores.tolist():
        assert swept.at(swept.shortest_threshold(score)) == swept.at(score)
    assert sweep([True, False], [0.3011452, 0.3002]).shortest_threshold(0.3011452) == 0.301
    assert sweep([True, False], [0.319, 0.2]).shortest_threshold(0.319) == 0.31
