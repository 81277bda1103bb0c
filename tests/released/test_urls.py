"""Each URL parameter in the docs gives the content that the Python API gives for the same choice."""

import json
import re
from functools import cache
from urllib.parse import parse_qs

import numpy as np
import pytest

import metrics
from dashboard.state.startup import FOLDER, sample_cache
from dashboard.store.classes import Homework
from dashboard.store.projects import STORE, Visitor
from metrics.project import Upload
from tests.test_pages import (
    SCORED,
    TRUTH,
    cache_of,
    figures_of,
    run_page,
    tables_of,
    wait_for_resampling,  # noqa: F401
)

STREET = FOLDER / "street"
MODELS = {"eager": "eager.json", "careful": "careful.json", "budget": "budget.csv"}


class Page:
    """What a visitor reads at an address."""

    def __init__(self, address, project=None):
        name, _, query = address.partition("?")
        self.app = run_page(project or sample_cache(), name, parse_qs(query))
        sent = (json.loads(element.proto.json) for element in self.app.get("bidi_component"))
        self.parts = [part for part in sent if isinstance(part, dict)]
        self.tables, self.figures = tables_of(self.app), figures_of(self.app)
        self.text = " ".join(each.value for each in self.app.markdown)
        markup = [part.get("html", "") for part in self.parts]
        self.html = "".join(markup + [element.proto.body for element in self.app.get("html")])
        self.numbers = dict(re.findall(r'data-metric="([^"]+)">([^<]+)<', self.html))

    def part(self, key):
        return next(part for part in self.parts if key in part)

    @property
    def cases(self):
        return int(re.search(r"\*\*([\d,]+) cases?\*\*", self.text)[1].replace(",", ""))

    @property
    def slide(self):
        viewer = self.part("slides")
        return viewer["slides"][viewer["at"]]


@cache
def street(**rules):
    models = {name: STREET / file for name, file in MODELS.items()}
    return metrics.compare(STREET / "ground_truth.json", models, **rules)


def eager(**rules):
    return street(**rules).models["eager"]


def shapes(sample, model, truth="ground_truth.json", **rules):
    return metrics.evaluate(FOLDER / sample / truth, FOLDER / sample / model, **rules)


def rounded(values):
    return [f"{value:.3f}" for value in values]


POINTS = {
    "": lambda: eager().at(),
    "unheard_of=1": lambda: eager().at(),
    "iou=0.75": lambda: eager().at(iou=0.75),
    "confidence=0.6": lambda: eager().at(confidence=0.6),
    "model=careful": lambda: street().models["careful"].at(),
    "protocol=voc07": lambda: eager(protocol="voc07").at(),
    "classes=car&classes=van": lambda: eager().only(["car", "van"]).at(),
    "max_detections=1": lambda: eager(max_detections=1).at(),
    "where=objects_per_image=7..": lambda: eager().where(objects_per_image="7..").at(),
    "sample=labels": lambda: shapes("street", "eager.json", "flawed_truth.json").at(),
    "sample=masks&geometry=mask": lambda: shapes("masks", "coarse.json", geometry="mask").at(),
    "sample=rotated": lambda: shapes("rotated", "askew", "labelTxt").at(),
    "sample=keypoints&geometry=keypoints&sigmas=" + ",".join(["0.2"] * 17): lambda: shapes(
        "keypoints", "mirrored.json", sigmas=[0.2] * 17
    ).at(),
}


@pytest.mark.parametrize("query", POINTS, ids=lambda query: query[:45])
def test_the_controls(query):
    shown, point = Page(f"overview?{query}").numbers, POINTS[query]()
    assert [shown[key] for key in ("map", "tp", "fp")] == [
        f"{point.map:.3f}",
        f"{point.counts.tp:,}",
        f"{point.counts.fp:,}",
    ]


def test_lang():
    assert "精确率" in Page("overview?lang=zh").html


