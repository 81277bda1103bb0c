"""What the formats share: ids and classes as people write them, and the fault of a bad record."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.messages import InputError, Message
from metrics.readers.detection.boxes.annotations import Label
from metrics.readers.tables.numbers import parse_number

LARGEST_NUMBER = 1e12
"""Beyond this a coordinate is a mistake, and its area could overflow."""

_WHOLE = re.compile(r"([+-]?\d{1,18})(?:[.,]0*)?", re.ASCII)
_SCIENTIFIC = re.compile(r"\d(\.\d+)?e\+0\d", re.ASCII | re.IGNORECASE)
SCORE_KEYS = (
    "score", "scores", "confidence", "confidences", "conf", "confs", "confidence_score", "probability",
    "prob", "probs", "pred_score", "pred_scores", "det_score", "detection_score", "detection_scores",
)  # fmt: skip
Key = TypeVar("Key", bound=Hashable)


class BadRecord(Exception):
    """Raised where the file and the place are not known; the loop over the records adds them."""

    def __init__(self, problem: Message) -> None:
        self.problem = problem

    def at(self, file: str, place: Message | None) -> InputError:
        return InputError(self.problem, Message("Correct it or remove it."), file=file, place=place)


def missing(field: str) -> BadRecord:
    return BadRecord(Message("“{field}” is missing or is not of the right kind.", field=field))


def score_key(record: Mapping[Any, Any], usual: str) -> str:
    """The format's own key for the score, or else the one synonym that the record has."""
    if record.get(usual) is not None:
        return usual
    found = [key for key, value in record.items() if str(key).lower() in SCORE_KEYS and value is not None]
    if len(found) > 1:
        raise BadRecord(
            Message("Each of {keys} could be the score. Name one “{key}”.", keys=", ".join(found), key=usual)
        )
    return found[0] if found else usual


def finite(value: Any, field: str) -> float:
    if value is None:
        raise missing(field)
    number = as_number(value)
    if math.isnan(number):
        raise BadRecord(
            Message(
                "“{field}” is “{value}”, which is not a finite number.", field=field, value=str(value)[:60]
            )
        )
    return number


def as_number(value: Any) -> float:
    """NaN for anything but one finite number, which may be written as text."""
    if isinstance(value, str):
        try:
            number = float(value) if "_" not in value else math.nan
        except ValueError:
            number = parse_number(value, "," if "," in value else ".")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        number = float(value) if abs(value) < 1e300 else math.nan
    else:
        return math.nan
    return number if math.isfinite(number) else math.nan


def as_size(value: Any) -> float:
    """Tools write 0 for a size that they do not know."""
    number = value if type(value) is int else as_number(value)
    return float(number) if 0 < number < LARGEST_NUMBER else math.nan


def as_flag(value: Any) -> bool | None:
    """None where the value is neither a yes nor a no. Open Images writes -1 for “not checked”."""
    text = "" if value is None else str(value).strip().casefold()
    if text in ("true", "yes", "y", "t", "是", "wahr", "vrai") or whole_number(text) == 1:
        return True
    is_no = text in ("", "false", "no", "n", "f", "否", "falsch", "faux", "unspecified", "none", "nan")
    return False if is_no or whole_number(text) in (0, -1) else None


def whole_number(text: str) -> int | None:
    """2, “2.0” and NumPy's “2.000000e+00” are all 2."""
    if text.isascii() and text.isdigit() and len(text) <= 18:
        return int(text)
    if match := _WHOLE.fullmatch(text):
        return int(match[1])
    return int(float(text)) if _SCIENTIFIC.fullmatch(text) and float(text).is_integer() else None


def id_text(value: Any) -> str | None:
    """An id as text, so that 7, 7.0 and "7" are one. "007" stays itself."""
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else (repr(value) if math.isfinite(value) else None)
    if isinstance(value, int | str) and not isinstance(value, bool):
        return str(value).strip() or None
    return None


def encode(values: Iterable[Key]) -> tuple[Ints, list[Key]]:
    """Each value's index among the distinct ones, which come in order of first appearance."""
    seen: dict[Key, int] = {}
    codes = np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.int32)
    return codes, list(seen)


def class_name(text: str) -> str:
    """Without the differences that nobody can see: a macOS accent, a no-break space, spaces at the ends."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u200b", "").strip() or text


def labels_of(texts: Sequence[str]) -> tuple[Ints, list[Label]]:
    """Distinct texts as classes: ids where all are whole numbers, else names."""
    ids = [whole_number(text) for text in texts]
    padded = {text for text in texts if re.match(r"0\d", text)}
    if None in ids or (padded and len(set(ids)) < len(ids)):
        return encode(Label(None, class_name(text)) for text in texts)
    return encode(Label(each, None) for each in ids)


def mapping(value: Any, field: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise missing(field)
    return value


def entries(value: Any, field: str) -> list[Any]:
    """A list, where none means an empty one."""
    if value is not None and not isinstance(value, list):
        raise missing(field)
    return value or []


def numbers_in(record: Any, field: str, *keys: str) -> list[float]:
    return [finite(mapping(record, field).get(key), key) for key in keys]


def label_text(value: Any, field: str) -> str:
    text = id_text(value)
    if text is None:
        raise missing(field)
    return text


def points_in(value: Any, field: str) -> Floats:
    if not entries(value, field) or not all(isinstance(point, list) and len(point) == 2 for point in value):
        raise missing(field)
    return np.array([(finite(x, field), finite(y, field)) for x, y in value])


def four_numbers(value: Any, field: str) -> list[float]:
    if len(entries(value, field)) != 4:
        raise BadRecord(Message("“{field}” is not a list of four numbers.", field=field))
    return [finite(each, field) for each in value]


def keypoint_numbers(values: Sequence[Any], field: str = "keypoints") -> list[float]:
    """Flat, or a list for each point. A point that was not found may be null or NaN."""
    flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
    return [math.nan if each is None or each != each else finite(each, field) for each in flat]


def other_fields(record: Mapping[str, Any], *used: str) -> dict[str, Any]:
    """What a format does not use is kept as metadata."""
    return {
        key: value for key, value in record.items() if key not in used and value not in (None, "", [], {})
    }
