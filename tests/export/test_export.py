"""`boxscore export` and `dashboard.export`."""

import hashlib
import json
import re
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import dashboard
import metrics
from dashboard.output.figures.bars import intervals_figure
from dashboard.output.figures.style import usual_colour
from dashboard.output.paper.choices import PaperChoices
from dashboard.output.paper.figures import paper_figures
from dashboard.state.startup import FOLDER, STREET, sample_draft
from dashboard.task_pages import pages_of
from metrics.core.groups import Groups
from metrics.core.uncertainty import mean_interval
from metrics.options import Options
from metrics.project.loader import load
from metrics.project.saved.file import save_work
from metrics.project.task import TASKS, task_named
from metrics.project.work import Work
from metrics.tasks.detection.settings import with_thresholds
from tests.awkward import write_awkward_files
from tests.commands import run
from tests.projects import link_to
from tests.test_pages import figures_of, run_page, sample_cache

FILES = [STREET / name for name in ("ground_truth.json", "eager.json", "careful.json")]
FIRST_SAMPLES = [(task, next(iter(pages_of(task).samples))) for task in TASKS]


def exported(folder, *arguments):
    code, _, err = run("export", *arguments, "--output", folder)
    assert code == 0, err
    return pd.read_csv(folder / "results.csv", index_col=0)


def files_of(task, sample):
    return [FOLDER / each for each in pages_of(task).samples[sample].files]


def test_the_table_has_the_numbers_of_compare_in_every_format(tmp_path, no_browser):
    table = exported(tmp_path, *FILES)
    for model in json.loads(run("compare", *FILES, "--metric=ap50_95", "--json")[1])["models"]:
        expected = [model["coco"]["AP"], *model["interval"], model["coco"]["AP50"], model["coco"]["AP75"]]
        assert table.loc[model["name"]].tolist() == pytest.approx(expected)
    assert "| careful | **60.3** [56.4, 63.5] | 75.2 | **74.5** |" in (tmp_path / "results.md").read_text()
    latex = (tmp_path / "results.tex").read_text()
    assert r"careful & \textbf{60.3} {\scriptsize {[}56.4, 63.5]} & 75.2" in latex
    assert latex.count(r"\begin{tabular}") == 1 and "parbox" not in latex
    cells = docx.Document(tmp_path / "results.docx").tables[0].rows[2].cells
    runs = [(each.text, each.bold) for cell in cells for each in cell.paragraphs[0].runs]
    assert runs[:4] == [("careful", None), ("60.3", True), (" [56.4,\u00a063.5]", None), ("75.2", None)]


def test_models_rows_and_measures_are_chosen_and_fewer_errors_are_better(tmp_path, no_browser):
    flags = ["--model=careful", "--model=eager", "--measure=fp", "--measure=recall", "--fractions"]
    table = exported(tmp_path, *FILES, STREET / "budget.csv", *flags, "--caption=Mine")
    assert (list(table.index), list(table.columns)) == (["careful", "eager"], ["FP", "Recall"])
    text = (tmp_path / "results.md").read_text()
    assert text.startswith("Mine\n") and "| careful | **69** | 0.815 |" in text
    assert "budget" not in (tmp_path / "methods.md").read_text()
    table = exported(tmp_path, *FILES, "--rows=classes", "--row=dog", "--row=car", "--measure=map")
    aps = metrics.evaluate(*FILES[:2]).at().ranked_aps
    assert table["eager"].to_dict() == pytest.approx({"dog": aps["dog"], "car": aps["car"]})


def test_seeds_are_one_row_with_their_mean_and_deviation(tmp_path, no_browser):
    files = files_of("detection", "clips")
    table = exported(tmp_path, *files)
    values = [metrics.evaluate(files[0], each).coco["AP"] for each in files[1:4]]
    assert table.loc["large (n = 3)"].tolist()[:2] == pytest.approx([np.mean(values), np.std(values, ddof=1)])
    assert "Whole groups are resampled" in (tmp_path / "methods.md").read_text()


