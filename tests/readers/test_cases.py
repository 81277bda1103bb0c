"""Small synthetic files in the shapes that real tools write. Each folder's case.json has its right result."""

import json
from functools import reduce
from pathlib import Path

import pytest

from tests.commands import run

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/case.json"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder, monkeypatch):
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    monkeypatch.chdir(folder)
    code, out, err = run(*case["args"], "--json")
    expected = case["expect"]
    if "refusal_mentions" in expected:
        assert code == 2 and expected["refusal_mentions"] in err and "--skip-invalid" not in err
        return
    if (words := expected.pop("or_asks", None)) and code == 2:
        assert words in err
        return
    assert code == 0, err
    result = json.loads(out)
    for key, wanted in expected.items():
        if key == "notice":
            assert wanted in [notice["code"] for notice in result["notices"]]
        elif key == "models":
            assert len(result["models"]) == wanted
        else:
            assert reduce(dict.get, key.split("."), result["models"][0]) == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "answer", "key", "value"),
    [
        ("txt-bottom-before-top", ["--box-format", "lbrt", "--truth-box-format", "lbrt"], "map", 0.403465),
        ("cvat-masks-all-crowd", ["--crowds", "objects"], "map", 1),
        ("yolo-appended-twice", ["--copies", "drop"], "precision", 1),
        ("yolo-appended-twice", ["--copies", "keep"], "precision", 0.5),
        ("paddle-running-ids-coco", ["--image-offset", "1"], "fp", 1),
        ("lvis-federated", ["--protocol", "coco"], "map", 0.75),
        ("yolov5-stem-vs-coco-id", ["--join-by", "name"], "map", 1),
        ("pycaret2-no-option", ["--label", "Survived"], "roc_auc", 15 / 16),
        ("pycaret2-no-option", ["--label", "Survived", "--score", "Score"], "roc_auc", 15 / 16),
    ],
)
def test_the_offered_answer_gives_the_right_result(name, answer, key, value, monkeypatch):
    folder = CASES[0].with_name(name)
    monkeypatch.chdir(folder)
    arguments = json.loads((folder / "case.json").read_text(encoding="utf-8"))["args"]
    assert json.loads(run(*arguments, *answer, "--json")[1])["models"][0][key] == pytest.approx(
        value, abs=1e-6
    )
