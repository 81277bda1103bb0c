"""All JavaScript and CSS, as plain files with no build step."""

from functools import cache
from pathlib import Path

FRONTEND = Path(__file__).parent


@cache
def asset(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")