@pytest.mark.parametrize(
    ("task", "sample"), [*FIRST_SAMPLES, ("classification", "animals"), ("classification", "tags")]
)
def test_every_task_exports_without_a_browser_and_says_what_is_missing(task, sample, tmp_path, no_browser):
    files = files_of(task, sample)
    code, _, err = run("export", *files, "--task", task, "--output", tmp_path)
    assert code == 0 and "It takes Chromium or Chrome" in err and "figures.html" in err
    assert {"results.tex", "results.docx", "figures.html"} <= {each.name for each in tmp_path.iterdir()}
    methods = (tmp_path / "methods.md").read_text(encoding="utf-8")
    assert "Boxscore 0." in methods and "95%" in methods
    assert all(hashlib.sha256(each.read_bytes()).hexdigest() in methods for each in files if each.is_file())


@pytest.mark.parametrize(
    ("task", "sample"), [*FIRST_SAMPLES, ("classification", "animals"), ("classification", "tags")]
)
def test_a_write_up_has_every_number_and_figure_that_it_offers(task, sample):
    joined = sample_draft(task, sample).scored.result
    write_up = pages_of(task).write_up(task_named(task).evaluate(joined, Options(), {}), Options(), ())
    model = write_up.models[-1]
    for key in write_up.quantities:
        value, (low, high) = write_up.value(model, key), write_up.interval(model, key)
        assert not (value < low or value > high), key
        assert key != write_up.usual[0] or 0 <= low < value < high <= 1
    for breakdown in write_up.breakdowns.values():
        assert all(model in row for row in breakdown.scores(breakdown.measures[0]).values())
    for figure in paper_figures(write_up, PaperChoices()).values():
        legend = [each for each in figure.chart["data"] if "line" in each and each.get("showlegend", True)]
        if figure.chart["layout"]["showlegend"]:
            assert len({each["line"]["dash"] for each in legend}) == len(legend)
    assert all(go.Figure(draw(True)).data for draw in write_up.figures.values())


def test_python_writes_what_the_command_does(tmp_path, no_browser):
    point = metrics.evaluate(*FILES[:2]).at(iou=0.6, confidence=0.4)
    with pytest.warns(UserWarning, match="Chromium"):
        dashboard.export(point, tmp_path / "python", measures=["map", "f1"], intervals="all")
    flags = ["--iou=0.6", "--confidence=0.4", "--measure=map", "--measure=f1", "--intervals=all"]
    exported(tmp_path / "command", *FILES[:2], *flags)
    for name in ("results.tex", "results.csv", "methods.md"):
        assert (tmp_path / "python" / name).read_bytes() == (tmp_path / "command" / name).read_bytes()


