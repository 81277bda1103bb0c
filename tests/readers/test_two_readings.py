"""Files that can be read in two ways are read in the right one, or refused with the option to set."""

import io
import json

import pandas as pd
import pytest

import metrics
from metrics.messages import NeedsChoice
from tests.commands import run

TRUTH = "image,label,x1,y1,x2,y2\na,cat,10,20,110,90\nb,dog,200,50,300,150"
GOOD = "image,label,x1,y1,x2,y2,score\na,cat,10,20,110,90,.9\nb,dog,200,50,300,150,.1"
BAD = "image,label,x1,y1,x2,y2,score\na,cat,0,0,5,5,.9\nb,dog,0,0,5,5,.1"
QRELS = "1 0 a 1\n1 0 b 0\n2 0 a 1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("t.csv", TRUTH)
    save("q.txt", QRELS)
    return tmp_path


def save(name, text):
    with open(name, "w") as file:
        file.write(text)
    return name


def frame(text):
    return pd.read_csv(io.StringIO(text))


def workbook(**sheets):
    with pd.ExcelWriter("book.xlsx") as writer:
        for name, text in sheets.items():
            frame(text).to_excel(writer, sheet_name=name, index=False)
    return "book.xlsx"


def scored(key, *arguments):
    """Each model's value, and the notices' codes."""
    code, out, err = run(*arguments, "--json")
    assert code == 0, err
    result = json.loads(out)
    return [model[key] for model in result["models"]], {notice["code"] for notice in result["notices"]}


def refusal(*arguments):
    code, _, err = run(*arguments)
    assert code == 2
    return err


def test_each_side_of_a_workbook_is_chosen():
    book = workbook(truth=TRUTH, old=BAD, new=GOOD)
    assert "(--truth-sheet) among: truth, old, new" in refusal("evaluate", book, book)
    assert "(--sheet)" in refusal("evaluate", "t.csv", book)
    assert "no sheet “newer”" in refusal("evaluate", "t.csv", book, "--sheet", "newer")
    assert scored("map", "evaluate", book, book, "--truth-sheet", "truth", "--sheet", "old")[0] == [0]
    assert metrics.read_detections(book, sheet="new").numbers[0].tolist() == [10, 20, 110, 90]


def test_the_only_usable_sheet_is_read_with_a_notice():
    book = workbook(log="epoch,loss\n" + "1,2\n" * 50, boxes=GOOD)
    assert scored("map", "evaluate", "t.csv", book) == ([1], {"sheets_skipped"})


def test_sheets_of_classifiers_and_runs():
    book = workbook(test="label,score\n1,.2\n0,.8", train="label,score\n1,.9\n0,.1\n0,.2")
    assert "(--sheet) among: test, train" in refusal("classify", book)
    assert scored("accuracy", "classify", book, "--sheet", "test")[0] == [0]
    heading = "query,document,score\n"
    book = workbook(q="query,document,rel\n1,a,1", x=heading + "1,a,1", y=heading + "1,a,1\n1,b,2")
    assert "(--sheet) among: x, y" in refusal("rank", book, book)
    assert scored("map", "rank", book, book, "--sheet", "y") == ([0.5], {"sheets_skipped"})


def test_each_side_reads_its_own_columns():
    labels = frame(GOOD).assign(pred_label=["dog", "cat"])
    boxes = frame(GOOD).assign(pred_x1=0, pred_y1=0, pred_x2=5, pred_y2=5)
    for table in (labels, boxes):
        values, codes = scored("tp", "evaluate", "t.csv", save("d.csv", table.to_csv(index=False)))
        assert values == [0]
        assert "column_preferred" in codes


@pytest.mark.parametrize(
    ("extra", "role"), [({"confidence": [0.1, 0.9]}, "score"), ({"class": ["dog", "cat"]}, "label")]
)
def test_two_columns_for_one_role_need_a_choice(extra, role):
    table = frame(GOOD).assign(**extra)
    with pytest.raises(NeedsChoice, match=f"--columns {role}={role}; --columns {role}={next(iter(extra))}"):
        metrics.read_detections(table)
    assert len(metrics.read_detections(table, columns={role: role})) == 2


def test_columns_that_agree_need_no_choice():
    table = frame(GOOD).assign(confidence=[0.9, 0.1], cls=[3, 4], path=["x/a.jpg", "x/b.jpg"])
    assert metrics.read_detections(table).notices == ()


def test_label_beside_ground_truth_is_the_prediction():
    rows = "ground_truth,label,score\nyes,yes,.99\nno,no,.98\nyes,no,.7\nno,no,.9\nno,yes,.6"
    values, codes = scored("accuracy", "classify", save("c.csv", rows))
    assert values == [0.6]
    assert "label_is_predicted" in codes


def test_two_columns_of_truth_need_a_choice():
    save("c.csv", "label,target,score\n1,0,.9\n0,1,.1")
    assert "label, target" in refusal("classify", "c.csv")
    assert scored("accuracy", "classify", "c.csv", "--label", "target")[0] == [0]
    save("r.csv", "query,document,score,relevance,label\n1,a,2,1,0\n1,b,1,0,1")
    assert "--relevance" in refusal("rank", "r.csv")
    assert scored("map", "rank", "r.csv", "--relevance", "label")[0] == [0.5]


def test_two_score_columns_are_two_runs():
    save("r.csv", "query,document,score,similarity\n1,a,2,1\n1,b,1,2")
    assert scored("map", "rank", "q.txt", "r.csv")[0] == [0.5, 0.25]


