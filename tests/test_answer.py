"""The Overview's opening: its sentence and its pictures."""

import pytest

from dashboard.output.answer import percent, plain_answer
from dashboard.output.pictures.outcomes import worst_cards
from dashboard.output.standings import standings
from dashboard.state.startup import sample_cache
from dashboard.state.view import View
from metrics.detection.analysis.findings import findings
from tests.test_pages import HEADER, cache_of, run_page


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


def test_a_lower_confidence_is_advised_only_where_it_would_help():
    cache = cache_of(f"{HEADER}\na,cat,1,1,9,9\na,dog,20,20,40,40\n", [f"{HEADER},score\na,cat,1,1,9,9,.1\n"])
    cat, dog = (plain_answer(View.from_query(cache, {"classes": name})) for name in ("cat", "dog"))
    assert cat.endswith("Try a lower confidence.")
    assert dog.endswith("finds nothing here, at any confidence.")


def test_an_unclear_verdict_says_whose_each_number_is():
    view = street(classes="dog", metric="map")
    result = standings(view.every_model(), resamples=200)
    best, second, _ = sorted(result.bootstrap.values, key=result.bootstrap.values.get, reverse=True)
    said = str(result.verdict)
    assert said.startswith(f"Choose {best} if nothing else decides")
    assert f"{result.bootstrap.values[second]:.3f} for {second}. Its lead over {second}" in said
    assert said.endswith(f"for {second}).")


def test_the_data_page_does_not_pass_the_sample_off_as_the_user_s():
    said = [each.value for each in run_page(sample_cache(), "data", {}).markdown]
    assert "**A sample**, until you add your own files" in said


def said_of(view):
    return {each.kind: str(each.message) for each in findings(view.point)}


def test_findings_call_no_mask_a_box():
    assert "box" not in said_of(View.from_query(sample_cache("masks"), {"geometry": "mask"}))["error"]


def test_no_other_confidence_is_advised_at_the_best_one():
    assert "0.549" in said_of(street())["threshold"]
    assert "already" in said_of(street(confidence="0.549"))["threshold"]


def test_one_slip_among_many_objects_is_no_main_confusion():
    assert "24 of its 125" in said_of(street())["confusion"]
    assert "confusion" not in said_of(street(confidence="0.88"))


def test_exceptions_are_counted_out_only_where_some_are_left_out():
    caveats = standings(street(iou="0.57").every_model(), resamples=200).caveats
    assert str(caveats[-1]) == "These 3 exceptions are not tested, and may be chance."


def test_pictures_without_photos_are_explained():
    def is_explained(cache):
        return any("Add photos" in each.value for each in run_page(cache, "overview", {}).caption)

    assert is_explained(cache_of(f"{HEADER}\na,cat,1,1,9,9\n", [f"{HEADER},score\na,cat,20,20,29,29,.9\n"]))
    assert not is_explained(sample_cache())
