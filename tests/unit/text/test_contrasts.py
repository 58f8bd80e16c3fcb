from interp_scorer.text.contrasts import are_contrasting, find_substitutions

REFERENCE = ["open", "in", "june"]


def test_different_member_of_contrast_set_is_substitution():
    substitute_mask, replaced_mask = find_substitutions(["in", "march"], REFERENCE, REFERENCE)
    assert (substitute_mask, replaced_mask) == ([False, True], [False, False, True])


def test_added_member_is_not_substitution():
    substitute_mask, _ = find_substitutions(["in", "june", "week"], REFERENCE, REFERENCE)
    assert not any(substitute_mask)


def test_synonyms_and_members_of_different_sets_do_not_contrast():
    assert are_contrasting("autumn", "winter")
    assert not are_contrasting("autumn", "fall")
    assert not are_contrasting("autumn", "june")
