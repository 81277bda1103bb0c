"""Which models are the checkpoints of one training run, and their order."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

LEAST_STEPS = 3
_WORD = r"epochs?|ep|steps?|iters?|iterations?|it|ckpt|checkpoint"
_NUMBER = r"(?P<number>\d{1,15}(?:\.\d+(?=[km]))?)(?P<times>[km](?![a-z]))?"
_PATTERNS = tuple(
    re.compile(each, re.IGNORECASE)
    for each in (
        rf"(?<![a-z])(?:{_WORD}|(?<!\d)e)[-_=. ]?{_NUMBER}",  # Not the e of 1e-3.
        rf"(?<![\d.]){_NUMBER}[-_ ]?(?:{_WORD})(?![a-z])",
        r"(?<![a-z])(?:model|weights|snapshot|net)[-_.](?P<number>\d{5,7})(?P<times>)(?!\d)",
    )
)
_LAST = re.compile(r"(?<![a-z])(final|last|latest)(?![a-z])", re.IGNORECASE)
_TIMES = {"": 1, "k": 1000, "m": 1_000_000}


def steps_of(names: Iterable[str], given: Mapping[str, int] | None = None) -> dict[str, int]:
    """In step order; empty where there is no run. `given` are the user's own, and win over the names."""
    names = list(names)
    steps = _named_steps(names) | {name: step for name, step in (given or {}).items() if name in names}
    # Models that share a step have no order, and so no history.
    sharing = Counter(steps.values())
    steps = {name: step for name, step in steps.items() if sharing[step] == 1}
    return dict(sorted(steps.items(), key=lambda item: item[1])) if len(steps) >= LEAST_STEPS else {}


def _named_steps(names: list[str]) -> dict[str, int]:
    """The largest family that says so. What follows the step may vary, as in `epoch=3-loss=0.41`."""
    families: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for name in names:
        for before, step in _steps_in(name):
            families[before][name] = step
    runs = (steps for steps in families.values() if len(set(steps.values())) == len(steps) > 1)
    steps = max(runs, key=len, default={})
    before = next((key for key, each in families.items() if each is steps), "")
    stem = re.sub(rf"(?i)({_WORD})?[-_=. ]*$", "", before).rstrip("-_=. ")
    ends = [name for name in names if name not in steps and _LAST.search(name) and name.startswith(stem)]
    if steps and len(ends) == 1:
        # Its name does not give its step, so it stands one usual stride after the last.
        *_, earlier, last = sorted(steps.values())
        steps = {**steps, ends[0]: 2 * last - earlier}
    return steps if len(steps) >= LEAST_STEPS else {}


def _steps_in(name: str) -> Iterator[tuple[str, int]]:
    for found in (each for pattern in _PATTERNS for each in pattern.finditer(name)):
        times = _TIMES[(found["times"] or "").lower()]
        yield name[: found.start("number")], round(float(found["number"]) * times)
