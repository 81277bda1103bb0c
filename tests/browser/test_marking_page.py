"""A teacher's files on the Marking page."""

import json

import pytest
from playwright.sync_api import expect

import metrics
from dashboard.state.startup import FOLDER
from tests.browser.reading import cells, downloaded, go_to, pick, settle, visit
from tests.test_marking import zipped
from tests.test_real_classes import KEY, LABELS, NAMES, SAID, moodle, table

CLASSES = {
    "detection": ("street/ground_truth.json", "street/careful.json", "street/eager.json"),
    "classification": tuple(f"classification/animals-{size}.csv" for size in ("large", "small", "large")),
    "retrieval": ("retrieval/qrels.txt", "retrieval/keyword.txt", "retrieval/hybrid.txt"),
}


def drop(page, place, file):
    page.locator(f".st-key-upload_{place} input[type=file]").first.set_input_files(file)
    name = file["name"] if isinstance(file, dict) else file.name
    if place in ("truth", "submissions"):
        expect(page.locator('[class*="st-key-remove_"]').filter(has_text=name).last).to_be_visible()
    settle(page)


def written(name, text):
    return {
        "name": name,
        "mimeType": "text/plain",
        "buffer": text if isinstance(text, bytes) else text.encode(),
    }


@pytest.mark.parametrize("task", CLASSES)
def test_files_given_one_at_a_time_are_marked_and_outlast_a_reload(page, server, task, tmp_path):
    truth, *handed_in = (FOLDER / each for each in CLASSES[task])
    for each in handed_in:
        (tmp_path / each.name).write_bytes(each.read_bytes())
    expected = [
        [mark.name, "scored", f"{mark.score:.3f}"] for mark in metrics.mark(truth, tmp_path, task=task).ranked
    ]
    visit(page, f"{server}/marking?task={task}")
    drop(page, "submissions", handed_in[0])
    drop(page, "truth", written("notes.txt", "not a truth"))
    drop(page, "truth", truth)
    drop(page, "submissions", handed_in[1])
    assert [row[2:5] for row in cells(page)] == expected

    visit(page, page.url)
    assert [row[2:5] for row in cells(page)] == expected
    go_to(page, "Learn")
    assert "homework" not in page.url
    go_to(page, "Marking")
    assert [row[2:5] for row in cells(page)] == expected

    link = page.url
    page.get_by_role("button", name="Delete it from the server").click()
    page.get_by_role("button", name="Delete for good").click()
    page.wait_for_function("!location.search.includes('homework')")
    visit(page, link)
    expect(page.get_by_text("This link's submissions are not here")).to_be_visible()


def test_a_repair_counts_only_when_the_teacher_says_so(page, server):
    visit(page, f"{server}/marking")
    (before,) = (row for row in cells(page) if row[2] == "group-6")
    assert before[3:5] == ["needs a choice", "–"]
    pick(page, "Count the repaired score for", "group-6")
    page.keyboard.press("Escape")
    expect(page.get_by_text("needs a choice")).to_have_count(0)
    (after,) = (row for row in cells(page) if row[2] == "group-6")
    assert after[3:5] == ["scored", before[5]]
    assert "group-6,6," in downloaded(page, page.get_by_role("button", name="Grade book"))


def test_a_teacher_settles_a_moodle_export_and_comes_back_to_it(page, server):
    files = {"old.csv": table(id=NAMES, label=SAID), "new.csv": table(id=NAMES, label=LABELS)}
    visit(page, f"{server}/marking?task=classification")
    drop(page, "truth", written("key.csv", KEY))
    drop(page, "submissions", written("all.zip", zipped(moodle("Ann", 7, files) | moodle("Bo", 8, files))))
    page.get_by_role("button", name="Answer file: new.csv").click()
    expect(page.get_by_role("cell", name="scored")).to_have_count(2)
    late = moodle("Bo", 8, {"old.csv": files["old.csv"]}) | moodle("Cy", 9, files)
    drop(page, "submissions", written("late.zip", zipped(late)))
    expect(page.get_by_text("has replaced the earlier one for 1 student")).to_be_visible()

    page.get_by_role("button", name="Another class").click()
    page.wait_for_function("!location.search.includes('homework')")
    visit(page, f"{server}/marking")
    page.get_by_role("button", name="all.zip").click()
    expect(page.get_by_role("cell", name="scored")).to_have_count(3)
    settle(page)
    grades = downloaded(page, page.get_by_role("button", name="Grades for Moodle")).splitlines()[1:]
    assert grades == ["Participant 7,Ann,100.0,", "Participant 8,Bo,93.0,", "Participant 9,Cy,100.0,"]


def test_the_sizes_that_a_truth_lacks_are_asked_for(page, server):
    found = [{"image_id": "a", "category_id": 0, "bbox": [25, 25, 50, 50], "score": 0.9}]
    visit(page, f"{server}/marking")
    drop(page, "truth", written("a.txt", "0 0.5 0.5 0.5 0.5\n"))
    drop(page, "submissions", written("ann.json", json.dumps(found)))
    drop(page, "submissions", written("bo.json", json.dumps(found)))
    expect(page.get_by_text("Its boxes are normalised")).to_have_count(1)
    drop(page, "image_sizes", written("sizes.csv", "image,width,height\na,100,100\n"))
    expect(page.get_by_role("cell", name="scored")).to_have_count(2)
    assert cells(page)[0][2:5] == ["ann", "scored", "1.000"]