def test_project():
    assert Page("overview", cache_of(TRUTH, [SCORED])).tables["class_ap"]["name"] == ["cat", "dog", "fox"]


@pytest.mark.parametrize(
    ("query", "classes", "goal"),
    [
        ("goal=precision&target=0.95", None, metrics.Goal("precision", 0.95)),
        ("goal=cost&fp_cost=9&fn_cost=2", None, metrics.Goal("cost", fp_cost=9, fn_cost=2)),
        ("of=car", ["car"], metrics.Goal("f_beta", 1)),
    ],
)
def test_the_goal(query, classes, goal):
    counts = eager().only(classes or eager().classes).at().advice(goal).counts
    shown = Page(f"threshold?{query}").numbers
    assert (shown["tp"], shown["fp"]) == (f"{counts.tp:,}", f"{counts.fp:,}")


def test_cells():
    counts = eager().at().confusion.to_frame().iloc[0]
    assert Page("confusion?cells=row").figures[0]["data"][0]["text"][0][0] == (
        f"{counts.iloc[0] / counts.sum():.0%}"
    )


def test_hide_diagonal():
    def top_left(query):
        return Page(f"confusion?{query}").figures[0]["data"][0]["text"][0][0]

    assert top_left("") == str(eager().at().confusion.to_frame().iloc[0, 0])
    assert top_left("hide_diagonal=true") == ""


def test_matrix_classes():
    rows = "".join(f"a,class {at},{at}0,0,{at}9,9\n" for at in range(1, 31))
    many = cache_of(TRUTH + rows, [SCORED])
    names = Page("confusion?matrix_classes=10", many).figures[0]["layout"]["yaxis"]["ticktext"]
    assert len(names) == 10 + len(["other", "background"])


def test_baseline():
    gaps = street().leaderboard(baseline="budget").query("model != 'budget'")
    shown = Page("compare?baseline=budget&metric=map").tables["differences"]
    assert (shown["model"], shown["map"]) == (list(gaps["model"]), [f"{gap:+.3f}" for gap in gaps["map"]])


def test_own_best():
    shown = Page("compare?own_best=true&metric=map").tables["leaderboard"]
    assert shown["f1"] == rounded(street().leaderboard(confidence=None)["f1"])


def test_the_leaderboard_does_not_repeat_its_map():
    for iou, expected in ((0.5, {"ap75"}), (0.6, {"ap50", "ap75"})):
        assert {"ap50", "ap75"} & set(Page(f"compare?iou={iou}").tables["leaderboard"]) == expected


def test_metric():
    by_strict_map = street().leaderboard().sort_values("ap50_95", ascending=False)["model"].tolist()
    assert by_strict_map != street().leaderboard()["model"].tolist()
    assert Page("compare?metric=ap50_95").tables["leaderboard"]["model"] == by_strict_map


def test_from_and_to():
    maps = Page("compare?tab=protocols&from=voc&to=ultralytics").tables["protocol_walk"]["map"]
    assert maps[0] == f"{eager(protocol='voc').at().map:.4f}"
    assert maps[-2] == f"{eager(protocol='ultralytics').at().map:.4f}"


def test_tab_and_of():
    title = Page("curves?tab=roc&of=car").figures[0]["layout"]["title"]["text"]
    assert f"AUC {eager().only(['car']).at().roc_auc:.3f}" in title


def test_order():
    bars = Page("classes?tab=charts&order=worst").figures[0]["data"][0]
    assert bars["text"] == rounded(np.sort(eager().at().per_class["ap"].dropna()))


def test_search_and_sort():
    page = Page("classes?search=car&per_class_sort=-ap")
    assert page.tables["per_class"]["name"] == ["car"]
    assert page.part("sort")["sort"] == "-ap"


