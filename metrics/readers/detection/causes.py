"""What a source that holds no boxes is likely to be instead."""

from __future__ import annotations

from metrics.messages import InputError, Message
from metrics.readers.detection.boxes.class_lists import is_names_file
from metrics.readers.detection.boxes.image_paths import is_photo_name
from metrics.readers.detection.lines.text_rows import first_rows
from metrics.readers.files.sources import run_the_model_first
from metrics.readers.recognise import Files
from metrics.readers.tables.roles import find_column


def likely_cause(files: Files) -> InputError | None:
    first = files[0]
    rows = first_rows(first) if first.syntax == "text" else []
    logs = [
        file for file in files if file.syntax == "table" and find_column(file.table.columns[:2], ["epoch"])
    ]
    if logs:
        return run_the_model_first(Message("It is a log of training, and holds no boxes."), logs[0].name)
    if first.is_alone and is_names_file(first.file):
        problem = Message("It lists class names, and holds no boxes.")
        remedy = Message("Give it with --class-names, or together with the labels in a folder or a zip.")
    elif rows and all(is_photo_name(row[-1]) for row in rows):
        problem = Message("It lists photos, and holds no boxes.")
        remedy = Message("Give it together with the labels, in a folder or a zip.")
    elif rows and all(len(row) in (4, 6) and row[1] == "Q0" for row in rows):
        problem = Message("It is a ranked run or its judgements, and holds no boxes.")
        remedy = Message("Score it as retrieval, with boxscore rank or on the Retrieval page.")
    else:
        return None
    return InputError(problem, remedy, file=first.name)
