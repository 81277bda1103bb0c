"""What models are called, and what a saved project tells of paths, however the inputs are given."""

import io
import zipfile
from pathlib import Path

import pytest

import metrics

TRUTH = [{"boxes": [[0, 0, 10, 10]], "labels": [1]}]
FOUND = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "scores": [0.9]}]
TABLE = "label,a,b\n0,0.1,0.8\n1,0.9,0.2\n"


def contents(project):
    with zipfile.ZipFile(project) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_a_project_s_name_goes_before_its_models(tmp_path):
    metrics.save_project(tmp_path / "p.boxscore", TRUTH, {"small": FOUND, "large": FOUND})
    assert list(metrics.compare(TRUTH, {"May": tmp_path / "p.boxscore"}).models) == [
        "May: small",
        "May: large",
    ]


def test_a_folder_s_name_goes_before_its_runs(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"q Q0 d 1 0.5 {name}\n")
    result = metrics.evaluate_runs({"q": {"d": 1}}, {"May": tmp_path})
    assert [run.name for run in result.runs] == ["May: a", "May: b"]


def test_two_tables_of_one_name_are_numbered_and_not_their_columns():
    table = {"label": [0, 1], "a": [0.1, 0.9], "b": [0.8, 0.2]}
    names = [model.name for model in metrics.evaluate_classifiers([table, table]).models]
    assert names == ["model: a", "model: b", "model (2): a", "model (2): b"]


def test_open_files_may_be_given_by_name():
    models = metrics.evaluate_classifiers({"May": io.StringIO(TABLE)}).models
    assert [(each.name, each.roc_auc) for each in models] == [("May: a", 1.0), ("May: b", 0.0)]


def test_a_project_does_not_say_where_a_data_yaml_lay(tmp_path):
    (tmp_path / "labels" / "val").mkdir(parents=True)
    (tmp_path / "data.yaml").write_text("names: [cat]\n")
    (tmp_path / "labels" / "val" / "a.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    found = io.StringIO("image,label,x1,y1,x2,y2,score\na,cat,0.4,0.4,0.6,0.6,0.9\n")
    metrics.save_project(tmp_path / "p.boxscore", tmp_path / "data.yaml", {"m": found})
    saved = contents(tmp_path / "p.boxscore")
    assert b"labels/val/a.txt" in saved and tmp_path.name.encode() not in saved
    assert metrics.evaluate(tmp_path / "p.boxscore").at().map == 1.0


def test_a_notice_says_which_of_two_files_of_one_name_it_is_about(tmp_path):
    project = tmp_path / "p.boxscore"
    (tmp_path / "truth.csv").write_text("image,label,x1,y1,x2,y2\na,cat,0,0,10,10\n")
    for run, truth in {"val3": tmp_path / "truth.csv", "val4": project}.items():
        (tmp_path / run).mkdir()
        file = tmp_path / run / "found.csv"
        file.write_text("image,label,x1,y1,x2,y2,score\na,cat,0,0,10,10,0.9\na,cat,5,5,5,9,0.1\n")
        metrics.save_project(project, truth, [file])
    for options in ({}, {"skip_invalid": True}, {"class_map": {"cat": "pet"}}):
        models = metrics.compare(project, **options).models
        assert list(models) == ["val3", "val4"]
        for run, result in models.items():
            (notice,) = (each for each in result.notices if each.code == "zero_area")
            assert notice.message.startswith(f"{run}/found.csv: ")


def test_a_project_does_not_say_where_an_open_file_lay(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    with open(tmp_path / "table.csv") as table:
        metrics.save_project(tmp_path / "p.boxscore", table, task="classification")
    saved = contents(tmp_path / "p.boxscore")
    assert b"table.csv" in saved and tmp_path.parent.name.encode() not in saved


def test_an_option_that_can_no_longer_apply_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text("label,score\n0,0.1\n1,0.9\n")
    version_1 = Path(__file__).parents[1] / "released" / "version-1.boxscore"
    for already_read in (metrics.read_predictions(tmp_path / "table.csv"), version_1):
        with pytest.raises(metrics.InputError, match=r"read already.*positive"):
            metrics.evaluate_classifiers(already_read, positive=0)
