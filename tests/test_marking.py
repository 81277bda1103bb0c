"""A class's submissions are marked each on its own."""

import io
import json
import zipfile

import pandas as pd
import pytest

import metrics
from dashboard.cli import main
from sample_data.submissions import STREET, sample_submissions
from tests import commands
from tests.test_projects import VERSION_1

TRUTH, POSES = STREET / "ground_truth.json", STREET.parent / "keypoints"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["mark", *map(str, arguments), "--json"])
    printed = capsys.readouterr()
    assert stop.value.code == 0, printed.err
    return {each["name"]: each for each in json.loads(printed.out)["models"]}


@pytest.mark.parametrize("as_zip", [False, True])
def test_each_gets_a_score_or_a_reason(as_zip, tmp_path, capsys):
    files = sample_submissions()
    files |= {"=nested.zip": zipped({"out/a.csv": files["group-3.csv"]}), "cut.zip": zipped(files)[:999]}
    files |= {"folder/run/a.json": files["group-1.json"], "essay.pdf": b"%PDF\0", ".DS_Store": b"\0"}
    folder = written(tmp_path / "class", files)
    if as_zip:
        (folder := tmp_path / "all.zip").write_bytes(
            zipped({f"class/{name}": data for name, data in files.items()})
        )
    marks = run(capsys, TRUTH, folder, "--output", tmp_path / "book.csv", "--feedback", tmp_path / "sheets")

    assert len(marks) == 11
    assert marks["group-1"]["map"] == metrics.evaluate(TRUTH, STREET / "eager.json").at().map
    assert {name for name, each in marks.items() if each["status"] == "unreadable"} == {
        "group-7",
        "cut",
        "essay",
    }
    shifted = marks["group-6"]
    assert (shifted["status"], shifted["map"]) == ("needs_choice", None) and "--class-offset 1" in shifted[
        "message"
    ]
    assert (
        shifted["map_with_repair"]
        == metrics.evaluate(TRUTH, tmp_path / "class/group-6.json", class_offset=1).at().map
    )
    assert [marks[name]["identical_to"] for name in ("group-2", "group-3", "group-4")] == [
        ["group-5"],
        ["=nested"],
        [],
    ]
    assert marks["group-4"]["tier"] == marks["group-1"]["tier"] < marks["group-3"]["tier"]
    assert marks["group-2"]["rank"] == marks["group-5"]["rank"]
    assert "'=nested" in set(pd.read_csv(tmp_path / "book.csv")["name"])
    sheet = (tmp_path / "sheets" / "group-2.html").read_text(encoding="utf-8")
    assert f"{marks['group-2']['map']:.3f}" in sheet and "group-5" not in sheet and len(sheet) < 30_000


def test_a_fault_of_the_truth_is_not_laid_on_the_students(tmp_path):
    written(tmp_path, {"truth.csv": "image,label,x1,y1,x2,y2\na,cat,50,50,-9,9\n", "class/a.json": "[]"})
    with pytest.raises(metrics.InputError, match=r"truth\.csv"):
        metrics.mark(tmp_path / "truth.csv", tmp_path / "class")


def test_classifiers_join_by_id_and_need_no_labels(tmp_path, capsys):
    written(tmp_path, {
        "key.csv": "id,label\na,0\nb,0\nc,1\nd,1\n",
        "scores.csv": "id,score\nd,0.8\nc,0.35\nb,0.4\na,0.1\n",
        "labels.csv": "id,label\na,0\nb,1\nc,0\nd,1\n",
        "forged.csv": "label,prediction\n1,1\n1,1\n1,1\n1,1\n",
        "short.csv": "id,score\na,0.1\n",
    })  # fmt: skip
    marks = run(capsys, tmp_path / "key.csv", tmp_path, "--task", "classification")
    scores = {name: each["accuracy"] for name, each in marks.items()}
    assert scores == {"scores": 0.75, "labels": 0.5, "forged": 0.5, "short": None}
    assert marks["scores"]["roc_auc"] == 0.75 and "b, c, d" in marks["short"]["message"]


def test_runs_are_marked_by_map():
    folder = STREET.parent / "retrieval"
    table = metrics.mark(folder / "qrels.txt", folder, task="retrieval").leaderboard().set_index("name")
    assert (
        table.loc["hybrid", "map"]
        == metrics.evaluate_runs(folder / "qrels.txt", folder / "hybrid.txt").summary()["map"][0]
    )


