"""The input of the Coh-Metrix indices, and the statistics that their groups share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interp_scorer.essay.papers.trees import ParsedEssay, ParsedSentence, ParsedToken
from interp_scorer.essay.papers.wordnet import WordNet
from interp_scorer.essay.tokenization import WORD_PATTERN, TokenizedText

# Indices over "all" sentence pairs use those this close, so that their cost is linear in length.
MAX_SENTENCE_DISTANCE = 10

type Indices = dict[str, float]  # by Coh-Metrix label, such as `DESWC`
type IndexPairs = list[tuple[int, int]]


@dataclass(frozen=True)
class Document:
    """A parsed essay, with the derived sequences that several indices read."""

    essay: ParsedEssay
    wordnet: WordNet

    @property
    def sentences(self) -> list[ParsedSentence]:
        return self.essay.sentences

    @cached_property
    def tokens(self) -> list[ParsedToken]:
        return self.essay.tokens

    @cached_property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @cached_property
    def content_tokens(self) -> list[ParsedToken]:
        return [token for token in self.tokens if token.content_pos]

    @cached_property
    def paragraph_indices(self) -> list[int]:
        """For each sentence, the index of the paragraph in which it starts.

        A line break inside a sentence, as in text copied from a page, does not start a paragraph.
        """
        tokenized = TokenizedText(self.essay.text)
        line_lengths = [len(WORD_PATTERN.findall(line)) for line in tokenized.text.splitlines()]
        line_ends = np.cumsum(line_lengths)
        sentence_starts = np.cumsum([0, *map(len, tokenized.sentence_words[:-1])])
        return np.cumsum(np.isin(sentence_starts, line_ends[line_ends > 0])).tolist()

    def list_sentence_pairs(self, max_distance: int = MAX_SENTENCE_DISTANCE) -> IndexPairs:
        """Return the (earlier, later) indices of sentences at most `max_distance` apart."""
        return [
            (earlier, later)
            for later in range(len(self.sentences))
            for earlier in range(max(later - max_distance, 0), later)
        ]

    def get_lemma(self, token: ParsedToken) -> str:
        return self.wordnet.lemmatize(token.word, token.content_pos)

    def compute_incidence(self, count: int) -> float:
        """Return `count` per 1,000 words."""
        return 1000 * count / len(self.tokens)


def compute_mean(values: Sequence[float] | NDArray[Any]) -> float:
    """Return the mean of `values`, or 0 if there are none."""
    return float(np.mean(values)) if np.size(values) else 0.0


def compute_mean_and_std(label: str, values: Sequence[float] | NDArray[Any]) -> Indices:
    """Return the mean under `label`, and the standard deviation under `label` plus "d"."""
    std = float(np.std(values)) if np.size(values) else 0.0
    return {label: compute_mean(values), f"{label}d": std}
