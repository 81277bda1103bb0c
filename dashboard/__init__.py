"""The Boxscore dashboard, its figures, reports and command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dashboard import plots
    from dashboard.showing import show

__all__ = ["plots", "show"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command does not wait for Plotly.
    if name not in __all__:
        raise AttributeError(f"module 'dashboard' has no attribute {name!r}")
    return import_module("dashboard.plots") if name == "plots" else import_module("dashboard.showing").show


def __dir__() -> list[str]:
    return __all__
