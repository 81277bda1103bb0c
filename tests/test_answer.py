"""The Overview's opening: its sentence and its pictures."""

import pytest

from dashboard.output.answer import percent, plain_answer
from dashboard.output.pictures.outcomes import worst_cards
from dashboard.state.startup import sample_cache
from dashboard.state.view import View


def street(**query):
    return View.from_query(sample_cache(), query)


def test_the_answer_gives_recall_precision_and_false_alarms():
    assert plain_answer(street()) == (
        "“eager” finds 92% of the objects, and 72% of its detections are right. "
        "It raises 2.0 false alarms an image."
    )
    strict = street(confidence="0.9")
    assert plain_answer(strict).endswith(f"about every {200 / strict.point.counts.fp:.0f} images.")
    assert "finds nothing" in plain_answer(street(confidence="1"))


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.005, "under 1%"), (0.994, "99%"), (0.995, "over 99%"), (1, "100%")]
)
def test_rounding_never_says_all_or_none(share, text):
    assert percent(share) == text


def test_the_pictures_show_different_kinds_of_mistake_of_the_chosen_classes():
    titles = [card["title"] for card in worst_cards(street(), 4)]
    assert [title.split(":")[0] for title in titles if ":" in title] == [
        "False alarm",
        "Found twice",
        "Missed",
    ]
    assert all(card["title"].endswith("bus") for card in worst_cards(street(classes="bus"), 4))
    assert [card["title"][:7] for card in worst_cards(street(confidence="1"), 4)] == ["Missed:"] * 4
