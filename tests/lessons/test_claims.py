"""What each lesson says of its example, checked against the metrics.

`says` fills a phrase with computed values and looks for it in the English text, so it fails when
either side changes. `test_text.py` holds the other languages to the same numbers.
"""

import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from pytest import approx

import metrics
from dashboard.lessons.examples import (
    accuracy,
    ap,
    iou,
    matching,
    mean_ap,
    mistakes,
    nms,
    outcomes,
    pixels,
    pr_curve,
    precision_recall,
    retrieval,
    roc,
)
from dashboard.lessons.examples.scenes import Placed, evaluate_scene, slot
from dashboard.lessons.examples.scored import Ranked
from dashboard.lessons.prose import TEXT, read_prose
from metrics.core.curves import Counts, pr_leads

THRESHOLDS = [step / 100 for step in range(101)]


def says(slug, *phrases):
    text = (TEXT / "en" / f"{slug}.md").read_text(encoding="utf-8").replace("**", "")
    assert [phrase for phrase in phrases if phrase not in text] == []


def answers(slug):
    return [question.options[min(question.right)] for question in read_prose(slug, "en").questions]


def never_falls(values):
    return all(a <= b for a, b in pairwise(values))


def test_iou():
    found = iou.measure(iou.TRUTH.default, iou.DETECTION.default)
    assert found.first == found.second
    says(
        "iou",
        f"{found.first} squares each and share {found.shared}",
        f"union is {found.union} and the IoU is {found.iou:.3f}",
        f"8 pixels leaves a {iou.LARGE}-pixel box at {iou.after_slip(iou.LARGE, 8):.2f}",
        f"a {iou.SMALL}-pixel box to {iou.after_slip(iou.SMALL, 8):.2f}",
    )
    assert iou.after_slip(10, 5) == approx(1 / 3)
    swallowed = iou.measure((1, 1, 3, 3), (0, 0, 4, 4)).iou
    assert answers("iou") == ["1/3", f"No, because its IoU is {swallowed}"]


def test_outcomes():
    sweep = outcomes.MESSAGES.sweep
    counts, each = sweep.at(0.5), [sweep.at(threshold) for threshold in THRESHOLDS[::-1]]
    says(
        "outcomes",
        f"{sweep.positives + sweep.negatives} messages: {sweep.positives} are spam",
        f"{sweep.negatives} are ordinary",
        f"At 0.5 the filter catches {counts.tp} spam",
        f"misses {counts.fn} and raises {counts.fp} false",
    )
    assert all(at.fp + at.fn for at in each)
    assert never_falls([at.tp for at in each]) and never_falls([at.fp for at in each])
    assert never_falls([-at.fn for at in each]) and answers("outcomes") == ["A false positive", "FN"]


def test_accuracy():
    at = {name: model.at() for name, model in accuracy.screening().items()}
    healthy, ill, eager = at["everyone healthy"], at["everyone ill"], at["eager"]
    says(
        "accuracy",
        f"Screen {ill.tp + ill.fp:,} people of whom {ill.tp} are ill",
        f"right {healthy.accuracy:.0%} of the time",
        f"recall {ill.recall:.0%} and precision {ill.precision:.0%}",
        f"Eager finds {eager.tp} of the 10",
        f"Eager misses only {eager.fn} patient, at the price of {eager.fp} needless",
    )
    assert (healthy.recall, healthy.f1) == (0, 0) and math.isnan(healthy.precision)
    assert eager.accuracy < healthy.accuracy
    leaders = [
        next(name for name in accuracy.ranking(measure) if not name.startswith("everyone"))
        for measure in ("precision", "recall", "f1")
    ]
    assert leaders == ["cautious", "eager", "balanced"]
    assert answers("accuracy") == ["It is undefined", "Eager"]


def test_precision_recall():
    sweep = precision_recall.SAMPLES.sweep
    each, strict = [sweep.at(t) for t in THRESHOLDS if sweep.at(t).tp], sweep.at(0.95)
    assert never_falls([-at.recall for at in each]) and not never_falls([at.precision for at in each])
    assert all(at.f1 <= precision_recall.plain_mean(at) + 1e-12 for at in each)
    level, asked = sweep.at(0.55), Counts(tp=6, fp=2, fn=6)
    assert strict.tp + strict.fp == 1
    assert level.precision == level.recall == level.f1 == precision_recall.plain_mean(level)
    says(
        "precision-recall",
        f"precision is {strict.precision:g} and recall is {strict.recall:g}",
        f"flattering {precision_recall.plain_mean(strict):.2f}, and F1 is {strict.f1:.2f}",
        f"0.55 here, precision and recall are both {level.recall:g}",
        f"6/8 = {asked.precision}, and F1 is {asked.f1}",
    )
    assert answers("precision-recall") == [str(asked.recall), "When the two are equal"]


