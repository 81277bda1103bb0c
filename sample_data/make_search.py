"""A synthetic search collection: 30 queries, graded judgements and three runs, in TREC's formats."""

from __future__ import annotations

from pathlib import Path

import numpy as np

SEED = 6
QUERIES, DOCUMENTS, CANDIDATES, DEPTH, JUDGED_DEPTH = 30, 2000, 200, 50, 15


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(SEED)
    files: dict[str, list[str]] = {"qrels": [], "hybrid": [], "keyword": [], "semantic": []}
    for number in range(1, QUERIES + 1):
        query = f"q{number:02d}"
        documents = [f"doc-{each:04d}" for each in random.choice(DOCUMENTS, CANDIDATES, replace=False)]
        grades = np.zeros(CANDIDATES, dtype=int)
        relevant = random.integers(4, 19)
        grades[:relevant] = random.choice([1, 2], relevant, p=[0.65, 0.35])
        signal = np.where(grades > 0, 0.75 + 0.25 * grades, 0) * random.uniform(0.7, 1.25)
        # Keywords put a document on top when it shares the query's words, and are blind to it otherwise.
        shares_words = random.random(CANDIDATES) < random.uniform(0.3, 0.8)
        keyword = 3.4 * signal * shares_words + random.normal(size=CANDIDATES)
        semantic = 1.8 * signal + random.normal(size=CANDIDATES)
        runs = {
            "hybrid": 0.4 * keyword + 0.6 * semantic,
            "keyword": 12 + 2 * keyword,
            "semantic": 0.4 + semantic / 12,
        }
        judged = set(range(relevant))
        for name, scores in runs.items():
            top = np.argsort(-scores)[:DEPTH]
            judged.update(top[:JUDGED_DEPTH].tolist())
            files[name] += [
                f"{query} Q0 {documents[at]} {rank} {scores[at]:.5f} {name}" for rank, at in enumerate(top, 1)
            ]
        files["qrels"] += sorted(f"{query} 0 {documents[at]} {grades[at]}" for at in judged)
    for name, lines in files.items():
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write(Path(__file__).parent / "retrieval")
