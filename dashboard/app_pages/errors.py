"""Why a model is wrong: error types, and the objects that it finds hard."""

from functools import partial

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.links import open_gallery
from dashboard.detection.shape_errors import show_shape_errors
from dashboard.i18n.language import tr, translate
from dashboard.output.error_names import error_meanings, error_names
from dashboard.output.exports import stacked
from dashboard.output.figures.detection import errors_of, slice_recall_of
from dashboard.output.tables.detection import score_headings
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_tabs
from dashboard.widgets.tables import clicked_column, csv_download, show_table
from metrics.detection.analysis.errors import ERROR_TYPES
from metrics.detection.analysis.object_groups import groupings

view = current_view()
views = view.every_model()
tab = url_tabs(
    {
        "types": tr("Error types"),
        **({"shapes": tr("Shape errors")} if view.protocol.scores_shapes else {}),
        "recall": tr("Recall by kind of object"),
    }
)

if tab == "types":
    for column, measure in zip(st.columns(2, gap="medium"), ("cost", "count"), strict=True):
        with column:
            if click := show_chart(errors_of(views, measure), key=f"error_{measure}", clickable=True):
                open_gallery(show=ERROR_TYPES[click.index[0]], model=views[click.trace].model)
    st.caption(
        tr(
            "Click a bar, a row or a cell to see its boxes. A cost is what the score would gain "
            "without that type of error. Costs use all detections and do not add up."
        )
    )
    st.caption(
        tr(
            "“Missed altogether” is a part of the Overview's missed objects. Each of the others has a poor "
            "fit or a wrong class on it, and counts there."
        )
    )
    table = view.point.error_types.assign(
        type=list(error_names().values()), meaning=list(error_meanings().values())
    )
    if (row := show_table(table, key="error_types", headings=score_headings(view), opens=True)) is not None:
        open_gallery(show=ERROR_TYPES[row])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(tr("By class"), width="content")
        by_cost = url_tabs({"count": tr("Count"), "cost": tr("Cost in AP")}, key="measure") == "cost"
    table = view.point.class_errors("cost" if by_cost else "count")
    if (row := show_table(table, key="class_errors", headings=error_names(), opens=True)) is not None:
        kind = clicked_column("class_errors")
        open_gallery(show=kind if kind in ERROR_TYPES else "mistakes", of=table["name"].iloc[row])
elif tab == "shapes":
    show_shape_errors(view)
else:
    columns = st.columns(2, gap="medium")
    for position, (key, slicing) in enumerate(groupings(view.evaluation.matcher).items()):
        with columns[position % 2]:
            show_chart(slice_recall_of(views, slicing), key=f"recall_by_{key}")
            groups = [name.render(translate) for name in slicing.names]
            tables = {each.model: slicing.recall(each.point).assign(group=groups) for each in views}
            csv_download(partial(stacked, "model", tables), key=f"recall_by_{key}")
