"""Each key is solved again from nothing but what its sheet prints."""

import re
from fractions import Fraction
from itertools import accumulate, product
from random import Random

import pytest

from dashboard.i18n.language import LANGUAGES, current_language
from dashboard.lessons.exercises.problems import class_problems, practice_problems
from dashboard.lessons.exercises.sheet import exercises, printable


def find(tree, tag):
    inner = [found for child in tree.children if not isinstance(child, str) for found in find(child, tag)]
    return [tree, *inner] if tree.tag == tag else inner


def text(tree):
    return tree if isinstance(tree, str) else "".join(map(text, tree.children))


def cells(article):
    return [[text(cell) for cell in row.children] for row in find(article, "tr")]


def solve_boxes(article):
    boxes = [map(int, box) for box in re.findall(r"\((\d+), (\d+), (\d+), (\d+)\)", text(article))]
    a, b = (set(product(range(x1, x2), range(y1, y2))) for x1, y1, x2, y2 in boxes)
    return [Fraction(len(a & b), len(a | b))]


def solve_threshold(article):
    threshold = float(re.search(r"score is (\S+) or more", text(article))[1])
    samples = [
        (float(score) >= threshold, sign == "+")
        for score, sign in list(zip(*cells(article), strict=True))[1:]
    ]
    tp, fp, fn, tn = (samples.count(kind) for kind in product((True, False), repeat=2))
    return [(tp + tn) / len(samples), tp / (tp + fp), tp / (tp + fn), 2 * tp / (2 * tp + fp + fn)]


def solve_roc(article):
    signs = [text(chip) for chip in find(article, "i")]
    pairs = [i < j for (i, a), (j, b) in product(enumerate(signs), repeat=2) if a == "+" != b]
    return [sum(pairs) / len(pairs)]


def solve_matching(article):
    taken, hits = set(), []
    for _, cat, iou, *_ in cells(article)[1:]:
        hits.append(float(iou) >= 0.5 and cat not in taken)
        taken |= {cat} if hits[-1] else set()
    precisions = [found / rank for rank, found in enumerate(accumulate(hits), 1)]
    objects = int(re.search(r"holds (\d+) cats", text(article))[1])
    return [sum(max(precisions[at:]) for at, hit in enumerate(hits) if hit) / objects]


def solve_search(article):
    relevant, k = map(int, re.search(r"holds (\d+) relevant.*P@(\d+)", text(article)).groups())
    ranks = [rank for rank, sign in enumerate(cells(article)[1]) if sign == "+"]
    found = sum(rank <= k for rank in ranks)
    return [
        found / k,
        found / relevant,
        1 / ranks[0],
        sum(n / rank for n, rank in enumerate(ranks, 1)) / relevant,
    ]


SOLVERS = solve_boxes, solve_threshold, solve_roc, solve_matching, solve_search


@pytest.mark.parametrize("seed", range(1, 61))
def test_the_key_solves_the_sheet(seed):
    problems = practice_problems(seed) if seed % 2 else class_problems(Random(seed))
    sheet, key = (find(exercises(problems, worked=worked), "article") for worked in (False, True))
    for solve, problem, solution in zip(SOLVERS, sheet, key, strict=True):
        assert find(problem, "output") == []
        for expected, printed in zip(solve(problem), map(text, find(solution, "output")), strict=True):
            assert float(printed) == pytest.approx(float(expected), abs=0.501 * 10 ** (2 - len(printed)))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_number_names_one_sheet(language):
    def printed(seed, worked):
        return printable({str(seed): practice_problems(seed)}, worked=worked).partition("</header>")[2]

    token = current_language.set(language)
    sheets = [printed(seed, worked=False) for seed in (1, 2, 3, 1)]
    key = printed(1, worked=True)
    current_language.reset(token)
    assert sheets[0] == sheets[3] and len({*sheets, key}) == 4
    assert "{" not in key and ("交并比" in key) == (language == "zh")
