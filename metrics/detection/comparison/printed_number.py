"""Which protocol, threshold or cap gives the number that another tool printed."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics.core.arrays import defined_mean
from metrics.detection.geometry.choice import usual_geometries
from metrics.detection.iou_result import IouResult
from metrics.detection.model_result import SLIDER_IOUS, ModelResult
from metrics.detection.protocols import PROTOCOLS, Protocol, protocol_named
from metrics.detection.summary_rows import SummaryRow
from metrics.messages import InputError, Message

CUT_OFFS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7)
CAPS = (None, 100, 300, 1000)
_HEADLINES = ("AP", "AP50", "mAP", "mAP50", "mAP50-95", "P", "R")
_MOST_NAMED = 4
LEAST_DECIMALS = 3


@dataclass(frozen=True)
class PossibleNumber:
    """One number that these files can give."""

    value: float
    name: str
    protocol: Protocol
    change: Message | None = None
    """What differs from the protocol's own settings."""

    @property
    def rarity(self) -> int:
        """Among so many numbers some agree by chance, so the likeliest to be printed are tried first."""
        return 2 if self.change else 0 if self.name in _HEADLINES else 1

    @property
    def message(self) -> Message:
        text = Message(
            "{name} under {protocol} ({geometry}) is {value:.4f}",
            name=self.name,
            protocol=self.protocol.name,
            geometry=self.protocol.geometry,
            value=self.value,
        )
        return Message("{number}, {change}", number=text, change=self.change) if self.change else text


@dataclass(frozen=True)
class Reproduction:
    """The numbers that round to a printed number, the likeliest first; and the nearest summary number."""

    printed: str
    matches: tuple[PossibleNumber, ...]
    nearest: PossibleNumber | None
    tried: int

    @property
    def verdict(self) -> Message:
        if not self.matches:
            return Message(
                "None of {count:,} combinations of protocol, threshold and detection limit gives {printed}. "
                "The tool may have "
                "scored other images or detections. Ultralytics scores before it rounds and saves its "
                "boxes, so its log can differ a little from its files.",
                count=self.tried,
                printed=self.printed,
            )
        if self.matches[0].change:
            return Message(
                "No protocol gives {printed} as it stands, but one change does. Of {count:,} combinations "
                "some agree by chance, so type every digit.",
                count=self.tried,
                printed=self.printed,
            )
        return Message("{printed} is reproduced.", printed=self.printed)

    @property
    def lines(self) -> list[Message]:
        named = [each.message for each in self.matches[:_MOST_NAMED]]
        if any(each.name in ("P", "R") for each in self.matches[:_MOST_NAMED]):
            named.append(
                Message(
                    "Ultralytics' P and R are means over the classes, at the confidence where its smoothed "
                    "F1 peaks. They are not the pooled precision and recall at your confidence."
                )
            )
        if self.nearest and not (self.matches and not self.matches[0].change):
            named.append(Message("Nearest with no change: {number}", number=self.nearest.message))
        return named

    def to_dict(self) -> dict[str, object]:
        matches = [
            {
                "name": each.name,
                "value": each.value,
                "protocol": each.protocol.name,
                "geometry": each.protocol.geometry,
                "change": each.change and str(each.change),
            }
            for each in self.matches
        ]
        return {"printed": self.printed, "matches": matches, "message": str(self.verdict)}

    def __str__(self) -> str:
        return "\n".join([str(self.verdict), *(f"- {line}" for line in self.lines)])


def parse_printed(printed: str) -> tuple[float, float]:
    """The value as a share, and half a unit of its last digit. Above 1, it is a percentage."""
    found = re.fullmatch(r"(\d{0,3})(?:[.,](\d{0,17}))?\s*(%?)", printed.strip())
    value = float(f"0{found[1]}.{found[2] or 0}") if found and (found[1] or found[2]) else math.inf
    if not found or value > 100:
        raise InputError(
            Message("“{value}” is not a number from 0 to 1, or a percentage.", value=printed),
            Message("Type it as it was printed, such as 0.513 or 51.3."),
        )
    scale = 100 if found[3] or value > 1 else 1
    if len(found[2] or "") + 2 * (scale == 100) < LEAST_DECIMALS:
        raise InputError(
            Message(
                "“{value}” has too few digits: many numbers round to it by chance.", value=printed.strip()
            ),
            Message("Give three decimals, such as 0.513 or 51.3. Where the tool drops zeros, write 0.510."),
        )
    return value / scale, max(0.5 * 10.0 ** -len(found[2] or "") / scale, 1e-7) + 1e-12


def reproduce(printed: str, numbers: Sequence[PossibleNumber]) -> Reproduction:
    value, slack = parse_printed(printed)
    ranked = sorted(numbers, key=lambda each: (each.rarity, abs(each.value - value)))
    close = [each for each in ranked if abs(each.value - value) <= slack]
    matches = tuple(each for each in close if each.rarity == close[0].rarity)
    return Reproduction(printed.strip(), matches, next(iter(ranked), None), len(ranked))


def possible_numbers(
    evaluation: ModelResult, report: Callable[[float], None] = lambda _: None
) -> list[PossibleNumber]:
    """Every protocol's summary in each geometry; and in this geometry, other IoUs, cut-offs and caps."""
    own, numbers = evaluation.geometry, []
    offered = [each for each in usual_geometries(evaluation.dataset) if each != own]
    jobs = [(geometry, name) for geometry in (own, *offered) for name in PROTOCOLS]
    for done, (geometry, name) in enumerate(jobs):
        report(done / len(jobs))
        try:
            under = evaluation.under(protocol_named(name, None, geometry, evaluation.protocol.sigmas))
        except InputError:
            continue  # The other tool cannot have scored these shapes either.
        numbers += [
            PossibleNumber(value, key, under.protocol) for key, value in under.protocol_summary.items()
        ]
        if geometry == own:
            numbers += _with_one_change(under)
    return [each for each in numbers if not math.isnan(each.value)]


def _with_one_change(evaluation: ModelResult) -> Iterator[PossibleNumber]:
    protocol, matcher, selected = evaluation.protocol, evaluation.matcher, evaluation.selected
    for iou in SLIDER_IOUS[SLIDER_IOUS != 0.5].tolist():
        change = Message("at IoU {iou:g}", iou=iou)
        yield PossibleNumber(IouResult(matcher, iou, selected).map, "mAP", protocol, change)
    kept = {cut: int((matcher.ranking.score >= cut).sum()) for cut in CUT_OFFS}
    kept = {cut: count for cut, count in kept.items() if 0 < count < len(matcher.ranking)}
    results = (IouResult(matcher, iou, selected) for iou in protocol.ious)
    maps = np.array([[defined_mean(each.ap_within(n)[selected]) for n in kept.values()] for each in results])
    for cut, by_iou in zip(kept, maps.T, strict=True):
        change = Message("without the detections under {confidence:g}", confidence=cut)
        yield PossibleNumber(float(by_iou[0]), "AP50", protocol, change)
        yield PossibleNumber(float(by_iou.mean()), "AP50:95", protocol, change)
    sizes = {len(matcher.ranking)}
    for cap in CAPS:
        capped = evaluation.under(replace(protocol, max_detections=cap))
        if len(capped.matcher.ranking) not in sizes:
            sizes.add(len(capped.matcher.ranking))
            change = (
                Message("with at most {cap} detections", cap=cap)
                if cap
                else Message("with no limit on detections")
            )
            for row in (SummaryRow("AP50", iou=0.5), SummaryRow("AP50:95")):
                yield PossibleNumber(capped.summary_number(row), row.name, capped.protocol, change)
