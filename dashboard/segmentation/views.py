"""The tabs of the Segmentation page."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.column_titles import heading
from dashboard.output.figures import segmentation as figures
from dashboard.output.figures.matrix import Cell
from dashboard.output.gate_summary import GateSubject, check_headings, checks_table, gate_verdict
from dashboard.output.report.segmentation import segmentation_report
from dashboard.output.tables import segmentation as tables
from dashboard.output.text import markdown_message, number, plain_message
from dashboard.output.write_ups.segmentation import segmentation_write_up
from dashboard.paper.views import show_export
from dashboard.segmentation.images import open_cell, show_gallery, show_image
from dashboard.state import url
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_select, url_tabs, url_text, url_toggle
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.live import live_text
from dashboard.widgets.matrix import explore_matrix
from dashboard.widgets.pairs import choose_pair
from dashboard.widgets.tables import csv_download, show_table
from metrics.segmentation.conventions import giving
from metrics.segmentation.result import SegmentationResult
from metrics.segmentation.scores import PixelScores

CHART_HEIGHT = "clamp(280px, 100vh - 440px, 26vw)"


def show_segmentation(result: SegmentationResult, name: str) -> None:
    model = result[name]
    if image := next(iter(url.names("image", result.inputs.data.images)), ""):
        if image in result.data.images:
            show_image(result, name, image)
            return
        url.write("image", None)
    headline = st.container()
    tabs = {"overview": tr("Overview"), "images": tr("Images"), "compare": tr("Compare models")}
    tabs |= {"slices": tr("Slices")} if result.data.fields.useful else {}
    tab = url_tabs(tabs | {"conventions": tr("Why does my mIoU differ?"), "export": tr("Export")})
    # Only the Overview follows a drag by frames. Any other tab runs for each move.
    follows = tab == "overview" and model.has_scores

    def live(draw: Callable[[PixelScores], Any]) -> Any:
        return (lambda moved: draw(moved[name])) if follows else draw(model)

    with headline:
        show_headline(live(_tiles))
    if tab == "overview":
        _overview(model, live, follows=follows)
    elif tab == "images":
        show_gallery(result, name)
    elif tab == "compare":
        _compare(result)
    elif tab == "slices":
        _slices(result)
    elif tab == "conventions":
        _conventions(model)
    else:
        report = partial(segmentation_report, result, ())
        show_export("segmentation", partial(segmentation_write_up, result), report, has_images=True)


def _tiles(model: PixelScores) -> list[Tile]:
    summary, guessing = model.summary(), tr("guessing gets {value}", value=number(model.baseline_accuracy))
    keys = ["miou", "mean_dice", "pixel_accuracy", "mean_accuracy", "mean_image_miou"]
    if model.is_binary:
        areas = ["roc_auc", "average_precision"] * model.has_scores
        keys = ["dice", "iou", "precision", "recall", "pixel_accuracy", *areas]
    notes = {"pixel_accuracy": guessing} | dict.fromkeys(("dice", "iou"), model.data.classes[-1])
    return [Tile(key, number(summary[key]), notes.get(key, ""), wide=key == "pixel_accuracy") for key in keys]


def _overview(model: PixelScores, live: Callable[..., Any], *, follows: bool) -> None:
    index, hint = [*model.data.models].index(model.name), tr("Click a cell for its images.")
    if model.is_binary:
        matrix, *others = st.columns([5, 5, 5, 5] if model.has_scores else [2, 3])
        with matrix:
            figure = live(partial(figures.pixel_matrix_figure, subtitle=hint))
            click = show_chart(figure, key="two_by_two", clickable=True, height=CHART_HEIGHT)
        # The figure puts the object first, and the data put it second.
        cell = click and Cell([1 - click.index[0]], [1 - click.index[1]])
        for at, key in enumerate(("pr", "roc", "dice") * model.has_scores):
            with others[at]:
                curve = live(lambda each, at=at: figures.curve_figures([each], index)[at])
                show_chart(curve, key=key, height=CHART_HEIGHT)
    else:
        moved = live(lambda each: (each.confusion, hint)) if follows else None
        cell = explore_matrix(
            model.confusion, key="pixel_matrix", subtitle=hint, pixels_above=430, live=moved
        )
    if cell:
        open_cell(model, cell)
    if follows:
        live_text(live(_edge_text), key="edges")
    else:
        st.text(_edge_text(model))
    classes, spread = st.columns(2, gap="medium")
    with classes:
        show_chart(live(figures.classes_figure), key="classes_chart")
        show_table(live(lambda each: each.per_class), key="per_class", headings=tables.own_headings())
    with others[0] if model.is_binary and not model.has_scores else spread:
        show_chart(live(partial(figures.spread_figure, index=index)), key="spread", height=CHART_HEIGHT)
        csv_download(lambda: model.per_image, key="images")


def _edge_text(model: PixelScores) -> str:
    sentence = tables.edge_sentence(model)
    return plain_message(sentence) if sentence else ""


def _compare(result: SegmentationResult) -> None:
    has_curves = result.is_binary and any(each.has_scores for each in result.models)
    if has_curves and url_toggle(tr("Each at its own best Dice"), key="own_best"):
        result = result.inputs.result(result.conditions, None)
    show_table(tables.models_table(result), key="models", headings=tables.own_headings())
    charts = figures.curve_figures(result.models) if has_curves else [figures.class_iou_figure(result.models)]
    charts = [*charts, *[figures.standings_figure(result)] * (not has_curves)]
    for at, column in enumerate(st.columns(len(charts))):
        with column:
            show_chart(charts[at], key=f"compared_{at}")
    if len(result.models) == 1:
        st.caption(tr("Load several files to compare their models."))
        return
    st.subheader(tr("Differences in {measure}", measure=heading(result.metric)))
    pair = choose_pair(result.pairs(), heading(result.metric), tables.own_headings())
    gate = result.gate(pair.a, pair.b, by_class=True)
    subject = GateSubject(pair.a, pair.b, tables.measure_name(result.metric))
    st.subheader(tr("Could B replace A?"))
    st.markdown(markdown_message(gate_verdict(gate, subject)))
    show_table(
        checks_table(gate, subject), key="checks", headings=check_headings(gate), signed=["difference"]
    )


def _slices(result: SegmentationResult) -> None:
    options = {field.name: tr("By {field}", field=field.name) for field in result.data.fields.useful}
    with st.container(horizontal=True):
        field = url_select(tr("Slice by"), options, key="by", width=240, hide_label=True)
    table = tables.slices_table(result, [field]).drop(columns="field")
    show_table(table, key="slice_values", headings=tables.own_headings() | {"value": field})


def _conventions(model: PixelScores) -> None:
    question, answer = st.columns([1, 3], gap="medium", vertical_alignment="bottom")
    with question:
        printed = url_text(tr("The number that another tool printed"), key="printed", placeholder="62.5")
    found = giving(model, printed)
    if found:
        answer.success("\n\n".join(f"{markdown_message(each.rule)} ({each.tools})" for each in found[:3]))
    elif found is not None:
        answer.info(
            tr("No rule gives that number. Check the images, ignored pixels, threshold and resizing.")
        )
    elif printed:
        answer.info(tr("Type a number such as 0.625 or 62.5."))
    else:
        answer.caption(
            tr("Tools agree on the pixels, and differ in what they average. Type a number to find its rule.")
        )
    show_table(
        tables.conventions_table([model]),
        key="conventions",
        headings=tables.convention_headings([model]),
        digits=4,
    )
