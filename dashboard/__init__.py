"""The Boxscore dashboard, its figures, reports and command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dashboard import plots
    from dashboard.exporting import export
    from dashboard.showing import show

__all__ = ["export", "plots", "show"]
_HOMES = {"export": "dashboard.exporting", "show": "dashboard.showing"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command does not wait for Plotly.
    if name not in __all__:
        raise AttributeError(f"module 'dashboard' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name) if name in _HOMES else import_module("dashboard.plots")


def __dir__() -> list[str]:
    return __all__
