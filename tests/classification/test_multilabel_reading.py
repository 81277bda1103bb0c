"""The ways in which people write several labels a row."""

import json

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics.messages import NeedsChoice

LABELS = ["car", "person", "stop sign"]
TRUTH = np.array([[1, 1, 0], [0, 0, 0], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 1, 1], [0, 0, 1]])
SCORES = np.random.default_rng(0).random(TRUTH.shape).round(2)
SAID = (SCORES >= 0.5).astype(int)
IDS = {"id": [f"photo{at}" for at in range(len(TRUTH))]}
STYLES = [
    ";".join,
    "|".join,
    ", ".join,
    "；".join,
    json.dumps,
    str,
    lambda row: str(np.array(row)),
    lambda row: str(tuple(row)),
]


def wide(matrix, heading="{}"):
    return {heading.format(label): matrix[:, at] for at, label in enumerate(LABELS)}


def listed(matrix, style=";".join):
    return [style([label for label, flag in zip(LABELS, row, strict=True) if flag]) for row in matrix]


def read(folder, *tables, **options):
    files = [folder / f"{name}.csv" for name in "ab"[: len(tables)]]
    for file, table in zip(files, tables, strict=True):
        file.write_text(table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False), "utf-8")
    return metrics.read_predictions(*files, **options)


def assert_read(models, *, has_scores=True):
    (model,) = models
    assert model.truth.tolist() == TRUTH.tolist()
    assert (model.scores if has_scores else model.predicted).tolist() == (
        SCORES if has_scores else SAID
    ).tolist()


@pytest.mark.parametrize(
    ("true", "scored"),
    [
        ("true_{}", "pred_{}"),
        ("{}", "{}_score"),
        ("{}_gt", "{}"),
        ("y_true_{}", "P({})"),
        ("{}_x", "{}_y"),
    ],
)
def test_a_column_for_each_label(tmp_path, true, scored):
    assert_read(read(tmp_path, IDS | wide(TRUTH, true) | wide(SCORES, scored)))
    assert_read(
        read(tmp_path, IDS | wide(TRUTH == 1, true) | wide(SAID, scored.replace("_y", "_hat"))),
        has_scores=False,
    )


def test_repeated_headings_are_the_truth_and_then_the_scores(tmp_path):
    both = pd.concat([pd.DataFrame(wide(TRUTH)), pd.DataFrame(wide(SCORES))], axis=1)
    assert_read(read(tmp_path, both))


def test_one_table_may_hold_several_models(tmp_path):
    scores = wide(SCORES, "svm_{}") | wide(1 - SCORES, "forest_{}") | wide(SAID, "svm_pred_{}")
    models = read(tmp_path, wide(TRUTH) | scores | {"smoker": [0, 1, 1, 0, 0, 1, 0]})
    assert [each.name for each in models] == ["svm", "forest"]
    assert "labels_without_scores" in [each.code for each in models[0].notices]
    assert list(models[0].fields)[-1] == "smoker"


@pytest.mark.parametrize("style", STYLES)
def test_a_list_in_a_cell(tmp_path, style):
    truth = IDS | {"labels": listed(TRUTH, style)}
    assert_read(read(tmp_path, truth | wide(SCORES, "score_{}")))
    assert_read(read(tmp_path, truth | {"predicted": listed(SAID, style)}), has_scores=False)
    assert_read(read(tmp_path, truth, pd.DataFrame(IDS | wide(SCORES))[::-1]))
    for key in (truth, IDS | wide(TRUTH)):
        assert_read(read(tmp_path, key, IDS | {"labels": listed(SAID, style)}), has_scores=False)


@pytest.mark.parametrize("ids", [IDS, {}])
def test_two_tables_with_a_column_for_each_label(tmp_path, ids):
    assert_read(read(tmp_path, ids | wide(TRUTH), ids | wide(SCORES)))
    assert_read(read(tmp_path, ids | wide(SCORES, "prob_{}"), ids | wide(TRUTH, "label_{}")))
    assert_read(read(tmp_path, ids | wide(TRUTH), ids | wide(SAID)), has_scores=False)


def test_flags_may_be_written_as_numpy_writes_floats(tmp_path):
    assert_read(read(tmp_path, IDS | wide(np.char.mod("%.18e", TRUTH)), IDS | wide(SCORES)))


