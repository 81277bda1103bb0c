"""The examples in docs/format-reference.md are what they say."""

import re
from pathlib import Path

import pytest

from metrics.readers.detection.formats import FORMATS
from tests.readers.loading import join
from tests.readers.scene import rows_of, upload

PAGE = (Path(__file__).parents[2] / "docs" / "format-reference.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```(json|csv|text|xml)\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize(("kind", "text"), EXAMPLES)
def test_each_example_holds_the_cat(kind, text):
    name = "comp4_det_test_cat.txt" if text.startswith("a ") else f"a.{kind.replace('text', 'txt')}"
    offset = 1 if text.startswith("0 ") else 0
    dataset = join(upload("truth.json", EXAMPLES[0][1]), upload(name, text), class_offset=offset)
    assert [row[:6] for row in rows_of(dataset, "predictions")] == [("a", "cat", 10, 20, 110, 90)]


def test_every_format_is_listed():
    for each in FORMATS:
        assert (f"`{each.key}`" if each.is_variant else f"| `{each.key}` | {each.title} |") in PAGE


def test_the_python_example_finds_the_cat():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    assert names["result"].at(iou=0.5).per_class[["name", "tp"]].to_numpy().tolist() == [["cat", 1]]