@pytest.mark.parametrize("key", ["confidence", "conf", "Score"])
@pytest.mark.parametrize("more", [{}, {"id": 1}, {"bbox": ["1", 2, 3, 4]}])
def test_scores_under_another_key(key, more):
    records = [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], key: 0.75, **more}] * 2
    assert metrics.read_detections(records).score.tolist() == [0.75, 0.75]
    entries = [{"boxes": [[1, 2, 3, 4]], "labels": [1], key: [0.75]}]
    assert metrics.read_detections(entries).score.tolist() == [0.75]


def test_two_synonyms_of_the_score_are_refused():
    with pytest.raises(metrics.InputError, match="conf, prob"):
        metrics.read_detections(
            [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "conf": 1, "prob": 0}]
        )


def on_images(name, ids, box):
    return save(name, "image,label,x1,y1,x2,y2\n" + "".join(f"{at},cat,{box}\n" for at in ids))


def test_a_tiny_join_is_refused_only_where_nothing_matches():
    truth = on_images("t.csv", range(50), "0,0,9,9")
    assert "different data sets" in refusal(
        "evaluate", truth, on_images("d.csv", range(48, 99), "50,50,60,60")
    )
    matching = on_images("d.csv", range(48, 99), "0,0,9,9")
    assert scored("tp", "evaluate", truth, matching, "--score-images", "all")[0] == [2]
    for ids, code in ((range(2), "images_without_detections"), (range(999), "images_not_in_truth")):
        assert code in scored("tp", "evaluate", truth, on_images("d.csv", ids, "50,50,60,60"))[1]


def test_run_tags_make_runs():
    save("r.txt", "1 Q0 a 1 3 x\n1 Q0 c 2 1 x\n2 Q0 a 1 1 x\n1 Q0 b 1 9 y\n2 Q0 b 1 9 y")
    assert scored("name", "rank", "q.txt", "r.txt")[0] == ["x", "y"]
    assert scored("map", "rank", "q.txt", "r.txt")[0] == [1, 0]


@pytest.mark.parametrize(
    "text", ["1 Q0 a 1 3 q1\n2 Q0 a 1 1 q2", "1 Q0 a 1 3 x\n1 Q0 b 2 1 y\n2 Q0 a 1 3 y\n2 Q0 b 2 1 x"]
)
def test_tags_of_queries_or_rows_do_not(text):
    assert scored("map", "rank", "q.txt", save("r.txt", text)) == ([1], {"tags_ignored"})


def test_track_ids_in_the_place_of_scores(folder):
    for side, ends in (("y", ("", "")), ("d", (" 1", " 2"))):
        (folder / side).mkdir()
        save(f"{side}/a.txt", f"0 .15 .275 .25 .35{ends[0]}\n0 .6 .5 .25 .5{ends[1]}")
    assert "--score-column none" in refusal("evaluate", "y", "d")
    assert scored("map", "evaluate", "y", "d", "--score-column", "none")[0] == [None]
    assert scored("map", "evaluate", "y", "d", "--score-column", "last")[0] == [1]


def test_devkit_rows_in_files_named_after_classes(folder):
    (folder / "d").mkdir()
    save("d/cat.txt", "a 0.9 10 20 110 90")
    save("d/dog.txt", "b 0.1 200 50 300 150")
    assert scored("map", "evaluate", "t.csv", "d") == ([1], {"class_files"})


def test_a_notice_names_the_file_inside(folder):
    (folder / "d").mkdir()
    save("d/comp4_det_test_cat.txt", "a 0.1 10 20 110 90\n" * 200 + "a 0.1 50 20 10 90")
    assert "ends before it starts, in comp4_det_test_cat.txt, line 201" in run("evaluate", "t.csv", "d")[2]


def test_ordinary_files():
    assert scored("map", "evaluate", "t.csv", save("none.txt", "")) == ([0], {"no_detections"})
    assert scored("accuracy", "classify", save("c.csv", "label,predicted\n1,True\n0,False\n1,True\n0,True"))[
        0
    ] == [0.75]
    lines = '# run 3\n{"label": 1, "score": 0.9}\n// more\n{"label": 0, "score": 0.8}'
    assert scored("accuracy", "classify", save("c.jsonl", lines))[0] == [0.5]
    assert scored("map", "rank", "q.txt", save("r.json", '{"1": ["b", "a"], "2": ["a"]}'))[0] == [0.75]


def test_python_takes_what_people_hold():
    table = frame("label,score\n1,.9\n0,.1")
    assert len(metrics.evaluate_classifiers(table).models) == 1
    assert [each.name for each in metrics.evaluate_classifiers({"a": table, "b": table}).models] == ["a", "b"]
    for qrels in ({"1": {"a": 1}}, {"1": {"a"}}, {"1": ["a"]}):
        result = metrics.evaluate_runs(qrels, {"1": {"a": 0.5, "b": 0.9}})
        assert result.summary()["map"].tolist() == [0.5]
    entry = {"boxes": [[1, 2, 3, 4]], "labels": [1]}
    assert metrics.read_truth([[entry, entry], (entry,)]).image.tolist() == [0, 1, 2]
    for wrong in ([0, 1], 3, {"label": 1}):
        with pytest.raises(metrics.InputError):
            metrics.evaluate_classifiers(wrong)
