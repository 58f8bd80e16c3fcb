import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp_scorer.evaluation.folds import assign_group_folds, choose_folds


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 30)), min_size=20), st.integers(0, 99))
@settings(max_examples=50)
def test_no_group_of_reported_grouping_spans_two_folds(id_pairs, seed):
    item_ids, candidate_ids = np.array(id_pairs).astype(str).T
    grouping, folds = choose_folds(item_ids, candidate_ids, seed)
    assert len(set(folds)) == 5
    groupings = {"items": item_ids, "candidates": candidate_ids, "responses": range(len(id_pairs))}
    group_ids = groupings[grouping]
    assert len(set(zip(group_ids, folds, strict=True))) == len(set(group_ids))


def test_fold_assignment_is_stable_across_releases():
    assert assign_group_folds("abcdeabc", 3) == {"d": 0, "c": 1, "b": 2, "e": 0, "a": 1}


def test_fewer_responses_than_folds_are_rejected():
    with pytest.raises(ValueError, match="4 responses are too few"):
        choose_folds(list("abcd"), list("1234"))
