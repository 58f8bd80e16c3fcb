import itertools

import pytest

from interp_scorer.text.lexicon import stem_word
from interp_scorer.text.names import find_name_substitutions
from interp_scorer.text.normalization import join_tokens, normalize_text


@pytest.mark.parametrize(
    ("response", "reference", "expected"),
    [
        ("we flew to hunan", "We flew to Henan.", ("hunan", "henan")),
        ("Austria signed", "It was signed by Australia.", ("austria", "australia")),
        ("thank mr wang", "We thank Mr Huang.", ("wang", "huang")),
        ("We thank Ms Jones.", "We thank Ms Smith.", ("jones", "smith")),
        ("a mill in Zhaoqing", "A mill in Shaoxing.", ("zhaoqing", "shaoxing")),
        ("We met Professor Liu.", "We met Professor Liu Meiling.", ("", "")),
        ("a trip to Taihu", "A trip to Lake Tai.", ("", "")),
        ("a Swedish firm", "A firm from Sweden.", ("", "")),
        ("China built a plant abroad", "We built a plant in Hungary.", ("", "")),
        ("at Lunar New Year", "It is at Spring Festival.", ("", "")),
        ("I met Catherine today.", "I met Katharine today.", ("", "")),
        ("He speaks Mandarin well.", "He speaks Putonghua well.", ("", "")),
        ("We read Confucius daily.", "We read Kongzi daily.", ("", "")),
        ("Dear Guests, welcome.", "Dear Friends, welcome.", ("", "")),
        ("the director ran a test", "Director Li did a test.", ("", "")),
        ("we ate turkey", "We ate a bird from France.", ("", "")),
        ("Britain signed", "The U.K. and Japan signed.", ("", "")),
        ("it opens in time", "It opens in Xi'an.", ("", "")),
    ],
)
def test_only_competing_name_is_substitution(response, reference, expected):
    texts = [normalize_text(response), normalize_text(reference)]
    masks = find_name_substitutions(*texts, {stem_word(token.text) for token in texts[1]})
    assert tuple(map(join_tokens, map(itertools.compress, texts, masks, strict=True))) == expected
