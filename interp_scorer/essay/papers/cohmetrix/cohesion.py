"""The referential cohesion, LSA, connectives and situation model groups."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import snowballstemmer

from interp_scorer.data.arrays import Float32Array, normalize_vectors
from interp_scorer.essay.connectives import CONNECTIVES, TIME_EXPRESSIONS, count_phrases
from interp_scorer.essay.lexicon import get_zipf_frequency
from interp_scorer.essay.papers.cohmetrix.document import (
    Document,
    Indices,
    compute_mean,
    compute_mean_and_std,
)
from interp_scorer.essay.papers.glove import WordVectors, get_vector_size
from interp_scorer.essay.papers.trees import ParsedSentence, ParsedToken, find_root

# Verb classes are WordNet's lexicographer files.
_CAUSAL_VERB_CLASSES = frozenset("verb.change verb.contact verb.creation".split())
_INTENTIONAL_VERB_CLASSES = frozenset(
    """verb.communication verb.competition verb.consumption verb.contact verb.creation verb.motion
    verb.possession verb.social""".split()
)
_INTENTIONAL_PARTICLES = frozenset(["in order to", "so that", "so as to", "by means of"])
_PRONOUN_NUMBERS = {
    **dict.fromkeys("he him his she her it its".split(), "singular"),
    **dict.fromkeys("they them their".split(), "plural"),
}


def compute_referential_cohesion(document: Document) -> Indices:
    """Return the overlap between sentences in nouns, arguments, stems, anaphors and content."""

    def collect_keys(
        get_key: Callable[[ParsedToken], str], is_included: Callable[[ParsedToken], object]
    ) -> list[set[str]]:
        return [set(map(get_key, filter(is_included, sentence))) for sentence in document.sentences]

    nouns = collect_keys(lambda token: token.word, _is_noun)
    arguments = collect_keys(document.get_lemma, _is_argument)
    noun_stems = collect_keys(lambda token: _stem_word(token.word), _is_noun)
    content_stems = collect_keys(lambda token: _stem_word(token.word), _is_content_word)
    content_words = collect_keys(lambda token: token.word, _is_content_word)
    pronoun_numbers = collect_keys(_get_pronoun_number, _get_pronoun_number)
    referent_numbers = collect_keys(_get_referent_number, _get_referent_number)
    # Each index compares the first sets, in the earlier sentence, with the second, in the later.
    comparisons = {
        "CRFNO": (nouns, nouns),
        "CRFAO": (arguments, arguments),
        "CRFSO": (content_stems, noun_stems),
        "CRFANP": (referent_numbers, pronoun_numbers),
    }
    pairs_by_suffix = {"1": document.list_sentence_pairs(1), "a": document.list_sentence_pairs()}
    indices: Indices = {}
    for suffix, pairs in pairs_by_suffix.items():
        for label, (earlier_keys, later_keys) in comparisons.items():
            indices[label + suffix] = compute_mean(
                [bool(earlier_keys[earlier] & later_keys[later]) for earlier, later in pairs]
            )
        overlaps = [
            _compute_dice(content_words[earlier], content_words[later]) for earlier, later in pairs
        ]
        indices |= compute_mean_and_std(f"CRFCWO{suffix}", overlaps)
    return indices


def compute_semantic_overlap(document: Document, glove: WordVectors) -> Indices:
    """Return the LSA group, with GloVe vectors as the semantic space."""
    sums = np.array([_sum_word_vectors(sentence, glove) for sentence in document.sentences])
    paragraph_indices = np.array(document.paragraph_indices)
    paragraph_sums = [
        sums[paragraph_indices == index].sum(0) for index in range(paragraph_indices[-1] + 1)
    ]
    sentence_vectors = normalize_vectors(sums)
    paragraph_vectors = normalize_vectors(np.array(paragraph_sums))
    context_vectors = normalize_vectors(sums.cumsum(0))  # of the text up to each sentence
    within_paragraph_cosines = [
        sentence_vectors[earlier] @ sentence_vectors[later]
        for earlier, later in document.list_sentence_pairs()
        if paragraph_indices[earlier] == paragraph_indices[later]
    ]
    return {
        **compute_mean_and_std("LSASS1", _compute_adjacent_cosines(sentence_vectors)),
        **compute_mean_and_std("LSASSp", within_paragraph_cosines),
        **compute_mean_and_std("LSAPP1", _compute_adjacent_cosines(paragraph_vectors)),
        **compute_mean_and_std("LSAGN", (sentence_vectors[1:] * context_vectors[:-1]).sum(1)),
    }


def compute_connective_incidence(document: Document) -> Indices:
    all_connectives = frozenset().union(*CONNECTIVES.values())
    negative = CONNECTIVES["adversative"] | {"unless", "nor", "neither", "otherwise", "until"}
    phrases_by_label = {
        "CNCAll": all_connectives,
        "CNCCaus": CONNECTIVES["causal"],
        "CNCLogic": CONNECTIVES["logical"],
        "CNCADC": CONNECTIVES["adversative"],
        "CNCTemp": CONNECTIVES["temporal"],
        "CNCTempx": TIME_EXPRESSIONS,
        "CNCAdd": CONNECTIVES["additive"],
        "CNCPos": all_connectives - negative,
        "CNCNeg": negative,
    }
    return {
        label: document.compute_incidence(count_phrases(document.words, phrases))
        for label, phrases in phrases_by_label.items()
    }


def compute_situation_model(document: Document, glove: WordVectors) -> Indices:
    """Return the indices of causality, intentionality, verb overlap and temporal cohesion."""
    causal_verb_count = sum(
        _get_verb_class(document, token) in _CAUSAL_VERB_CLASSES
        for token in document.content_tokens
    )
    intentional_verb_count = sum(
        _get_verb_class(document, sentence[token.head]) in _INTENTIONAL_VERB_CLASSES
        for sentence in document.sentences
        for token in sentence
        if _is_animate_subject(token)
    )
    causal_particle_count = count_phrases(document.words, CONNECTIVES["causal"])
    intentional_particle_count = count_phrases(document.words, _INTENTIONAL_PARTICLES)
    sentence_verbs = [
        [token for token in sentence if token.content_pos == "v"] for sentence in document.sentences
    ]
    verb_synsets = [
        {
            synset
            for verb in verbs
            for synset in document.wordnet.get_synsets(document.get_lemma(verb), "v")
        }
        for verbs in sentence_verbs
    ]
    synset_overlaps = [
        bool(verb_synsets[earlier] & verb_synsets[later])
        for earlier, later in document.list_sentence_pairs(1)
    ]
    verb_sums = np.array([_sum_word_vectors(verbs, glove) for verbs in sentence_verbs])
    tense_and_aspect = np.array(list(map(_get_tense_and_aspect, document.sentences)))
    return {
        "SMCAUSv": document.compute_incidence(causal_verb_count),
        "SMCAUSvp": document.compute_incidence(causal_verb_count + causal_particle_count),
        "SMINTEp": document.compute_incidence(intentional_verb_count),
        "SMCAUSr": causal_particle_count / (causal_verb_count + 1),
        "SMINTEr": intentional_particle_count / (intentional_verb_count + 1),
        "SMCAUSlsa": compute_mean(_compute_adjacent_cosines(normalize_vectors(verb_sums))),
        "SMCAUSwn": compute_mean(synset_overlaps),
        "SMTEMP": compute_mean(tense_and_aspect[1:] == tense_and_aspect[:-1]),
    }


def _is_content_word(token: ParsedToken) -> bool:
    return bool(token.content_pos)


def _is_noun(token: ParsedToken) -> bool:
    return token.content_pos == "n"


def _is_argument(token: ParsedToken) -> bool:
    return _is_noun(token) or token.tag == "PRP"


def _is_animate_subject(token: ParsedToken) -> bool:
    return token.relation == "nsubj" and token.tag in ("PRP", "NNP") and token.word != "it"


@cache
def _stem_word(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word)  # a stemmer is not thread-safe


def _get_pronoun_number(token: ParsedToken) -> str:
    """Return the grammatical number of a third-person pronoun, or "" for another token."""
    return _PRONOUN_NUMBERS.get(token.word, "")


def _get_referent_number(token: ParsedToken) -> str:
    """Return the grammatical number of a noun or third-person pronoun, or "" for another token."""
    if _is_noun(token):
        return "plural" if token.tag.endswith("S") else "singular"
    return _get_pronoun_number(token)


def _get_verb_class(document: Document, token: ParsedToken) -> str:
    """Return the class of a verb's most frequent sense, or "" if `token` has none."""
    if token.content_pos != "v":
        return ""
    synset = document.wordnet.get_first_synset(document.get_lemma(token), "v")
    return "" if synset is None else synset.lexname()


def _get_tense_and_aspect(sentence: ParsedSentence) -> tuple[bool, int]:
    """Return whether the main clause is past, and a code for its aspect.

    The code is 0 for simple, 1 for progressive, 2 for perfect and 3 for both.
    """
    root = find_root(sentence)
    function_words = [token for token in sentence if token.head == root and not token.content_pos]
    tags = {token.tag for token in (sentence[root], *function_words)}
    return "VBD" in tags, int("VBG" in tags) + 2 * int("VBN" in tags)


def _compute_dice(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def _compute_adjacent_cosines(unit_vectors: Float32Array) -> Float32Array:
    return (unit_vectors[1:] * unit_vectors[:-1]).sum(1)


def _sum_word_vectors(tokens: Iterable[ParsedToken], glove: WordVectors) -> Float32Array:
    """Sum the content words' vectors. Rarer words weigh more, as under LSA's entropy weighting."""
    total = np.zeros(get_vector_size(glove), np.float32)
    for token in tokens:
        if token.content_pos and token.word in glove:
            total += glove[token.word] * max(7 - get_zipf_frequency(token.word), 0.1)
    return total
