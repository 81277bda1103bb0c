"""The pages' Plotly figures, laid out for print."""

from __future__ import annotations

import html
import re
from typing import Any, NamedTuple

from dashboard.i18n.language import tr
from dashboard.output.figures.style import Figure, Spec
from dashboard.output.latex import for_latex, with_needs
from dashboard.output.paper.choices import PaperChoices, pixels
from dashboard.output.paper.examples import examples_svg
from dashboard.output.text import sentences
from dashboard.write_up import WriteUp, chosen_among

FONT = "Helvetica, Arial, sans-serif"
TYPE_PIXELS = 10
"""7.5 pt."""
_DASHES = (
    "solid", "6px,2.5px", "1.5px,2px", "7px,2px,1.5px,2px", "12px,3px",
    "3px,3px", "7px,2px,1.5px,2px,1.5px,2px", "1.5px,5px", "12px,2px,3px,2px", "5px,7px",
)  # fmt: skip
"""One for each of the ten colours, so that the lines can be told apart in grey."""
_LEGEND_LINE = 19


class PaperFigure(NamedTuple):
    """A chart is drawn by a browser. A sheet of examples is an SVG already."""

    caption: str
    width: str
    chart: Figure | None = None
    svg: str = ""


def paper_figures(write_up: WriteUp, choices: PaperChoices) -> dict[str, PaperFigure]:
    return {name: chart_of(write_up, name, choices) for name in write_up.figures}


def chart_of(write_up: WriteUp, name: str, choices: PaperChoices) -> PaperFigure:
    figure = write_up.figures[name](choices.is_wide)
    title, *rest = (_plain(line) for line in figure["layout"]["title"]["text"].split("<br>"))
    caption = tr("{title}: {setting}.", title=title, setting=rest[0]) if rest else title
    return PaperFigure(caption, choices.width, _for_print(figure, choices.width))


def sheet_of(write_up: WriteUp, choices: PaperChoices) -> PaperFigure | None:
    """None where there are no images, or none is chosen or suggested."""
    source = write_up.examples
    if choices.examples:
        chosen_among(source.names if source else (), choices.examples, "example")
    if not source or not (names := choices.examples or source.suggested()):
        return None
    svg = examples_svg([source.draw(name) for name in names], FONT, TYPE_PIXELS)
    listed = tr("The truth and each model on {images}.", images=", ".join(names))
    return PaperFigure(sentences([listed, source.key]), "page", svg=svg)


def figures_latex(figures: dict[str, PaperFigure]) -> str:
    floats = []
    for name, figure in figures.items():
        kind = "figure*" if figure.width == "page" else "figure"
        floats.append(
            f"\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n\\includegraphics{{{name}.pdf}}\n"
            f"\\caption{{{for_latex(figure.caption)}}}\\label{{fig:{name}}}\n"
            f"\\end{{{kind}}}\n"
        )
    return with_needs("\n".join(floats), "graphicx")


def _for_print(figure: Figure, width: str) -> Figure:
    """Black on white, in small type, with the title left to the caption and the legend clear of the plot."""
    data, layout = _in_one_size(figure["data"]), _in_one_size(figure["layout"])
    entries = [each for each in data if layout["showlegend"] and each.get("showlegend", True)]
    for at, trace in enumerate(each for each in entries if "lines" in each.get("mode", "")):
        trace["line"] |= {"width": 1.4, "dash": _DASHES[at % len(_DASHES)]}
    for trace in data:
        if trace.get("marker", {}).get("size") == 12:
            trace["marker"] |= {"size": 8, "line": {"color": "white", "width": 0.7}}
        if "textfont" in trace:
            trace["textfont"]["color"] = "#555" if trace["type"] == "scatter" else "#000"
    # Only an axis of names has a fixed range.
    is_wide, names = (
        width == "page",
        len(layout["yaxis"]["tickvals"]) if "fixedrange" in layout["yaxis"] else 0,
    )
    height = 300 if is_wide else 215
    if any(each["type"] == "heatmap" for each in data):
        height = 100 + 22 * max(names, 4)
    elif names:
        height = 50 + 22 * names
    margin, legend = {"l": 4, "r": 6, "t": 6, "b": 4}, _legend(is_wide=is_wide)
    if is_wide:
        height = max(height, _LEGEND_LINE * len(entries) + 50)
    elif entries:
        height += _LEGEND_LINE * len(entries) + 12
    for key in ("xaxis", "yaxis"):
        layout[key] |= {"automargin": True, "linecolor": "#555", "showline": True, "gridcolor": "#e4e4e4"}
    layout |= {"title": None, "width": pixels(width), "height": height, "margin": margin, "legend": legend}
    layout |= {"paper_bgcolor": "#fff", "font": {"family": FONT, "size": TYPE_PIXELS, "color": "#000"}}
    return {"data": data, "layout": layout}


def _legend(*, is_wide: bool) -> Spec:
    """Beside a wide plot, and under a narrow one. Plotly shrinks the plot to make room."""
    if is_wide:
        place: Spec = {"x": 1.01, "xanchor": "left", "y": 1, "yanchor": "top"}
    else:
        # Plotly makes room under the plot for a level legend only. Each entry takes a whole line of it.
        place = {"orientation": "h", "entrywidthmode": "fraction", "entrywidth": 1}
        place |= {"x": 0, "xref": "container", "xanchor": "left"}
        place |= {"y": 0, "yref": "container", "yanchor": "bottom"}
    return place | {"tracegroupgap": 0, "maxheight": 1, "bgcolor": "rgba(0,0,0,0)"}


def _in_one_size(part: Any) -> Any:
    """A copy, with every font at the size for print."""
    if isinstance(part, list):
        return [*map(_in_one_size, part)]
    if not isinstance(part, dict):
        return part
    return {
        key: value | {"size": TYPE_PIXELS} if key.endswith("font") else _in_one_size(value)
        for key, value in part.items()
    }


def _plain(line: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", line))
