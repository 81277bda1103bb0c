"""A synthetic class's submissions on the street sample, with the faults that real ones have."""

from __future__ import annotations

import json
from pathlib import Path

STREET = Path(__file__).parent / "street"


def sample_submissions() -> dict[str, bytes]:
    eager, careful, budget = (
        (STREET / name).read_bytes() for name in ("eager.json", "careful.json", "budget.csv")
    )
    records = json.loads(eager)
    thinned = [each for at, each in enumerate(records) if at % 400]
    from_zero = [each | {"category_id": each["category_id"] - 1} for each in records[::2]]
    return {
        "group-1.json": eager,
        "group-2.json": careful,
        "group-3.csv": budget,
        "group-4.json": json.dumps(thinned).encode(),
        "group-5.json": json.dumps(json.loads(careful)[::-1], indent=1).encode(),
        "group-6.json": json.dumps(from_zero).encode(),
        "group-7.json": eager[: len(eager) // 2],
    }
