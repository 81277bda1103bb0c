"""Several classes' or models' tables as one, for download."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dashboard.output.exports import stacked
from dashboard.state.view import View


def class_pr_table(view: View) -> pd.DataFrame:
    classes, matches = view.evaluation.dataset.classes, view.point.matches
    curves = {
        classes[at]: matches.class_pr_curve(at) for at in view.evaluation.selected.nonzero()[0].tolist()
    }
    tables = {
        name: c.to_frame("recall", "precision").assign(envelope=c.envelope().y) for name, c in curves.items()
    }
    return stacked("class", tables)


def curves_of(views: Sequence[View], name: Any) -> pd.DataFrame:
    return stacked("model", {view.model: view.point.curve(name) for view in views})