@pytest.mark.parametrize("style", ["{}", "[{}]"])
def test_labels_may_be_numbers(tmp_path, style):
    truth, said = (
        [style.format(each) for each in own] for own in (["1,2", "0,1,2", "2", "0"], ["1,2", "0,2", "1", "0"])
    )
    for tables in ([{"labels": truth, "predicted": said}], [{"labels": truth}, {"predicted": said}]):
        (model,) = read(tmp_path, *tables)
        assert model.truth.tolist() == [[0, 1, 1], [1, 1, 1], [0, 0, 1], [1, 0, 0]]
        assert model.predicted.tolist() == [[0, 1, 1], [1, 0, 1], [0, 1, 0], [1, 0, 0]]


def test_lists_in_a_data_frame_and_vectors():
    for truth in (listed(TRUTH, list), listed(TRUTH, set)):
        assert_read(metrics.read_predictions(pd.DataFrame({"tags": truth} | wide(SCORES))))
    for heading in ("scores", "y_pred"):
        assert_read(metrics.read_predictions(pd.DataFrame({"labels": list(TRUTH), heading: list(SCORES)})))
    assert_read(metrics.read_predictions({"y_true": list(TRUTH), "y_pred": list(SAID)}), has_scores=False)


def test_score_columns_settle_spaces_and_a_word_for_no_label(tmp_path):
    (model,) = read(tmp_path, "tags,haze,road\nhaze road,0.9,0.8\nroad,0.2,0.7\nhaze,0.6,0.1")
    assert model.truth.tolist() == [[1, 1], [0, 1], [1, 0]]
    (model,) = read(tmp_path, "labels,Mass,Edema\nMass|Edema,0.9,0.8\nNo Finding,0.2,0.7\nMass,0.6,0.1")
    assert model.truth.tolist() == [[1, 1], [0, 0], [1, 0]]


@pytest.mark.parametrize(
    "table",
    [
        'label,predicted\n"tench, Tinca","tench, Tinca"\ngoldfish,"shark, white"\n"shark, white",goldfish',
        "label,predicted\nvery good,good\ngood,bad\nbad,very bad\nvery bad,very good",
        "label,a|b,a|c,d\na|b,0.7,0.2,0.1\na|c,0.1,0.8,0.1\nd,0.3,0.3,0.4",
        "labels,predicted\n['cat'],['cat']\n['dog'],['fox']\n['fox'],['fox']",
        "true_cat,true_dog,true_fox,p_cat,p_dog,p_fox\n1,0,0,0.7,0.2,0.1\n0,1,0,0.5,0.4,0.1\n0,0,1,0.1,0.1,0.8",
    ],
)
def test_one_class_a_row_stays_multiclass(tmp_path, table):
    (model,) = read(tmp_path, table)
    assert model.truth.ndim == 1
    assert len(model.classes) >= 3


def test_a_cell_that_reads_two_ways_is_a_question(tmp_path):
    table = "label,predicted\npet|cat,pet|cat\npet|dog,pet|cat\nwild|fox,wild|fox"
    with pytest.raises(NeedsChoice, match=r"“pet\|cat” may be several labels") as asked:
        read(tmp_path, table)
    assert [len(read(tmp_path, table, **each.changes)[0].classes) for each in asked.value.repairs] == [5, 3]


def test_two_merged_sides_of_0_and_1_are_not_guessed_at(tmp_path):
    with pytest.raises(metrics.InputError, match="true label"):
        read(tmp_path, wide(TRUTH, "{}_x") | wide(SAID, "{}_y"))


