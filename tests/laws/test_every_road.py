"""One number by every road: the API, the command, a page, a download, the report, marking and a project."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import metrics
from dashboard.state.startup import FOLDER, sample_cache
from dashboard.task_pages import pages_of
from metrics.detection.geometry.choice import geometries_of
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.protocols import PROTOCOLS
from metrics.options import Options, options_of
from metrics.project.task import TASKS, task_named
from metrics.project.work import Work
from tests.commands import run
from tests.laws.scenes import (
    MEASURES,
    SCENES,
    boxes,
    by_command,
    dropped,
    flags,
    in_python,
    keywords,
    numbers_of,
    write,
)
from tests.projects import link_to
from tests.test_pages import run_page

each_scene = pytest.mark.parametrize("case", SCENES.values(), ids=map("-".join, SCENES))


def first_model(done):
    code, out, err = done
    assert code == 0, err
    return json.loads(out)["models"][0]


def test_every_option_of_every_task_has_a_scene():
    listed = {(task, name) for task in TASKS for name in options_of([task])}
    # These change no mAP or AUC. test_groups.py and test_decision.py take them down each road.
    listed = {each for each in listed if each[1] not in ("group_by", "thresholds", "costs", "steps")}
    listed.remove(("segmentation", "images"))
    # A classifier's truth is a file of its own only in marking.
    assert {
        each for each in listed if each[0] != "classification" or not each[1].startswith("truth_")
    } == set(SCENES)


@each_scene
def test_the_api_the_command_a_draft_and_marking_agree_under_every_option(case, tmp_path):
    task, measure = case.task, MEASURES[case.task]
    truth, model, options = case.written(tmp_path)
    numbers = numbers_of(task, in_python(task, truth, model, **keywords(options)))
    assert first_model(by_command(task, truth, model, *flags(options)))[measure] == numbers.get(measure)
    joined = dropped(case).scored
    assert joined.result, [*map(str, joined.waiting.values())]
    assert numbers_of(task, task_named(task).evaluate(joined.result, Options(), {})) == numbers
    if truth:
        (tmp_path / "class").mkdir()
        shutil.move(model, tmp_path / "class")
        (mark,) = metrics.mark(truth, tmp_path / "class", task=task, **keywords(options)).marks
        assert mark.grade and repr(mark.score) == repr(numbers.get(measure, float("nan")))


@pytest.mark.parametrize("task", TASKS)
def test_a_page_its_report_and_a_saved_project_show_the_commands_number(task, tmp_path):
    case = SCENES[task, "valid" if task == "segmentation" else "sheet"]
    truth, model, options = case.written(tmp_path)
    files = [*filter(None, (truth, model))]
    shown = f"{first_model(by_command(task, *files, *flags(options)))[MEASURES[task]]:.3f}"

    project = link_to(Work({task: dropped(case)}))
    page = run_page(sample_cache(), next(iter(pages_of(task).pages)), {"project": project})
    tiles = " ".join(str(each.proto) for kind in ("html", "bidi_component") for each in page.get(kind))
    assert re.search(rf"data-metric=\W+{MEASURES[task]}\W+{shown}<", tiles)

    assert run("report", *files, "--task", task, *flags(options), "--output", tmp_path / "a.html")[0] == 0
    assert f">{shown}<" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert run("save", *files, "--task", task, *flags(options), "--output", tmp_path / "a.boxscore")[0] == 0
    assert f"{first_model(by_command(task, tmp_path / 'a.boxscore'))[MEASURES[task]]:.3f}" == shown


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_the_roads_agree_under_every_geometry(geometry, tmp_path):
    name = next(
        name
        for name in pages_of("detection").samples
        if geometry in geometries_of(sample_cache(name).project.models.values())
    )
    truth, model = (FOLDER / each for each in pages_of("detection").samples[name].files[:2])
    expected = metrics.evaluate(truth, model, geometry=geometry).at(iou=0.75).map
    metrics.save_project(tmp_path / "a.boxscore", truth, {"model": model})
    for files in ([truth, model], [tmp_path / "a.boxscore"]):
        assert (
            first_model(by_command("detection", *files, "--geometry", geometry, "--iou", 0.75))["map"]
            == expected
        )


corner = st.integers(0, 40)
box = st.tuples(corner, corner, st.integers(5, 30), st.integers(5, 30)).map(
    lambda b: (b[0], b[1], b[0] + b[2], b[1] + b[3])
)
rows = st.lists(
    st.tuples(st.sampled_from("abc"), st.sampled_from(["cat", "dog"]), box), min_size=3, max_size=12
)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    rows,
    st.data(),
    st.sampled_from(list(PROTOCOLS)),
    st.sampled_from([0.3, 0.5, 0.75]),
    st.sampled_from([0, 0.3, 0.7]),
    st.sampled_from([None, 0, 1]),
)
def test_files_arrays_and_batches_agree_under_any_rules(objects, data, protocol, iou, confidence, cap):
    scores = data.draw(st.permutations(range(1, 20)))
    found = [
        (*row[:2], (*row[2][:2], row[2][2] + at % 4, row[2][3]), scores[at] / 20)
        for at, row in enumerate(objects)
    ]
    rules, point = {"protocol": protocol, "max_detections": cap}, {"iou": iou, "confidence": confidence}
    rules["truth_copies"] = "keep"

    def entries(side):
        return [
            {"file_name": image, "boxes": [r[2] for r in own], "labels": [r[1] for r in own]}
            | ({"scores": [r[3] for r in own]} if side is found else {})
            for image in sorted({row[0] for row in objects})
            if (own := [row for row in side if row[0] == image])
        ]

    expected = metrics.evaluate(entries(objects), entries(found), **rules).at(**point)
    seen = metrics.Accumulator(**rules)
    for target, output in zip(entries(objects), entries(found), strict=True):
        seen.update([target], [output])
    assert seen.compute().at(**point).to_flat_dict() == expected.to_flat_dict()

    with tempfile.TemporaryDirectory() as name:
        folder, given = (
            Path(name),
            {key: value for key, value in (rules | point).items() if value is not None},
        )
        truth, model = (
            write(folder / side, boxes([(*row[:2], *row[2], *row[3:]) for row in listed]))
            for side, listed in (("truth", objects), ("class", found))
        )
        printed = first_model(by_command("detection", truth, model, *flags(given)))
        assert (printed["map"], printed["tp"], printed["fp"]) == (
            expected.map,
            expected.counts.tp,
            expected.counts.fp,
        )
        assert metrics.mark(truth, model.parent, **given).marks[0].score == expected.map
