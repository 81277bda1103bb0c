"""How often intervals, verdicts and advice hold on simulated videos of unequal lengths."""

from __future__ import annotations

import numpy as np

from metrics import Goal
from metrics.detection.comparison.bootstrap import bootstrap
from tests.detection.videos import luck, simulate

FRAMES = {2: 600, 5: 150, 20: 60, 100: 30}
"""The usual length, by the number of videos."""
SKILLS = np.array([[0], [0], [0.6]])
"""Two equal models, and a better one."""
GOAL = Goal("precision", 0.85)


def trial(random: np.random.Generator, videos: int, population: list, group_by: str | None) -> list[float]:
    lengths = (FRAMES[videos] * random.lognormal(0, 0.4, videos)).astype(int) + 1
    own = luck(random, videos, len(SKILLS))
    if videos == 2:
        # The claim is about these two alone, so the true values are those of far more of their frames.
        own[1] = own[0]
        population = simulate(random, lengths * 20, own + SKILLS)
    points = [each.at() for each in simulate(random, lengths, own + SKILLS, group_by)]
    true = [each.at().map for each in population]
    first, twin, better = (
        each.overall
        for each in bootstrap(dict(zip("abc", points, strict=True)), resamples=100).estimates.values()
    )
    (low, high), (least, most) = first.interval, better.minus(first).interval()
    advice = points[0].advice(GOAL)
    holds = (
        population[0].at(confidence=advice.threshold).counts.precision >= GOAL.target
        if advice.met
        else np.nan
    )
    shares = low <= true[0] <= high, least <= true[2] - true[0] <= most, twin.minus(first).p_value < 0.05
    return [*shares, least > 0, holds] if low == low else [np.nan] * 5


def main(trials: int) -> None:
    random = np.random.default_rng(0)
    population = simulate(random, np.full(5000, 40), luck(random, 5000, len(SKILLS)) + SKILLS)
    print(f"\n{'':32}{'value':>7}{'difference':>12}{'false alarms':>14}{'found':>8}{'advice':>8}{'met':>6}")
    for videos, group_by in (*((each, None) for each in FRAMES), (20, "none")):
        rows = np.array([trial(random, videos, population, group_by) for _ in range(trials)])
        value, difference, alarms, found, advice = np.nanmean(rows, axis=0)
        title, met = (
            f"{videos} videos" + ", as single frames" * bool(group_by),
            (~np.isnan(rows[:, -1])).mean(),
        )
        print(
            f"{title:32}{value:7.1%}{difference:12.1%}{alarms:14.1%}{found:8.1%}{advice:8.1%}{met:6.0%}",
            flush=True,
        )
