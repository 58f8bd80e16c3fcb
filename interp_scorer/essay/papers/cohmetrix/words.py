"""The descriptive, lexical diversity, word information and readability groups."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import gammaln

from interp_scorer.asr.timing import count_syllables
from interp_scorer.essay.lexicon import get_zipf_frequency
from interp_scorer.essay.papers.cohmetrix.document import (
    Document,
    Indices,
    compute_mean,
    compute_mean_and_std,
)

type WordNorms = Mapping[str, Mapping[str, float]]  # ratings by index label, then by word

MTLD_TYPE_TOKEN_THRESHOLD = 0.72
HDD_SAMPLE_SIZE = 42
_CONTENT_POS_BY_LABEL = {"WRDNOUN": "n", "WRDVERB": "v", "WRDADJ": "a", "WRDADV": "r"}
_PRONOUNS_BY_LABEL = {
    "WRDPRP1s": "i me my mine myself".split(),
    "WRDPRP1p": "we us our ours ourselves".split(),
    "WRDPRP2": "you your yours yourself yourselves".split(),
    "WRDPRP3s": "he him his himself she her hers herself".split(),
    "WRDPRP3p": "they them their theirs themselves".split(),
}


def compute_descriptive_indices(document: Document) -> Indices:
    """Return the number and the lengths of paragraphs, sentences and words."""
    paragraph_lengths = np.bincount(document.paragraph_indices)
    return {
        "DESPC": len(paragraph_lengths),
        "DESSC": len(document.sentences),
        "DESWC": len(document.words),
        **compute_mean_and_std("DESPL", paragraph_lengths),
        **compute_mean_and_std("DESSL", [len(sentence) for sentence in document.sentences]),
        **compute_mean_and_std("DESWLsy", [count_syllables(word) for word in document.words]),
        **compute_mean_and_std("DESWLlt", [len(word) for word in document.words]),
    }


def compute_lexical_diversity(document: Document) -> Indices:
    """Return the type-token ratios of content lemmas and of all words, MTLD and HD-D."""
    words, lemmas = document.words, list(map(document.get_lemma, document.content_tokens))
    return {
        "LDTTRc": len(set(lemmas)) / max(len(lemmas), 1),
        "LDTTRa": len(set(words)) / len(words),
        "LDMTLD": (_compute_mtld(words) + _compute_mtld(words[::-1])) / 2,
        "LDVOCD": _compute_hdd(words),
    }


def compute_word_information(document: Document, norms: WordNorms) -> Indices:
    """Return the incidence of word classes, word frequency, ratings, polysemy and hypernymy."""
    lemmas = list(map(document.get_lemma, document.content_tokens))
    sense_counts = [
        document.wordnet.count_senses(lemma, token.content_pos)
        for lemma, token in zip(lemmas, document.content_tokens, strict=True)
    ]
    noun_depths = _list_hypernym_depths(document, "n")
    verb_depths = _list_hypernym_depths(document, "v")
    mean_ratings = {
        label: compute_mean([ratings[lemma] for lemma in lemmas if lemma in ratings])
        for label, ratings in norms.items()
    }
    return {
        **_compute_word_class_incidence(document),
        **_compute_word_frequencies(document),
        **mean_ratings,
        "WRDPOLc": compute_mean([count for count in sense_counts if count]),
        "WRDHYPn": compute_mean(noun_depths),
        "WRDHYPv": compute_mean(verb_depths),
        "WRDHYPnv": compute_mean(noun_depths + verb_depths),
    }


def compute_readability(indices: Indices) -> Indices:
    """Return Flesch reading ease, Flesch-Kincaid grade and L2 readability, from other `indices`."""
    words_per_sentence, syllables_per_word = indices["DESSL"], indices["DESWLsy"]
    log_frequency_per_million = indices["WRDFRQmc"] - 3  # the Zipf scale is per billion
    return {
        "RDFRE": 206.835 - 1.015 * words_per_sentence - 84.6 * syllables_per_word,
        "RDFKGL": 0.39 * words_per_sentence + 11.8 * syllables_per_word - 15.59,
        "RDL2": -45.032
        + 52.23 * indices["CRFCWO1"]
        + 61.306 * indices["SYNSTRUTa"]
        + 22.205 * log_frequency_per_million,
    }


def _compute_mtld(words: Sequence[str]) -> float:
    """Return the mean length of a segment whose type-token ratio stays above the threshold."""
    factor_count, segment_length, segment_types = 0.0, 0, set()
    for word in words:
        segment_types.add(word)
        segment_length += 1
        if len(segment_types) / segment_length <= MTLD_TYPE_TOKEN_THRESHOLD:
            factor_count += 1
            segment_length, segment_types = 0, set()
    if segment_length:  # the remainder counts as a partial factor
        type_token_ratio = len(segment_types) / segment_length
        factor_count += (1 - type_token_ratio) / (1 - MTLD_TYPE_TOKEN_THRESHOLD)
    return len(words) / max(factor_count, 1)


def _compute_hdd(words: Sequence[str]) -> float:
    """Return the expected number of types in a random sample of `HDD_SAMPLE_SIZE` words.

    vocd estimates this by sampling. HD-D computes it from the hypergeometric distribution.
    """
    token_count, type_counts = len(words), np.array(list(Counter(words).values()))
    sample_size = min(HDD_SAMPLE_SIZE, token_count)
    # A type can be absent from the sample only if the other types' tokens can fill it.
    other_counts = token_count - type_counts
    other_counts = other_counts[other_counts >= sample_size]
    log_absence_probabilities = (
        gammaln(other_counts + 1)
        - gammaln(other_counts - sample_size + 1)
        - gammaln(token_count + 1)
        + gammaln(token_count - sample_size + 1)
    )
    return len(type_counts) - np.exp(log_absence_probabilities).sum()


def _compute_word_class_incidence(document: Document) -> Indices:
    pos_counts = Counter(token.content_pos for token in document.tokens)
    counts = {label: pos_counts[pos] for label, pos in _CONTENT_POS_BY_LABEL.items()}
    counts["WRDPRO"] = sum(token.tag.startswith("PRP") for token in document.tokens)
    for label, pronouns in _PRONOUNS_BY_LABEL.items():
        counts[label] = sum(word in pronouns for word in document.words)
    return {label: document.compute_incidence(count) for label, count in counts.items()}


def _compute_word_frequencies(document: Document) -> Indices:
    """Return the mean Zipf frequency of content words, all words, and each sentence's rarest."""
    sentence_frequencies = [
        _list_zipf_frequencies([token.word for token in sentence if token.content_pos])
        for sentence in document.sentences
    ]
    content_words = [token.word for token in document.content_tokens]
    return {
        "WRDFRQc": compute_mean(_list_zipf_frequencies(content_words)),
        "WRDFRQa": compute_mean(_list_zipf_frequencies(document.words)),
        "WRDFRQmc": compute_mean(
            [min(frequencies) for frequencies in sentence_frequencies if frequencies]
        ),
    }


def _list_zipf_frequencies(words: Sequence[str]) -> list[float]:
    """Words that are not in the lexicon are skipped."""
    return [frequency for frequency in map(get_zipf_frequency, words) if frequency]


def _list_hypernym_depths(document: Document, part_of_speech: str) -> list[int]:
    """Return the depth of the most frequent sense of each listed word of `part_of_speech`."""
    wordnet = document.wordnet
    synsets = [
        wordnet.get_first_synset(document.get_lemma(token), part_of_speech)
        for token in document.content_tokens
        if token.content_pos == part_of_speech
    ]
    return [len(wordnet.get_hypernym_path(synset)) - 1 for synset in synsets if synset is not None]
