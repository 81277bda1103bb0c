"""What pandas, NumPy, R, Excel and Ultralytics write by default reads like a clean file."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

import metrics
from metrics.readers.files.sources import Upload

# Shuffled indexes, as a sort leaves them, which Parquet stores as a column.
PEOPLE = pd.DataFrame(
    {"label": [0, 0, 0, 0, 1, 1, 1, 1], "svm": [-2, -1.5, -0.5, 1.5, -1, 0.7, 2, 3]},
    index=[7, 3, 5, 6, 0, 2, 1, 4],
)
RUN = pd.DataFrame(
    {"query": [1, 1, 1, 2, 2], "document": [10**10, 11, 12, 11, 12], "score": [0.9, 0.5, 0.1, 0.8, 0.3]},
    index=[0, 3, 4, 1, 2],
)
RANKS = [1, 2, 3, 1, 2]
QRELS = {"1": {str(10**10): 1, "11": 0}, "2": {"11": 0, "12": 1}}
BOXES = pd.DataFrame(
    [[1, 0, 10, 20, 110, 90], [1, 1, 200, 50, 300, 150], [2, 0, 20, 20, 60, 80]],
    columns=["image", "label", "x1", "y1", "x2", "y2"],
    index=[2, 0, 1],
)


def written(name, write):
    buffer = io.BytesIO()
    write(buffer)
    return Upload(name, buffer.getvalue())


def text(content, name="table.txt"):
    return Upload(name, content.encode())


def sheet(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return written("book.xlsx", book.save)


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def savetxt(frame, delimiter):
    header = delimiter.join(frame.columns)
    return written("table.txt", lambda file: np.savetxt(file, frame, delimiter=delimiter, header=header))


def indexed(frame):
    return frame.set_index([frame.columns[0], frame.index])


WRITERS = {
    "parquet with an index": lambda frame: written("table.parquet", frame.to_parquet),
    "parquet of floats": lambda frame: written("table.parquet", frame.astype(float).to_parquet),
    "merged cells": lambda frame: written("book.xlsx", indexed(frame).sort_index().to_excel),
    "two unnamed levels": lambda frame: text(pd.concat({"a": frame}).to_csv(), "table.csv"),
    "savetxt": lambda frame: savetxt(frame, " "),
    "savetxt with commas": lambda frame: savetxt(frame, ","),
    "write.table": lambda frame: text(frame.to_csv(sep=" ", index_label=False)),
    "a Markdown fence": lambda frame: text(f"```csv\n{frame.to_csv(index=False)}```", "table.csv"),
    "notes above": lambda frame: sheet([["Model", "resnet"], ["Threshold", 0.5], [], *rows_of(frame)]),
    **{
        f"json by {orient}": lambda frame, orient=orient: text(frame.to_json(orient=orient), "table.json")
        for orient in ("columns", "index", "split", "table")
    },
}


def classified(source, **options):
    return metrics.evaluate_classifiers(metrics.read_predictions(source, **options))


def maps(*sources, **options):
    result = metrics.evaluate_runs(sources[0], sources[1:], **options)
    return result.summary()["map"].tolist(), {notice.code for notice in result.notices}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_each_task_reads_it(write):
    (model,) = classified(write(PEOPLE)).models
    assert model.roc_auc == 13 / 16
    assert maps(QRELS, write(RUN))[0] == [0.75]
    assert metrics.evaluate(BOXES, write(BOXES.assign(score=0.9))).at().map == approx(1)


def test_parquet_keeps_a_named_range_and_a_box_of_fields():
    corners = BOXES.iloc[1:, 2:].to_dict("records")
    found = pd.DataFrame({"label": [1, 0], "box": corners, "score": 0.9}, pd.RangeIndex(1, 3, name="image"))
    assert metrics.evaluate(BOXES, written("found.parquet", found.to_parquet)).at().counts.tp == 2


def test_single_precision_reaches_its_own_value():
    table = pd.DataFrame({"label": [1, 0], "score": np.float32([0.7, 0.1])})
    assert classified(written("table.parquet", table.to_parquet)).models[0].at(0.7).tp == 1


def test_na_is_a_missing_number():
    truth = text(BOXES.to_csv(index=False) + "3,NA,NA,NA,NA,NA\n", "truth.csv")
    assert metrics.evaluate(truth, BOXES.assign(image=3, score=0.9)).at().counts.fp == 3
    assert maps(text(RUN.assign(relevance=[1, None, 0, None, 1]).to_csv(na_rep="NA")))[0] == [0.75]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: sheet([*rows_of(PEOPLE), [1, "#DIV/0!"]]), "row 10: Column “svm” holds “#DIV/0!”"),
        (lambda: sheet([*rows_of(PEOPLE), ["#N/A", "#N/A"]]), "row 10: .*#N/A"),
        (lambda: text("y_true,y_pred\n" + "1,1\n0,1\n" * 4 + "4,8"), "row 10: “4” looks like a total"),
        (
            lambda: text("y_true,y_pred\n" + "a,a\nb,a\n" * 4 + "Accuracy,0.5"),
            "row 10: “Accuracy” looks like",
        ),
        (lambda: text('label,score,note\n1,0.9,\n0,0.2,"a\n1,0.1,b\n'), "row 3 has no end.*quotation mark"),
        (lambda: text("row id label score\n1 0 0.2\n2 1 0.9"), "row 1: The header has more cells"),
        (lambda: text("label;logits\n0;[1, 0]\n1;[0, 1, 2]"), "row 3: The lists in column “logits” differ"),
    ],
)
def test_rows_that_would_pass_unseen_are_refused(source, message):
    with pytest.raises(metrics.InputError, match=message):
        classified(source())


def test_a_sheet_with_one_far_cell_is_refused_before_it_is_read():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    with pytest.raises(metrics.InputError, match="100,000,000 cells"):
        classified(written("book.xlsx", book.save))


def test_a_list_of_logits_is_a_column_for_each_class():
    table = pd.DataFrame({"label": [0, 1, 2, 2], "logits": [[3, 1, 0], [0, 2, -1], [0, 1, 4], [5, 0, 1]]})
    assert classified(written("table.parquet", table.to_parquet)).summary()["accuracy"].tolist() == [0.75]


@pytest.mark.parametrize(
    "table",
    [
        "y_true,y_pred\nTrue,1\nTrue,0\nFalse,0\nFalse,0",
        "y_true,judge,tokens\nyes,yes,3\nyes,no,9\nno,no,12\nno,no,1",
    ],
)
def test_predicted_labels_are_not_scores(table):
    (row,) = classified(text(table)).summary().to_dict("records")
    assert row["accuracy"] == 0.75 and np.isnan(row["roc_auc"])


def test_a_class_may_be_called_index():
    table = text("index,thumb,ring,label\n.8,.1,.1,index\n.1,.8,.1,thumb\n.1,.1,.8,ring")
    assert classified(table).summary()["accuracy"].tolist() == [1]


@pytest.mark.parametrize(
    ("columns", "notice"),
    [
        ({"l2_distance": 1 - RUN["score"]}, "lowest_first"),
        ({"bm25Rank": RANKS}, "lowest_first"),
        ({"rank": RANKS, "latency_ms": [1, 2, 3, 5, 4]}, "columns_unused"),
        ({"rank": RANKS, "cosine_distance": 1 - RUN["score"]}, "lowest_first"),
        ({"bm25": RUN["score"]}, "score_columns_inferred"),
    ],
)
def test_a_run_without_a_score_column_keeps_its_order(columns, notice):
    values, notices = maps(QRELS, RUN.drop(columns="score").assign(**columns))
    assert values == [0.75] and notice in notices


def test_runs_as_other_tools_lay_them_out():
    terrier = RUN.rename(columns={"query": "qid", "document": "docno"}).assign(docid=range(5))
    stacked = pd.concat([RUN.assign(method="a"), RUN.assign(method="b", score=-RUN["score"])])
    whole_scores = text(RUN.assign(score=[9, 5, 0, 8, 3]).to_csv(sep="\t", header=False, index=False))
    assert maps(QRELS, terrier)[0] == maps(QRELS, whole_scores)[0] == [0.75]
    assert maps(QRELS, stacked)[0] == approx([0.75, 2 / 3])
    assert maps(QRELS, RUN.assign(method=list("aaabb")))[0] == [0.75]
    assert maps({"q": {"a": 1}}, {"q": ["b", "a"]})[0] == [0.5]


def test_one_workbook_holds_the_judgements_and_the_run():
    def write(file):
        with pd.ExcelWriter(file) as book:
            RUN.assign(relevance=[1, 0, 0, 0, 1]).to_excel(book, sheet_name="old")
            RUN.assign(score=-RUN["score"]).to_excel(book, sheet_name="new")

    assert maps(written("book.xlsx", write), qrels_sheet="old", sheet="new")[0] == approx([2 / 3])


SHAPES = {
    "oriented": [0.1, 0.2, 0.3, 0.2, 0.3, 0.6, 0.1, 0.6],
    "polygon": [0.1, 0.2, 0.3, 0.2, 0.3, 0.6, 0.2, 0.5, 0.1, 0.6],
    "pose": [0.2, 0.4, 0.2, 0.4, *[0.22, 0.45, 0.9] * 17],
    "pose in two numbers": [0.2, 0.4, 0.2, 0.4, *[0.22, 0.45] * 12],
}


def yolo(rows):
    return [text(" ".join(map(str, [0, *row])), f"{image}.txt") for image, row in enumerate(rows)]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("ids", [([4], [7], [9]), ([], [2], [3])])
def test_a_track_id_after_the_score_is_left_out(shape, ids):
    result = metrics.evaluate(yolo([[0.2, 0.4, 0.2, 0.4]] * 3), yolo([[*shape, 0.6, *each] for each in ids]))
    assert result.at(iou=0.99, confidence=0.6).counts.tp == 3 and result.at(confidence=0.7).counts.tp == 0


def test_a_track_id_in_the_place_of_a_polygons_score_is_a_question():
    found = yolo([[*SHAPES["polygon"], track] for track in (4, 7, 9)])
    with pytest.raises(metrics.InputError, match="track ids or scores"):
        metrics.evaluate(yolo([[0.2, 0.4, 0.2, 0.4]] * 3), found)


def test_oriented_predictions_become_the_boxes_around_them():
    record = {"image_id": 2, "category_id": 0, "score": 0.9, "poly": [40, 20, 60, 50, 40, 80, 20, 50]}
    result = metrics.evaluate(BOXES, text(json.dumps([record]), "predictions.json"))
    assert result.at(iou=0.99).counts.tp == 1
    assert "rotated_boxes" in {notice.code for notice in result.notices}


def test_a_tracked_file_that_is_cut_after_a_class_is_refused():
    found = yolo([[*SHAPES["polygon"], 0.6, 4], []])
    with pytest.raises(metrics.InputError, match="line 3"):
        metrics.read_detections(text(2 * (found[0].data.decode() + "\n") + "0", "0.txt"))