def test_pr_curve():
    a, b, c = models = list(pr_curve.MODELS.values())
    assert {(len(each), each.sweep.positives, each.first(20).precision) for each in models} == {(20, 10, 0.5)}
    assert all(each.first(10).precision == each.first(10).recall for each in models)
    assert [lead.leader for lead in pr_leads(a.sweep.pr_curve, c.sweep.pr_curve)] == [0]
    assert all(a.sweep.precision[a.hits] >= c.sweep.precision[c.hits])
    early, late = pr_leads(a.sweep.pr_curve, b.sweep.pr_curve)
    found_all = [each.pattern.rindex("+") + 1 for each in models]
    assert (early.leader, late.leader) == (0, 1) and min(found_all) == found_all[1]
    says(
        "pr-curve",
        f"cross at recall {late.start:g}",
        f"A has the larger area, {a.sweep.average_precision:.2f} against {b.sweep.average_precision:.2f}",
        f"B has the better best F1, {b.best_f1:.2f} against {a.best_f1:.2f}",
        f"diagonal: {b.break_even:g} against {a.break_even:g}",
        f"after {found_all[1]} items, with {b.first(found_all[1]).fp} false alarms. A needs {found_all[0]}",
    )
    assert answers("pr-curve")[0] == "B"


def test_roc():
    even, rare = roc.ITEMS.sweep, replace(roc.ITEMS, copies=50).sweep
    pairs = [(i, j) for (i, a), (j, b) in product(enumerate(roc.ITEMS.hits), repeat=2) if a and not b]
    ordered = sum(i < j for i, j in pairs)
    assert roc.ordered_pairs(roc.ITEMS) == (ordered, len(pairs))
    assert (even.roc_curve.x.tolist(), even.roc_curve.y.tolist()) == (
        rare.roc_curve.x.tolist(),
        rare.roc_curve.y.tolist(),
    )
    assert Ranked(roc.ITEMS.pattern[::-1]).sweep.roc_auc == 1 - even.roc_auc
    screening = Counts(tp=9, fp=99, fn=1, tn=891)
    assert (screening.recall, screening.false_positive_rate) == (0.9, 0.1)
    says(
        "roc",
        f"With {even.positives} positives and {even.negatives} negatives, the square has {len(pairs)} cells",
        f"and {ordered} do. So the area, AUC = {even.roc_auc:g}",
        f"AUC is still {rare.roc_auc:g}",
        f"from {even.average_precision:.2f} to {rare.average_precision:.2f}",
    )
    assert answers("roc")[1] == f"{screening.precision:.0%}"


def test_matching():
    boxes = [box.default for _, _, box in matching.DETECTIONS]

    def reasons(*replacing):
        return [each.reason for each in matching.judge([*replacing, *boxes[len(replacing) :]], 0.5, 5)[1]]

    counts = matching.judge(boxes, 0.5, 5)[0].counts
    says("matching", f"{counts.tp} TP, {counts.fp} FP and {counts.fn} FN")
    assert counts.tn is None
    assert reasons() == ["hit", "hit", "duplicate", "class", "background"]
    assert reasons((8, 8, 16, 13))[:3] == ["loose", "hit", "hit"]
    assert reasons(*boxes[:2], matching.OBJECTS[0][1])[:3] == ["hit", "hit", "duplicate"]
    assert evaluate_scene([Placed("cat", slot(0))], [Placed("dog", slot(0))]).at().counts == Counts(0, 1, 1)
    assert answers("matching") == ["One FP and one FN", "The one with the higher score"]


def test_ap():
    a, b = ({key: ap.evaluated(name, key).at(confidence=0) for key in ap.METHODS} for name in "AB")
    assert all(a[key].map > b[key].map for key in ap.METHODS) and b["voc"].counts.fp == 0
    says(
        "ap",
        f"exact area, {a['voc'].map:.3f} for model A",
        f"at 11 recalls ({a['voc07'].map:.3f})",
        f"at 101 ({a['coco'].map:.3f})",
        f"only {b['voc'].counts.tp} of the {b['voc'].matches.objects} cats. Its curve stops at that recall, "
        f"so its area is {b['voc'].map:.3f}",
        f"B finds only {b['voc'].counts.tp} of the {b['voc'].matches.objects} cats, yet",
        f"scores {b['voc'].mean_image_precision:g} on that, against {a['voc'].mean_image_precision:.3f}",
        f"all {ap.ALL_IMAGES} images",
        f"Cats are in only {len(ap.OBJECTS_BY_IMAGE)}, so even a perfect detector would get "
        f"{ap.over_all_images('B', 0):g}",
    )
    cats = [Placed("cat", slot(at)) for at in (0, 1)]
    found = [Placed("cat", slot(at), score) for at, score in ((0, 0.9), (2, 0.8), (1, 0.7), (3, 0.1))]
    assert [evaluate_scene(cats, found[:end], "voc").at().map for end in (3, 4)] == approx([5 / 6] * 2)
    assert answers("ap") == ["It stays the same", "5/6"]


