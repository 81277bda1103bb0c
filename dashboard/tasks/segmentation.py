"""Segmentation's page, samples and outputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from dashboard.i18n.language import later
from dashboard.state.query import MATRIX_PARAMETERS
from dashboard.task_pages import Outputs, Page, Place, Sample, TaskPages, TextTable
from dashboard.write_up import Cover, WriteUp
from metrics.core.fields import scope_of
from metrics.options import Options
from metrics.project.work import Work

if TYPE_CHECKING:
    from metrics.segmentation.result import SegmentationResult


def _outputs(result: SegmentationResult, options: Options) -> Outputs:
    from dashboard.output.column_titles import titled
    from dashboard.output.exports import text_rows
    from dashboard.output.tables.segmentation import overview_tables, own_headings, segmentation_json

    def report(cover: Cover) -> str:
        from dashboard.output.report.segmentation import segmentation_report

        return segmentation_report(result, options.slice_by, cover)

    def tables() -> Iterator[TextTable]:
        for title, table in overview_tables(result, options.slice_by).items():
            rows = text_rows(titled(table, own_headings(result.pairs() if "b" in table else ())))
            yield TextTable(title, rows, 1 + ("b" in table or "value" in table))

    return Outputs(result.notices, report, lambda: segmentation_json(result, options.slice_by), tables)


def _write_up(result: SegmentationResult, options: Options, models: Sequence[str]) -> WriteUp:
    from dashboard.output.write_ups.segmentation import segmentation_write_up

    return segmentation_write_up(result, models)


def _shown(result: object) -> tuple[Work, str] | None:
    from metrics.segmentation.result import SegmentationResult

    if not isinstance(result, SegmentationResult):
        return None
    query = {"threshold": result.models[0].threshold, "where": [*map(scope_of, result.conditions)]}
    return result.work, f"segmentation?{urlencode(query, doseq=True)}"


PAGES = TaskPages(
    about=later("Giving every pixel a class, such as road or tumour."),
    pages={
        "segmentation": Page(
            later("Segmentation"), later("Which pixels a model gets right, and where it goes wrong.")
        )
    },
    tips=(
        later(
            "A pixel counts as predicted where its probability, or its object's score, reaches the threshold."
        ),
    ),
    places=(
        Place(
            "true_masks",
            "truth",
            later("True masks"),
            later(
                "A folder or a zip with a mask for each image, or polygons. A classes.txt names the classes."
            ),
            "0 0.1 0.1 0.6 0.1 0.4 0.7",
        ),
        Place(
            "predicted_masks",
            "model",
            later("Predicted masks"),
            later("A folder or a zip for each model: masks, probability maps, or polygons with scores."),
            "0 0.1 0.1 0.6 0.1 0.4 0.7 0.9",
        ),
    ),
    samples={
        "villages": Sample(
            "",
            later("Synthetic villages from the air"),
            tuple(f"villages/{name}" for name in ("truth", "detailed", "smooth")),
            images="villages/images",
        ),
        "ponds": Sample(
            "",
            later("Synthetic ponds, with probabilities"),
            tuple(f"ponds/{name}" for name in ("truth", "eager", "careful", "polygons")),
            images="ponds/images",
        ),
    },
    lasting=("sample", "model", "threshold", "where", "own_best", *MATRIX_PARAMETERS),
    marking_options=("metric", "ignore"),
    headline=later("mIoU"),
    scores=lambda joined: joined.result().values("miou"),
    changes=lambda old, new: ("segmentation", {"tab": "compare", "model": new}),
    shown=_shown,
    write_up=_write_up,
    outputs=_outputs,
)
