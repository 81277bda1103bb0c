"""Several labels a row: the values against scikit-learn's, by every road."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import metrics as sk

import dashboard
import metrics
from dashboard.state.startup import sample_cache
from metrics.classification import label_halves
from metrics.core.half_samples import random_halves
from metrics.project.loader import load
from sample_data import make_tags
from tests.commands import run
from tests.projects import link_to
from tests.test_pages import run_page

FOLDER = Path(make_tags.__file__).parent / "multilabel"
FILES = sorted(FOLDER.glob("*.csv"))
LABELS = ["a", "b", "c", "d"]


def arrays(seed, rows=120):
    random = np.random.default_rng(seed)
    truth = (random.random((rows, 4)) < [0.5, 0.3, 0.2, 0.15]).astype(int)
    return truth, (0.3 * truth + 0.7 * random.random(truth.shape)).round(1 + seed % 2)


def model_of(truth, scores=None, name="model", **more):
    return metrics.Predictions.from_arrays(truth, scores, classes=LABELS, name=name, **more)


def classify(*arguments):
    code, output, *_ = run("classify", *arguments, "--json")
    assert code == 0
    return json.loads(output)


@pytest.mark.parametrize("seed", range(6))
def test_values_equal_scikit_learn_s(seed):
    truth, scores = arrays(seed)
    model = metrics.evaluate_classifiers(model_of(truth, scores))["model"]
    thresholds = {"a": 0.3, "c": 0.7, "d": 2 if seed == 0 else 0.6}
    said = scores >= [thresholds.get(label, 0.5) for label in LABELS]
    for average, means in model.means(thresholds).items():
        expected = [
            *sk.precision_recall_fscore_support(truth, said, average=average, zero_division=0)[:3],
            sk.roc_auc_score(truth, scores, average=average),
            sk.average_precision_score(truth, scores, average=average),
        ]
        assert list(means.values()) == pytest.approx(expected, abs=1e-12)
    assert model.summary(thresholds)["accuracy"] == sk.accuracy_score(truth, said)
    counts = model.per_label(thresholds)[["tn", "fp", "fn", "tp"]]
    assert counts.to_numpy().tolist() == sk.multilabel_confusion_matrix(truth, said).reshape(-1, 4).tolist()


def test_each_half_has_scikit_learn_s_values():
    truth, scores = arrays(2)
    model, units = metrics.evaluate_classifiers(model_of(truth, scores))["model"], np.arange(len(truth))
    found = label_halves.area_estimates(model, units) | {"f1": label_halves.f1_estimate(model, 0.5, units)}
    for at, half in enumerate(next(random_halves(len(truth), 3, 3, label_halves.SEED)).T):
        own = truth[half], scores[half]
        assert found["roc_auc"].halves[at] == pytest.approx(sk.roc_auc_score(*own))
        assert found["average_precision"].halves[at] == pytest.approx(sk.average_precision_score(*own))
        assert found["f1"].halves[at] == pytest.approx(sk.f1_score(own[0], own[1] >= 0.5, average="macro"))


def test_arrays_may_be_sparse_frames_or_lists_of_labels():
    truth, scores = arrays(1)
    lists = [{label for label, flag in zip(LABELS, row, strict=True) if flag} for row in truth]
    frames = pd.DataFrame(truth, columns=LABELS), pd.DataFrame(scores, columns=LABELS)[LABELS[::-1]]
    for given in (frames, (lists, scores), (csr_array(truth), scores), (truth.tolist(), scores.tolist())):
        read = metrics.Predictions.from_arrays(*given)
        assert (read.truth.tolist(), read.scores.tolist()) == (truth.tolist(), scores.tolist())
    with pytest.raises(metrics.InputError, match="shape"):
        metrics.Predictions.from_arrays(truth, scores[:, :3])
    with pytest.raises(metrics.InputError, match="holds “2”"):
        metrics.Predictions.from_arrays(2 * truth, scores)


def test_one_label_in_every_row_is_multiclass():
    read = model_of(np.eye(4, dtype=int), np.eye(4)[[0, 1, 3, 3]])
    assert not read.multilabel
    assert metrics.evaluate_classifiers(read)["model"].accuracy == 0.75


def test_a_mistyped_label_is_refused():
    result = metrics.evaluate_classifiers(model_of(*arrays(0)))
    for call in (result.summary, result["model"].summary):
        with pytest.raises(metrics.InputError, match="“e”, which is no label"):
            call({"e": 0.2})
    assert run("classify", FILES[0], "--threshold", "bote=0.2")[0] == 2


def test_models_are_paired_by_id_whatever_their_order():
    frames = {"a": pd.read_csv(FILES[0]), "b": pd.read_csv(FILES[2])}
    (pair,) = metrics.evaluate_classifiers(frames).pairs
    assert 0 < pair.interval[0] < pair.difference < pair.interval[1]
    mixed = {name: each.sample(frac=1, random_state=ord(name)) for name, each in frames.items()}
    mixed["b"] = mixed["b"][mixed["b"].columns[::-1]]
    assert metrics.evaluate_classifiers(mixed).pairs[0].interval == pytest.approx(pair.interval)


def test_copies_of_a_patient_s_rows_do_not_narrow_the_interval():
    copies = pd.concat([pd.read_csv(FILES[2]).head(100).rename(columns={"id": "patient"})] * 6)
    grouped, single = (
        np.ptp(metrics.evaluate_classifiers(copies, group_by=field).interval("model", "average_precision"))
        for field in ("patient", "none")
    )
    assert grouped > 2 * single


def test_the_command_the_page_and_a_saved_project_agree(tmp_path):
    result = metrics.evaluate_classifiers(FILES)
    own = dict.fromkeys(result.models[0].labels, 0.4) | {"sunset": 0.1}
    expected = result.summary(own)["f1"].tolist()
    assert run("save", *FILES, "--task", "classification", "--output", tmp_path / "p.boxscore")[0] == 0
    for files in (FILES, [tmp_path / "p.boxscore"]):
        printed = classify(*files, "--threshold", "0.4", "--threshold", "sunset=0.1")
        assert [each["f1"] for each in printed["models"]] == expected
    assert [(each["family"], each["runs"]) for each in printed["families"]["families"]] == [
        ("tags-large", 2),
        ("tags-small", 2),
    ]
    page = run_page(
        sample_cache(), "classification", {"sample": "tags", "threshold": "0.4", "label_4": "0.1"}
    )
    assert not page.exception
    assert f"{expected[0]:.3f}" in "".join(str(getattr(each, "proto", "")) for each in page.main)
    counts = result.models[0].at(own)["sunset"]
    assert dashboard.plots.confusion_matrix(result.models[0], threshold=own).data[0].text[-1][0] == str(
        counts.tp
    )


def test_submissions_are_marked_against_a_table_or_a_project(tmp_path):
    (tmp_path / "class").mkdir()
    for file in FILES[::2]:
        pd.read_csv(file).drop(columns="labels")[::-1].to_csv(tmp_path / "class" / file.name, index=False)
    truth = pd.read_csv(FILES[0], index_col="id")["labels"]
    truth.to_csv(tmp_path / "lists.csv")
    truth.str.get_dummies(";").to_csv(tmp_path / "columns.csv")
    run("save", FILES[1], "--task", "classification", "--output", tmp_path / "p.boxscore")
    expected = metrics.evaluate_classifiers(FILES[::2]).summary()["accuracy"].tolist()
    for key in ("lists.csv", "columns.csv", "p.boxscore"):
        output = run("mark", tmp_path / key, tmp_path / "class", "--task", "classification", "--json")[1]
        assert [each["accuracy"] for each in json.loads(output)["models"]] == expected


def test_the_sample_is_what_its_script_makes(tmp_path):
    make_tags.write(tmp_path)
    assert [(tmp_path / each.name).read_text() for each in FILES] == [each.read_text() for each in FILES]


@pytest.mark.parametrize("tab", ["labels", "label", "advice", "curves", "compare", "slices", "export"])
def test_every_tab_shows_a_slice_of_a_model_without_scores(tab):
    table = pd.read_csv(FILES[0]).assign(site=["north", "south"] * 200)
    guessed = table[["id", "labels"]].assign(predicted=table["labels"].shift(fill_value="boat"))
    work = load("classification", None, {"guessed": guessed, "scored": table})
    query = {"project": link_to(work), "tab": tab, "where": "site=north"} | (
        {"where": ""} if tab == "slices" else {}
    )
    page = run_page(sample_cache(), "classification", query)
    assert not page.exception
    assert any("Macro means over 5 labels" in each.value for each in page.caption)