@pytest.mark.parametrize(("detector", "confidence"), list(product("AB", (0, 0.5, 0.8, 1))))
def test_the_literal_per_image_mean_divides_by_every_image(detector, confidence):
    kept = [(image, hit) for score, image, hit in ap.DETECTORS[detector] if score >= confidence]
    by_image = [[hit for at, hit in kept if at == image] for image in range(ap.ALL_IMAGES)]
    expected = sum(sum(hits) / len(hits) for hits in by_image if hits) / ap.ALL_IMAGES
    assert ap.over_all_images(detector, confidence) == approx(expected)


def test_nms():
    usual, off, eager, strict = (
        nms.scored(*pair) for pair in ((0.5, 0.5), (1, 0.5), (0.3, 0.5), (0.5, 0.85))
    )
    says(
        "nms",
        f"here {len(nms.RAW)} on {len(nms.CATS)} cats",
        f"At 0.5 it keeps {usual.counts.tp + usual.counts.fp}.",
        f"At 1 it removes nothing, so {off.counts.fp} duplicates",
        f"AP falls from {usual.map:g} to {off.map:.2f}. At 0.3",
        f"That cat is missed, and AP is {eager.map:.2f}",
        f"At 0.85 the same {strict.counts.tp + strict.counts.fp} boxes stay",
        f"too loose, and AP is {strict.map:.2f}",
    )
    assert off.counts.tp + off.counts.fp == len(nms.RAW)
    assert all(max(iou.measure(box.corners, cat).iou for cat in nms.CATS) >= 0.5 for box in nms.RAW)
    assert (eager.counts, strict.counts) == (Counts(2, 0, 1), Counts(2, 1, 1))
    assert eager.is_missed.tolist() == [False, False, True] and iou.measure(*nms.CATS[1:]).iou > 0.3
    assert all(nms.scored(0.3, match).counts.fn for match in THRESHOLDS[5:96:5])
    assert answers("nms") == ["A higher NMS threshold", "As many as before"]


@pytest.mark.parametrize("threshold", [0.05, 0.3, 0.375, 0.55, 0.7, 1])
def test_nms_keeps_what_taking_the_best_and_dropping_its_neighbours_keeps(threshold):
    left, kept = sorted(nms.RAW, key=lambda box: box.score), []
    while left:
        kept.append(left.pop())
        left = [box for box in left if iou.measure(box.corners, kept[-1].corners).iou <= threshold]
    assert [each.box for each in nms.suppressed(threshold) if each.is_kept] == kept


def test_pixels():
    fat, nothing = pixels.ready_counts("large", "fat"), pixels.ready_counts("small", "nothing")
    large, small = (pixels.iou_of(pixels.ready_counts(size, "shifted")) for size in ("large", "small"))
    asked = Counts(tp=7, fp=3, fn=0)
    assert (pixels.SIZE.default, pixels.START.default, fat.fn) == ("large", "fat", 0)
    assert nothing.f1 == pixels.iou_of(nothing) == 0 and asked.f1 > 0.8
    says(
        "pixels",
        f"all {fat.tp} pixels of the object, and {fat.fp} more",
        f"as for boxes: {pixels.iou_of(fat):.2f}",
        f"twice, and gives {fat.f1:.2f}",
        f"accuracy is {nothing.accuracy:.2f}, while IoU and Dice are {nothing.f1:g}",
        f"an IoU of {large:.2f}, and the small one {small:.2f}",
        f"an IoU of {pixels.iou_of(asked):.2f} is a Dice of {asked.f1:.2f}",
        "accuracy above 0.9 and Dice below 0.2",
    )

    def can_be_done(counts):
        # False positives lower both, but accuracy only falls below 0.9 after 38 of them.
        size, background = counts.tp + counts.fn, counts.fp + counts.tn
        masks = (Counts(tp, fp, size - tp, background - fp) for tp, fp in product(range(size + 1), range(40)))
        return any(each.accuracy > 0.9 and each.f1 < 0.2 for each in masks)

    assert can_be_done(nothing) and not can_be_done(fat)
    padded = replace(fat, tn=fat.tn + 100)
    assert (padded.f1, pixels.iou_of(padded)) == (
        fat.f1,
        pixels.iou_of(fat),
    ) and padded.accuracy > fat.accuracy
    assert answers("pixels") == ["The second", "Pixel accuracy"]


