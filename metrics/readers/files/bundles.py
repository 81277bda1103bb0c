"""Many students' files in one folder or zip. Each student's are opened alone, and spoil no other's."""

from __future__ import annotations

import io
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from metrics.messages import InputError, Message, Notice, examples
from metrics.readers.files.archives import Unpacker
from metrics.readers.files.file import File
from metrics.readers.files.sources import (
    PICTURE_SUFFIXES,
    Source,
    Upload,
    disk_file,
    files_under,
    open_source,
)
from metrics.readers.files.students import Student, student_in

Bundle = str | os.PathLike[str] | Sequence[Upload]
_NOBODYS = re.compile(
    r"(^|/)(__MACOSX(/|$)|\.[^/.]|~\$|(readme(\.[^/]*)?|thumbs\.db|desktop\.ini)$)", re.IGNORECASE
)
_REPORTS_AND_PROGRAMS = (
    "pdf|docx?|odt|rtf|pages|pptx?|odp|key|tex|bib|md|html?|py[cw]?|ipynb|r|rmd|m|jl|java|c|cpp|h|js|sh|bat"
    "|toml|lock|ini"
)
_NO_RESULTS = re.compile(
    rf"\.({_REPORTS_AND_PROGRAMS})$|(^|/)(requirements[^/]*\.txt|environment\.ya?ml|makefile|dockerfile)$"
    r"|(^|/)(notes?|report|write-?up)\.txt$|(^|/)(__pycache__|venv|site-packages|node_modules)/",
    re.IGNORECASE,
)
_ARCHIVES = (".zip", ".gz", ".tar", ".tgz", ".7z", ".rar", ".xz")
# Only known ones, since input.ann and input.bo are two students' runs.
_SUFFIXES = re.compile(
    r"(?<=.)\.(jsonl?|ndjson|csv|tsv|tab|txt|xlsx?|ods|parquet|xml|run|trec|res|npy|zip|tar|tgz|7z|rar"
    rf"|{_REPORTS_AND_PROGRAMS})(\.gz)?$",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r"((test|final|my)[-_ ]?)?(predictions?|preds?|submission|results?|outputs?|run|detections|answers?"
    r"|labels|masks)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class _Entry:
    """A file or a folder at the top of a class."""

    name: str
    files: Callable[[], Sequence[File]]
    """Their paths start with `name`."""
    is_folder: bool
    export: str = ""
    """The zip that it came in, where that lies among others."""


@dataclass(frozen=True, eq=False)
class Member:
    """All that one student has handed in."""

    student: Student
    entries: tuple[_Entry, ...]
    encoding: str | None
    replaces_earlier: bool = False

    def open(self) -> Source:
        """Without reports and programs. Paths start inside the student's folder."""
        given = [file for entry in self.entries for file in self._own_files(entry)]
        kept = [file for file in given if not _NO_RESULTS.search(file.path)]
        if not kept:
            names = examples(file.path for file in given)
            problem = Message("It holds no results, only {names}.", names=names)
            raise InputError(
                problem if given else Message("It holds no files."),
                Message("Hand in the file that holds the model's output."),
                file=self.student.name,
            )
        if len(kept) == 1 and kept[0].suffix not in _ARCHIVES and not kept[0].folder:
            return open_source(Upload(kept[0].path, kept[0].read()), self.encoding)
        unpacker = Unpacker(
            lambda path: not (_NOBODYS.search(path) or _NO_RESULTS.search(path)), self.encoding
        )
        files, unopened = [], []
        for file in kept:
            prefix = f"{_stem(file.path)}/" if len(kept) > 1 else ""
            try:
                files += unpacker.unpack(file, prefix) if file.suffix in _ARCHIVES else [file]
            except InputError as error:
                unopened.append(error)
        if unopened and not files:
            raise unopened[0]
        notices = [
            Notice("archive_unopened", "{file} cannot be opened, and is left aside.", file=each.file)
            for each in unopened
        ]
        source = open_source(files, self.encoding)
        name = source.name if len(files) == 1 else self.student.name
        return replace(source, name=name, archive_notices=(*unpacker.notices, *notices))

    def _own_files(self, entry: _Entry) -> Iterator[File]:
        _, own_name = student_in(entry.name) or (None, entry.name)
        for file in entry.files() if own_name is not None else ():
            path = entry.export + (file.path.partition("/")[2] if entry.is_folder else own_name or entry.name)
            yield replace(file, path=path, name=path)


def members_of(bundle: Bundle, encoding: str | None, besides: Collection[Path] = ()) -> list[Member]:
    """`besides` are files that are nobody's, by their resolved paths."""
    if not isinstance(bundle, str | os.PathLike):
        files = [
            File(each.name.replace("\\", "/"), each.name, len(each.data), partial(io.BytesIO, each.data))
            for each in bundle
        ]
        is_class = len(files) == 1 and not (files[0].folder or student_in(files[0].path))
        entries = _in_archive(files[0], encoding) if is_class else _unwrapped(files, "")
    elif (path := Path(bundle)).is_dir():
        is_one = student_in(path.name)
        children = [path] if is_one else sorted(path.iterdir())
        entries = [
            _on_disk(each, encoding)
            for each in children
            if not (_NOBODYS.search(each.name) or each.resolve() in besides)
        ]
    else:
        file = disk_file(path, path.name, encoding)
        entries = [_on_disk(path, encoding)] if student_in(path.name) else _in_archive(file, encoding)
    return _by_student([inner for each in entries for inner in _with_export_opened(each, encoding)], encoding)


def latest_members(bundles: Sequence[Sequence[Member]]) -> list[Member]:
    """What a student hands in later takes the place of what they handed in before."""
    latest: dict[object, Member] = {}
    for member in (each for members in bundles for each in members):
        # Two files that are both called predictions.csv need not be one student's.
        key = member if _NO_NAME.fullmatch(member.student.key) else member.student.key
        latest[key] = replace(member, replaces_earlier=True) if key in latest else member
    return list(latest.values())


def _on_disk(path: Path, encoding: str | None) -> _Entry:
    name = os.fsencode(path.name).decode(errors="replace")
    if not path.is_dir():
        return _Entry(name, lambda: [disk_file(path, name, encoding)], False)
    return _Entry(
        name,
        lambda: [f for f in files_under(path, f"{name}/", encoding) if not _NOBODYS.search(f.path)],
        True,
    )


def _listed(archive: File, encoding: str | None) -> list[File]:
    return Unpacker(lambda path: not _NOBODYS.search(path), encoding, opens_inner=False).unpack(archive, "")


def _in_archive(archive: File, encoding: str | None) -> list[_Entry]:
    if archive.suffix == ".gz":
        return _entries([archive])
    files = _listed(archive, encoding)
    return _unwrapped(files, "" if files == [archive] else _stem(archive.base))


def _unwrapped(files: Sequence[File], wrapper: str) -> list[_Entry]:
    """Zipping a folder wraps everything in it. That folder may be the class's, or a lone student's."""
    entries = _entries([file for file in files if not _NOBODYS.search(file.path)])
    if any(student_in(each.name) for each in entries):
        return entries
    names = [_stem(each.name) for each in entries if not _NO_RESULTS.search(each.name)]
    if len(entries) == 1 and entries[0].is_folder:
        inner = [replace(file, path=file.path.partition("/")[2]) for file in entries[0].files()]
        return _unwrapped(
            inner, wrapper if wrapper and _NO_NAME.fullmatch(entries[0].name) else entries[0].name
        )
    is_nobodys = all(
        _NO_NAME.fullmatch(_stem(each.name)) or _NO_RESULTS.search(each.name) or _is_picture(each.name)
        for each in entries
    )
    if wrapper and names and is_nobodys:
        return _entries([replace(file, path=f"{wrapper}/{file.path}") for file in files])
    return entries


def _entries(files: Sequence[File]) -> list[_Entry]:
    groups: defaultdict[tuple[str, bool], list[File]] = defaultdict(list)
    for file in files:
        groups[file.path.partition("/")[0], "/" in file.path].append(file)
    return [_Entry(name, group.copy, is_folder) for (name, is_folder), group in groups.items()]


def _with_export_opened(entry: _Entry, encoding: str | None) -> list[_Entry]:
    """A platform's zip among other files holds many students."""
    if not (entry.is_folder or student_in(entry.name)) and entry.name.lower().endswith(".zip"):
        with suppress(InputError):
            inner = _in_archive(entry.files()[0], encoding)
            if inner and all(student_in(each.name) for each in inner):
                return [replace(each, export=f"{_stem(entry.name)}/") for each in inner]
    return [entry]


def _by_student(entries: Sequence[_Entry], encoding: str | None) -> list[Member]:
    def student_of(entry: _Entry) -> Student:
        return (student_in(entry.name) or (Student(entry.name if entry.is_folder else _stem(entry.name)),))[0]

    with_results = {student_of(each).key for each in entries if not _NO_RESULTS.search(each.name)}
    groups: dict[str, tuple[Student, list[_Entry]]] = {}
    for entry in sorted(entries, key=lambda each: (each.export, each.name)):
        student = student_of(entry)
        # ann_report.pdf belongs with ann.csv, and adds nothing to it.
        starts = {student.name[: found.start()] for found in re.finditer(r"[-_ .]", student.name)}
        if student.platform or student.key in with_results or not starts & with_results:
            groups.setdefault(student.key, (student, []))[1].append(entry)
    return [Member(student, tuple(own), encoding) for student, own in groups.values()]


def _stem(name: str) -> str:
    return _SUFFIXES.sub("", name)


def _is_picture(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in (*PICTURE_SUFFIXES, ".npy")
