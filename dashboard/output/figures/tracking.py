"""A tracker's HOTA, and each object's timeline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.curves import series_figure
from dashboard.output.figures.style import Figure, Spec, drawable
from dashboard.output.standings import setting_of
from dashboard.output.text import for_plotly, number
from dashboard.state.view import View
from metrics.core.arrays import Ints
from metrics.core.unique_names import shortened
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.timelines import Timelines

_HOTA_LEVELS = (0.2, 0.4, 0.6, 0.8)
_LONGEST_PART = 14


def hota_parts_of(view: View, **frame: Any) -> Figure:
    """One tracker's HOTA between its two parts, with the point that the IoU slider picks."""
    tracking = tracking_of(view.point)
    curves, names = tracking.hota_curves(), {"hota": "HOTA", "deta": tr("Finding (DetA)")}
    names["assa"] = tr("Following (AssA)")
    series = {name: (curves["iou"], curves[key]) for key, name in names.items()}
    title = tr(
        "At {overlap} {iou:g} alone, HOTA is {value}",
        overlap=view.protocol.overlap_name,
        iou=view.iou,
        value=number(tracking.hota_at_iou()["hota"]),
    )
    frame |= {"title": title, "subtitle": view.at_both, "marked": view.iou}
    figure = series_figure(series, view.threshold_title, tr("Value"), **frame)
    # These lines are not models, so they do not take the models' colours.
    for trace, colour in zip(
        figure["data"], (style.model_colour(view.index), style.TP, style.FN), strict=True
    ):
        trace["line"]["color"] = colour
    return figure


def hota_by_iou_of(views: Sequence[View], **frame: Any) -> Figure:
    curves = {view.model: tracking_of(view.point).hota_curves() for view in views}
    series = {name: (each["iou"], each["hota"]) for name, each in curves.items()}
    title = tr("HOTA at each {overlap} threshold", overlap=views[0].protocol.overlap_name)
    frame |= {"title": title, "subtitle": setting_of(views), "marked": views[0].iou}
    return series_figure(series, views[0].threshold_title, "HOTA", first_index=views[0].index, **frame)


def finding_and_following_of(views: Sequence[View], **frame: Any) -> Figure:
    """A point for each tracker, over lines of equal HOTA."""
    traces = [_hota_line(level) for level in _HOTA_LEVELS]
    for view in views:
        tracking = tracking_of(view.point)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": f"{for_plotly(view.short_name)} · HOTA {number(tracking['hota'])}",
                "x": [tracking["deta"]],
                "y": [tracking["assa"]],
                "marker": {
                    "color": style.model_colour(view.index),
                    "size": 13,
                    "symbol": style.model_symbol(view.index),
                },
                "hovertemplate": "DetA %{x:.3f}<br>AssA %{y:.3f}",
            }
        )
    return style.figure(
        traces,
        title=tr("Finding against following"),
        subtitle=setting_of(views),
        legend=True,
        xaxis=style.share_axis(tr("Finding (DetA)"), range=[-0.02, 1.22]),
        yaxis=style.share_axis(tr("Following (AssA)")),
        **frame,
    )


def _hota_line(level: float) -> Spec:
    finding = np.geomspace(level**2, 1, 25)
    return {
        "type": "scatter",
        "mode": "lines+text",
        "x": drawable(finding),
        "y": drawable(level**2 / finding),
        "text": [""] * (len(finding) - 1) + [f" HOTA {level}"],
        "textposition": "middle right",
        "textfont": {"color": style.NEUTRAL, "size": 10},
        "line": {"color": style.faded(style.NEUTRAL, 0.55), "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def timeline_places(lines: Timelines, tracks: Ints) -> list[tuple[Ints, Ints]]:
    """For each trace of `timelines_figure`, the first and the last place of each of its points."""
    first, last = lines.stretches
    is_shown = np.isin(lines.track[first], lines.track[lines.spans[0][tracks]])
    switches = np.flatnonzero(lines.is_switch & np.isin(lines.track, lines.track[first[is_shown]]))
    found, missed = is_shown & lines.is_matched[first], is_shown & ~lines.is_matched[first]
    return [(first[found], last[found]), (first[missed], last[missed]), (switches, switches)]


def timelines_figure(view: View, lines: Timelines, tracks: Ints) -> Figure:
    """A row for each of these tracks, which are places in `lines.columns`."""
    row = np.zeros(int(lines.track.max(initial=0)) + 1, dtype=int)
    row[lines.track[lines.spans[0][tracks]]] = np.arange(len(tracks))
    *stretches, (switches, _) = timeline_places(lines, tracks)
    looks = ((tr("Found"), style.TP, 0.75), (tr("Missed"), style.FN, 0.3))
    traces: list[Spec] = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": row[lines.track[first]].tolist(),
            "base": (lines.frame[first] - 0.5).tolist(),
            "x": (lines.frame[last] - lines.frame[first] + 1).tolist(),
            "width": width,
            "marker": {"color": colour, "line": {"width": 0}},
            "customdata": np.column_stack([lines.frame[first], lines.frame[last]]).tolist(),
            "hovertemplate": "%{customdata[0]}–%{customdata[1]}",
        }
        for (first, last), (name, colour, width) in zip(stretches, looks, strict=True)
    ]
    if len(switches):
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": tr("New identity"),
                "x": lines.frame[switches].tolist(),
                "y": row[lines.track[switches]].tolist(),
                "marker": {"color": style.MIXED_UP, "symbol": "diamond", "size": 9},
                "hovertemplate": "%{x}",
            }
        )
    names = track_titles(lines, lines.spans[0][tracks])
    longest = max(map(len, names), default=1)
    return style.figure(
        traces,
        title=tr("Each object through its frames"),
        subtitle=view.at_both,
        height=130 + 17 * max(len(tracks), 6),
        margin={"l": style.text_width(names, longest=longest) + 14},
        legend=True,
        barmode="overlay",
        xaxis=style.axis(tr("Frame")),
        yaxis=style.name_axis(names, longest=longest, range=[len(tracks) - 0.5, -0.5]),
    )


def track_titles(lines: Timelines, places: Ints) -> list[str]:
    """Class and id, after the video where there are several. Each is shortened apart, so none is lost."""
    runs = lines.runs(places, places)
    videos, classes, tracks = (
        [*map(shortened(runs[key], _LONGEST_PART).__getitem__, runs[key])]
        for key in ("video", "class", "track")
    )
    names = [f"{name} {track}".strip() for name, track in zip(classes, tracks, strict=True)]
    if len(lines.videos.names) < 2:
        return names
    return [f"{video} · {name}" for video, name in zip(videos, names, strict=True)]