def test_a_label_without_scores_is_a_question(tmp_path):
    tables = IDS | wide(TRUTH) | {"owl": TRUTH[::-1, 0]}, IDS | wide(SCORES)
    with pytest.raises(NeedsChoice, match="no score column: owl") as asked:
        read(tmp_path, *tables)
    assert_read(read(tmp_path, *tables, scores=asked.value.repairs[0].changes["score"]))


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("true_a,true_b,p_a,p_b\n1,1,0.5,0.5\n0,-1,0.5,0.5\n0,0,0.1,0.1", "row 3.*“true_b” holds “-1”"),
        ("true_a,true_b,p_a,p_b\n1,1,0.5,0.5\n0,,0.5,0.5\n0,0,0.1,0.1", "row 3.*“true_b” is empty"),
        ("labels,a,b\na;b,0.5,0.5\na,0.1,0.2\nb;c,0.1,0.2", "row 4.*no score column: c"),
        ("id,labels,a,b\nx,a;b,0.5,0.5\ny,a,0.1,0.2\nTotal,,0.6,0.7", "row 4.*looks like a total"),
        ("label;predicted\n1;1\n1,5;2\n2;2,5\n2,5;1,5", "“1,5” may be several labels"),
        ("labels,predicted\ncat;dog,cat\nCat,cat\ndog,dog\ncat,cat", "look alike"),
    ],
)
def test_bad_cells_are_named(tmp_path, table, words):
    with pytest.raises(metrics.InputError, match=words):
        read(tmp_path, table)


@pytest.mark.parametrize("style", STYLES)
def test_a_row_without_labels_on_either_side_counts(tmp_path, style):
    (model,) = read(
        tmp_path, IDS | {"labels": listed(TRUTH, style)}, IDS | {"predicted": listed(TRUTH, style)}
    )
    assert model.truth.tolist() == model.predicted.tolist() == TRUTH.tolist()


def test_without_ids_such_a_row_is_not_dropped_unsaid(tmp_path):
    lists = [each.replace(" ", "_") for each in listed(TRUTH, ",".join)]
    for tables in ([{"labels": lists, "predicted": lists}], [{"labels": lists}, {"predicted": lists[::-1]}]):
        with pytest.raises(metrics.InputError, match="row 3: It is empty"):
            read(tmp_path, *tables)


@pytest.mark.parametrize("styles", [(";".join, " ".join), (" ".join, ";".join)])
def test_one_side_may_list_with_spaces(tmp_path, styles):
    truth, said = (
        listed(matrix, lambda row, style=style: style([each.split()[0] for each in row]))
        for matrix, style in zip((TRUTH, SAID), styles, strict=True)
    )
    assert_read(read(tmp_path, IDS | {"labels": truth}, IDS | {"predicted": said}), has_scores=False)


def test_numbers_against_names_are_refused_and_vectors_against_numbers_are_read(tmp_path):
    vectors = IDS | {"predicted": [*map(str, SAID.tolist())]}
    with pytest.raises(metrics.InputError, match=r"No predicted label \(0, 1\) is among"):
        read(tmp_path, IDS | wide(TRUTH), vectors)
    numbers = [str(np.flatnonzero(row).tolist()) for row in TRUTH]
    assert_read(read(tmp_path, IDS | {"labels": numbers}, vectors), has_scores=False)


def test_a_bad_cell_is_named_by_its_row_in_its_own_file(tmp_path):
    scores = pd.DataFrame(IDS | wide(SCORES)).astype(str)
    scores.loc[0, "car"] = "oops"
    with pytest.raises(metrics.InputError, match=r"b\.csv, row 8"):
        read(tmp_path, IDS | wide(TRUTH), scores[::-1])


@pytest.mark.parametrize("words", [("No Finding", ""), ("", "None")])
def test_a_word_for_no_label_equals_the_other_side_s_empty_cell(tmp_path, words):
    truth, said = ([each or word for each in listed(TRUTH)] for word in words)
    (model,) = read(tmp_path, IDS | {"labels": truth}, IDS | {"predicted": said})
    assert model.truth.tolist() == model.predicted.tolist() == TRUTH.tolist()


def test_a_truth_with_a_row_for_each_label_is_not_taken_for_one_class_a_sample(tmp_path):
    rows, labels = np.nonzero(TRUTH)
    truth = {"id": np.array(IDS["id"])[rows], "label": np.array(LABELS)[labels]}
    with pytest.raises(metrics.InputError, match=r"a\.csv: Some ids have several rows: photo0"):
        read(tmp_path, truth, IDS | wide(SCORES))


@pytest.mark.parametrize("answers", [SCORES, SAID])
def test_matrices_as_pandas_writes_them(tmp_path, answers):
    tables = (pd.DataFrame(each).to_csv() for each in (TRUTH, answers))
    assert_read(read(tmp_path, *tables), has_scores=answers is SCORES)
