"""A project's likely label mistakes, with the decisions that have been made about them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from metrics.core.display import as_html
from metrics.core.fields import Where
from metrics.detection.audit.corrections import Fix, corrected, fix_of, fixes_of
from metrics.detection.audit.decisions import Decision, Locator, Verdict
from metrics.detection.audit.label_shapes import suggested_shape
from metrics.detection.audit.suspects import COLUMNS, Suspect, find_suspects
from metrics.detection.dataset import Dataset
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import protocol_for
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.protocols import Protocol
from metrics.detection.subsets.images import narrowed
from metrics.messages import Notice
from metrics.options import Options
from metrics.project.entry import Entry
from metrics.project.work import Work
from metrics.project.writing import write_whole
from metrics.tasks.detection.export import Export
from metrics.tasks.detection.project import Project
from metrics.tasks.detection.rules import protocol_of
from metrics.writers.labels import Truth

if TYPE_CHECKING:
    import pandas as pd

FAVOURS = Notice(
    "fixes_favour_models",
    "Fixes that a model suggested favour that model: its own boxes become the truth, and mistakes that no "
    "model noticed remain.",
)

_found: WeakKeyDictionary[Project, tuple[list[Suspect], Locator]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Audit:
    """A value: each decision gives a new audit, and the project's truth is never changed."""

    project: Project = field(repr=False)
    decisions: tuple[Decision, ...] = ()
    """Oldest first."""
    protocol: Protocol | None = None
    """Its geometry is the one under review. By default it is the data's own, under COCO's rules."""
    truth_input: Entry | None = field(default=None, repr=False)

    @classmethod
    def of(cls, work: Work, options: Options) -> Audit:
        project = work.joined("detection")
        protocol = protocol_of(options, project.models.values(), work.views.get("detection", {}))
        return cls(project, work.decisions, protocol, work.drafts["detection"].truth)

    def __repr__(self) -> str:
        return f"<Audit: {len(self.suspects):,} suspects, {len(self.decisions):,} decisions>"

    def _repr_html_(self) -> str:
        return as_html(
            self, self.table()[["kind", "image", "reason", "fix", "likelihood", "verdict"]].head(20)
        )

    @property
    def suspects(self) -> list[Suspect]:
        """Likeliest first."""
        return self._findings[0]

    @cached_property
    def decided(self) -> dict[int, Decision]:
        """By the place of its suspect."""
        return self._findings[1].of_each(self.suspects, self.decisions)

    def accept(self, *places: int, label: str | None = None) -> Audit:
        """Take the fixes of the suspects at these places; with `label`, give them that class instead."""
        if label is not None and label not in self.classes:
            raise ValueError(f"The truth has no class named {label!r}.")
        return self._with(places, "accepted", label)

    def reject(self, *places: int) -> Audit:
        return self._with(places, "rejected", None)

    def undo(self) -> Audit:
        return replace(self, decisions=self.decisions[:-1])

    @property
    def classes(self) -> tuple[str, ...]:
        return self._first.classes[: self._first.truth_classes]

    def table(self) -> pd.DataFrame:
        """A row for each suspect, with its `verdict` where it has one."""
        verdicts = {at: each.verdict for at, each in self.decided.items()}
        rows = [{**each.to_dict(), "verdict": verdicts.get(at)} for at, each in enumerate(self.suspects)]
        return _frame(rows, [*COLUMNS, "reason", "fix", "verdict"])

    def decisions_table(self) -> pd.DataFrame:
        names = [each.name for each in fields(Decision) if each.name not in ("copy", "new_shape")]
        return _frame([vars(each) for each in self.decisions], names)

    def fix_at(self, place: int) -> Fix:
        """What its decision does if that is to accept it, and else what accepting it would do."""
        suspect, made = self.suspects[place], self.decided.get(place)
        decision = made if made and made.verdict == "accepted" else self._decide(suspect, "accepted", None)
        return fix_of(self._first, suspect.row, suspect.image_index, decision)

    def corrected(self, model: str, where: Where = ()) -> Dataset:
        dataset = narrowed(self.project.models[model], where)
        return corrected(dataset, fixes_of(dataset, self.decisions, self.project.options.class_map))

    @cached_property
    def rules(self) -> Protocol:
        return self.protocol or protocol_for(self.project.models.values(), "coco")

    def effect(
        self, score: Callable[[Dataset], OperatingPoint] | None = None, where: Where = ()
    ) -> pd.DataFrame:
        """Each model's mAP and place before and after the accepted fixes; by default at IoU 0.5."""
        import pandas as pd

        models, score = self.project.models, score or (lambda dataset: Evaluation(dataset, self.rules).at())
        table = pd.DataFrame(
            [
                (name, score(narrowed(each, where)).map, score(self.corrected(name, where)).map)
                for name, each in models.items()
            ],
            columns=["model", "map_before", "map_after"],
        )
        table["change"] = table["map_after"] - table["map_before"]
        for when in ("before", "after"):
            places = table[f"map_{when}"].rank(method="min", ascending=False, na_option="bottom")
            table[f"place_{when}"] = places.astype(int)
        return table

    def truth_bytes(self, format: str | None = None) -> bytes:
        """The truth's own files with the fixes, or the truth as `coco`, `yolo`, `cvat` or `label-studio`."""
        return self.exports.write(self.exports.settle(format))

    def export(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Without a format, the truth's own files if the path's suffix fits them, and else COCO."""
        write_whole(path, self.exports.write(self.exports.settle(format, path)))

    def losses(self, format: str) -> list[str]:
        """What that format cannot hold of this truth."""
        return list(map(str, self.exports.losses(self.exports.settle(format))))

    @cached_property
    def exports(self) -> Export:
        return Export(self.project, self.decisions, self.truth_input)

    @property
    def truth(self) -> Truth:
        return self.exports.truth

    def _decide(self, suspect: Suspect, verdict: Verdict, label: str | None) -> Decision:
        decision = self._findings[1].decide(suspect, verdict, label)
        column = GEOMETRIES[self.rules.geometry].column
        shape = suggested_shape(self.project.models, suspect, column) if verdict == "accepted" else None
        return (
            replace(decision, new_box=shape.box or decision.new_box, new_shape=shape) if shape else decision
        )

    def _with(self, places: Sequence[int], verdict: Verdict, label: str | None) -> Audit:
        chosen = dict.fromkeys(range(len(self.suspects))[at] for at in places)
        earlier = {self.decided.get(at) for at in chosen}
        made = (self._decide(self.suspects[at], verdict, label) for at in chosen)
        return replace(self, decisions=(*(each for each in self.decisions if each not in earlier), *made))

    @property
    def _first(self) -> Dataset:
        return next(iter(self.project.models.values()))

    @property
    def _findings(self) -> tuple[list[Suspect], Locator]:
        if self.project not in _found:
            _found[self.project] = find_suspects(self.project.models), Locator(self._first)
        return _found[self.project]


def _frame(rows: Sequence[dict[str, Any]], names: Sequence[str]) -> pd.DataFrame:
    """A box becomes four columns, and ids stay whole numbers beside a blank."""
    import pandas as pd

    columns: dict[str, Any] = {}
    for name in names:
        if name.endswith("box"):
            for at, side in enumerate(("x1", "y1", "x2", "y2")):
                values = [row[name] and row[name][at] for row in rows]
                columns[name.removesuffix("box") + side] = np.array(values, dtype=float)
        else:
            columns[name] = pd.Series(
                [row[name] for row in rows], dtype=float if name == "likelihood" else object
            )
    return pd.DataFrame(columns)
