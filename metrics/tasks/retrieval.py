"""Retrieval: ranked runs against relevance judgements."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from metrics.messages import InputError, Message, Notice, examples
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.project.grading import Grade, Grader, content_digest, only_model
from metrics.project.inputs import Given
from metrics.project.loader import with_models
from metrics.project.naming import model_name
from metrics.project.task import SavedView, Sides, Task, require
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source
from metrics.readers.retrieval.formats import FORMATS
from metrics.readers.retrieval.reading import open_table, qrels_in, runs_beside_qrels, runs_in
from metrics.readers.retrieval.rewritten_ids import check_ids
from metrics.readers.retrieval.trec import is_trec_table
from metrics.retrieval.data import Qrels, Run
from metrics.retrieval.evaluation import RetrievalResult, evaluate_runs

_COLUMN_OPTIONS = ("query", "document", "relevance", "score")
_NUMBER = re.compile(r"-?[\d.]+(e-?\d+)?")


@dataclass(frozen=True, eq=False)
class Collection:
    qrels: Qrels
    models: dict[str, Run]
    _results: dict[float, RetrievalResult] = field(default_factory=dict, init=False)

    def result(self, level: float) -> RetrievalResult:
        if level not in self._results:
            self._results[level] = evaluate_runs(self.qrels, self.models.values(), relevance_level=level)
        return self._results[level]

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.result(self.qrels.levels[0]).notices


class RetrievalGrader(Grader):
    measure = "map"

    def __init__(self, draft: Draft[Any], options: Options, view: SavedView) -> None:
        super().__init__(draft, options, view)
        self.notices = draft.truth.found[""].notices if draft.truth else ()

    @property
    def settings(self) -> dict[str, Any]:
        return {"relevance_level": self.options.relevance_level}

    def could_be_answer(self, file: File) -> bool:
        """A run for these queries, or lines that start as one does. Judgements and queries are neither."""
        assert self.draft.truth
        queries = set(self.draft.truth.found[""].queries.tolist())
        options, source = Options(**self.options.of_models()), Source(file.name, (file,))
        with suppress(InputError):
            runs = runs_in(open_table(source, options, is_qrels=False), options)
            return any(not queries.isdisjoint(each.queries.tolist()) for each in runs.values())
        with suppress(InputError):
            qrels_in(open_table(source, Options(), is_qrels=True), Options())
            return False
        lines = [re.split(r"[\s,;]+", each) for each in file.read(2000).decode(errors="replace").splitlines()]
        rows = [each for each in lines if each[0] in queries and any(map(_NUMBER.fullmatch, each[2:]))]
        return 2 * len(rows) > len(lines)

    def grade(self, source: Any, repair: Mapping[str, Any]) -> Grade:
        collection = self.joined(source, repair)
        given: Run = only_model(collection.models)
        (run,) = collection.result(self.options.relevance_level).runs
        if any(each.code == "no_judged_documents" for each in run.ranking.notices):
            # The notice quotes judged documents, which a student must not see.
            raise InputError(
                Message(
                    "None of its documents ({found}) is judged for its query.",
                    found=examples(dict.fromkeys(given.documents.tolist()), 3),
                ),
                Message("Write the documents' ids as the collection does."),
                file=getattr(source, "name", None),
            )
        summary = run.summary()
        lines = sorted(
            zip(given.queries.tolist(), given.documents.tolist(), given.scores.tolist(), strict=True)
        )
        numbers = {key: summary[key] for key in ("mrr", "ndcg", "r_precision")}
        content = content_digest(np.frombuffer(repr(lines).encode(), np.uint8))
        return Grade(summary["map"], numbers, content, run.whole_list["ap"], tuple(run.ranking.notices))


def _read(entry: Entry, source: Any, options: Options, choices: dict[str, Sequence[str]]) -> dict[str, Any]:
    table = open_table(source, options, is_qrels=entry.role == "truth")
    columns = () if is_trec_table(table) else table.columns
    choices |= {"sheet": table.sheets, **dict.fromkeys(_COLUMN_OPTIONS, columns)}
    if entry.role == "model":
        runs = runs_in(table, options)
        return {"": next(iter(runs.values()))} if len(runs) == 1 else runs
    qrels = qrels_in(table, options)
    # One table may hold the runs too. If none other comes, the loader says why not.
    with suppress(InputError):
        runs = runs_beside_qrels(table, qrels, options)
        return {"": qrels, **({model_name(entry.name): runs.popitem()[1]} if len(runs) == 1 else runs)}
    return {"": qrels}


def _runs_with_truth(draft: Draft[Any], source: Any, options: Options) -> Draft[Any]:
    """The judgements' file must hold a run: on another sheet, or in the same table."""
    assert draft.truth
    if options.sheet and options.qrels_sheet and options.sheet != options.qrels_sheet:
        return with_models(draft, [Given(source)], options)
    if not draft.truth.models:
        own = Options(**draft.truth.options)
        runs_beside_qrels(open_table(source, own, is_qrels=True), draft.truth.found[""], own)
    return draft


def _is_ranking(entry: Entry) -> bool:
    """Any line of four or six fields reads as TREC's, whose second field is Q0 or 0."""
    lines = (line.split() for line in entry.opened().files[0].read()[:10_000].splitlines())
    fields = next((each for each in lines if each and not each[0].startswith(b"#")), [])
    return bool(entry.choices.get("query")) or len(fields) == 1 or fields[1:2] in ([b"Q0"], [b"0"])


def _join(sides: Sides) -> Collection:
    assert sides.truth
    collection = Collection(sides.truth.found[""], sides.named_models())
    for run in collection.models.values():
        check_ids(collection.qrels, run, sides.truth.name)
    _ = collection.notices  # Scoring refuses a run that has none of the queries.
    return collection


def _check(saved: Qrels | Run | Collection) -> None:
    if isinstance(saved, Collection):
        require(all(run.name == name for name, run in saved.models.items()))
        _check(saved.qrels)
        for run in saved.models.values():
            _check(run)
        return
    values = saved.scores if isinstance(saved, Run) else saved.grades
    require(values.shape == saved.queries.shape == saved.documents.shape == (len(values),))
    require(
        np.isfinite(values).all()
        and all(isinstance(each, str) for each in chain(saved.queries, saved.documents))
    )


TASK = Task(
    key="retrieval",
    formats=FORMATS,
    roles={"truth": Qrels, "model": Run},
    joined=Collection,
    unnamed="run",
    read=_read,
    join=_join,
    evaluate=lambda joined, options, view: joined.result(options.relevance_level),
    grader=RetrievalGrader,
    check=_check,
    looks_own=_is_ranking,
    needless=lambda entry: ["order_by", *(name for name in _COLUMN_OPTIONS if not entry.choices.get(name))],
    without_models=_runs_with_truth,
)
