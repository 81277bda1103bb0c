"""The drafts of classification and retrieval."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from metrics.classification.evaluation import ClassificationResult, evaluate_classifiers
from metrics.messages import InputError, NeedsChoice
from metrics.project.drafts.draft import Draft, Entry
from metrics.readers.classification import reading as classification
from metrics.readers.retrieval import reading as retrieval
from metrics.readers.retrieval.trec import is_trec_table
from metrics.readers.tables.score_tables import named_inputs
from metrics.retrieval.data import Qrels, Run
from metrics.retrieval.evaluation import RetrievalResult, evaluate_runs


def _by_inner_name(models: Sequence[Any]) -> dict[str, Any]:
    return {"": models[0]} if len(models) == 1 else {model.name: model for model in models}


def _named(entries: Iterable[Entry]) -> list[Any]:
    return [replace(model, name=name) for entry in entries for name, model in entry.models.items()]


def _failed(entry: Entry, error: InputError) -> Entry:
    asked = [each.changes for each in error.repairs] if isinstance(error, NeedsChoice) else []
    sheets = tuple(value for changes in asked for name, value in changes.items() if name.endswith("sheet"))
    return replace(entry, found={}, error=error.with_traceback(None), sheets=sheets or entry.sheets)


@dataclass(frozen=True, eq=False)
class ClassificationDraft(Draft[ClassificationResult]):
    @classmethod
    def of(cls, models: Sequence[Any], name: str) -> ClassificationDraft:
        return cls().added(Entry(name, "model", found={each.name: each for each in models}))

    def _read(self, entry: Entry) -> Entry:
        given = entry.options.get
        try:
            files = named_inputs(entry.uploads, "model", given("encoding")).values()
            opened = [
                classification.open_table(f, given("sheet"), given("label"), given("format")) for f in files
            ]
            entry = replace(entry, columns=opened[0].table.columns, sheets=opened[0].table.sheets, classes=())
            entry = replace(entry, classes=classification.label_choices(opened[0], given("label")))
            models = classification.read_predictions(
                *opened, label=given("label"), scores=given("score", ()), positive=given("positive")
            )
        except InputError as error:
            return _failed(entry, error)
        is_by_column = len(models) > 1 or len(given("score", ())) == 1
        found = {model.name: model for model in models} if is_by_column else {"": models[0]}
        return replace(entry, found=found, error=None)

    def _join(self, entries: Sequence[Entry]) -> ClassificationResult | None:
        return evaluate_classifiers(_named(entries)) if entries else None


@dataclass(frozen=True, eq=False)
class Collection:
    qrels: Qrels
    runs: list[Run]
    _results: dict[float, RetrievalResult] = field(default_factory=dict)

    def result(self, level: float) -> RetrievalResult:
        if level not in self._results:
            self._results[level] = evaluate_runs(self.qrels, self.runs, relevance_level=level)
        return self._results[level]


@dataclass(frozen=True, eq=False)
class RetrievalDraft(Draft[Collection]):
    @classmethod
    def of(cls, qrels: Qrels, runs: Sequence[Run], name: str) -> RetrievalDraft:
        models = (Entry(run.name, "model", found={"": run}, names={"": run.name}) for run in runs)
        return cls().added(Entry(name, "truth", found={"": qrels}), *models)

    def _read(self, entry: Entry) -> Entry:
        given, is_qrels = entry.options.get, entry.role == "truth"
        ids = {"query": given("query"), "document": given("document")}
        try:
            files = named_inputs(entry.uploads, "run", given("encoding")).values()
            tables = [
                retrieval.open_table(f, given("sheet"), given("format"), is_qrels=is_qrels) for f in files
            ]
            columns = () if is_trec_table(tables[0]) else tables[0].columns
            entry = replace(entry, columns=columns, sheets=tables[0].sheets)
            if not is_qrels:
                found = _by_inner_name(retrieval.read_runs(*tables, scores=given("score", ()), **ids))
                return replace(entry, found=found, error=None)
            found = {"": retrieval.read_qrels(tables, relevance=given("relevance"), **ids)}
        except InputError as error:
            return _failed(entry, error)
        with suppress(InputError):  # One table may hold the run too.
            qrels, runs = retrieval.read_collection(
                tables, (), relevance=given("relevance"), scores=given("score", ()), **ids
            )
            found = {"": qrels, **{run.name: run for run in runs}}
        return replace(entry, found=found, error=None)

    def _join(self, entries: Sequence[Entry]) -> Collection | None:
        runs = _named(entries or filter(None, [self.truth]))
        if self.truth is None or not runs:
            return None
        collection = Collection(self.truth.found[""], runs)
        collection.result(collection.qrels.levels[0])
        return collection
