"""Tables, figures and methods for a paper, from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from dashboard.output.figures.style import coloured
from dashboard.output.paper.choices import PaperChoices
from dashboard.output.paper.files import paper_files
from dashboard.task_pages import pages_of
from metrics.options import Options
from metrics.project.task import TASKS
from metrics.project.writing import write_whole


def export(
    result: object,
    folder: str | os.PathLike[str],
    *,
    models: str | Sequence[str] = (),
    colours: Mapping[str, str] | None = None,
    rows: str = "",
    only: str | Sequence[str] = (),
    measures: str | Sequence[str] = (),
    fractions: bool = False,
    intervals: Literal["first", "all", "none"] = "first",
    caption: str = "",
    width: Literal["column", "page"] = "column",
    examples: str | Sequence[str] = (),
    threshold: float | str | Mapping[str, float] | None = None,
    k: int | None = None,
) -> list[Path]:
    """Write what `boxscore export` does, and give the files. Without Chromium or Chrome, it warns.

    Parameters
    ----------
    result : whatever `dashboard.show` takes
    folder : path
        It is made if need be.
    models : names, optional
        Those to show, in this order.
    colours : mapping, optional
        From a model's name to a colour such as "#0072b2".
    rows, only : optional
        The table's rows are "models", "families" of seeds, "classes" or a field's values. `only` keeps some.
    measures : keys, optional
        The table's columns, such as "ap50_95" and "recall".
    fractions, intervals, caption
        0.331 in place of 33.1; which measures show their 95% interval; and the table's caption.
    width : "column" or "page"
        Of the table and the figures, in a two-column paper.
    examples : names, optional
        The images of the sheet of examples.
    threshold, k : optional
        A classifier's threshold, "best", or a mapping by label or model; and the cut-off of ranked runs.

    Examples
    --------
    >>> import dashboard, metrics, tempfile
    >>> result = metrics.evaluate_classifiers("sample_data/classification/screening.csv")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     "results.tex" in [file.name for file in dashboard.export(result, folder)]
    True
    """
    task, shown = next(((key, found) for key in TASKS if (found := pages_of(key).shown(result))), ("", None))
    if shown is None:
        raise TypeError(
            f"A {type(result).__name__} cannot be exported. Give a result, or detectors' results by name."
        )
    if isinstance(threshold, Mapping):
        options = Options(threshold=[f"{name}={value}" for name, value in threshold.items()], k=k)
    else:
        options = Options(threshold=None if threshold is None else str(threshold), k=k)
    options.check_task(task)
    choices = PaperChoices(
        rows=rows,
        only=_listed(only),
        measures=_listed(measures),
        fractions=fractions,
        intervals=intervals,
        caption=caption,
        width=width,
        examples=_listed(examples),
    )
    write_up = pages_of(task).write_up(result, options, _listed(models))
    draft = shown[0].drafts[task].with_colours(colours or {})
    with coloured(draft, write_up.models):
        files, notices = paper_files(write_up, draft, choices)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_whole(Path(folder, name), content)
    for notice in notices:
        warnings.warn(str(notice), stacklevel=2)
    return [Path(folder, name) for name in sorted(files)]


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
