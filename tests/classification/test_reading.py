import io

import pandas as pd
import pytest

from metrics import evaluate_classifiers, read_predictions
from metrics.messages import InputError
from metrics.readers.files.sources import Upload

CLEAN = "id,label,score\nr1,是,0.9\nr2,否,0.75\nr3,是,0.5\nr4,否,0.25\nr5,否,0.1\n"


def read(text, **options):
    return read_predictions(Upload("table.csv", text.encode() if isinstance(text, str) else text), **options)


def saved(method, **options):
    buffer = io.BytesIO()
    getattr(pd.read_csv(io.StringIO(CLEAN)), method)(buffer, index=False, **options)
    return buffer.getvalue()


SAVED_FORMS = {
    "bom and crlf": lambda: CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 tabs": lambda: CLEAN.replace(",", "\t").encode("utf-16"),
    "gbk headings": lambda: CLEAN.replace("id,label,score", "编号,标签,得分").encode("gbk"),
    "decimal commas": lambda: CLEAN.replace(",", ";").replace(".", ","),
    "title": lambda: f"Results of May\n\n{CLEAN}\n\n",
    "other headings": lambda: CLEAN.replace("label,score", "True Label,y_pred"),
    "mixed spelling": lambda: CLEAN.replace("是", "Yes", 1).replace("是", " yes").replace("否", "NO"),
    "float labels": lambda: CLEAN.replace("是", "1.0").replace("否", "-1"),
    "xlsx": lambda: saved("to_excel"),
    "parquet": lambda: saved("to_parquet"),
    "json lines": lambda: saved("to_json", orient="records", lines=True),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(form):
    (model,) = read(SAVED_FORMS[form]())
    assert model.truth.tolist() == [1, 0, 1, 0, 0]
    assert model.scores.tolist() == [0.9, 0.75, 0.5, 0.25, 0.1]
    assert [notice.code for notice in model.notices] == ["encoding_guessed"] * ("gbk" in form.lower())


@pytest.mark.parametrize("heading", ["{}", "p_{}", "P({})", "{}_score", "Prob {}", ".pred_{}"])
def test_score_columns_bind_to_classes_by_name(heading):
    headings = ",".join(heading.format(name) for name in ("pig", "cat", "dog"))
    (model,) = read(f"label,age,{headings}\ncat,3,.1,.7,.2\ndog,5,.2,.3,.5\npig,4,.6,.3,.1\n")
    assert model.classes == ("cat", "dog", "pig")
    assert model.scores.tolist() == [[0.7, 0.2, 0.1], [0.3, 0.5, 0.2], [0.3, 0.1, 0.6]]


def test_a_score_column_may_stand_for_a_class_without_rows():
    (model,) = read("label,cat,dog,pig\ncat,.2,.1,.7\ndog,.3,.6,.1\n")
    assert model.classes == ("cat", "dog", "pig")


def test_two_class_columns_are_one_binary_model():
    (model,) = read("label,p_0,p_1\n0,.8,.2\n1,.3,.7\n")
    assert model.scores.tolist() == [0.2, 0.7]


def test_each_score_column_and_each_stacked_model_is_a_model():
    assert [each.name for each in read("id,label,a,b\n1,0,.8,.2\n2,1,.3,.7\n")] == ["a", "b"]
    stacked = read("model,label,score\nsvm,0,.8\nsvm,1,.3\ntree,0,.1\ntree,1,.9\n")
    assert evaluate_classifiers(stacked).summary().set_index("model")["roc_auc"].to_dict() == {
        "svm": 0,
        "tree": 1,
    }


def test_files_of_one_name_are_named_after_their_folders():
    uploads = [Upload(f"runs/{folder}/out/scores.csv", CLEAN.encode()) for folder in ("old", "new")]
    assert [each.name for each in read_predictions(*uploads)] == ["old", "new"]


def test_labels_stay_text():
    (model,) = read("label,predicted\n007,7\n7,7\nNone,NA\nNA,NA\n")
    assert model.classes == ("007", "7", "NA", "None")


def test_confidence_in_the_predicted_class_becomes_the_positive_class_s_score():
    (model,) = read("label,predicted,confidence\n0,0,.99\n1,1,.8\n0,1,.6\n1,0,.7\n")
    assert model.scores.tolist() == [0.01, 0.8, 0.6, 0.3]
    assert [notice.code for notice in model.notices] == ["score_of_predicted"]
    (model,) = read("label,predicted,confidence\n0,0,.99\n1,1,.8\n0,1,.2\n1,0,.7\n")
    assert model.scores is None
    assert [notice.code for notice in model.notices] == ["score_disagrees"]


def test_a_chosen_positive_class_stands_against_the_rest():
    (model,) = read("label,score\ncat,.9\ndog,.2\npig,.4\n", positive="Cat")
    assert (model.classes, model.truth.tolist()) == (("not cat", "cat"), [1, 0, 0])


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("label,score\nGood,.1\nPoor,.9\n", {}, "--positive"),
        ("label,score\n1,.1\n2,.9\n", {}, "--positive"),
        ("label,score\nGood,.1\nPoor,.9\n", {"positive": "Bad"}, "Good, Poor"),
        ("kind,score\n0,.1\n1,.9\n", {}, "--label"),
        ("label,score\n0,.1\n1,.9\n", {"scores": "risk"}, "no column “risk”"),
        ("label,score\n0,.1\n1,NaN\n1,.5\n", {}, "row 3"),
        ("label,a,b\n0,.1,.2\n1,high,.3\n1,.5,.4\n", {}, "row 3"),
        ("label,score\n0,.1\n,.9\n1,.5\n", {}, "row 3"),
        ("label,score\n0,.1\n0,.2\nNA,.9\n1,.5\n1,.6\n", {}, "row 4"),
        ("label,cat,dog\ncat,.9,.1\ndog,.2,.8\npig,.5,.5\n", {}, "no score column: pig"),
        ("label,predicted\ncat,0\ndog,1\npig,2\n", {}, "same class names"),
        ("label,score\n", {}, "no rows"),
    ],
)
def test_bad_input_names_the_file_and_the_remedy(text, options, said):
    with pytest.raises(InputError, match=r"^table\.csv") as refusal:
        read(text, **options)
    assert said in str(refusal.value)
