from collections import Counter

from interp_scorer.essay.papers.chains import build_lexical_chains, compute_chain_features


def test_related_nouns_join_one_chain_and_single_occurrences_are_dropped(wordnet):
    nouns = "cars automobile idea taxi roof roofs unlisted".split()
    expected = [Counter(["car", "automobile", "taxi"]), Counter(roof=2)]
    assert build_lexical_chains(nouns, wordnet) == expected


def test_chain_features_distinguish_occurrences_from_distinct_lemmas():
    assert compute_chain_features([Counter("abcd"), Counter(e=6)]) == {
        "chain_size": 5,
        "varied_chains": 1,
        "large_chains": 2,
        "large_varied_chains": 1,
        "large_chain_percent": 100,
        "large_varied_chain_percent": 50,
    }


def test_chain_features_are_zero_without_chains():
    assert set(compute_chain_features([]).values()) == {0}
