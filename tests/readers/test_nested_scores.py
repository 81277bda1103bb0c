"""Classifiers and retrievers that write several scores into one cell or record."""

import json

import pandas as pd
import pytest

import metrics
from tests.readers.scene import upload

TRUE = ["negative"] * 4 + ["positive"] * 4
CHANCES = [0.1, 0.2, 0.3, 0.8, 0.25, 0.6, 0.9, 0.95]
AUC = 13 / 16


def lines(records):
    return upload("p.jsonl", "\n".join(map(json.dumps, records)))


def ranked(chance):
    both = [{"label": "negative", "score": 1 - chance}, {"label": "positive", "score": chance}]
    return sorted(both, key=lambda each: -each["score"])


def classified(source):
    return metrics.evaluate_classifiers(metrics.read_predictions(source))


ANSWERS = {
    "the best": lambda p: {"prediction": ranked(p)[0]},
    "a list of the best": lambda p: {"output": ranked(p)[:1]},
    "every class": lambda p: {"predictions": ranked(p)},
    "zero-shot": lambda p: {f"{key}s": [each[key] for each in ranked(p)] for key in ("label", "score")},
    "by name": lambda p: {"probabilities": {"positive": p, "negative": 1 - p}},
}


@pytest.mark.parametrize("answer", ANSWERS.values(), ids=ANSWERS)
def test_scores_stay_with_their_labels(answer):
    records = [{"true_label": label, **answer(p)} for label, p in zip(TRUE, CHANCES, strict=True)]
    for source in (lines(records), upload("p.csv", pd.DataFrame(records).to_csv())):
        assert [model.roc_auc for model in classified(source).models] == [AUC]


def test_the_first_of_many_classes_is_the_answer():
    rows = [(0, [0, 1]), (1, [1, 2]), (2, [2, 0]), (2, [1, 2])]
    records = [{"y_true": label, "labels": said, "scores": [0.7, 0.2]} for label, said in rows]
    assert classified(lines(records)).summary()["accuracy"].tolist() == [0.75]


def test_sparks_vector_is_in_the_order_of_the_classes():
    records = [
        {"label": at // 4, "probability": {"type": 1, "values": [1 - p, p]}} for at, p in enumerate(CHANCES)
    ]
    assert classified(lines(records)).models[0].roc_auc == AUC


@pytest.mark.parametrize("threshold", [0.28, 0.65])
def test_pycaret_under_another_threshold(threshold):
    said = [int(p >= threshold) for p in CHANCES]
    scores = [p if is_positive else 1 - p for p, is_positive in zip(CHANCES, said, strict=True)]
    table = pd.DataFrame({"target": [0] * 4 + [1] * 4, "prediction_label": said, "prediction_score": scores})
    assert classified(table).models[0].roc_auc == AUC


def test_a_pipelines_output_without_the_truth_is_a_question():
    with pytest.raises(metrics.InputError, match=r"may be the model's own answer.*--true-labels"):
        classified(lines(ranked(p)[0] for p in CHANCES))
    assert classified(pd.DataFrame({"label": TRUE, "score": CHANCES})).models[0].has_scores


JUDGED = {"q1": {"d1": 1}, "q2": {"d5": 1}}
HITS = {"q1": [("d3", 0.1), ("d1", 0.9), ("d2", 0.5)], "q2": [("d5", 0.3), ("d4", 0.8)]}
AS_RECORDS = {query: [{"docid": d, "score": s} for d, s in hits] for query, hits in HITS.items()}
RUNS = {
    "pairs": upload("r.json", HITS),
    "records": upload("r.json", AS_RECORDS),
    "RankLLM": lines({"query": {"qid": q, "text": "why"}, "candidates": v} for q, v in AS_RECORDS.items()),
    "two lists": lines(
        {"qid": q, "doc_ids": [d for d, _ in v], "scores": [s for _, s in v]} for q, v in HITS.items()
    ),
    "in order": lines([{"qid": "q1", "doc_ids": ["d1", "d2"]}, {"qid": "q2", "doc_ids": ["d4", "d5"]}]),
    "MTEB": upload(
        "r.json",
        {"mteb_model_meta": {"revision": "1"}, "default": {"test": {q: dict(v) for q, v in HITS.items()}}},
    ),
    "a row with a list of its own": lines(
        {"query": q, "spans": [[1, 5]], **hit} for q, hits in AS_RECORDS.items() for hit in hits
    ),
}


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_each_hit_is_a_row(run):
    result = metrics.evaluate_runs(metrics.read_qrels(JUDGED), metrics.read_runs(run))
    assert result.summary()["map"].tolist() == [0.75]


def test_listed_documents_are_judgements():
    judged = metrics.read_qrels(
        lines([{"qid": "q1", "doc_ids": ["d1", "d2"]}, {"qid": "q2", "doc_ids": ["d5"]}])
    )
    assert judged.documents.tolist() == ["d1", "d2", "d5"] and judged.grades.tolist() == [1, 1, 1]
