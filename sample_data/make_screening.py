"""Synthetic classifiers: a screening of 1,000 people of whom 10 are ill, and five kinds of animal."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

SEED = 6
PEOPLE, ILL = 1000, 10
# At a threshold of 0.5: how many of the ill each model finds, and how many healthy people it alarms.
# "cautious" has the best precision, "eager" the best recall and "balanced" the best F1.
FOUND_AND_ALARMED = {"balanced": (8, 4), "cautious": (5, 1), "eager": (9, 36)}
ANIMALS = {"bird": 90, "cat": 150, "dog": 160, "fox": 70, "wolf": 30}
LOOKALIKES = {("dog", "wolf"): 0.7, ("cat", "fox"): 0.5, ("dog", "fox"): 0.35}


def screening(random: np.random.Generator) -> pd.DataFrame:
    ill = np.zeros(PEOPLE, dtype=bool)
    ill[random.choice(PEOPLE, ILL, replace=False)] = True
    # The same people are hard for every model, as they are in practice.
    symptoms = random.normal(size=PEOPLE)
    table = pd.DataFrame({"id": [f"person-{number:04d}" for number in range(1, PEOPLE + 1)]})
    table["label"] = np.where(ill, "positive", "negative")
    for name, (found, alarmed) in FOUND_AND_ALARMED.items():
        evidence = 0.7 * symptoms + 0.7 * random.normal(size=PEOPLE)
        logits = np.empty(PEOPLE)
        logits[ill] = 1.5 * _shifted(evidence[ill], above_zero=found)
        logits[~ill] = 0.9 * _shifted(evidence[~ill], above_zero=alarmed)
        table[name] = np.round(1 / (1 + np.exp(-logits)), 4)
    table["everyone healthy"] = 0.0
    table["everyone ill"] = 1.0
    table["clinic"] = np.resize(["north", "south"], PEOPLE)
    return table


def _shifted(values: np.ndarray, above_zero: int) -> np.ndarray:
    descending = np.sort(values)[::-1]
    shifted = values - descending[above_zero - 1 : above_zero + 1].mean()
    # The margin keeps rounding from moving a score across 0.5.
    return shifted + 0.01 * np.sign(shifted)


def animals(random: np.random.Generator) -> dict[str, pd.DataFrame]:
    names = list(ANIMALS)
    sizes = np.array(list(ANIMALS.values()))
    truth = random.permutation(np.repeat(np.arange(len(names)), sizes))
    likeness = np.eye(len(names))
    for (first, second), share in LOOKALIKES.items():
        likeness[names.index(first), names.index(second)] = share
    likeness = np.maximum(likeness, likeness.T)
    hard_photos = random.normal(size=(len(truth), len(names)))
    tables = {}
    for model, skill in {"large": 4.2, "small": 2.6}.items():
        noise = 0.7 * hard_photos + 0.7 * random.normal(size=hard_photos.shape)
        odds = np.exp(skill * likeness[truth] + noise + 0.6 * np.log(sizes))
        table = pd.DataFrame(np.round(odds / odds.sum(axis=1, keepdims=True), 4), columns=names)
        table.insert(0, "label", np.array(names)[truth])
        table.insert(0, "id", [f"photo-{number:03d}" for number in range(1, len(truth) + 1)])
        tables[f"animals-{model}"] = table
    return tables


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(SEED)
    for name, table in {"screening": screening(random), **animals(random)}.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    write(Path(__file__).parent / "classification")