@pytest.mark.parametrize("size", pixels.RADII)
def test_a_painted_mask_scores_as_on_the_segmentation_page(size):
    truth = pixels.true_mask(size)
    painted = truth ^ (np.random.default_rng(0).random(truth.shape) < 0.1)
    counts = pixels.count(truth, painted)
    model = metrics.evaluate_segmentation([truth.astype(int)], {"painted": [painted.astype(int)]})["painted"]
    overlap = pixels.iou_of(counts)
    assert [overlap, counts.f1, counts.accuracy] == approx(
        [model.summary()[key] for key in ("iou", "dice", "pixel_accuracy")]
    )
    assert counts.f1 == approx(2 * overlap / (1 + overlap))


def test_map():
    none, one, every = (mean_ap.evaluated(found).at(confidence=0) for found in (0, 1, 4))
    objects, coco = one.per_class.set_index("name")["objects"], one.evaluation.coco["AP"]
    assert one.evaluation.map_by_iou()[mean_ap.COCO_STEPS].mean() == approx(coco)
    says(
        "map",
        f"the {len(objects)} classes of Pascal VOC and {objects.sum():,} objects",
        f"{objects['person']} are people and only {objects['sheep']} are sheep",
        f"adds {every.map - none.map:.2f} to mAP, and only {every.counts.recall - none.counts.recall:.3f} to",
        f"mAP is {one.map:.3f} there and {one.evaluation.at(iou=0.75).map:.3f} at 0.75",
        f"gives {coco:.3f} here",
        f"mAP {one.map:.2f} at IoU 0.5. Another reports COCO AP {coco:.2f}",
    )
    assert answers("map") == ["These numbers cannot tell", f"By {0.4 / len(objects):g}"]


def test_retrieval():
    documents = retrieval.DOCUMENTS
    run, relevant = retrieval.evaluate_list(documents), documents.sweep.positives
    means, nothing, everything = run.summary(5), documents.first(0), documents.first(len(documents))
    hits = documents.first(5).tp
    assert (means["precision_at_k"], means["recall_at_k"]) == (hits / 5, hits / relevant)
    assert (nothing.recall, everything.recall) == (0, 1) and math.isnan(nothing.precision)
    assert run.aupr == approx(means["map"])
    says(
        "retrieval",
        f"ranks {len(documents)} documents, and {relevant} of them",
        f"{hits} hits, so precision is {hits}/5 and recall is {hits}/{relevant}",
        f"sinks to {everything.precision:g}",
        f"AUPR, is {run.aupr:.2f}",
        f"both are {round(means['r_precision'] * relevant)}/{relevant}",
    )
    level = [k for k in range(1, 21) if documents.first(k).precision == documents.first(k).recall]
    signs = list(documents.pattern)
    signs.insert(9, signs.pop(16))
    raised = retrieval.evaluate_list(Ranked("".join(signs))).summary(5)
    assert (
        signs[9] == "+" and raised["precision_at_k"] == means["precision_at_k"] and raised["aupr"] > run.aupr
    )
    assert answers("retrieval") == [*map(str, level), "AUPR"]


def test_mistakes_about_rates():
    even, crowded = mistakes.with_more_negatives(1), mistakes.with_more_negatives(20)
    lenient, good = outcomes.MESSAGES.sweep.at(0), outcomes.MESSAGES.sweep.at(0.55)
    assert (lenient.recall, lenient.false_positive_rate, crowded.recall) == (1, 1, even.recall)
    assert mistakes.union_share(len(retrieval.DOCUMENTS))[1] == 1
    union, share = mistakes.union_share(5)
    says(
        "mistakes",
        f"FPR is {even.false_positive_rate:g} and precision is {even.precision:g}",
        f"FPR is still {crowded.false_positive_rate:g} and precision is {crowded.precision:.2f}",
        f"TPR {good.recall:g} and FPR {good.false_positive_rate:.2f}",
        f"{union}/5 = {share:g}",
        f"intersection gives {retrieval.DOCUMENTS.first(5).tp}/5",
    )
    perfect = [
        gap for gap in THRESHOLDS[:61:2] if mistakes.separated(gap).sweep.at(mistakes.FIXED_CUT).f1 == 1
    ]
    assert perfect == THRESHOLDS[42:61:2]


def test_mistakes_about_areas():
    a, b = pr_curve.MODELS["A"], pr_curve.MODELS["B"]
    assert a.first(6).f1 > b.first(6).f1 and a.first(13).f1 < b.first(13).f1
    evaluation = ap.evaluated("A", "voc")
    (constant,) = {evaluation.at(confidence=threshold).map for threshold in THRESHOLDS}
    says(
        "mistakes",
        f"F1 of {b.best_f1:.2f}, and A never gets above {a.best_f1:.2f}",
        f"larger area, {a.sweep.average_precision:.2f} against {b.sweep.average_precision:.2f}",
        f"It stays at {constant:.2f}",
        f"AP falls to {evaluation.at(confidence=0.5).map_of_kept:.2f}",
    )
    assert answers("mistakes") == ["Precision", "The IoU threshold"]
