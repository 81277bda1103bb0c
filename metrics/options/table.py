"""Every option. A new one is a row here, and its translation."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.subsets.scorers import METRICS, TRACK_METRICS
from metrics.messages import InputError, Message, Settings
from metrics.options import kinds
from metrics.segmentation.metric_names import PIXEL_METRICS

Whose = Literal[
    "each side", "both sides", "model", "truth", "project", "rules", "point", "command", "names", "marking"
]
"""
each side    the models'; the truth has its own, such as `truth_format`
both sides   one name serves the models and the truth
project      it holds for all inputs alike. If it is a file, it is an input itself.
rules        how the files are scored
point        where a result is looked at. Python has methods for these, such as `at`; marking takes them.
command      what a command shows
marking      what only marking has
names        what the models are called. Python gives them as the keys of a mapping.
"""
READING: tuple[Whose, ...] = ("each side", "both sides", "model", "truth", "project")
COMMANDS: tuple[Whose, ...] = ("rules", "point", "command", "names")
"""What a command that scores has, beside the reading options."""
TOPICS = {
    "scoring": "Scoring",
    "slices": "Slices and groups",
    "models": "Models",
    "files": "Reading the files",
    "columns": "Columns of tables",
    "images": "Images",
    "classes": "Classes",
    "boxes": "Boxes",
    "masks": "Masks",
}
"""The headings of a command's help, the most used first."""
_WITH_IMAGES = ("detection", "segmentation")
_SLICED = (*_WITH_IMAGES, "classification")
_TRUTH_IS_CALLED = {"retrieval": "qrels"}


@dataclass(frozen=True)
class Option:
    name: str
    kind: kinds.Kind
    whose: Whose
    title: Message
    """Of its control."""
    metavar: str
    help: str
    _: KW_ONLY
    tasks: tuple[str, ...] = ("detection",)
    """Empty for an option of every task."""
    default: Any = None
    """None leaves the matter to the files."""
    default_varies: bool = False
    """Some data have another default, so it matters whether this one was asked for."""
    choices: Mapping[str, object] = field(default_factory=dict)
    """Each value. One that maps to a message has that as its title."""
    takes_others: bool = False
    """Its choices are only the usual ones."""
    step: Literal["read", "join", "both"] = "read"
    """Which step uses it. A change to one of the join alone reads no file again."""
    topic: str = "files"
    """A key of `TOPICS`."""

    @property
    def is_input(self) -> bool:
        return self.whose == "project" and self.kind.holds is not None and not self.kind.is_by_model

    @property
    def annotation(self) -> str:
        """As a Python signature shows it."""
        return self.kind.annotation + " | None" * (self.default is None)

    def checked(self, value: Any, called: str, *, is_typed: bool = False) -> Any:
        """The value in its one form. `is_typed` is for what the command line gives."""
        is_closed = self.choices and not self.takes_others
        try:
            plain = self.kind.check(self.kind.parse(value) if is_typed else value)
            if not is_closed or plain in self.choices:
                return plain
        except InputError:
            raise
        except (TypeError, ValueError):
            pass
        shown = " ".join(value) if is_typed and isinstance(value, list) else str(value)
        raise InputError(
            Message("“{value}” is not a value of {option}.", value=shown[:60], option=Settings(called)),
            Message("Choose among: {choices}.", choices=", ".join(self.choices))
            if is_closed
            else self.kind.remedy,
        )


_ENCODINGS = "utf-8 utf-16-le gb18030 big5 shift_jis euc-kr cp1250 cp1251 cp1252 cp437"

