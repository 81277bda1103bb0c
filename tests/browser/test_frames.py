"""Under a held handle, the page shows exactly what the package computes, and runs no script."""

import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import metrics
from dashboard.state.startup import STREET
from tests.browser.reading import await_frames, cells, chart, settle, slider, tile, visit
from tests.commands import run

FILES = STREET / "ground_truth.json", STREET / "eager.json"
DEFAULTS = {"iou": "0.50", "confidence": "0.25"}
# One move, and what the next painted frame shows: too soon for any answer from the server.
STEP = """async (handle, value) => {
    handle.dispatchEvent(new PointerEvent("pointerdown"));
    handle.value = value;
    handle.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
    const numbers = [...document.querySelectorAll("[data-metric]")]
        .map((each) => [each.dataset.metric, each.textContent]);
    const canvases = [...document.querySelectorAll("[data-sketched] canvas")].map((each) => each.toDataURL());
    return { ...Object.fromEntries(numbers), titles: texts(".gtitle"), cells: texts("td"), canvases };
}"""


@pytest.mark.parametrize(("name", "flag"), [("IoU threshold", "iou"), ("Confidence threshold", "confidence")])
def test_every_frame_equals_the_command_and_runs_no_page(page, server, name, flag):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visit(page, server)
    await_frames(page)
    sent.clear()
    pictures = set()
    for value in ("0.05", "0.31", "0.62", "0.77", "0.95"):
        shown = slider(page, name).evaluate(STEP, value)
        [model] = json.loads(run("evaluate", *FILES, f"--{flag}", value, "--json")[1])["models"]
        for key in ("map", "precision", "recall", "f1"):
            assert shown[key] == f"{model[key]:.3f}"
        assert [shown[key] for key in ("tp", "fp", "fn")] == [f"{model[key]:,}" for key in ("tp", "fp", "fn")]
        assert shown["cells"][2:5] == [
            f"{model['classes'][0][key]:.3f}" for key in ("ap", "precision", "recall")
        ]
        settings = "coco · IoU {iou} · confidence {confidence}".format_map(DEFAULTS | {flag: value})
        assert shown["titles"][0].replace("\u200b", "") == f"Confusion matrix{settings}"
        assert f"{model['roc_auc']:.3f}" in shown["titles"][2]
        pictures.update(shown["canvases"][:3])
    assert len(pictures) == 15 and sent == []


def test_a_sketch_looks_like_plotly_s_own_drawing(page, server):
    def picture(key):
        return np.asarray(Image.open(BytesIO(chart(page, key).screenshot())).convert("L"), dtype=float)

    keys = ("matrix", "pr", "roc")
    visit(page, server)
    await_frames(page)
    before = {key: picture(key) for key in keys}
    slider(page, "IoU threshold").evaluate(STEP, "0.7")
    page.evaluate("boxscoreLive.movedAt = Infinity")
    sketched = {key: picture(key) for key in keys}
    expect(page.locator("[data-sketched]")).to_have_count(4)
    page.evaluate("boxscoreLive.movedAt = 0")
    expect(page.locator("[data-sketched]")).to_have_count(0)
    for key in keys:
        drawn = picture(key)
        assert np.abs(sketched[key] - drawn).mean() < np.abs(before[key] - drawn).mean() / 2, key


def test_without_frames_a_drag_asks_for_the_page(page, server):
    page.route("**/frames/**", lambda route: route.fulfill(status=404))
    visit(page, server)
    slider(page, "Confidence threshold").evaluate(STEP, "0.8")
    expect(tile(page, "tp")).to_have_text(str(metrics.evaluate(*FILES).at(confidence=0.8).counts.tp))
    assert "confidence" not in page.url


def test_the_class_table_follows_the_hand_and_then_the_server(page, server):
    visit(page, f"{server}/classes")
    await_frames(page)
    shown = slider(page, "Confidence threshold").evaluate(STEP, "0.8")
    expected = metrics.evaluate(*FILES).at(confidence=0.8).per_class.loc[0, ["tp", "fp", "fn"]]
    assert shown["cells"][6:9] == list(map(str, expected))
    slider(page, "Confidence threshold").dispatch_event("pointerup")
    settle(page)
    assert cells(page)[0][6:9] == list(map(str, expected)) and "confidence=0.8" in page.url
