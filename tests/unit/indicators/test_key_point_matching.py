import pytest

from interp_scorer.indicators.key_point_matching import MatchType
from tests.fake_features import FACTORY_REFERENCE, extract_fake_features

FACTORY, NEXT_YEAR, HIRE, WORKERS = range(4)  # the indices of the item's key points


def get_match_details(transcript):
    return extract_fake_features(transcript).segments[0].match_details


@pytest.mark.parametrize(
    ("transcript", "key_point_index", "match_type", "matched_text"),
    [
        ("Next year the factory is hiring", HIRE, MatchType.LISTED_WORDING, "hiring"),
        ("It hires five hundred new workers", WORKERS, MatchType.LISTED_WORDING, "500 workers"),
        ("The factory will hire 5,000 workers", WORKERS, MatchType.CONTRADICTION, "5000"),
        ("The factory hired 500 workers last year", NEXT_YEAR, MatchType.CONTRADICTION, "last"),
        ("The factory will dismiss 500 workers", HIRE, MatchType.SUBSTITUTION, "dismiss"),
        ("swimming", FACTORY, MatchType.NEAREST_PHRASE, "swimming"),
    ],
)
def test_key_point_is_matched_to_tokens(transcript, key_point_index, match_type, matched_text):
    details = get_match_details(transcript)
    match = details.key_point_matches[key_point_index]
    assert match.match_type is match_type
    assert [details.token_texts[index] for index in match.token_indices] == matched_text.split()


def test_distant_words_do_not_match_listed_wording():
    details = get_match_details("500 of them will go to the factory as workers")
    assert details.key_point_matches[WORKERS].match_type is not MatchType.LISTED_WORDING


def test_wrong_number_is_reported_with_expected_number():
    details = get_match_details("The factory will hire 5,000 workers")
    assert (details.missing_numbers, details.unexpected_numbers) == (["500"], ["5000"])
    assert details.error_mask == [False, False, False, False, True, False]


def test_entailment_is_reported_in_both_directions():
    details = get_match_details(f"{FACTORY_REFERENCE} Judges quickly bought umbrellas.")
    assert details.implies_reference > 0.9 > details.implied_by_reference