def poses_with(**changes):
    records = (each | changes for each in json.loads((POSES / "sharp.json").read_text()))
    return json.dumps([{key: value for key, value in each.items() if value is not None} for each in records])


def test_a_truth_of_poses_is_marked_by_keypoints(tmp_path, capsys):
    truth = POSES / "ground_truth.json"
    files = {f"{name}.json": (POSES / f"{name}.json").read_bytes() for name in ("sharp", "mirrored")}
    files["boxes.json"] = poses_with(bbox=[10, 10, 50, 90], keypoints=None)
    marks = run(capsys, truth, written(tmp_path, files | {"idle.json": "[]", "idler.json": "[]"}))
    for name in ("sharp", "mirrored"):
        assert (
            marks[name]["map"]
            == metrics.evaluate(truth, POSES / f"{name}.json", geometry="keypoints").at().map
        )
    assert marks["idle"]["map"] == 0 and "It has no keypoints" in marks["boxes"]["message"]
    assert run(capsys, truth, tmp_path, "--geometry", "box")["boxes"]["status"] == "scored"


def test_the_teacher_hears_of_shapes_that_are_not_scored_or_not_there(tmp_path):
    written(tmp_path, {"a.json": poses_with(bbox=[10, 10, 50, 90])})
    told = commands.run("mark", POSES / "ground_truth.json", tmp_path, "--geometry", "box")[2]
    assert "--geometry keypoints" in told
    code, _, err = commands.run("mark", TRUTH, tmp_path, "--geometry", "mask")
    assert code == 2 and "ground_truth.json: It has no masks" in err


def test_a_project_brings_its_metadata_and_class_merges(tmp_path, capsys):
    eager, project = STREET / "eager.json", tmp_path / "key.boxscore"
    rows = "".join(f"street_{at:03}.jpg,{'odd' if at % 2 else 'even'}\n" for at in range(1, 201))
    written(tmp_path, {"rows.csv": f"image,half\n{rows}", "class/a.json": eager.read_bytes()})
    metrics.save_project(
        project, TRUTH, {"key": eager}, class_map={"van": "car"}, metadata=tmp_path / "rows.csv"
    )
    odd = metrics.evaluate(project).where(half="odd").at().map

    assert run(capsys, project, tmp_path / "class", "--where", "half=odd")["a"]["map"] == odd
    slices = run(capsys, project, tmp_path / "class", "--slice-by", "half")["a"]["slices"]
    assert {each["value"]: each["map"] for each in slices}["odd"] == pytest.approx(odd)
    table = metrics.mark(project, tmp_path / "class", slice_by="half").leaderboard()
    assert table["half=odd"].tolist() == pytest.approx([odd])


def test_a_project_is_the_key_of_the_other_tasks(tmp_path, capsys):
    written(tmp_path, {"tables/a.csv": "score\n.1\n.9\n.2\n.3", "runs/a.txt": "q1 Q0 b 1 4 x\nq1 Q0 a 2 3 x"})
    assert run(capsys, VERSION_1, tmp_path / "tables", "--task", "classification")["a"]["accuracy"] == 0.75
    assert run(capsys, VERSION_1, tmp_path / "runs", "--task", "retrieval")["a"]["map"] == 0.5
    assert commands.run("mark", VERSION_1, tmp_path / "runs", "--task", "retrieval", "--where", "a=b")[0] == 2


def test_a_floor_fails_those_below_it_and_those_without_a_score(tmp_path):
    written(tmp_path, {"good.json": (STREET / "eager.json").read_bytes()})
    assert commands.run("mark", TRUTH, tmp_path, "--fail-under", 0.8)[0] == 0
    code, _, err = commands.run("mark", TRUTH, written(tmp_path, {"cut.json": "[{"}), "--fail-under", 0.8)
    assert code == 1 and "Failed: cut has mAP at IoU 0.5 undefined" in err and "good" not in err


def test_a_file_without_scores_is_told_so_and_the_teachers_files_are_not_marked(tmp_path, capsys):
    written(tmp_path, {"a.json": TRUTH.read_bytes(), "rows.csv": "image,half\nstreet_001.jpg,odd\n"})
    (mark,) = run(capsys, TRUTH, tmp_path, "--metadata", tmp_path / "rows.csv").values()
    assert mark["map"] is None and "has no scores" in mark["message"]
    assert len(metrics.mark(TRUTH, tmp_path, metadata=tmp_path / "rows.csv").marks) == 1
