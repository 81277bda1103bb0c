"""A geometry is one record, boxes load no library of shapes, and the engine's imports form no circle."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import numpy as np

import metrics
from dashboard.state.startup import sample_cache
from metrics.detection.geometry.measure import Geometry, Measure
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.messages import Message
from tests.servers import ROOT
from tests.test_pages import run_page

STREET = [ROOT / "sample_data" / "street" / name for name in ("ground_truth.json", "eager.json")]


class Touching(Measure):
    overlap_name = "Touch"

    def overlap(self, *pairs):
        return np.sign(super().overlap(*pairs))


def test_a_geometry_that_is_only_listed_is_scored_and_offered_on_the_pages(monkeypatch):
    monkeypatch.setitem(GEOMETRIES, "touch", Geometry("touch", Message("Touch"), Message("boxes"), Touching))
    truth = [{"boxes": [[0, 0, 10, 10]], "labels": [1]}]
    found = [{"boxes": [[9, 9, 20, 20]], "labels": [1], "scores": [0.9]}]
    assert [metrics.evaluate(truth, found, geometry=name).at().map for name in ("box", "touch")] == [0, 1]
    app = run_page(sample_cache(), "overview", {"geometry": "touch"})
    assert app.selectbox(key="geometry_choice").options == ["Upright boxes", "Touch"]
    assert "mAP at Touch 0.5" in "".join(part.proto.json for part in app.get("bidi_component"))


def test_scoring_boxes_loads_no_library_of_shapes():
    code = (
        "import sys, metrics; metrics.evaluate(*sys.argv[1:]).at().to_dict();"
        "print([name for name in ('hotcoco', 'shapely') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, *STREET], cwd=ROOT, text=True).strip() == "[]"


def test_the_engine_s_imports_form_no_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    imports = {}
    for path in (ROOT / "metrics" / "detection").rglob("*.py"):
        imported = imports[".".join(path.relative_to(ROOT).with_suffix("").parts)] = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("metrics.detection.point_result") < order.index("metrics.detection.evaluation")
