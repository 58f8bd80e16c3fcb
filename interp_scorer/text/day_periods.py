"""Compare a 24-hour time, noon or midnight with a time that has "am", "pm" or a part of the day."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interp_scorer.text.numbers import Token
from interp_scorer.text.numerals import get_word

_PERIODS_BY_WORD = {"am": "am", "morning": "am", "pm": "pm", "afternoon": "pm", "evening": "pm"}
_NIGHT_WORDS = ("night", "tonight")
_NIGHT_PM_HOURS = range(6, 12)  # "two at night" is 2 am
_DATE_WORDS = frozenset(["this", "tonight"])  # a 24-hour time does not imply these
_LINKING_WORDS = ("o'clock", "in", "the", "this", "at")


class _Time(NamedTuple):
    tokens: Sequence[Token]  # the number, and the words that give its period
    start: int
    period: str  # "am", "pm", or empty if unknown

    @property
    def is_implicit(self) -> bool:
        """Whether the number alone gives the period, as in "16:30"."""
        return bool(self.period) and len(self.tokens) == 1


def restate_day_periods(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite "16:30" as "4:30 pm" or the reverse, whichever `references` have.

    A 24-hour time in the wrong period gets its own "am" or "pm", so that the models read it.
    """
    output = list(response)
    for time, targets in reversed(list(_match_times(response, references))):
        span = slice(time.start, time.start + len(time.tokens))
        target = next((target for target in targets if target.period == time.period), None)
        if target and time.is_implicit != target.is_implicit:
            if _DATE_WORDS.isdisjoint(token.text for token in (*time.tokens, *target.tokens)):
                output[span] = target.tokens
        elif time.is_implicit and time.tokens[0].is_number and _is_wrong_period(time, targets):
            output[span] = [*time.tokens, Token(time.period)]
    return output


def find_day_period_errors(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[bool]:
    """Return, per token, whether it is 12 hours from a time such as "16:30" in `references`.

    If neither time is in 24-hour notation, `contrasts.find_substitutions` compares their words.
    """
    error_indices = {
        time.start
        for time, targets in _match_times(response, references)
        if _is_wrong_period(time, targets)
        and any(each.tokens[0].day_period for each in (time, *targets))
    }
    return [index in error_indices for index in range(len(response))]


def _is_wrong_period(time: _Time, targets: Sequence[_Time]) -> bool:
    return all(target.period not in ("", time.period) for target in targets)


def _match_times(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> Iterator[tuple[_Time, list[_Time]]]:
    """Yield each time that has a period, with the numbers of `references` that match its value."""
    times = [time for time in _parse_times(response) if time.period]
    expected = [time for tokens in references for time in _parse_times(tokens)] if times else []
    for time in times:
        value_sets = set(time.tokens[0].value_sets)
        if targets := [each for each in expected if value_sets & set(each.tokens[0].value_sets)]:
            yield time, targets


def _parse_times(tokens: Sequence[Token]) -> Iterator[_Time]:
    words = [token.text for token in tokens]
    for index, token in enumerate(tokens):
        if not (token.is_number or token.day_period or token.text == "one"):
            continue
        end = index + 1
        while get_word(words, end) in _LINKING_WORDS:
            end += 1
        period = _PERIODS_BY_WORD.get(get_word(words, end))
        if get_word(words, end) in _NIGHT_WORDS:
            hour = token.text.partition(":")[0]
            period = "pm" if hour.isdecimal() and int(hour) in _NIGHT_PM_HOURS else "am"
        if period and token.text not in ("noon", "midday", "midnight"):
            yield _Time(tokens[index : end + 1], index, period)
        else:
            yield _Time([token], index, token.day_period)
