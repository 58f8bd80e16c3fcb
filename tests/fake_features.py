"""Response features from fake text models, in the shapes that the default scoring model expects."""

from functools import cache

from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.indicators.extractor import FeatureExtractor
from interp_scorer.text.normalization import normalize_response
from tests.fake_text_model import create_fake_encoder, create_fake_nli_model

FACTORY_REFERENCE = "The factory will hire 500 workers next year."
FACTORY_ITEM = Item(
    "Q1",
    "这家工厂明年将招聘五百名工人。",
    (FACTORY_REFERENCE,),
    tuple(KeyPoint((wording,)) for wording in ("factory", "next year", "hire", "500 workers")),
)
PASSAGE_SENTENCES = [
    "Our city opened its first subway line in 2009, and it carries 800,000 passengers a day.",
    "The air has become much cleaner, because fewer people now drive their own cars to work.",
    "Many young families have moved to the suburbs, where housing and schools are cheaper.",
    "Local shops near the stations say that their business has improved in the last decade.",
    "The mayor promised to build another line to the airport, at a cost of 12 billion yuan.",
]
PASSAGE_ITEM = Item("P", "我市第一条地铁于2009年开通。", (" ".join(PASSAGE_SENTENCES),))
FAKE_TAGS = {"the": "DT", "will": "MD", "'s": "POS", "etc": "SYM"}  # any other word is NN


def tag_words(words):
    return [FAKE_TAGS.get(word, "NN") for word in words]


@cache
def get_fake_extractor():
    return FeatureExtractor(create_fake_encoder(), create_fake_nli_model(), tag_words)


def extract_fake_features(transcript, item=FACTORY_ITEM):
    return get_fake_extractor().extract_features(item, normalize_response(transcript, item))