@pytest.mark.parametrize(
    ("flag", "remedy"),
    [
        ("--model=eagre", "eager, careful"),
        ("--measure=speed", "ap50_95"),
        ("--rows=colour", "models, classes"),
        ("--example=none.jpg", "street_00"),
        ("--colour=eager=red", "#0072b2"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_right_ones(flag, remedy, tmp_path, no_browser):
    code, _, err = run("export", *FILES, flag, "--output", tmp_path / "out")
    assert code == 2 and remedy in err and not (tmp_path / "out").exists()


def test_an_input_in_the_folder_is_not_overwritten(tmp_path, no_browser):
    (own := tmp_path / "results.csv").write_bytes(before := (STREET / "budget.csv").read_bytes())
    code, _, err = run("export", FILES[0], own, "--output", tmp_path)
    assert code == 2 and "one of the inputs" in err and own.read_bytes() == before


def test_the_sheet_of_examples_keeps_names_as_text(tmp_path, no_browser):
    exported(tmp_path / "out", *write_awkward_files(tmp_path), "--example=<i>6<i>.jpg")
    texts = [each.text for each in ElementTree.parse(tmp_path / "out" / "examples.svg").findall(".//{*}text")]
    assert {"Truth", "$m$ [a](b)", "4 objects", "TP 2 · FP 1 · FN 2"} <= set(texts)


@pytest.mark.parametrize(("task", "sample"), FIRST_SAMPLES)
def test_order_and_colours_are_saved_with_the_project_and_follow_a_new_name(task, sample, tmp_path):
    first, *rest = files_of(task, sample)
    draft = load(task, first, rest).drafts[task]
    one, two, *others = draft.model_names
    entry, inner = next((e, inner) for e in draft.entries for inner, name in e.names.items() if name == two)
    draft = draft.moved_up(entry, inner).with_colours({two: "#123456"})
    entry = next(each for each in draft.entries if two in each.names.values())
    save_work(tmp_path / "a.boxscore", Work({task: draft.renamed(entry, inner, "Ours")}), photos=False)
    opened = load(task, tmp_path / "a.boxscore").drafts[task]
    assert list(opened.scored.result.models) == ["Ours", one, *others]
    assert opened.colours == {"Ours": "#123456"}


def test_a_model_has_its_colour_on_the_pages_and_its_classes_do_not():
    draft = load("detection", FILES[0], FILES[1:]).drafts["detection"].with_colours({"eager": "#123456"})
    project = link_to(Work({"detection": draft}))

    def colours(page, at, **query):
        figure = figures_of(run_page(sample_cache(), page, {"project": project, **query}))[at]
        return [each["line"]["color"] for each in figure["data"] if each.get("showlegend", True)]

    assert colours("compare", 0, tab="curves") == ["#123456", usual_colour(1)]
    assert colours("curves", 1)[0] == usual_colour(0)


@pytest.mark.parametrize("group_size", [1, 10])
def test_the_interval_of_a_mean_covers(group_size):
    random, covered = np.random.default_rng(0), 0
    groups = Groups.of(30 * group_size, {"patient": np.arange(30 * group_size) // group_size}, None)
    for _ in range(500):
        shares = np.repeat(random.beta(4.5, 0.5, 30), group_size)
        low, high = mean_interval((random.random(len(shares)) < shares).astype(float), groups)
        covered += low <= 0.9 <= high
    assert 0.92 <= covered / 500 <= 0.995


def test_accuracies_are_tested_as_scipy_does():
    from scipy.stats import ttest_rel

    result = metrics.evaluate_classifiers(files_of("classification", "animals"))
    right = [(each.predicted() == each.predictions.truth).astype(float) for each in result.models]
    assert result.accuracy_pairs()[0].p_value == pytest.approx(ttest_rel(*right).pvalue)


@pytest.mark.slow
def test_figures_are_vectors_with_text_and_fit_a_column(tmp_path, poppler, compile_latex):
    exported(tmp_path, *FILES, "--model=careful", "--colour=careful=#123456", "--images", STREET / "images")
    for name, word in {"pr_curve": "careful", "confusion_matrix": "background", "examples": "Truth"}.items():
        pdf, svg = tmp_path / f"{name}.pdf", (tmp_path / f"{name}.svg").read_text(encoding="utf-8")
        assert re.search(r"Pages: +1\n", poppler("pdfinfo", pdf)) and word in poppler("pdftotext", pdf, "-")
        assert "Type 3" not in poppler("pdffonts", pdf)
        has_bitmap = len(poppler("pdfimages", "-list", pdf).splitlines()) > 2
        assert has_bitmap == ("<image" in svg) == (name == "examples")
        assert min(map(float, re.findall(r'font-size(?:="|: )([\d.]+)', svg))) * 0.75 >= 7
    root = ElementTree.parse(tmp_path / "pr_curve.svg").getroot()
    assert "rgb(18, 52, 86)" in ElementTree.tostring(root, encoding="unicode")
    left, top = re.findall(r"[-\d.]+", root.find(".//{*}g[@class='legend']").get("transform"))
    axis_title = root.find(".//{*}text[@class='xtitle']")
    assert float(left) >= 0 and float(top) > float(axis_title.get("y"))
    assert float(axis_title.get("x")) < 200, "The plot has the figure's whole width."
    assert (
        len(ElementTree.parse(tmp_path / "confusion_matrix.svg").findall(".//{*}g[@class='hm']/{*}path")) > 30
    )
    compile_latex(r"\input{methods}\input{results}\input{figures}")


def test_classifiers_and_runs_from_python_have_their_files_digests(tmp_path, no_browser):
    table = FOLDER / "classification/screening.csv"
    qrels, keyword, hybrid = (FOLDER / f"retrieval/{name}.txt" for name in ("qrels", "keyword", "hybrid"))
    for result, models, files in (
        (metrics.evaluate_classifiers(table), (), [table]),
        (metrics.evaluate_runs(qrels, [keyword, hybrid]), "hybrid", [qrels, hybrid]),
    ):
        with pytest.warns(UserWarning, match="Chromium"):
            dashboard.export(result, tmp_path, models=models)
        listed = re.findall("[0-9a-f]{64}", (tmp_path / "methods.md").read_text())
        assert listed == [hashlib.sha256(each.read_bytes()).hexdigest() for each in files]


@pytest.mark.parametrize(
    ("measures", "setting"),
    [
        ((), "coco"),
        (("APs", "map"), "coco · IoU 0.60"),
        (("ap75", "fp"), "coco · IoU 0.60 · confidence 0.25"),
    ],
)
def test_a_caption_names_the_thresholds_of_its_measures_alone(measures, setting, tmp_path, no_browser):
    exported(tmp_path, *FILES, "--iou=0.6", *(f"--measure={each}" for each in measures))
    assert (tmp_path / "results.md").read_text().startswith(f"Results on 200 images ({setting}).")


def test_captions_say_which_models_have_thresholds_by_class(tmp_path, no_browser):
    draft = with_thresholds(
        load("detection", FILES[0], FILES[1:]).drafts["detection"], "careful", {"car": 0.7}
    )
    save_work(tmp_path / "a.boxscore", Work({"detection": draft}), photos=False)
    exported(tmp_path, tmp_path / "a.boxscore", "--measure=recall")
    for name in ("results.md", "figures.tex"):
        assert "each class's own confidence, but 0.25 for eager" in (tmp_path / name).read_text()


def test_the_methods_say_which_file_a_renamed_model_is(tmp_path, no_browser):
    exported(tmp_path, *FILES, "--name=eager", "--name=Ours")
    said = re.findall("The results of .*? are in .*?json", (tmp_path / "methods.md").read_text())
    assert said == ["The results of Ours are in careful.json"]


def test_a_caption_says_that_a_matrix_is_cut(tmp_path, no_browser):
    rows = "".join(f"a,class {at},{at},0,{at + 1},9,0.9\n" for at in range(9))
    (boxes := tmp_path / "boxes.csv").write_text(f"image,label,x1,y1,x2,y2,score\n{rows}")
    (truth := tmp_path / "truth.csv").write_text(re.sub(r",score|,0\.9", "", boxes.read_text()))
    for width, is_cut in (("column", True), ("page", False)):
        exported(tmp_path, truth, boxes, "--width", width)
        assert ("most confused classes" in (tmp_path / "figures.tex").read_text()) == is_cut


def test_an_interval_s_ends_show_beside_its_mark():
    (trace,) = intervals_figure(["a"], [0.5], [(0.49, 0.52)], "AP")["data"]
    (low, mark, high), symbols = trace["marker"]["size"], trace["marker"]["symbol"]
    assert trace["x"] == [0.49, 0.5, 0.52] and low == high > mark and symbols[::2] == ["line-ns"] * 2


def test_python_exports_several_models_at_the_thresholds_that_they_share(tmp_path, no_browser):
    results = {each.stem: metrics.evaluate(FILES[0], each) for each in FILES[1:]}
    points = {name: each.at(iou=0.7, confidence=0.6) for name, each in results.items()}
    with pytest.warns(UserWarning, match="Chromium"):
        dashboard.export(points, tmp_path, measures="fp")
    table = pd.read_csv(tmp_path / "results.csv", index_col=0)
    assert table["FP"].to_dict() == {name: each.counts.fp for name, each in points.items()}
    with pytest.raises(ValueError, match="different thresholds"):
        dashboard.export(points | {"eager": results["eager"]}, tmp_path)


def test_the_leaderboard_says_which_models_have_thresholds_by_class():
    draft = load("detection", FILES[0], FILES[1:]).drafts["detection"]
    project = link_to(Work({"detection": with_thresholds(draft, "careful", {"car": 0.7})}))
    captions = [
        each.value.replace("\\", "")
        for each in run_page(sample_cache(), "compare", {"project": project}).caption
    ]
    assert "coco · IoU 0.50 · each class's own confidence, but 0.25 for eager" in captions
