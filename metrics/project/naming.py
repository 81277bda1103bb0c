"""What models are called: after their files, or the nearest folder that tells two files apart."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from metrics.project.entry import Entry

_FORMAT_SUFFIX = re.compile(
    r"\.(jsonl?|ndjson|csv|tsv|tab|txt|xlsx?|ods|parquet|xml|zip|run|trec|res)(\.gz)?$", re.IGNORECASE
)


def path_parts(name: str) -> list[str]:
    path = os.path.abspath(name) if name in (".", "..") else name
    return [part for part in path.replace("\\", "/").split("/") if part] or [name]


def short_name(name: str) -> str:
    return path_parts(name)[-1]


def model_name(file: str) -> str:
    return _FORMAT_SUFFIX.sub("", short_name(file)) or short_name(file)


def told_apart(entries: Sequence[Entry]) -> list[str]:
    """A name for each. Files that only their suffixes tell apart keep those."""
    paths = [(*each.folders, model_name(each.name)) for each in entries]
    files: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for entry, path in zip(entries, paths, strict=True):
        files[path].add(entry.name)
    return [
        entry.name if len(files[path]) > 1 else path[-_telling_depth(path, paths)]
        for entry, path in zip(entries, paths, strict=True)
    ]


def own_folders(entry: Entry, beside: str) -> tuple[str, ...]:
    """The one that may name a model later. A project goes to other people, and says no more than that."""
    places = (os.path.dirname(os.path.abspath(beside)), os.getcwd(), os.path.expanduser("~"))
    pairs = (zip(entry.folders, path_parts(each), strict=False) for each in places)
    shared = max(len([*takewhile(lambda pair: pair[0] == pair[1], each)]) for each in pairs)
    return entry.folders[shared:][-1:]


def without_folders(content: Any, sources: Sequence[str]) -> Any:
    """What was read, with no more of an absolute path than tells it from the other sources."""
    paths = {source: path_parts(source) for source in sources}
    kept = {
        source: "/".join(path[-_telling_depth(path, [*paths.values()]) :])
        for source, path in paths.items()
        if os.path.isabs(source)
    }
    # A data.yaml stands for the files around it.
    around = [os.path.join(os.path.dirname(each), "") for each in kept if each.endswith((".yaml", ".yml"))]

    def short(text: Any) -> Any:
        for source in kept if isinstance(text, str) else ():
            if text == source or text.startswith((f"{source}/", source + os.sep)):
                return kept[source] + text.removeprefix(source)
        for folder in around if isinstance(text, str) else ():
            if text.startswith(folder):
                return text.removeprefix(folder)
        return text

    return _with_paths(content, short) if kept else content


def with_folder(content: Any, file: str, folder: str) -> Any:
    """What was read, with its file's folder in each message, since another file has that name."""

    def longer(text: Any) -> Any:
        return f"{folder}/{text}" if isinstance(text, str) and text.split("/")[0] == file else text

    return _with_paths(content, longer)


def _with_paths(content: Any, change: Callable[[Any], Any]) -> Any:
    changes: dict[str, Any] = {"notices": tuple(each.with_values(change) for each in content.notices)}
    if origin := getattr(content, "origin", None):
        names = {"name": change(origin.name), "source": change(origin.source)}
        changes["origin"] = replace(origin, **names, files=[*map(change, origin.files)])
    return replace(content, **changes)


def _telling_depth(path: Sequence[str], paths: Sequence[Sequence[str]]) -> int:
    """How many of its last parts tell a path from the others."""
    rivals = [other for other in paths if not _may_be_one(path, other)]
    return next(
        (at for at in range(1, len(path) + 1) if all(other[-at:] != path[-at:] for other in rivals)), 1
    )


def _may_be_one(path: Sequence[str], other: Sequence[str]) -> bool:
    """A saved project knows only the end of a path."""
    known = min(len(path), len(other))
    return path == other or (known > 1 and path[-known:] == other[-known:])