GALLERIES = {
    "show=fn": lambda: eager().at().counts.fn,
    "show=fp&of=car": lambda: eager().only(["car"]).at().counts.fp,
    "show=cell&truth=van&predicted=car": lambda: eager().at().confusion.to_frame().loc["van", "car"],
    "show=fixed&against=budget": lambda: street().changes("budget", "eager").totals[0],
    "show=tp&search=_009": lambda: len(
        eager().at().boxes().query("image == 'street_009.jpg' and kind == 'detection' and outcome == 'tp'")
    ),
}


@pytest.mark.parametrize("query", GALLERIES)
def test_the_gallery(query):
    assert Page(f"images?{query}").cases == GALLERIES[query]() > 0


def test_page():
    false = eager().at().boxes().query("outcome == 'fp'").sort_values("score", ascending=False, kind="stable")
    cards = Page("images?show=fp&order=highest&page=2").part("cards")["cards"]
    assert [card["title"][-4:] for card in cards] == [f"{score:.2f}" for score in false["score"][18:36]]


def test_image_and_case():
    slide = Page("images?image=street_009.jpg&case=d103").slide
    assert (slide["image"], slide["focus"]) == ("street_009.jpg", "d103")


def test_suspect():
    models = {name: STREET / file for name, file in MODELS.items()}
    second = metrics.audit(STREET / "flawed_truth.json", models).table().iloc[1]
    slide = Page("labels?sample=labels&suspect=2").slide
    assert (slide["image"], slide["reason"]) == (second["image"], second["reason"])


def test_a_classifier_s_threshold():
    result = metrics.evaluate_classifiers(FOLDER / "classification" / "screening.csv")
    shown = Page("classification?classifier=balanced&threshold=0.8").numbers
    assert shown["recall"] == f"{result['balanced'].at(0.8).recall:.3f}"


def test_a_run_s_cut_off_and_level():
    files = (FOLDER / "retrieval" / name for name in ("qrels.txt", "keyword.txt"))
    expected = metrics.evaluate_runs(*files, relevance_level=2).summary(k=3)["precision_at_k"]
    assert [Page("retrieval?run=keyword&k=3&level=2").numbers["precision_at_k"]] == rounded(expected)


def test_a_lesson_s_example():
    page = Page("learn?lesson=iou&detection=5_3_15_11&needed=0.7")
    assert "How well does one box fit another?" in page.text
    picture = str(page.part("picture"))
    assert f"{metrics.pair_iou([3, 3, 13, 11], [5, 3, 15, 11]):.3f}" in picture
    assert "No match at 0.7" in picture


@pytest.mark.parametrize(
    ("query", "has_first", "has_last"),
    [("", True, True), ("&step=1", True, False), ("&present=1", False, False)],
)
def test_how_much_of_a_lesson_is_shown(query, has_first, has_last):
    lesson = (FOLDER.parent / "dashboard/lessons/text/en/iou.md").read_text(encoding="utf-8")
    _, _, first, second, *_ = lesson.split("\n\n")
    text = Page(f"learn?lesson=iou{query}").text
    assert (first[:30] in text, second[:30] in text) == (has_first, has_last)


def test_seed():
    problem = str(Page("learn?lesson=exercises&seed=7").part("picture"))
    assert "(3, 2, 10, 6), and a detection has (2, 0, 9, 7)" in problem


def test_homework_and_task():
    qrels, run = (FOLDER / "retrieval" / name for name in ("qrels.txt", "keyword.txt"))
    truth, batch = ((Upload(path.name, path.read_bytes()),) for path in (qrels, run))
    name = STORE.classes.keep(Homework(truth, (batch,)), Visitor("someone"))
    shown = Page(f"marking?homework={name}&task=retrieval").tables["leaderboard"]
    assert shown["map"] == rounded(metrics.evaluate_runs(qrels, run).summary()["map"])


def test_repaired():
    def marks(query):
        table = Page(f"marking?{query}").tables["leaderboard"]
        return {key: column[table["name"].index("group-6")] for key, column in table.items()}

    as_given = marks("")
    assert marks("repaired=group-6")["map"] == as_given["map_with_repair"] != as_given["map"]
