"""Each released URL parameter still changes what its page shows."""

import re

import pytest

from dashboard.state.startup import sample_cache
from tests.test_pages import run_page

# The page, the rest of the query, and the parameter under test.
URLS = """
overview - iou=0.75
overview - confidence=0.6
overview - model=careful
overview - protocol=voc
overview - classes=car
overview - max_detections=1
overview - lang=zh
curves - tab=roc
curves tab=pr of=car
classes tab=charts order=worst
errors - tab=recall
images - show=fn
images show=fp of=car
images show=cell truth=van
images show=cell predicted=van
images show=fixed against=budget
images show=fixed own=1
images - image=street_009.jpg
threshold - of=car
compare - tab=curves
compare - baseline=budget
compare - own_best=true
compare tab=protocols to=voc
compare tab=protocols from=voc
classification - threshold=0.8
retrieval - k=3
retrieval - level=2
learn - lesson=roc
learn lesson=iou detection=5_3_15_11
learn lesson=iou needed=0.7
learn lesson=iou present=1
learn lesson=exercises seed=7
"""


def shown(page, *parameters):
    app = run_page(sample_cache(), page, dict(each.split("=") for each in parameters if each != "-"))
    texts = [str(element.proto) for element in app.main if hasattr(element, "proto")]
    # Widgets' ids and downloads' addresses differ from run to run.
    return re.sub(r"[0-9a-f-]{24,}", "", "".join(texts))


@pytest.mark.parametrize(("page", "context", "parameter"), [*map(str.split, URLS.strip().splitlines())])
def test_a_released_parameter_still_has_its_effect(page, context, parameter):
    assert shown(page, context, parameter) != shown(page, context)


def test_a_page_without_a_new_parameter_is_the_same_page():
    assert shown("overview", "unheard_of=1") == shown("overview")
