"""The reading options, for every command that reads detections."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from metrics.messages import InputError, Message
from metrics.project import ReadingOptions


def _option(kind: Any, metavar: str, text: str) -> Any:
    return Annotated[
        kind | None, typer.Option(metavar=metavar, help=text, rich_help_panel="Reading the files")
    ]


_OPTIONS = {
    "format": _option(str, "KEY", "The detections' format, as `boxscore formats` lists it."),
    "truth_format": _option(str, "KEY", "The same, for the ground truth."),
    "encoding": _option(str, "NAME", "Of text that is not UTF-8, and of a zip's member names."),
    "join_by": _option(str, "KEY", "name or id, where the two would pair the images differently."),
    "box_format": _option(str, "LAYOUT", "xyxy, xywh, cxcywh, yxyx or lbrt, for detections that do not say."),
    "truth_box_format": _option(str, "LAYOUT", "The same, for the ground truth."),
    "angles": _option(str, "UNIT", "radians, degrees or degrees-anticlockwise, for rotated detections."),
    "truth_angles": _option(str, "UNIT", "The same, for the ground truth."),
    "score_column": _option(str, "PLACE", "second or last: where the score is in text files."),
    "class_names": _option(Path, "FILE", "A names file or data.yaml for the detections' class ids."),
    "truth_class_names": _option(Path, "FILE", "The same, for the ground truth."),
    "class_offset": _option(int, "N", "Added to the detections' class ids."),
    "class_order": _option(
        str,
        "ORDER",
        "What the detections' class ids count: as-written, listed, alphabetical, coco80, coco91, "
        "or the truth's classes with commas between.",
    ),
    "class_map": _option(
        list[str], "OLD=NEW", "Rename or merge a class on both sides; OLD= drops it. Repeatable."
    ),
    "columns": _option(
        list[str], "ROLE=HEADING", "A column of a detections table, as in x1=left. Repeatable."
    ),
    "truth_columns": _option(list[str], "ROLE=HEADING", "The same, for the ground truth."),
    "sheet": _option(str, "NAME", "The sheet of a workbook that holds the detections."),
    "truth_sheet": _option(str, "NAME", "The same, for the ground truth."),
    "split": _option(str, "NAME", "The part of an export to score, such as valid, or all."),
    "images": _option(Path, "DIR", "The photos: shown under the boxes, and read for their sizes."),
    "image_sizes": _option(Path, "CSV", "A table of image, width and height, where one side is normalised."),
    "metadata": _option(Path, "FILE", "A table with a row for each image, to slice by."),
    "skip_invalid": Annotated[
        bool,
        typer.Option(
            "--skip-invalid",
            help="Go on without bad records, and count them.",
            rich_help_panel="Reading the files",
        ),
    ],
}


def with_reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Replace the command's `options` parameter with a command-line option for each of its fields."""
    signature = inspect.signature(command, eval_str=True)
    parameters = [each for each in signature.parameters.values() if each.name != "options"]
    parameters += [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if name == "skip_invalid" else None,
            annotation=kind,
        )
        for name, kind in _OPTIONS.items()
    ]

    @functools.wraps(command)
    def run(*arguments: Any, **values: Any) -> Any:
        given = {name: values.pop(name) for name in _OPTIONS}
        given["class_map"] = {
            old: new or None for old, new in _pairs(given["class_map"], "--class-map").items()
        }
        given["columns"] = _pairs(given["columns"], "--columns")
        given["truth_columns"] = _pairs(given["truth_columns"], "--truth-columns")
        return command(*arguments, options=ReadingOptions(**given), **values)

    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    pairs = {}
    for text in texts or []:
        # The search starts after the first character, so that a class may be named “=1+1”.
        at = text.find("=", 1)
        if at < 0:
            raise InputError(
                Message("“{value}” is not a value of {option}.", value=text, option=option),
                Message("Write it as one=other, and repeat the option for each pair."),
            )
        pairs[text[:at]] = text[at + 1 :]
    return pairs
