from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.wordings import find_wordings
from tests.fake_text_model import create_fake_encoder, create_fake_nli_model

REFERENCE = "They will hire 500 workers in June."
ITEM = Item("1", "", (REFERENCE,), (KeyPoint(("500 workers",)),))


def list_suggestions(*translations):
    tokens = [normalize_text(translation) for translation in translations]
    return list(find_wordings(ITEM, tokens, create_fake_encoder(), create_fake_nli_model()))


def test_unlisted_wording_is_suggested_with_occurrence_count_and_example():
    translation = "They will hire 500 workmen in June."
    [suggestion] = list_suggestions(REFERENCE, translation, translation)
    assert (suggestion.key_point_index, suggestion.wording) == (0, "500 workmen")
    assert (suggestion.occurrence_count, suggestion.example_index) == (2, 1)


def test_wording_with_wrong_number_is_not_suggested():
    assert list_suggestions("They will hire 600 workmen in June.") == []
