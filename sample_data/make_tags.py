"""Synthetic multi-label classifiers: what 400 landscape photos show, by two models of two seeds each."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

SEED, PHOTOS = 3, 400
SHARES = {"beach": 0.25, "boat": 0.1, "mountain": 0.35, "people": 0.45, "sunset": 0.07}
SKILLS = {"large": 2.7, "small": 1.9}


def tags(random: np.random.Generator) -> dict[str, pd.DataFrame]:
    names, shares = list(SHARES), np.array(list(SHARES.values()))
    truth = random.random((PHOTOS, len(names))) < shares
    hard_photos = random.normal(size=truth.shape)
    tables = {}
    for model, skill in SKILLS.items():
        for seed in (1, 2):
            evidence = skill * (truth - 0.5) + 0.9 * hard_photos + 0.45 * random.normal(size=truth.shape)
            # Rare labels get low scores, so that 0.5 is a poor threshold for them.
            odds = np.exp(0.5 * skill * evidence) * shares / (1 - shares)
            table = pd.DataFrame(np.round(odds / (1 + odds), 3), columns=names)
            table.insert(0, "labels", [";".join(np.array(names)[row]) for row in truth])
            table.insert(0, "id", [f"photo-{number:03d}" for number in range(1, PHOTOS + 1)])
            tables[f"tags-{model}-seed{seed}"] = table
    return tables


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tags(np.random.default_rng(SEED)).items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    write(Path(__file__).parent / "multilabel")
