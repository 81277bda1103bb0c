"""One matcher finds the columns of every task."""

import pandas as pd
import pytest

from metrics.messages import InputError, Message
from metrics.readers.classification.roles import LABEL
from metrics.readers.retrieval.columns import RELEVANCE
from metrics.readers.tables.reading import read_table

MISSING = Message("There is no such column.")


def table(**columns):
    return read_table(pd.DataFrame(columns))


@pytest.mark.parametrize("heading", ["y_true", "True Label", "label_true", "gt_class", "真实标签", "actual"])
def test_a_heading_that_is_marked_as_the_truth_counts_first(heading):
    assert LABEL.find(["label", "pred_label", heading]) == heading


@pytest.mark.parametrize("role", [LABEL, RELEVANCE], ids=lambda role: role.name)
def test_two_equal_columns_that_differ_are_a_question_whose_answers_work(role):
    both = table(label=[0, 1, 1], target=[1, 1, 0])
    with pytest.raises(InputError, match="label, target") as question:
        role.match(both, None, MISSING)
    answers = [repair.changes[role.name] for repair in question.value.repairs]
    assert [role.match(both, answer, MISSING) for answer in answers] == ["label", "target"]


@pytest.mark.parametrize("role", [LABEL, RELEVANCE], ids=lambda role: role.name)
def test_a_column_that_says_the_same_in_other_words_is_no_rival(role):
    both = table(label=[0, 1, 1], target=["no", "yes", "yes"])
    assert role.match(both, None, MISSING) == "label"
    assert role.rival_notices(both, "label", ["target"]) == []
