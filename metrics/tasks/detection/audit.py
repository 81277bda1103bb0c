"""A project's likely label mistakes, with the decisions that have been made about them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from metrics.core.display import as_html
from metrics.core.fields import Where
from metrics.detection.audit.corrections import corrected
from metrics.detection.audit.decisions import Decision, Locator, Verdict
from metrics.detection.audit.suspects import COLUMNS, Suspect, find_suspects
from metrics.detection.dataset import Dataset
from metrics.detection.evaluation import Evaluation
from metrics.detection.operating_point import OperatingPoint
from metrics.detection.subsets.images import narrowed
from metrics.messages import InputError, Message, Notice
from metrics.project.writing import write_whole
from metrics.readers.detection.joining.sizes import find_photos, find_sizes
from metrics.tasks.detection.project import Project, assemble
from metrics.writers import WRITERS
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
        names = [each.name for each in fields(Decision) if each.name != "copy"]
        return _frame([asdict(each) for each in self.decisions], names)

    def corrected(self, model: str, where: Where = ()) -> Dataset:
        return corrected(
            narrowed(self.project.models[model], where), self.decisions, self.project.options.class_map
        )

    def effect(
        self,
        score: Callable[[Dataset], OperatingPoint] = lambda dataset: Evaluation(dataset).at(),
        where: Where = (),
    ) -> pd.DataFrame:
        """Each model's mAP and place before and after the accepted fixes; by default COCO's, at IoU 0.5."""
        import pandas as pd

        models = self.project.models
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

    def truth_bytes(self, format: str) -> bytes:
        """The corrected truth as `coco`, `yolo` (a zip), `cvat` or `label-studio`."""
        if format not in WRITERS:
            raise InputError(
                Message("“{value}” is not a format that can be written.", value=format),
                Message("Choose one of: {names}.", names=", ".join(WRITERS)),
            )
        self.truth.check_sizes(as_fractions=WRITERS[format].in_fractions)
        return WRITERS[format].write(self.truth)

    def export(self, path: str | os.PathLike[str], format: str = "coco") -> None:
        write_whole(path, self.truth_bytes(format))

    @cached_property
    def truth(self) -> Truth:
        """Corrected, and with its own classes: a merge of classes is for scoring."""
        project = self.project
        if project.options.class_map:
            with suppress(InputError):  # The models may not fit the truth without the merge.
                project = assemble(
                    project.truth,
                    project.detections,
                    project.options.updated({"class_map": None}),
                    project.photo_files,
                )
        dataset = next(iter(project.models.values()))
        sizes = find_sizes(project.images, [], find_photos(project.images, self.project.photo_files))
        sizes = np.where(np.isnan(dataset.image_sizes), sizes, dataset.image_sizes)
        names = [image.title for image in project.images]
        return Truth(replace(corrected(dataset, self.decisions), image_sizes=sizes), names)

    def _with(self, places: Sequence[int], verdict: Verdict, label: str | None) -> Audit:
        chosen = dict.fromkeys(range(len(self.suspects))[at] for at in places)
        earlier = {self.decided.get(at) for at in chosen}
        made = (self._findings[1].decide(self.suspects[at], verdict, label) for at in chosen)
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
