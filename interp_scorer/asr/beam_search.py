"""Beam search with threshold pruning and an optional ban on repeated n-grams."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from interp_scorer.data.arrays import Float32Array, IntArray

PRUNING_MARGIN = 6.0  # in log-probability below the best hypothesis: odds of 400 to 1
BANNED_NGRAM_SIZE = 4  # tokens

type Tokens = tuple[int, ...]


class TokenPrediction(NamedTuple):
    """The distribution of the token that follows one prefix."""

    log_probabilities: Float32Array  # of every token in the vocabulary
    top_tokens: IntArray  # the most probable tokens, which are the only ones searched


class Hypothesis(NamedTuple):
    """A token sequence. Hypotheses are ordered by `log_probability`."""

    log_probability: float  # summed over the tokens
    tokens: Tokens

    @property
    def mean_log_probability(self) -> float:
        return self.log_probability / max(len(self.tokens), 1)


def run_beam_search(
    predict_next_tokens: Callable[[list[Tokens]], list[TokenPrediction]],
    *,
    end_token: int,
    beam_size: int,
    max_tokens: int,
    ban_repeats: bool = False,
) -> Hypothesis:
    """Return the finished hypothesis with the highest mean log-probability.

    Args:
        predict_next_tokens: Returns the distribution that follows each of a list of prefixes.
        end_token: The token that ends a hypothesis. It is not included in the result.
        beam_size: The maximum number of active beams.
        max_tokens: The length at which the search stops.
        ban_repeats: Whether to avoid repeating any n-gram of `BANNED_NGRAM_SIZE` tokens.
    """
    active_beams = [Hypothesis(0.0, ())]
    finished: list[Hypothesis] = []
    while True:
        predictions = predict_next_tokens([beam.tokens for beam in active_beams])
        ranked = sorted(_expand_beams(active_beams, predictions, ban_repeats), reverse=True)
        threshold = max(beam.log_probability for beam in (*ranked, *finished)) - PRUNING_MARGIN
        ranked = [beam for beam in ranked if beam.log_probability >= threshold]
        finished += [
            beam._replace(tokens=beam.tokens[:-1])
            for beam in ranked[:beam_size]
            if beam.tokens[-1] == end_token
        ]
        active_beams = [beam for beam in ranked if beam.tokens[-1] != end_token][:beam_size]
        if active_beams and len(active_beams[0].tokens) >= max_tokens:
            finished, active_beams = finished + active_beams, []
        if not active_beams or (
            len(finished) >= beam_size
            and active_beams[0].log_probability < max(finished).log_probability
        ):
            return max(finished, key=lambda beam: beam.mean_log_probability)


def _expand_beams(
    beams: Sequence[Hypothesis], predictions: Sequence[TokenPrediction], ban_repeats: bool
) -> Iterator[Hypothesis]:
    for beam, (log_probabilities, top_tokens) in zip(beams, predictions, strict=True):
        tokens = top_tokens.tolist()
        if ban_repeats:
            allowed = [token for token in tokens if not _ends_in_repeat((*beam.tokens, token))]
            tokens = allowed or tokens
        for token in tokens:
            log_probability = beam.log_probability + float(log_probabilities[token])
            yield Hypothesis(log_probability, (*beam.tokens, token))


def _ends_in_repeat(tokens: Tokens) -> bool:
    last_ngram = tokens[-BANNED_NGRAM_SIZE:]
    return any(
        tokens[start : start + BANNED_NGRAM_SIZE] == last_ngram
        for start in range(len(tokens) - BANNED_NGRAM_SIZE)
    )