_ROWS = (
    Option(
        "format", kinds.TEXT, "each side", Message("Format"),
        "KEY", "The format, as `boxscore formats` lists it.", tasks=(),
    ),
    Option(
        "encoding", kinds.TEXT, "both sides", Message("Encoding"),
        "NAME", "Of text that is not UTF-8, and of a zip's member names.", tasks=(),
        choices=dict.fromkeys(_ENCODINGS.split()), takes_others=True,
    ),
    Option(
        "sheet", kinds.TEXT, "each side", Message("Sheet"),
        "NAME", "The sheet of a workbook.", tasks=("detection", "classification", "retrieval"),
    ),
    Option(
        "join_by", kinds.TEXT, "model", Message("Join images by"),
        "KEY", "Where the two would pair the images differently.", step="join",
        choices={"name": Message("File name"), "id": Message("Id")}, topic="images",
    ),
    Option(
        "image_offset", kinds.WHOLE, "model", Message("Add to the image numbers"),
        "N", "Added to the detections' image ids or frame numbers.", step="join", topic="images",
    ),
    Option(
        "box_format", kinds.TEXT, "each side", Message("Box layout"),
        "LAYOUT", "What four numbers mean, in files that do not say.", step="both",
        choices={
            "xyxy": Message("corners (xyxy)"),
            "xywh": Message("corner and size (xywh)"),
            "cxcywh": Message("centre and size (cxcywh)"),
            "yxyx": Message("corners with y first (yxyx)"),
            "lbrt": Message("left, bottom, right, top (lbrt)"),
        },
        topic="boxes",
    ),
    Option(
        "box_scale", kinds.TEXT, "each side", Message("Box scale"),
        "SCALE", "What the coordinates are measured in.", step="join",
        choices={
            "pixels": Message("The photo's pixels"),
            "1000": Message("0 to 1000, as in Gemini, Qwen2-VL and Qwen3-VL"),
            "qwen2.5": Message("Pixels of the photo as Qwen2.5-VL resizes it"),
            "stated": Message("Pixels of the size that its own file states"),
        },
        topic="boxes",
    ),
    Option(
        "angles", kinds.TEXT, "each side", Message("Angles"),
        "UNIT", "The unit and direction of rotated boxes' angles.",
        choices={
            "radians": Message("Radians, clockwise"),
            "degrees": Message("Degrees, clockwise"),
            "degrees-anticlockwise": Message("Degrees, anticlockwise"),
        },
        topic="boxes",
    ),
    Option(
        "score_column", kinds.TEXT, "model", Message("Where the score is"),
        "PLACE", "Where the score is in text files. With none, the last number is a track id.", step="join",
        choices={
            "second": Message("Second, after the class"),
            "last": Message("Last"),
            "none": Message("Nowhere: the last number is a track id"),
        },
        topic="boxes",
    ),
    Option(
        "copies", kinds.TEXT, "each side", Message("Exact copies of boxes"),
        "CHOICE", "What becomes of boxes that repeat another exactly.", step="join",
        choices={"drop": Message("Count each once"), "keep": Message("Count every copy")}, topic="boxes",
    ),
    Option(
        "crowds", kinds.TEXT, "truth", Message("Crowds"),
        "CHOICE", "What the objects that are marked as crowds are.", step="join",
        choices={"objects": Message("Objects to find"), "ignored": Message("Regions to ignore")},
        topic="boxes",
    ),
    Option(
        "class_names", kinds.file_of("PathLike | Sequence[str] | Mapping[int, str]", dict[Any, str]),
        "each side", Message("Class names"),
        "FILE", "A names file or data.yaml for the class ids.", step="both", topic="classes",
        tasks=_WITH_IMAGES,
    ),
    Option(
        "class_offset", kinds.WHOLE, "model", Message("Add to the class ids"),
        "N", "Added to a model's class ids.", step="join", topic="classes",
        tasks=_WITH_IMAGES,
    ),
    Option(
        "class_order", kinds.TEXT, "model", Message("What the class ids count"),
        "ORDER", "What the detections' class ids count. It may be the truth's classes, with commas between.",
        step="join", takes_others=True,
        choices={
            "as-written": Message("The truth's own ids"),
            "listed": Message("Positions in the truth's list"),
            "alphabetical": Message("Positions in alphabetical order"),
            "coco80": Message("COCO's classes, from 0 to 79"),
            "coco91": Message("COCO's classes, from 1 to 90"),
        },
        topic="classes",
    ),
    Option(
        "class_map", kinds.RENAMING, "project", Message("Classes"),
        "OLD=NEW", "Rename or merge a class on both sides; OLD= drops it.", step="join", default={},
        topic="classes",
    ),
    Option(
        "similar_classes", kinds.TEXT, "project", Message("Similar class names"),
        "CHOICE", "Whether names such as cat, CAT and cat. are one class.",
        tasks=("detection", "classification"), step="both",
        choices={"merge": Message("One class"), "apart": Message("Different classes")}, topic="classes",
    ),
    Option(
        "columns", kinds.HEADINGS, "each side", Message("Columns"),
        "ROLE=HEADING", "A column of a table of boxes, as in x1=left.", default={}, topic="columns",
    ),
    Option(
        "split", kinds.TEXT, "truth", Message("Split to score"),
        "NAME", "The part of an export to score, such as valid, or all.", step="join",
        choices={"all": Message("All")}, takes_others=True, topic="images",
    ),
    Option(
        "score_images", kinds.TEXT, "truth", Message("Images to score"),
        "WHICH", "All images, those that have labels, or those that every model's files name.", step="join",
        choices={
            "all": Message("All"),
            "labelled": Message("Those that have labels"),
            "detected": Message("Those that every model's files name"),
        },
        topic="images",
        tasks=_WITH_IMAGES,
    ),
    Option(
        "images", kinds.file_of("PathLike", list), "project", Message("Photos"),
        "DIR", "The photos: shown under the results, and read for their sizes.", topic="images",
        tasks=_WITH_IMAGES,
    ),
    Option(
        "image_sizes", kinds.file_of("PathLike | DataFrame | Mapping", dict[str, tuple[float, float]]),
        "project", Message("Image sizes"),
        "CSV", "A table of image, width and height, where one side is normalised.", step="join",
        topic="images",
    ),
    Option(
        "metadata", kinds.file_of("PathLike | DataFrame | Mapping", dict[str, dict[str, Any]]),
        "project", Message("Metadata"),
        "FILE", "A table with a row for each image, to slice by.", topic="slices",
        tasks=_WITH_IMAGES,
    ),
    Option(
        "skip_invalid", kinds.SWITCH, "project", Message("Skip bad records"),
        "", "Go on without bad records, and count them.", default=False, step="both",
    ),
    Option(
        "group_by", kinds.TEXT, "project", Message("Resample by"),
        "FIELD", "What intervals resample as a whole, such as a video or a patient; none for single images.",
        tasks=_SLICED, step="join",
        choices={"none": Message("Single images or rows")}, takes_others=True, topic="slices",
    ),
    Option(
        "thresholds", kinds.NUMBERS_BY_MODEL, "project", Message("Thresholds by class"),
        "FILE", "A confidence for each class, as `boxscore thresholds --json` writes it.", step="join",
        topic="scoring",
    ),
    Option(
        "costs", kinds.NUMBERS_BY_MODEL, "project", Message("Costs"),
        "FILE", "A table with a model column, and numbers such as latency or size.", step="join",
        topic="models",
    ),
    Option(
        "steps", kinds.STEPS, "project", Message("Set the steps"),
        "MODEL=STEP", "A checkpoint's step in its training run.", step="join", default={}, topic="models",
    ),
    Option(
        "ignore", kinds.WHOLE, "truth", Message("Value to ignore"),
        "N", "Pixels with this true value count nowhere; -1 for none.", tasks=("segmentation",),
        default=255, default_varies=True, step="join", topic="masks",
    ),
    Option(
        "valid", kinds.file_of("PathLike | ArrayLike", list), "project", Message("Valid area"),
        "DIR", "A mask for each image. Pixels where it is 0 count nowhere.", tasks=("segmentation",),
        topic="masks",
    ),
    Option(
        "mask_values", kinds.TEXT, "each side", Message("What the masks' values are"),
        "KIND", "What the values of masks are, where they leave a doubt.", tasks=("segmentation",),
        step="join",
        choices={
            "labels": Message("Classes, as they stand"),
            "probabilities": Message("Probabilities"),
            "logits": Message("Logits"),
            "binary": Message("One smeared object on black"),
            "nearest": Message("Smeared classes"),
            "cityscapes-ids": Message("Cityscapes' 34 ids"),
        },
        topic="masks",
    ),
    Option(
        "value_map", kinds.RENAMING, "each side", Message("Renumber the values"),
        "OLD=NEW", "Give a value or a colour another class number; OLD= gives it none.",
        tasks=("segmentation",), step="join", default={}, topic="masks",
    ),
    Option(
        "resize", kinds.SWITCH, "model", Message("Resize to the truth"),
        "", "Resize predictions to their truth, by the nearest pixel.", tasks=("segmentation",),
        default=False, step="join", topic="masks",
    ),
    Option(
        "label", kinds.TEXT, "both sides", Message("Label column"),
        "COLUMN", "The column of true labels.", tasks=("classification",), topic="columns",
    ),
    Option(
        "true_labels", kinds.file_of("PathLike | DataFrame", bytes), "model", Message("True labels"),
        "FILE", "A table of ids and true labels, for predictions that lack them.", tasks=("classification",),
        topic="columns",
    ),
    Option(
        "label_separator", kinds.TEXT, "both sides", Message("Between a row's labels"),
        "NAME", "What stands between several labels in a cell; none if each cell is one class.",
        tasks=("classification",),
        choices={
            "semicolon": Message("A semicolon"),
            "bar": Message("A vertical bar"),
            "comma": Message("A comma"),
            "space": Message("A space"),
            "none": Message("Nothing: each cell is one class"),
        },
        topic="columns",
    ),
    Option(
        "query", kinds.TEXT, "both sides", Message("Query column"),
        "COLUMN", "A table's query ids.", tasks=("retrieval",), topic="columns",
    ),
    Option(
        "document", kinds.TEXT, "both sides", Message("Document column"),
        "COLUMN", "A table's document ids.", tasks=("retrieval",), topic="columns",
    ),
    Option(
        "relevance", kinds.TEXT, "truth", Message("Relevance column"),
        "COLUMN", "A table's grades.", tasks=("retrieval",), topic="columns",
    ),
    Option(
        "score", kinds.TEXTS, "model", Message("Score columns"),
        "COLUMN", "A column of scores or predicted labels.", tasks=("classification", "retrieval"),
        default=(), topic="columns",
    ),
    Option(
        "pair_by", kinds.TEXT, "model", Message("Pair the rows by"),
        "KEY", "Where a table's row numbers could also be the ids of the true labels.",
        tasks=("classification",), choices={"id": Message("Id"), "order": Message("Their order")},
        topic="columns",
    ),
    Option(
        "order_by", kinds.TEXT, "model", Message("Order by"),
        "CHOICE", "What orders a run whose ranks and scores disagree.", tasks=("retrieval",),
        choices={"rank": Message("Rank"), "score": Message("Score")}, topic="columns",
    ),
    Option(
        "positive", kinds.TEXT, "both sides", Message("Positive class"),
        "LABEL", "The positive class.", tasks=("classification",), topic="scoring",
    ),
    Option(
        "protocol", kinds.TEXT, "rules", Message("Protocol"),
        "NAME", "The rules of matching and AP; coco, or lvis for an LVIS truth.", choices=PROTOCOLS,
        topic="scoring",
    ),
    Option(
        "geometry", kinds.TEXT, "rules", Message("Geometry"),
        "NAME", "What is compared; box, unless the files or a project say otherwise.",
        choices=GEOMETRIES, topic="scoring",
    ),
    Option(
        "sigmas", kinds.SIGMAS, "rules", Message("Sigmas"),
        "A,B,…", "How far each keypoint may be off; COCO's for 17.", topic="scoring",
    ),
    Option(
        "max_detections", kinds.COUNT, "rules", Message("Most detections"),
        "N", "The most that are scored; 0 for all. coco has 100 per image and class, lvis 300 per image.",
        topic="scoring",
    ),
    Option(
        "relevance_level", kinds.GRADE, "rules", Message("Relevant from grade"),
        "GRADE", "The lowest grade that counts as relevant.", tasks=("retrieval",), default=1,
        topic="scoring",
    ),
    Option(
        "iou", kinds.OVERLAP, "point", Message("IoU"),
        "NUMBER", "The least IoU, or OKS, of a match.", default=0.5, topic="scoring",
    ),
    Option(
        "confidence", kinds.NUMBER, "point", Message("Confidence"),
        "NUMBER", "The least score of a kept detection; trackers keep all unless it is given.",
        default=0.25, default_varies=True, topic="scoring",
    ),
    Option(
        "where", kinds.CONDITIONS, "point", Message("Slice"),
        "FIELD=VALUE", "Score this slice alone.", tasks=_SLICED, default=(), topic="slices",
    ),
    Option(
        "slice_by", kinds.TEXTS, "point", Message("Slice by"),
        "FIELD", "Also score each value of a field.", tasks=_SLICED, default=(), topic="slices",
    ),
    Option(
        "metric", kinds.TEXT, "marking", Message("Metric"),
        "NAME", "What a mark is: by default map, or miou for segmentation.",
        choices=dict.fromkeys((*METRICS, *TRACK_METRICS, *PIXEL_METRICS)), topic="scoring",
        tasks=_WITH_IMAGES,
    ),
    Option(
        "answer", kinds.TEXTS, "marking", Message("Answer file"),
        "PATTERN", "The file or folder to mark where a student has several; STUDENT/PATTERN for one student.",
        tasks=(), default=(),
    ),
    Option(
        "score_scale", kinds.TEXT, "marking", Message("What the scores are"),
        "SCALE", "What scores outside 0 to 1 are. Probabilities are always cut at 0.5.",
        tasks=("classification",),
        choices={
            "logits": Message("Logits, positive from 0"),
            "percent": Message("Percentages, positive from 50"),
            "log": Message("Logarithms of probabilities, positive from that of 0.5"),
            "plain": Message("Estimates of 0 or 1, positive from 0.5"),
        },
        topic="scoring",
    ),
    Option(
        "threshold", kinds.TEXTS, "command", Message("Threshold"),
        "VALUE",
        "Scores from this value up are positive: 0.5, or best for each model's best F1 or Dice. "
        "MODEL=VALUE is for one model, and LABEL=VALUE for one label of multi-label models.",
        tasks=("classification", "segmentation"), default=(), topic="scoring",
    ),
    Option(
        "k", kinds.RANK, "command", Message("Cut-off k"),
        "N", "The cut-off.", tasks=("retrieval",), default=10, topic="scoring",
    ),
    Option(
        "name", kinds.TEXTS, "names", Message("Name"),
        "NAME", "A model's name, in the order of the files.", tasks=(), default=(), topic="models",
    ),
)  # fmt: skip
OPTIONS = {row.name: row for row in _ROWS}


def truth_name(option: str, task: str) -> str:
    """What an option is called where it is meant for the truth."""
    is_twin = OPTIONS[option].whose == "each side"
    return f"{_TRUTH_IS_CALLED.get(task, 'truth')}_{option}" if is_twin else option


def option_named(name: str) -> Option | None:
    """By its own name, or by the truth's name for it."""
    side, _, plain = name.partition("_")
    twin = OPTIONS.get(plain) if side in ("truth", *_TRUTH_IS_CALLED.values()) else None
    return twin if twin and twin.whose == "each side" else OPTIONS.get(name)


def options_of(tasks: Collection[str], whose: Collection[Whose] = READING) -> dict[str, Option]:
    """By every name that these tasks know them by."""
    return {
        name: row
        for row in _ROWS
        for task in tasks
        if row.whose in whose and task in (row.tasks or tasks)
        for name in (row.name, truth_name(row.name, task))
    }
