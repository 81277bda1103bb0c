"""One self-contained HTML file of text, tables and interactive figures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from dashboard.frontend import FRONTEND
from dashboard.i18n.language import current_language, tr
from dashboard.output.column_titles import meanings, titled
from dashboard.output.exports import text_rows, to_json
from dashboard.output.figures.encoding import figure_json
from dashboard.output.figures.style import Figure
from dashboard.output.text import plain_message
from metrics.core import lazy_pandas as pd
from metrics.messages import Message

_FOLDERS = (Path(__file__).parent, FRONTEND)


class Report:
    """Add parts in reading order, then call `html`. All text is plain; the template escapes it."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._parts: list[dict[str, Any]] = []
        self._explained: set[str] = set()

    def heading(self, text: str, level: int = 2) -> None:
        self._add("heading", text=text, level=level)

    def paragraph(self, text: str | Message) -> None:
        self._add("paragraph", text=_plain(text))

    def bullets(self, lines: Iterable[str | Message]) -> None:
        self._add("bullets", lines=list(dict.fromkeys(map(_plain, lines))))

    def facts(self, facts: Mapping[str, object]) -> None:
        """Names and values, such as the settings or the inputs and their digests."""
        self._add("facts", facts=list(facts.items()))

    def notices(self, notices: Iterable[Message]) -> None:
        if listed := list(notices):
            self.heading(tr("Notices"))
            self.bullets(listed)

    def table(self, table: pd.DataFrame, headings: Mapping[str, str] | None = None) -> None:
        header, *rows = text_rows(titled(table, headings))
        self._add("table", header=header, rows=rows, numeric=[dtype.kind in "iuf" for dtype in table.dtypes])
        if new := {
            name: text for name, text in meanings(table, headings).items() if name not in self._explained
        }:
            self._explained.update(new)
            self._add("meanings", facts=list(new.items()))

    def figures(self, *figures: Figure) -> None:
        """Figures side by side, as far as they fit."""
        self._add("figures", figures=list(map(figure_json, figures)))

    def cards(self, cards: Iterable[Mapping[str, Any]]) -> None:
        """Crops, as the gallery shows them."""
        self._add("cards", cards=to_json(cards))

    def html(self) -> str:
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_FOLDERS), autoescape=True)
        return templates.get_template("document.html").render(
            title=self.title,
            parts=self._parts,
            language=current_language.get(),
            footer=tr("Made with Boxscore {version}.", version=version("boxscore-dashboard")),
            plotly=get_plotlyjs() if any(part["kind"] == "figures" for part in self._parts) else "",
        )

    def _add(self, kind: str, **content: object) -> None:
        self._parts.append({"kind": kind, **content})


def _plain(text: str | Message) -> str:
    return plain_message(text) if isinstance(text, Message) else text
