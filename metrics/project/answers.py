"""Which of a student's files is the answer. Where two could be, it is a question and never a guess."""

from __future__ import annotations

import glob
import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from metrics.messages import InputError, Message, NeedsChoice, Repair, choose_among, examples
from metrics.project.grading import Grade, Grader
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, open_source

_MOST_PARTS = 12
"""More files or folders than this are one to an image or a video, and no rival versions."""
_WHOLE_SETS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet")
_CLASS_NAMES = re.compile(r"(classes|labelmap)\.txt|.*\.(names|ya?ml)", re.IGNORECASE)


def grade_answer(grader: Grader, student: str, source: Source, choices: Mapping[str, Any]) -> Grade:
    """`choices` are the teacher's for this student."""
    repair = {name: value for name, value in choices.items() if name != "answer"}
    files = grader.without_strays([*source.files, *source.arrays, *source.photos])
    if len(files) > 1:
        prefix = f"{student}/"
        own = [each.removeprefix(prefix) for each in grader.options.answer if each.startswith(prefix)]
        for patterns in (choices.get("answer", ()), [*own, *grader.options.answer]):
            files = _chosen(files, patterns)

    def grade(some: Sequence[File]) -> Grade:
        found = grader.grade(_narrowed(source, some, grader.options.encoding), repair)
        return replace(found, notices=tuple(dict.fromkeys((*source.archive_notices, *found.notices))))

    if grader.draft.task.file_is_input:
        return _of_one_file(grader, source, files, grade)
    return _of_all_files(grader, files, grade)


def _chosen(files: list[File], patterns: Sequence[str]) -> list[File]:
    """Those of the first pattern that fits any: by the whole path, or else by its end."""
    for pattern in (each.strip("/") for each in patterns if each.strip("/.")):
        for wanted in (f"/{glob.escape(pattern)}", f"/{pattern}", pattern, f"{pattern}/*"):
            if found := {file for file in files if PurePosixPath("/", file.path).match(wanted)}:
                return [file for file in files if file in found or _CLASS_NAMES.fullmatch(file.base)]
    return files


def _narrowed(source: Source, files: Sequence[File], encoding: str | None) -> Source:
    # A reader marks the files that it used, so each try gets its own copies.
    return replace(open_source(list(files), encoding), name=files[0].name if len(files) == 1 else source.name)


def _of_one_file(
    grader: Grader, source: Source, files: Sequence[File], grade: Callable[[Sequence[File]], Grade]
) -> Grade:
    """In the tasks where an answer is one table."""
    tables = [file for file in files if file in source.files and not _CLASS_NAMES.fullmatch(file.base)]
    likely = [file for file in tables if len(tables) == 1 or grader.could_be_answer(file)]
    if not likely:
        raise InputError(
            Message(
                "None of its files holds results for this test set: {names}.",
                names=examples(file.path for file in (*source.files, *source.arrays, *source.photos)),
            ),
            Message("Hand in the file that holds the model's output."),
        )
    if len(likely) == 1:
        return replace(grade(likely), file=likely[0].path if len(source.files) > 1 else "")
    grades, _ = _tried({file.path: [file] for file in likely[:_MOST_PARTS]}, grade)
    if len(grades) == len(likely) and _are_alike(grades):
        return replace(grades[likely[0].path], file=likely[0].path)
    raise _which_of([file.path for file in likely], grades)


def _of_all_files(grader: Grader, files: Sequence[File], grade: Callable[[Sequence[File]], Grade]) -> Grade:
    """In the tasks where files make an answer together, unless some of them answer for the same images."""
    try:
        whole: Grade | InputError = grade(files)
    except InputError as error:
        whole = error
    parts = _parts(grader, files, has_failed=isinstance(whole, InputError))
    grades, errors = _tried(parts if 1 < len(parts) <= _MOST_PARTS else {}, grade)
    overlaps = [np.intersect1d(a.covers, b.covers).size > 0 for a, b in combinations(grades.values(), 2)]
    if any(overlaps):
        if not _are_alike(grades):
            raise _which_of(list(grades), grades)
        if isinstance(whole, Grade) or len(grades) == len(parts):
            name, first = next(iter(grades.items()))
            return replace(first, file=name)
    if isinstance(whole, Grade):
        # The reader passes over a damaged file of another kind, which may be the one that was meant.
        damaged = [name for name, error in errors.items() if error.place and name.endswith(".json")]
        if damaged and grades and not any(name.endswith(".json") for name in grades):
            raise _which_of([*damaged, *grades], grades)
        return whole
    if grades and not isinstance(whole, NeedsChoice):
        # The part that can be read may be the answer, or only half of it.
        repairs = _which_of(list(grades), grades).repairs
        raise NeedsChoice(
            whole.problem,
            whole.remedy,
            options=["answer"],
            repairs=repairs,
            file=whole.file,
            place=whole.place,
        )
    raise whole


def _parts(grader: Grader, files: Sequence[File], *, has_failed: bool) -> dict[str, list[File]]:
    """By the pattern that chooses each: a folder's files of one kind, or a file that can hold a whole set."""
    names = [file for file in files if _CLASS_NAMES.fullmatch(file.base)]
    kinds: defaultdict[str, list[File]] = defaultdict(list)
    for file in files:
        if file not in names and grader.could_be_answer(file):
            kinds[f"{glob.escape(file.folder)}/*{file.suffix}".lstrip("/")].append(file)
    parts: dict[str, list[File]] = {}
    for pattern, alike in kinds.items():
        are_apart = alike[0].suffix in _WHOLE_SETS or (has_failed and alike[0].suffix in (".txt", ".xml"))
        if len(alike) == 1 or (are_apart and len(alike) < _MOST_PARTS):
            parts |= {file.path: [file, *names] for file in alike}
        else:
            parts[pattern] = [*alike, *names]
    return parts


def _tried(
    parts: Mapping[str, Sequence[File]], grade: Callable[[Sequence[File]], Grade]
) -> tuple[dict[str, Grade], dict[str, InputError]]:
    """Those that get a score, and those that cannot be read."""
    grades, errors = {}, {}
    for name, files in parts.items():
        try:
            grades[name] = grade(files)
        except InputError as error:
            errors[name] = error
    return {name: each for name, each in grades.items() if not math.isnan(each.score)}, errors


def _are_alike(grades: Mapping[str, Grade]) -> bool:
    return len({(each.content, each.score) for each in grades.values()}) == 1


def _which_of(names: Sequence[str], grades: Mapping[str, Grade]) -> NeedsChoice:
    repairs = [
        Repair(
            {"answer": [name]},
            Message("{file} gets {score:.3f}.", file=name, score=grades[name].score)
            if name in grades
            else Message("{file} gets no score as it is.", file=name),
        )
        for name in names[:_MOST_PARTS]
    ]
    return choose_among(
        Message("Each of these could be the answer: {names}.", names=examples(names)), repairs
    )
