"""The reliability diagram."""

from __future__ import annotations

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.figures.style import Figure
from dashboard.output.text import for_plotly, number
from metrics.core.calibration import Reliability
from metrics.core.unique_names import shortened


def reliability_figure(name: str, bins: Reliability, index: int, subtitle: str = "") -> Figure:
    """The share of positives against the mean score, by bin. Calibrated scores lie on the diagonal."""
    diagonal = {
        "type": "scatter",
        "mode": "lines",
        "name": tr("Perfectly calibrated"),
        "x": [0, 1],
        "y": [0, 1],
        "line": {"color": style.NEUTRAL, "width": 1, "dash": "dot"},
        "hoverinfo": "skip",
    }
    x_title, y_title = tr("Mean score"), tr("Share that is right")
    error = tr("calibration error (ECE) {value}", value=number(bins.ece))
    points = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": f"{for_plotly(shortened([name])[name])} · {error}",
        "x": style.drawable(bins.mean_score),
        "y": style.drawable(bins.share_positive),
        "customdata": bins.samples,
        "connectgaps": True,
        "line": {"color": style.model_colour(index), "dash": "solid"},
        "marker": {"symbol": style.model_symbol(index), "size": 8},
        "hovertemplate": f"{x_title} %{{x:.3f}}<br>{y_title} %{{y:.3f}}<br>n = %{{customdata:,}}",
    }
    axes: style.Spec = {"xaxis": style.share_axis(x_title), "yaxis": style.share_axis(y_title)}
    return style.figure(
        [points, diagonal],
        title=tr("Reliability: are scores probabilities?"),
        subtitle=subtitle,
        legend=True,
        **axes,
    )
