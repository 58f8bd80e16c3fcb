"""The methods that `train` compares, and how many marks each needs."""

from interp_scorer.errors import InputError
from interp_scorer.messages import Message

MIN_MARK_COUNTS = {"default": 0, "calibration": 20, "fusion": 100, "networks": 200}
METHODS = tuple(MIN_MARK_COUNTS)  # from the simplest; only the last needs torch
_METHOD_DESCRIPTIONS = {
    "default": Message(t"Kept the default model: nothing else validated clearly better."),
    "calibration": Message(
        t"Chose calibration: the default model, adjusted to your examiners' severity."
    ),
    "fusion": Message(t"Chose fusion: the indicators, weighed as your examiners weigh them."),
    "networks": Message(t"Chose networks: trained on your marks."),
}


def list_methods(mark_count: int, max_method: str = METHODS[-1]) -> list[str]:
    """Return the methods up to `max_method` that `mark_count` marks are enough for."""
    if max_method not in METHODS:
        raise InputError(t"`max_method` must be one of {', '.join(METHODS)}, got '{max_method}'")
    allowed = METHODS[: METHODS.index(max_method) + 1]
    return [method for method in allowed if mark_count >= MIN_MARK_COUNTS[method]]


def describe_method(method: str) -> Message:
    """Return a sentence that says what `train` did when it chose `method`."""
    return _METHOD_DESCRIPTIONS[method]
