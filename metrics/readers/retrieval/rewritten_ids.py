"""Ids that a spreadsheet took for numbers, so that they match nothing on the other side."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from metrics.messages import InputError, Message
from metrics.retrieval.data import Qrels, Run

_ZERO_LED, _SCIENTIFIC = r"^0\d+$", r"^\d(\.\d+)?E\+\d\d$"


def check_ids(qrels: Qrels, run: Run, qrels_name: str) -> None:
    for columns in ((qrels.queries, run.queries), (qrels.documents, run.documents)):
        judged, ranked = (pc.unique(pa.array(each, pa.large_string())) for each in columns)
        for name, saved, other in ((qrels_name, judged, ranked), (run.name, ranked, judged)):
            if pair := _rewritten(saved, other):
                raise InputError(
                    Message(
                        "A spreadsheet seems to have rewritten its ids: it has {found} where the other file "
                        "has ids such as {original}.",
                        found=pair[0],
                        original=pair[1],
                    ),
                    Message("Write the ids alike in both files. In a spreadsheet, import them as text."),
                    file=name,
                )


def _rewritten(saved: pa.Array, other: pa.Array) -> tuple[str, str] | None:
    """An example from each side. A spreadsheet spares no id, so one that is intact clears its file."""
    padded = _matching(other, _ZERO_LED)
    if len(padded) and not len(_matching(saved, _ZERO_LED)):
        bare = pc.replace_substring_regex(padded, r"^0+(\d)", r"\1")
        at = pc.index(pc.and_not(pc.is_in(bare, saved), pc.is_in(bare, other)), True).as_py()
        if at >= 0:
            return bare[at].as_py(), padded[at].as_py()
    rounded = _matching(saved, _SCIENTIFIC)
    if len(rounded) and not len(_matching(other, _SCIENTIFIC)):
        shortest = min(rounded.to_pylist(), key=lambda text: text[-2:])
        if len(whole := _matching(other, rf"^\d{{{min(int(shortest[-2:]) + 1, 12)},}}$")):
            return shortest, whole[0].as_py()
    return None


def _matching(ids: pa.Array, pattern: str) -> pa.Array:
    return ids.filter(pc.match_substring_regex(ids, pattern))
