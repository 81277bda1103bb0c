"""A different sheet for each student, with the keys in files of their own."""

from __future__ import annotations

from random import Random, SystemRandom

from dashboard.lessons.exercises.moodle import moodle_quiz
from dashboard.lessons.exercises.problems import class_problems
from dashboard.lessons.exercises.sheet import Sheets, printable

# Without vowels, so that a code spells no word.
_CODE_LETTERS = "BCDFGHJKLMNPRSTVWXZ"


def class_sheets(count: int, random: Random) -> tuple[str, Sheets]:
    """The set's code, and its sheets. The code only pairs a sheet with its key."""
    code = "".join(random.choices(_CODE_LETTERS, k=4))
    return code, {f"{code}-{number}": class_problems(random) for number in range(1, count + 1)}


def class_set(count: int) -> dict[str, bytes]:
    """A new set's files, by name. It has no seed, so nobody can make it again to read the keys."""
    code, sheets = class_sheets(count, SystemRandom())
    return {
        "sheets.html": printable(sheets, worked=False).encode(),
        "keys.html": printable(sheets, worked=True).encode(),
        "moodle.xml": moodle_quiz(f"Boxscore {code}", sheets),
    }
