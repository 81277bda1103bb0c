"""Whose a file is, by the names that Moodle and Canvas give in their exports."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Platform = Literal["moodle", "canvas"]

# Moodle writes a space for each underscore of a name. Students without a group share one that has no id.
_MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
# Canvas has the user's id and then the file's. Their least lengths keep out names such as hw_1_2_ann.csv.
_CANVAS = re.compile(
    r"((?P<name>\w*?)_)??((LATE|late)_)?(?P<id>anon_[A-Za-z0-9]{5}|(?<=_)[1-9]\d+)"
    r"_([1-9]\d{2,}_(?P<file>.+)|(text|link)\.html)"
)


@dataclass(frozen=True)
class Student:
    name: str
    id: str | None = None
    """The platform's. Moodle's is that of a participant in one assignment, and Canvas's that of a user."""
    platform: Platform | None = None

    @property
    def key(self) -> str:
        """The same in every export. In ann_2024_1015_final.csv, what passes for a Canvas id is anyone's."""
        if self.platform == "canvas":
            return f"canvas-{self.id}-{self.name}"
        return f"{self.platform}-{self.id}" if self.id else self.name


def student_in(entry: str) -> tuple[Student, str | None] | None:
    """Of a file or folder that a platform has named, with the name that the student gave the file.

    That name is empty for a folder, and None for what was typed into the platform.
    """
    if found := _MOODLE.fullmatch(entry):
        return Student(found["name"], found["id"], "moodle"), found["file"] if found[
            "kind"
        ] == "file" else None
    found = _CANVAS.fullmatch(entry)
    if found and (name := found["name"] or found["id"]) and (not found["name"] or name == name.lower()):
        return Student(name, found["id"], "canvas"), found["file"]
    return None
