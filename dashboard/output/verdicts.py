"""Comparisons in plain words, for pages, reports and the command line."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from dashboard.output.text import number
from metrics.core.curves import Stretch
from metrics.core.natural_order import natural_key
from metrics.core.uncertainty import Difference
from metrics.messages import Message, examples

LEVEL = 0.001
"""A smaller gap does not show in three decimals."""


def difference_verdict(pair: Difference, measure: str | Message) -> Message:
    """Whether a difference in `measure` is more than chance."""
    if math.isnan(pair.p_value) and not math.isnan(pair.difference):
        return Message(
            "The data are too few to test {a} against {b} ({measure} {difference}).",
            a=pair.a,
            b=pair.b,
            measure=measure,
            difference=number(pair.difference, 4, signed=True),
        )
    if math.isnan(pair.p_value):
        return Message(
            "{a} and {b} cannot be compared in {measure}: it is undefined for one of them.",
            a=pair.a,
            b=pair.b,
            measure=measure,
        )
    flipped = pair.difference < 0
    ahead, behind = (pair.b, pair.a) if flipped else (pair.a, pair.b)
    low, high = (-pair.interval[1], -pair.interval[0]) if flipped else pair.interval
    p, raw = _p_is(pair.p_value), _p_is(pair.uncorrected_p_value)
    evidence = Message(
        "{measure} {difference}, {interval} {low} to {high}, {p}",
        interval=Message("corrected 95% interval") if pair.is_corrected else Message("95% interval"),
        measure=measure,
        difference=number(abs(pair.difference), 4, signed=True),
        low=number(low, 4, signed=True),
        high=number(high, 4, signed=True),
        p=p if p == raw else Message("{p}, uncorrected {raw}", p=p, raw=raw),
    )
    if pair.is_clear:
        return Message("{a} clearly beats {b} ({evidence}).", a=ahead, b=behind, evidence=evidence)
    return Message(
        "No clear difference between {a} and {b} ({evidence}).", a=ahead, b=behind, evidence=evidence
    )


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else number(p_value)


def _p_is(p_value: float) -> str:
    return f"p {p_text(p_value)}" if p_value < 0.001 else f"p = {p_text(p_value)}"


def _corrected(p_value: float, pairs: Sequence[Difference]) -> str | Message:
    return Message("corrected {p}", p=_p_is(p_value)) if len(pairs) > 1 else _p_is(p_value)


def ranking_verdict(
    values: Mapping[str, float], pairs: Sequence[Difference], measure: str | Message
) -> Message:
    """Which model leads in `measure`, and whether its lead over the rest is more than chance."""
    defined = {name: value for name, value in values.items() if not math.isnan(value)}
    if len(defined) < 2:
        return Message("{measure} is undefined for too many models to rank them.", measure=measure)
    leader = max(defined, key=defined.__getitem__)
    if not defined[leader] > 0:
        return Message("Every model's {measure} is 0, so none leads.", measure=measure)
    tested = [pair for pair in pairs if leader in (pair.a, pair.b) and {pair.a, pair.b} <= set(defined)]
    unclear = [pair for pair in tested if not pair.is_clear]
    close = [pair.b if pair.a == leader else pair.a for pair in unclear]
    lead = {"name": leader, "measure": measure, "value": number(defined[leader])}
    if all(math.isnan(pair.p_value) for pair in tested):
        return Message(
            "{name} has the highest {measure}, {value}, but the data are too few for a test.", **lead
        )
    if close:
        return Message(
            "{name} has the highest {measure}, {value}, but there is no clear difference from {others}.",
            others=examples(sorted(close, key=natural_key), 8),
            **lead,
        )
    if len(defined) < len(values):
        return Message(
            "{name} has the highest {measure}, {value}, and on that measure clearly beats the others "
            "that have one.",
            **lead,
        )
    return Message(
        "{name} has the highest {measure}, {value}, and on that measure clearly beats the others.", **lead
    )


def recommendation(values: Mapping[str, float], pairs: Sequence[Difference], measure: Message) -> Message:
    """What to do, and how sure that is, in one line."""
    ranked = sorted((name for name in values if not math.isnan(values[name])), key=lambda name: -values[name])
    if len(ranked) < 2 or not values[ranked[0]] > 0:
        return ranking_verdict(values, pairs, measure)
    best, second = ranked[:2]
    tested = {rival: pair for pair in pairs for rival in ranked[1:] if {pair.a, pair.b} == {best, rival}}
    lead = {"name": best, "second": second, "measure": measure}
    lead |= {"value": number(values[best]), "other": number(values[second])}
    if all(math.isnan(pair.p_value) for pair in tested.values()):
        return Message(
            "Test on more data before you choose: {name} leads in {measure}, {value} against {other}, but "
            "that cannot be tested.",
            **lead,
        )
    if close := [rival for rival in ranked[1:] if not tested[rival].is_clear]:
        return Message(
            "Choose {name} if nothing else decides: it leads in {measure}, {value} against {other} for "
            "{second}. Its lead over {others} may be chance ({p} for {closest}).",
            others=examples(close, 4),
            p=_corrected(tested[close[0]].p_value, pairs),
            closest=close[0],
            **lead,
        )
    return Message(
        "Choose {name}: its {measure} is clearly the highest, {value} against {other} for {second} ({p}).",
        p=_corrected(max(pair.p_value for pair in tested.values()), pairs),
        **lead,
    )


def curve_verdict(
    kind: Literal["PR", "ROC"],
    names: Sequence[str],
    leads: Sequence[Stretch],
    areas: Sequence[float],
    best_f1s: Sequence[float] | None = None,
) -> Message:
    """Whether one of two curves encloses the other; if they cross, where, and what decides."""
    if not leads:
        return Message("Neither {kind} curve is ever above the other.", kind=kind)
    if len(leads) == 1:
        return Message(
            "The {kind} curve of {a} encloses that of {b}: it is never lower.",
            kind=kind,
            a=names[leads[0].leader],
            b=names[1 - leads[0].leader],
        )
    return Message(
        "The {kind} curves cross. {where} {area} {f1}",
        kind=kind,
        where=_where(Message("recall") if kind == "PR" else Message("false positive rate"), names, leads),
        area=_decider(Message("area"), names, areas),
        f1="" if best_f1s is None else _decider(Message("best F1"), names, best_f1s),
    )


def _where(axis: Message, names: Sequence[str], leads: Sequence[Stretch]) -> Message:
    """Real curves often touch many times, so each model's widest lead stands for it."""
    widest = [max((s for s in leads if s.leader == side), key=lambda s: s.end - s.start) for side in (0, 1)]
    first, second = sorted(widest, key=lambda stretch: stretch.start)
    sides = Message(
        "{a} is higher at {axis} {a_start:.3g} to {a_end:.3g}, and {b} at {b_start:.3g} to {b_end:.3g}.",
        axis=axis,
        a=names[first.leader],
        a_start=first.start,
        a_end=first.end,
        b=names[second.leader],
        b_start=second.start,
        b_end=second.end,
    )
    if len(leads) == 2:
        return sides
    return Message(
        "{sides} These are the widest leads; the lead changes {count} times.",
        sides=sides,
        count=len(leads) - 1,
    )


def _decider(measure: Message, names: Sequence[str], values: Sequence[float]) -> Message:
    if not abs(values[0] - values[1]) >= LEVEL:
        return Message("They are practically level on {measure}.", measure=measure)
    winner = int(values[1] > values[0])
    return Message(
        "{name} wins on {measure} ({high} against {low}).",
        name=names[winner],
        measure=measure,
        high=number(values[winner]),
        low=number(values[1 - winner]),
    )
