"""The controls above every detection page."""

from __future__ import annotations

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.glossary import TERMS, explain
from dashboard.output.option_titles import option_title
from dashboard.output.text import for_markdown, plain_message
from dashboard.state import query, url
from dashboard.state.session import current_cache
from dashboard.state.view import IOU_SCALE, View, class_names, confidence_scale
from dashboard.widgets.choices import url_multiselect, url_number, url_select, url_text
from dashboard.widgets.live import start_frames
from dashboard.widgets.slice_filter import forget_lost_slices, show_slice_filter
from dashboard.widgets.slider import live_slider
from metrics.core.groups import SINGLE
from metrics.core.natural_order import natural_key
from metrics.detection.geometry.choice import default_geometry, default_protocol, geometries_of
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.protocols import PROTOCOLS, checked_sigmas, protocol_named
from metrics.detection.subsets.images import BOOKKEEPING, has_metadata, image_fields
from metrics.messages import examples
from metrics.tasks.detection.settings import with_thresholds


def show_controls() -> View:
    cache = current_cache()
    models, classes = cache.project.models, class_names(cache)
    # After an upload, the URL must not keep the names of the data before it.
    url.names("model", models)
    url.names("classes", classes)
    fields = image_fields(first := next(iter(models.values())))
    forget_lost_slices(fields)
    st.session_state["view"] = view = View.from_query(cache, url.parameters())
    whole = view.to_query()
    setting = {key: query.text(whole, key) for key in ("iou", "confidence")}
    rest = url.parameters()
    start_frames(cache.secret, setting, view, lambda moved: View.from_query(cache, {**rest, **moved}))

    with st.container(horizontal=True, key="controls", vertical_alignment="bottom"):
        names = sorted(models, key=natural_key) if view.steps else models
        url_select(tr("Model"), {name: name for name in names}, key="model", default=view.model, width=170)
        label = tr("Classes ({count})", count=len(view.classes)) if len(view.classes) > 1 else tr("Classes")
        url_multiselect(label, classes, key="classes", placeholder=tr("All"), width=180, wrap=False)
        if view.where or has_metadata(first):
            show_slice_filter(fields, view.where, width=190)
        if len(offered := geometries_of(models.values())) > 1:
            titles = {name: plain_message(GEOMETRIES[name].title) for name in offered}
            usual = default_geometry(models.values())
            url_select(tr("Geometry"), titles, key="geometry", default=usual, width=145)
        term = view.protocol.overlap_name.lower()
        live_slider(
            view.threshold_title, key="iou", help=explain(term if term in TERMS else "iou"), **IOU_SCALE
        )
        live_slider(
            tr("Confidence threshold"),
            key="confidence",
            help=tr("Detections that score this or more are kept."),
            disabled=not any(dataset.has_scores for dataset in models.values()),
            **confidence_scale(cache),
        )
        _show_settings(view)
    # There, each model has one confidence for all of its classes.
    is_at_own_best = url.page() == "compare" and url.is_on("own_best") and len(models) > 1
    if view.point.thresholds and not is_at_own_best:
        _show_thresholds(view)
    return view


def _show_thresholds(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="own_thresholds"):
        listed = (f"{name} {value:g}" for name, value in view.point.thresholds.items())
        text = tr(
            "{count} class has its own confidence: {listed}. The slider sets the others'.",
            "{count} classes have their own confidence: {listed}. The slider sets the others'.",
            count=len(view.point.thresholds),
            listed=for_markdown(examples(listed, 5)),
        )
        st.caption(text, width="content")
        remove = Editor.of("detection").acting(with_thresholds, view.model, {})
        st.button(tr("Use the slider for all"), key="no_thresholds", type="tertiary", on_click=remove)


def _show_settings(view: View) -> None:
    """What few people change. The button names the rules in force."""
    cap = query.count(url.parameters(), "max_detections")
    own = protocol_named(view.protocol.name, None, view.protocol.geometry)
    label = tr("Rules: {name}", name=view.protocol.name)
    if cap is not None:
        label += " · " + (tr("top {count:,}", count=cap) if cap else tr("all detections"))
    with st.popover(label, key="settings"):
        usual = default_protocol(view.cache.project.models.values())
        st.caption(tr("Benchmarks match detections and average AP by slightly different rules."), width=220)
        titles = {name: f"{name} ({each.tool})" for name, each in PROTOCOLS.items()}
        url_select(tr("Whose rules"), titles, key="protocol", default=usual, width=220)
        url_number(
            tr("Most detections per image")
            if own.cap_scope == "image"
            else tr("Most detections per image and class"),
            cap,
            key="max_detections",
            min_value=0,
            step=50,
            placeholder=str(own.max_detections or tr("no limit")),
            help=tr("Only this many of the most confident are scored. 0 keeps them all."),
            width=220,
        )
        if own.uses_sigmas:
            _show_sigmas()
        if fields := view.cache.project.models[view.model].image_fields:
            _show_grouping(view, [name for name in fields if name not in BOOKKEEPING])


def _show_grouping(view: View, fields: list[str]) -> None:
    editor = Editor.of("detection")
    titles = {None: tr("Automatic"), SINGLE: tr("Single images")} | {name: name for name in fields}
    titles.setdefault(chosen := view.evaluation.dataset.group_by, str(chosen))
    st.selectbox(
        option_title("group_by"),
        list(titles),
        list(titles).index(chosen),
        titles.__getitem__,
        help=tr("Images that share this, such as a video or a patient, are not independent."),
        width=220,
        **editor.with_value(
            editor.key("group_by"), lambda draft, name: draft.changed([], {"group_by": name})
        ),
    )


def _show_sigmas() -> None:
    hint = tr("One number for each keypoint, with commas between. A larger one forgives a larger error.")
    typed = url_text(tr("Sigmas"), key="sigmas", placeholder="0.026, 0.025, …", help=hint, width=220)
    try:
        checked_sigmas(typed)
    except ValueError:
        st.error(tr("These are not all positive numbers, so they are not used."), width=220)


def current_view() -> View:
    """What the controls say in this run."""
    view: View = st.session_state["view"]
    return view
