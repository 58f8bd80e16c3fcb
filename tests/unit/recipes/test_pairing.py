import pytest

from recipes.augmentation.pairing import (
    pair_with_references,
    split_after_augmentation,
    split_by_group,
)


@pytest.fixture(scope="module")
def responses(short_answers, practice):
    return short_answers.assign(item_record=short_answers["item"].map(practice.items))


@pytest.mark.parametrize("column", ["candidate", "item"])
def test_splitting_before_augmentation_keeps_groups_disjoint(responses, column):
    train, test = (
        pair_with_references(rows, is_augmented=True)
        for rows in split_by_group(responses, column, seed=0)
    )
    assert set(train[column]).isdisjoint(test[column])
    assert len(train) + len(test) == sum(len(item.references) for item in responses["item_record"])
    assert {len(item.references) for item in train["item_record"]} == {1}


def test_splitting_after_augmentation_leaks_majority_of_test_responses(responses):
    train, test = split_after_augmentation(responses, seed=0)
    assert test.index.isin(train.index).mean() > 0.5
