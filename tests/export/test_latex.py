"""Every LaTeX download compiles, and fits."""

import pandas as pd
import pytest

from dashboard.output.column_titles import titled
from dashboard.output.exports import to_latex
from dashboard.output.latex import for_latex, with_needs
from dashboard.state.startup import STREET, cache_of
from dashboard.widgets import tables
from metrics.options import Options
from metrics.project.loader import load_project
from tests.awkward import write_awkward_files
from tests.commands import run
from tests.detection_pages import VIEWS
from tests.test_pages import run_page

AWKWARD = (
    r"R-CNN_50% & #1 {x} ~^\ $y$",
    "[α−β] ≥ 0.5 × “é” -- <b>|",
    "runs/detect/yolov8n_coco_640_lr0.01_" + "W" * 44,
)
FILES = [STREET / name for name in ("ground_truth.json", "eager.json", "careful.json", "budget.csv")]
NAMED = [word for name in AWKWARD for word in ("--name", name)]
MANY = [f"--measure={key}" for key in ("ap50_95", "ap50", "ap75", "APs", "APl", "precision", "f1", "fp")]


def test_each_kind_of_table_and_the_methods_fit_a_two_column_paper(tmp_path, no_browser, compile_latex):
    parts = []
    for flags in (
        NAMED,
        [*NAMED, *MANY, "--fractions", "--caption", " ".join(AWKWARD)],
        [*NAMED, *MANY, "--width=page"],
        [*NAMED, "--rows=classes", "--intervals=all", "--measure=map", "--measure=recall"],
    ):
        assert run("export", *FILES, *flags, "--output", tmp_path / "out")[0] == 0
        parts.append((tmp_path / "out" / "results.tex").read_text(encoding="utf-8"))
    assert parts[1].count(r"\begin{tabular}") > 1 and "table*" in parts[2]
    assert run("export", *write_awkward_files(tmp_path), "--rows=classes", "--output", tmp_path)[0] == 0
    parts += [(tmp_path / name).read_text(encoding="utf-8") for name in ("results.tex", "out/methods.tex")]
    compile_latex("\n".join(parts))


@pytest.mark.slow
def test_every_page_s_latex_download_fits_an_article(monkeypatch, compile_latex):
    offered = {}

    def keep(label, make_content, file_name):
        if file_name.endswith(".tex"):
            offered[file_name] = make_content()

    monkeypatch.setattr(tables, "download", keep)
    monkeypatch.setattr("dashboard.widgets.progress.WORTH_WAITING_SECONDS", None)
    cache = cache_of(load_project(FILES[0], FILES[1:], Options(name=AWKWARD)))
    for page, query in [
        *(view for view in VIEWS if view[0] not in ("export", "images", "curves")),
        *(("classification", {"sample": each, "tab": "compare"}) for each in ("screening", "animals")),
        ("classification", {"sample": "animals", "tab": "classes"}),
        *(("retrieval", {"tab": tab}) for tab in ("queries", "compare")),
    ]:
        run_page(cache, page, query)
    assert {"leaderboard.tex", "pairs.tex", "models.tex", "per_query.tex"} <= set(offered)
    compile_latex("\n".join(offered.values()), "onecolumn")


def test_a_long_table_runs_over_pages(compile_latex):
    table = pd.DataFrame({"name": [AWKWARD[at % 3] for at in range(150)], "ap": -0.5, "reason": "word " * 40})
    compile_latex(to_latex(titled(table)), "onecolumn")


def test_chinese_names_stay_and_the_file_says_what_they_need():
    assert with_needs(for_latex("基线_1")).splitlines() == [
        r"% Its text is not all Latin: use XeLaTeX, and for Chinese \usepackage{ctex}.",
        r"基线\_1",
    ]
    assert with_needs(for_latex("a − b")) == "a $-$ b"
