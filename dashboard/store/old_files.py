"""A folder of `.boxscore` files, each a version named as its link, which is how the store used to be kept.

They are read where they lie. Nobody can show that they own one, so an edit makes a copy in the database.
"""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

_NAME = re.compile(r"[0-9a-f]{44}")
_PROJECT = 12
"""The first characters of a name are the same for all versions of a project."""


def project_of(name: str) -> str:
    return name[:_PROJECT]


def old_file(folder: Path | None, name: str) -> Path | None:
    path = folder / f"{name}.boxscore" if folder and _NAME.fullmatch(name) else None
    return path if path and path.is_file() else None


def old_projects(folder: Path | None) -> dict[str, list[Path]]:
    """Each one's versions, the latest last."""
    projects = defaultdict(list)
    paths = (path for path in folder.glob("*.boxscore") if _NAME.fullmatch(path.stem)) if folder else ()
    for path in sorted(paths, key=lambda each: each.stat().st_mtime):
        projects[project_of(path.stem)].append(path)
    return projects
