"""The syntactic complexity and pattern density groups, on dependency trees."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from interp_scorer.essay.papers.cohmetrix.document import (
    Document,
    IndexPairs,
    Indices,
    compute_mean,
)
from interp_scorer.essay.papers.trees import (
    ParsedSentence,
    ParsedToken,
    find_root,
    list_relation_paths,
)

_NOUN_MODIFIER_RELATIONS = ("det", "amod", "compound", "nummod", "nmod:poss")
_NEGATIONS = frozenset("not n't no never none nothing nobody neither nor cannot".split())


def compute_syntactic_complexity(document: Document) -> Indices:
    """Return left embeddedness, modifiers per noun phrase, and similarity between sentences."""
    path_counts = [Counter(list_relation_paths(sentence)) for sentence in document.sentences]

    def compute_tree_similarity(pairs: IndexPairs) -> float:
        """The mean Jaccard index of root-to-word paths: the common upper part of two trees."""
        trees = [(path_counts[earlier], path_counts[later]) for earlier, later in pairs]
        return compute_mean(
            [(first & second).total() / (first | second).total() for first, second in trees]
        )

    modifier_count = sum(token.relation in _NOUN_MODIFIER_RELATIONS for token in document.tokens)
    return {
        "SYNLE": compute_mean([_find_main_verb(sentence) for sentence in document.sentences]),
        "SYNNP": modifier_count / max(_count_noun_phrases(document), 1),
        "SYNMEDpos": _compute_mean_edit_distance(document, lambda token: token.tag),
        "SYNMEDwrd": _compute_mean_edit_distance(document, lambda token: token.word),
        "SYNMEDlem": _compute_mean_edit_distance(document, document.get_lemma),
        "SYNSTRUTa": compute_tree_similarity(document.list_sentence_pairs(1)),
        "SYNSTRUTt": compute_tree_similarity(document.list_sentence_pairs()),
    }


def compute_pattern_density(document: Document) -> Indices:
    """Return the incidence of phrase types, agentless passives, negations and non-finite verbs."""
    tokens = document.tokens
    counts = {
        "DRNP": _count_noun_phrases(document),
        "DRVP": sum(token.tag[:2] in ("VB", "MD") for token in tokens),
        "DRAP": sum(token.relation == "advmod" for token in document.content_tokens),
        "DRPP": sum(token.relation == "case" and token.tag != "POS" for token in tokens),
        "DRPVAL": sum(map(_count_agentless_passives, document.sentences)),
        "DRNEG": sum(word in _NEGATIONS for word in document.words),
        "DRGERUND": sum(token.tag == "VBG" for token in tokens),
        "DRINF": sum(token.tag == "TO" for token in tokens),
    }
    return {label: document.compute_incidence(count) for label, count in counts.items()}


def _compute_mean_edit_distance(
    document: Document, get_symbol: Callable[[ParsedToken], str]
) -> float:
    """Return the mean normalized Levenshtein distance between adjacent sentences."""
    sequences = [list(map(get_symbol, sentence)) for sentence in document.sentences]
    return compute_mean(
        [Levenshtein.normalized_distance(first, second) for first, second in pairwise(sequences)]
    )


def _count_agentless_passives(sentence: ParsedSentence) -> int:
    # "by" depends on the agent, which depends on the passive verb.
    verbs_with_agent = {sentence[token.head].head for token in sentence if token.word == "by"}
    return sum(
        token.relation == "aux:pass" and token.head not in verbs_with_agent for token in sentence
    )


def _count_noun_phrases(document: Document) -> int:
    return sum(
        (token.content_pos == "n" or token.tag == "PRP") and token.relation != "compound"
        for token in document.tokens
    )


def _find_main_verb(sentence: ParsedSentence) -> int:
    """Return the index of the root's copula if it has one, or else of the root."""
    root = find_root(sentence)
    for index, token in enumerate(sentence):
        if token.head == root and token.relation == "cop":
            return index
    return root
