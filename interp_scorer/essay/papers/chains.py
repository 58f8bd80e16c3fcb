"""Lexical chains: groups of an essay's nouns that WordNet relates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from interp_scorer.essay.papers.wordnet import WordNet

MIN_WU_PALMER_SIMILARITY = 0.5
MIN_LARGE_CHAIN_SIZE = 4

type LexicalChain = Counter[str]  # the occurrences of each lemma


def build_lexical_chains(nouns: Iterable[str], wordnet: WordNet) -> list[LexicalChain]:
    """Add each noun to the first chain that holds a related noun, or else to a new chain.

    Returns the chains with two or more occurrences.
    """
    chains: list[LexicalChain] = []
    for lemma, count in Counter(wordnet.lemmatize(noun, "n") for noun in nouns).items():
        for chain in chains:
            if any(_are_related(lemma, member, wordnet) for member in chain):
                chain[lemma] = count
                break
        else:
            chains.append(Counter({lemma: count}))
    return [chain for chain in chains if chain.total() > 1]


def compute_chain_features(chains: Sequence[LexicalChain]) -> dict[str, float]:
    """Return the discourse paper's six features. A varied chain is sized by distinct lemmas."""
    large_count = sum(chain.total() >= MIN_LARGE_CHAIN_SIZE for chain in chains)
    large_varied_count = sum(len(chain) >= MIN_LARGE_CHAIN_SIZE for chain in chains)
    return {
        "chain_size": fmean([chain.total() for chain in chains] or [0]),
        "varied_chains": sum(len(chain) > 1 for chain in chains),
        "large_chains": large_count,
        "large_varied_chains": large_varied_count,
        "large_chain_percent": 100 * large_count / max(len(chains), 1),
        "large_varied_chain_percent": 100 * large_varied_count / max(len(chains), 1),
    }


def _are_related(lemma: str, other_lemma: str, wordnet: WordNet) -> bool:
    """Any two senses must be linked, and the two most frequent senses must be similar."""
    if wordnet.get_related_synsets(lemma).isdisjoint(wordnet.get_synsets(other_lemma, "n")):
        return False
    similarity = wordnet.compute_wu_palmer_similarity(
        wordnet.get_first_synset(lemma, "n"), wordnet.get_first_synset(other_lemma, "n")
    )
    return similarity >= MIN_WU_PALMER_SIMILARITY
