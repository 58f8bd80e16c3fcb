from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.comparison import compare_with_item
from interp_scorer.text.encoded_item import encode_item
from interp_scorer.text.normalization import normalize_text
from tests.fake_text_model import create_fake_encoder, create_fake_nli_model

ENCODER, NLI_MODEL = create_fake_encoder(), create_fake_nli_model()
REFERENCES = ("The factory hires 500 workers in June.", "500 jobs open at the plant in June.")
KEY_POINTS = (KeyPoint(("factory", "plant"), "工厂"), KeyPoint(("500 workers",)))
ENCODED_ITEM = encode_item(Item("1", "工厂六月招五百人", REFERENCES, KEY_POINTS), ENCODER)


def compare_transcript(transcript):
    return compare_with_item(ENCODED_ITEM, normalize_text(transcript), ENCODER, NLI_MODEL)


def test_key_point_is_aligned_with_its_wording_in_each_reference():
    alignments = ENCODED_ITEM.key_points[0].reference_alignments
    aligned_words = [
        reference.token_texts[alignment.argmax()]
        for reference, alignment in zip(ENCODED_ITEM.references, alignments, strict=True)
    ]
    assert aligned_words == ["factory", "plant"]


def test_closest_reference_is_selected():
    assert compare_transcript("The factory hires workers.").closest_reference_index == 0
    assert compare_transcript("Jobs open at the plant.").closest_reference_index == 1


def test_only_numeric_key_point_can_miss_number():
    comparison = compare_transcript("The factory hires 600 workers in June.")
    assert list(map(comparison.is_missing_number, ENCODED_ITEM.key_points)) == [False, True]
    assert not compare_transcript(REFERENCES[0]).is_missing_number(ENCODED_ITEM.key_points[1])


def test_wrong_month_is_marked_in_response_and_reference():
    comparison = compare_transcript("Factory hires 500 workers in July.")
    assert comparison.substitute_mask == [False] * 5 + [True]
    assert comparison.replaced_mask == [False] * 6 + [True]


def test_wrong_name_and_unit_of_listed_wording_are_marked():
    key_points = (KeyPoint(("20 hectares", "300 mu")),)
    item = encode_item(Item("1", "农场", ("20 hectares in Hubei",), key_points), ENCODER)
    comparison = compare_with_item(item, normalize_text("300 acres in Hebei"), ENCODER, NLI_MODEL)
    assert comparison.number_check.unexpected_mask == [True, False, False, False]
    assert comparison.substitute_mask == comparison.replaced_mask == [False, False, False, True]
