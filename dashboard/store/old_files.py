"""A folder of `.boxscore` files, each a version named as its link, which is how the store used to be kept.

They are read where they lie. Nobody can show that they own one, so an edit makes a copy in the database.
"""

from __future__ import annotations

import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from dashboard.store.contents import TaskSummary
from metrics.project.saved.file import DAMAGE, MANIFEST
from metrics.project.task import TASKS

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


def old_summaries(path: Path) -> dict[str, TaskSummary]:
    """From its manifest alone, since a list must not read and score every project. A damaged one has none."""
    try:
        with zipfile.ZipFile(path) as archive:
            tasks = json.loads(archive.read(MANIFEST))["tasks"]
        return {key: _summary(tasks[key]["inputs"]) for key in TASKS if key in tasks}
    except (OSError, zipfile.BadZipFile, *DAMAGE):
        return {}


def _summary(inputs: list[dict[str, Any]]) -> TaskSummary:
    truths = [each for each in inputs if each["role"] == "truth" and each.get("contents")]
    models = [part["model"] for each in inputs for part in each.get("contents") or () if part["model"]]
    return TaskSummary((truths[-1:] or inputs)[0]["name"], models, None)
