"""The Jinja templates of reports and figures. They escape whatever they are given."""

from __future__ import annotations

from pathlib import Path

import jinja2

from dashboard.frontend import FRONTEND

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).parent, FRONTEND]), autoescape=True
)


def rendered(template: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)
