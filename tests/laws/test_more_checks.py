"""Law 8: more checks never rescue a failing candidate."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from metrics.detection.comparison.gate import gate
from metrics.detection.evaluation import Evaluation
from tests.detection.videos import luck, simulate


@pytest.mark.parametrize("seed", range(6))
def test_a_check_s_outcome_does_not_depend_on_the_other_families(seed):
    random = np.random.default_rng(seed)
    skills = luck(random, 16, 2) - np.array([[0], [random.uniform(0, 1)]])
    models = simulate(random, np.full(16, 10), skills, group_by=random.choice(["video", "none"]))
    fields = {name: random.integers(size, size=160).astype(object) for name, size in (("a", 2), ("b", 4))}
    points = [
        Evaluation(replace(each.dataset, image_fields={**each.dataset.image_fields, **fields})).at()
        for each in models
    ]
    settings = {"metric": random.choice(["map", "f1"]), "tolerance": random.choice([0, 0.02])}
    everything = gate(*points, by_class=True, slice_by=["a", "b"], **settings)
    for chosen in (each for size in range(3) for each in combinations(("class", "a", "b"), size)):
        fewer = gate(*points, by_class="class" in chosen, slice_by=sorted({*chosen} - {"class"}), **settings)
        assert set(map(repr, fewer.checks)) < set(map(repr, everything.checks))
        assert fewer.passed or not everything.passed
