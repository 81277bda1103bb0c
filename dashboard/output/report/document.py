"""One self-contained HTML file of text, tables and interactive figures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from dashboard.i18n.language import current_language, tr
from dashboard.output.column_titles import meanings, titled
from dashboard.output.exports import text_rows, to_json
from dashboard.output.figures.encoding import figure_json
from dashboard.output.figures.style import Figure
from dashboard.output.templates import rendered
from dashboard.output.text import plain_message
from metrics.core import lazy_pandas as pd
from metrics.core.activity import doing
from metrics.messages import Message


class Report:
    """Add parts in reading order, then call `html`. All text is plain; the template escapes it."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._parts: list[dict[str, Any]] = []
        self._explained: set[str] = set()

    def heading(self, text: str, level: int = 2) -> None:
        doing(Message("Writing the report: {part}", part=text))
        self._add("heading", text=text, level=level)

    def paragraph(self, text: str | Message, look: str = "") -> None:
        """`look` is a class of the template's style."""
        self._add("paragraph", text=_plain(text), look=look)

    def topic(self, title: str, lines: Iterable[str | Message]) -> None:
        """A few sentences beside their title."""
        self._add("topic", title=title, lines=list(map(_plain, lines)))

    def markup(self, html: Markup) -> None:
        self._add("markup", html=html)

    def contents(self) -> None:
        """On a new page, links to all the headings."""
        self._add("contents", title=tr("Contents"))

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

    def cards(self, cards: Iterable[Mapping[str, Any]], look: str = "") -> None:
        """Crops, as the gallery shows them."""
        self._add("cards", cards=to_json(cards), look=look)

    def html(self, *, with_plotly: bool = True) -> str:
        has_figures = any(part["kind"] == "figures" for part in self._parts)
        return rendered(
            "report/document.html",
            title=self.title,
            parts=self._parts,
            language=current_language.get(),
            footer=tr("Made with Boxscore {version}.", version=version("boxscore-dashboard")),
            plotly=get_plotlyjs() if has_figures and with_plotly else "",
        )

    def _add(self, kind: str, **content: object) -> None:
        self._parts.append({"kind": kind, **content})


def _plain(text: str | Message) -> str:
    return plain_message(text) if isinstance(text, Message) else text
