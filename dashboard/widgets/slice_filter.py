"""The filter that narrows a task's pages to a slice."""

from __future__ import annotations

from contextlib import suppress

from dashboard.i18n.language import tr
from dashboard.output.text import plain_message
from dashboard.state import url
from dashboard.widgets.choices import url_multiselect
from metrics.core.fields import Fields, Where, parse_where, scope_of
from metrics.core.slice_words import condition_words
from metrics.messages import InputError


def forget_lost_slices(fields: Fields) -> None:
    """After an upload, the URL must not keep a slice of the data before it."""
    known = []
    for text in url.read_all("where"):
        with suppress(InputError):
            fields.choose(parse_where([text]))
            known.append(text)
    url.names("where", known)


def show_slice_filter(fields: Fields, where: Where, *, width: int) -> None:
    """It offers only the values that would leave something."""
    conditions = list(where)
    for field in fields.useful:
        left = fields.matching(tuple(condition for condition in where if condition[0] != field.name))
        conditions += [(field.name, value) for value in field.values_among(left)]
    url_multiselect(
        tr("Slice ({count})", count=len(where)) if len(where) > 1 else tr("Slice"),
        {scope_of(each): plain_message(condition_words(each)) for each in conditions},
        key="where",
        placeholder=tr("All"),
        select_all=False,
        width=width,
        wrap=False,
    )
