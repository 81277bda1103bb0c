"""Streamlit components made from the plain files in `dashboard/frontend`."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

FRONTEND = Path(__file__).parent.parent / "frontend"


@cache
def asset(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")


def component(name: str, **sources: Any) -> Any:
    """The mount function of a v2 component, registered once with each runtime."""
    registry = Runtime.instance().bidi_component_registry
    return _registered(name, id(registry), **sources)


@cache
def _registered(name: str, registry: int, **sources: Any) -> Any:
    return st.components.v2.component(name, **sources)


def ignore() -> None:
    """A component's state or trigger exists only if it has a callback."""
