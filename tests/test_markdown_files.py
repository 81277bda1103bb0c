"""Markdown files escape what Markdown would act on, and nothing else."""

import random

import pytest
from markdown_it import MarkdownIt

from dashboard.output.text import for_markdown_file


@pytest.mark.parametrize(
    "text", ["0.5, or 95% (of all).", "yolo_v8-seg.json", "mAP@0.5:0.95", "--iou 0.5", "-0.2", "R&D's #1!"]
)
def test_plain_text_stays_as_it_is(text):
    assert for_markdown_file(text) == text


def test_links_and_mentions_are_broken():
    assert for_markdown_file("http://a www.a @bo a@b.c") == r"http\://a www\.a \@bo a\@b.c"


def test_any_text_is_rendered_as_itself():
    parser, chance = MarkdownIt().enable(["table", "strikethrough"]), random.Random(0)
    pieces = [*"\\`*_[]()<>|~$&#;!+-=.:@ a1", "amp", "__", "--", "é", "1. "]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 7))).strip() or "a"
        blocks = parser.parse(for_markdown_file(text))
        assert [each.type for each in blocks] == ["paragraph_open", "inline", "paragraph_close"], text
        assert [(each.type, each.content) for each in blocks[1].children] == [("text", text)]
