"""How often small AUCs' intervals, threshold advice and weak spots hold."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import ndtri

import metrics
from metrics.detection.evaluation import Evaluation

TRIALS = 2000
GOALS = metrics.Goal("precision", 0.9), metrics.Goal("recall", 0.6), metrics.Goal("false_positives", 0.05)


def auc_coverage(auc: float, positives: int, negatives: int, spread: float, per_patient: int = 1) -> float:
    """Scores are normal, the positives' `spread` times as wide. Half of their variance is the patient's."""
    random, held = np.random.default_rng(0), 0
    truth = np.repeat(np.arange(positives + negatives) < positives, per_patient)
    patient = np.repeat(np.arange(positives + negatives), per_patient)
    for _ in range(TRIALS):
        noise = (random.normal(size=positives + negatives)[patient] + random.normal(size=len(truth))) / 2**0.5
        scores = np.where(truth, ndtri(auc) * np.hypot(1, spread) + spread * noise, noise)
        data = replace(
            metrics.Predictions.from_arrays(truth, scores), fields={"patient": patient.astype(object)}
        )
        low, high = metrics.BinaryEvaluation(data).roc_auc_interval
        held += low <= auc <= high
    return held / TRIALS


def advice_held(
    whole: Evaluation, goal: metrics.Goal, images: int = 500, draws: int = 40
) -> tuple[float, int]:
    """Of the classes that meet the goal on a draw of images, the share that meet it on all the others."""
    random, held, size = np.random.default_rng(0), [], len(whole.dataset.images)
    for _ in range(draws):
        part = {"part": (random.permutation(size) < images).astype(object)}
        split = Evaluation(replace(whole.dataset, image_fields=part), whole.protocol)
        rest = split.where(part=False).at()
        for name, advice in split.where(part=True).at().class_advice(goal).items():
            if advice.met:
                counts = rest.matches.class_sweep(whole.classes.index(name)).at(advice.threshold)
                is_capped = goal.kind == "false_positives"
                rate = counts.fp / (size - images) if is_capped else getattr(counts, goal.kind)
                held.append(rate <= goal.target if is_capped else rate >= goal.target)
    return float(np.mean(held)), len(held)


def coins_found(whole: Evaluation, tosses: int = 200) -> float:
    """How often a coin that is tossed for each video is called a weak spot."""
    random, video = np.random.default_rng(0), whole.dataset.image_fields["video"]
    codes, found = np.unique(video, return_inverse=True)[1], 0
    for _ in range(tosses):
        fields = {
            "video": video,
            "coin": random.choice(["heads", "tails"], codes.max() + 1)[codes].astype(object),
        }
        spots = Evaluation(replace(whole.dataset, image_fields=fields)).at().weak_spots()
        found += any("coin" in dict(spot.where) for spot in spots)
    return found / tosses


def main(real: Path) -> None:
    print(f"\nThe AUC's interval, in {TRIALS:,} trials a row; the positives' spread is 1, then 2")
    for auc, positives, negatives, rows in (
        *((0.95, 10, 10, 1), (0.95, 10, 990, 1), (0.99, 20, 100, 1), (0.75, 10, 100, 1)),
        *((0.9, 5, 15, 10), (0.9, 20, 20, 10)),
    ):
        shares = "".join(f"{auc_coverage(auc, positives, negatives, spread, rows):8.1%}" for spread in (1, 2))
        print(f"AUC {auc}, {positives:2} and {negatives:3} patients of {rows:2} rows{shares}", flush=True)
    if (voc := real / "voc2007-test-3-models" / "full").exists():
        whole = metrics.evaluate(voc / "Annotations.zip", voc / "yolov3", protocol="voc")
        for goal in GOALS:
            (held, met), (plain, _) = (
                advice_held(whole, replace(goal, margin=each)) for each in (True, False)
            )
            print(f"VOC, {goal.kind} {goal.target}: {held:.1%} of {met} hold; without a margin {plain:.1%}")
    if (kaist := real / "slices-kaist-day-night").exists():
        found = coins_found(metrics.evaluate(kaist / "ground_truth.json", kaist / "mlpd.json"))
        print(f"KAIST: a coin for each video is a weak spot in {found:.1%} of the tosses")
