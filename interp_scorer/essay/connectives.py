"""Words and phrases that link clauses."""

from collections.abc import Sequence

type Phrases = frozenset[str]

MAX_PHRASE_WORDS = 4


def _parse_phrases(comma_separated: str) -> Phrases:
    return frozenset(phrase.strip() for phrase in comma_separated.split(","))


CONNECTIVES = {
    "causal": _parse_phrases(
        """because, so, since, therefore, thus, hence, consequently, accordingly, as a result,
        due to, owing to, thanks to, for this reason, that is why, in order to"""
    ),
    "logical": _parse_phrases(
        """and, or, if, then, unless, either, neither, nor, otherwise, provided, whether,
        therefore, thus, as long as, in that case"""
    ),
    "adversative": _parse_phrases(
        """but, however, although, though, yet, whereas, nevertheless, nonetheless, despite,
        instead, rather, in spite of, in contrast, on the contrary, on the other hand"""
    ),
    "temporal": _parse_phrases(
        """first, firstly, second, secondly, third, thirdly, next, then, finally, lastly, before,
        after, afterwards, when, whenever, while, until, meanwhile, eventually, as soon as"""
    ),
    "additive": _parse_phrases(
        """and, also, too, moreover, furthermore, besides, additionally, likewise, similarly,
        in addition, as well, for example, for instance, such as, in fact, what is more"""
    ),
}
TIME_EXPRESSIONS = _parse_phrases(
    """now, today, tomorrow, yesterday, soon, later, earlier, ago, already, always, never, often,
    sometimes, once, during, suddenly, recently, nowadays, at last, at first, at the same time"""
)


def count_phrases(words: Sequence[str], phrases: Phrases) -> int:
    """Count the positions in `words`, which are in lower case, where one of `phrases` starts."""
    first_words = {phrase.partition(" ")[0] for phrase in phrases}
    lengths = range(1, MAX_PHRASE_WORDS + 1)
    return sum(
        any(" ".join(words[start : start + length]) in phrases for length in lengths)
        for start, word in enumerate(words)
        if word in first_words
    )
