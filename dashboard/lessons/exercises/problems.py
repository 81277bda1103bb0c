"""The five kinds of problem, in the order of `exercises.md`, which holds their wording."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from dashboard.i18n.language import tr
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.boxes import canvas, rectangle, shared_region
from dashboard.lessons.drawing.layout import formula, formulas, fraction, rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import Plot
from dashboard.lessons.drawing.samples import strip
from dashboard.lessons.examples.iou import measure
from dashboard.lessons.examples.retrieval import evaluate_list
from dashboard.lessons.examples.scenes import Placed, evaluate_scene
from dashboard.lessons.examples.scored import Ranked
from dashboard.lessons.exercises.answers import Step
from metrics.core.arrays import ratio
from metrics.core.curves import sweep
from metrics.detection.iou_result import HIT

IOU_THRESHOLD = 0.5
_GRID = (12, 10)


@dataclass(frozen=True)
class Problem:
    values: Mapping[str, object]
    """They fill the wording of the problem and of its solution."""
    given: Node
    worked: Node
    steps: Sequence[Step]
    table: Node | None = None
    """What the wording leaves out, with no drawing and nothing to fill in: for a quiz."""


def practice_problems(number: int) -> list[Problem]:
    """The same for a sheet number in every release, since links and printed sheets name it."""
    return _problems(Random(number), found=3, duplicates=1)


def class_problems(random: Random) -> list[Problem]:
    """The matching's counts vary too, or any practice sheet's key would give them away."""
    return _problems(random, found=random.randint(2, 4), duplicates=random.randint(1, 2))


def _problems(random: Random, found: int, duplicates: int) -> list[Problem]:
    return [
        _two_boxes(random),
        _one_threshold(random),
        _roc(random),
        _matching(random, found, duplicates),
        _search(random),
    ]


def _two_boxes(random: Random) -> Problem:
    x, y = random.randint(2, 3), random.randint(2, 3)
    truth = x, y, x + random.randint(4, 7), y + random.randint(4, 5)
    x1, y1, x2, y2 = (
        edge + random.choice((-1, -1, 1, 1, 2 if at > 1 else -2)) for at, edge in enumerate(truth)
    )
    detection = x1, y1, x2, y2
    found = measure(truth, detection)
    frames = rectangle(truth, "frame.dashed.model-0"), rectangle(detection, "frame.model-1")
    values = {"truth": truth, "detection": detection, "threshold": IOU_THRESHOLD, "union": found.union}
    worked = formulas(
        formula("IoU", fraction(str(found.shared), str(found.union)), value=found.iou, digits=3),
        layout.match_verdict(found.iou, IOU_THRESHOLD),
    )
    shaded = canvas(_GRID, shared_region(truth, detection, "shared.tp"), *frames)
    both, twice = (
        found.first + found.second,
        tr("That is the sum of the areas, which counts the shared part twice."),
    )
    slips = {
        tr("You divided by the sum of the areas, which counts the shared part twice."): found.shared / both,
        tr("You divided by the true box's area. Divide by the union."): found.shared / found.first,
        tr("You divided by the detection's area. Divide by the union."): found.shared / found.second,
    }
    steps = [
        Step(tr("Intersection"), found.shared),
        Step(tr("Union"), found.union, {twice: both}),
        Step("IoU", found.iou, slips),
    ]
    return Problem(values | found._asdict(), canvas(_GRID, *frames), layout.row(shaded, worked), steps)


def _one_threshold(random: Random) -> Problem:
    ranked, scores = _ranking(random, 10, random.randint(4, 6)), _scores(random, 10)
    kept = random.randint(4, 7)
    threshold = scores[kept - 1]
    counts = sweep(ranked.hits, scores).at(threshold)
    given = layout.table(
        [tr("Score"), *(rounded(score) for score in scores)], [[tr("Truth"), *_signs(ranked)]]
    )
    worked = formulas(
        formula(
            tr("Accuracy"), fraction(f"{counts.tp} + {counts.tn}", str(len(ranked))), value=counts.accuracy
        ),
        layout.precision_formula(counts),
        layout.recall_formula(counts),
        layout.counted_f1_formula(counts),
    )
    above, equal = ranked.first(kept - 1), tr("A score that equals the threshold counts as positive.")
    mean = {tr("That is the plain mean. F1 is the harmonic mean."): (counts.precision + counts.recall) / 2}
    steps = [
        *(
            Step(key.upper(), getattr(counts, key), {equal: getattr(above, key)})
            for key in ("tp", "fp", "fn", "tn")
        ),
        Step(tr("Accuracy"), counts.accuracy, {tr("True negatives are right too."): counts.tp / len(ranked)}),
        Step(
            tr("Precision"), counts.precision, {tr("That is the recall. Divide by TP + FP."): counts.recall}
        ),
        Step(
            tr("Recall"), counts.recall, {tr("That is the precision. Divide by TP + FN."): counts.precision}
        ),
        Step("F1", counts.f1, mean),
    ]
    values = {"threshold": rounded(threshold), "kept": kept, **vars(counts)}
    return Problem(values, given, node("div", given, worked), steps, given)


def _roc(random: Random) -> Problem:
    positives, negatives = random.choice((4, 5)), random.choice((4, 5))
    ranked = _ranking(random, positives + negatives, positives)
    plot = Plot(
        "FPR",
        "TPR",
        x_ticks=[step / negatives for step in range(negatives + 1)],
        y_ticks=[step / positives for step in range(positives + 1)],
    )
    curve, pairs = ranked.sweep.roc_curve, positives * negatives
    after = [str(ranked.first(rank).tn) for rank in _hit_ranks(ranked)]
    area = formula("AUC", fraction(" + ".join(after), str(pairs)), value=ranked.sweep.roc_auc, digits=3)
    worked = layout.row(
        plot.draw(plot.area(curve, "model-0"), plot.line(curve.x, curve.y, "model-0"), style="short"),
        node("div", strip(ranked), formulas(area)),
    )
    given = layout.row(plot.draw(style="short"), strip(ranked))
    auc, wrong_way = ranked.sweep.roc_auc, tr("You counted the pairs in which the negative comes first.")
    steps = [
        Step(tr("Pairs"), pairs, {tr("Each positive pairs with each negative, so multiply."): len(ranked)}),
        Step(tr("Pairs with the positive first"), auc * pairs, {wrong_way: (1 - auc) * pairs}),
        Step("AUC", auc, {wrong_way: 1 - auc}),
    ]
    values = {"positives": positives, "negatives": negatives, "pairs": pairs}
    return Problem(values, given, worked, steps, _by_rank(ranked, tr("Truth")))


def _matching(random: Random, found: int, duplicates: int) -> Problem:
    objects = random.randint(max(4, found + 1), 5)
    *cats, loose = random.sample(range(objects), found + 1)
    # The cat that each box touches, and their IoU in percent. One box is too loose, and one touches none.
    again = [random.choice(cats) for _ in range(duplicates)]
    fits = [(cat, random.randrange(50, 95, 5)) for cat in (*cats, *again)]
    fits += [(loose, random.randrange(20, 50, 5)), (objects, 0)]
    random.shuffle(fits)
    scores = _scores(random, len(fits))
    # Under VOC a box from 1 to 100 is 100 pixels high, so one that ends at `share` has that IoU in percent.
    truth = [Placed("cat", (1, 1, 100, 100), image=cat) for cat in range(objects)]
    detections = [
        Placed("cat", (1, 1, 100, share or 100), score, cat)
        for (cat, share), score in zip(fits, scores, strict=True)
    ]
    matches = evaluate_scene(truth, detections, "voc").matches(IOU_THRESHOLD)
    ranked = Ranked("".join("+" if each == HIT else "-" for each in matches.outcome))
    given = [
        [rounded(score), ascii_uppercase[cat] if share else "–", rounded(share / 100)]
        for (cat, share), score in zip(fits, scores, strict=True)
    ]
    header, curve = [tr("Score"), tr("Cat"), "IoU"], matches.sweep.pr_curve
    lines = [
        [*cells, "TP" if hit else "FP", rounded(precision, 3), rounded(recall)]
        for cells, hit, precision, recall in zip(given, ranked.hits, curve.y, curve.x, strict=True)
    ]
    heights = " + ".join(map(layout.exact, curve.envelope().y[ranked.hits]))
    worked = node(
        "div",
        layout.table([*header, "", tr("Precision"), tr("Recall")], lines),
        formulas(formula("AP", fraction(heights, str(objects)), value=matches.map, digits=3)),
    )
    blank = layout.table(
        [*header, "TP / FP", tr("Precision"), tr("Recall")], ([*row, "", "", ""] for row in given)
    )
    lenient = Ranked("".join("+" if share >= 50 else "-" for _, share in fits))
    duplicate = tr("You counted a duplicate as a hit. A cat can be found only once.")
    slips = {
        duplicate: lenient.sweep.pr_curve.envelope().y[lenient.hits].sum() / objects,
        tr("Divide by all the cats, and not only those that were found."): matches.map * objects / found,
        tr("At each TP, take the best precision on that line or below it."): curve.y[ranked.hits].sum()
        / objects,
    }
    steps = [
        Step("TP", found, {duplicate: found + duplicates}),
        Step("FP", len(fits) - found, {duplicate: len(fits) - found - duplicates}),
        Step("AP", matches.map, slips),
    ]
    values = {"objects": objects, "threshold": IOU_THRESHOLD}
    return Problem(values, blank, worked, steps, layout.table(header, given))


def _search(random: Random) -> Problem:
    ranked, k = _ranking(random, 8, random.randint(3, 4)), random.randint(3, 5)
    ranks, missed = _hit_ranks(ranked), random.randint(1, 2)
    means, relevant, found = evaluate_list(ranked, missed).summary(k), len(ranks) + missed, ranked.first(k).tp
    precisions = " + ".join(f"{nth}/{rank}" for nth, rank in enumerate(ranks, start=1))
    worked = formulas(
        formula(f"P@{k}", fraction(str(found), str(k)), value=means["precision_at_k"]),
        formula(tr("Recall@{k}", k=k), fraction(str(found), str(relevant)), value=means["recall_at_k"]),
        formula(tr("Reciprocal rank"), fraction("1", str(ranks[0])), value=means["mrr"]),
        formula("AP", fraction(precisions, str(relevant)), value=means["map"], digits=3),
    )
    given = _by_rank(ranked, tr("Relevant"))
    every = tr("Divide by all relevant documents, returned or not.")
    steps = [
        Step(
            f"P@{k}", means["precision_at_k"], {tr("That is the recall. Divide by k."): means["recall_at_k"]}
        ),
        Step(tr("Recall@{k}", k=k), means["recall_at_k"], {every: ratio(found, len(ranks))}),
        Step(tr("Reciprocal rank"), means["mrr"], {tr("That is the rank. Divide 1 by it."): ranks[0]}),
        Step("AP", means["map"], {every: means["map"] * relevant / len(ranks)}),
    ]
    return Problem(
        {"relevant": relevant, "k": k, "found": found}, given, node("div", given, worked), steps, given
    )


def _ranking(random: Random, count: int, positives: int) -> Ranked:
    """Better than chance on the whole, and never perfect."""
    while True:
        merits = sorted(
            ((random.gauss(at < positives, 1), at < positives) for at in range(count)), reverse=True
        )
        ranked = Ranked("".join("+" if positive else "-" for _, positive in merits))
        if 0.5 < ranked.sweep.roc_auc < 1:
            return ranked


def _scores(random: Random, count: int) -> list[float]:
    return sorted((step / 100 for step in random.sample(range(5, 100, 5), count)), reverse=True)


def _hit_ranks(ranked: Ranked) -> list[int]:
    return [rank for rank, hit in enumerate(ranked.hits, start=1) if hit]


def _by_rank(ranked: Ranked, title: str) -> Node:
    return layout.table([tr("Rank"), *map(str, range(1, len(ranked) + 1))], [[title, *_signs(ranked)]])


def _signs(ranked: Ranked) -> Sequence[str]:
    return list(ranked.pattern.replace("-", "−"))
