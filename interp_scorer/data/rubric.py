"""The marking scale: from a raw score to a score on the step, and its level."""

import bisect
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from interp_scorer.errors import InputError

MAX_SCALE = 10_000
MAX_LEVELS = 20
DEFAULT_STEPS = (1, 0.5, 0.25, 0.1, 0.05, 0.01)
MIN_DEFAULT_STEP_COUNT = 8

_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)"
_SCALE = re.compile(rf"(?:{_NUMBER}\s*(?:-|–|~|to|\.\.)\s*)?{_NUMBER}")
_LEVEL = re.compile(rf"(\w[\w+ -]*?)\s*[=:]\s*{_NUMBER}")
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Rubric:
    """The default is the paper's: the mean of two half-point marks from 0 to 2."""

    maximum: float = 2.0
    step: float = 0.25
    # Each level's name and lowest score, best first.
    levels: tuple[tuple[str, float], ...] = (("A", 1.5), ("B", 1.0), ("C", 0.5), ("D", 0.0))
    minimum: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.minimum < self.maximum <= MAX_SCALE:
            raise InputError(
                t"`scale` must run upwards between 0 and {MAX_SCALE:,}, got {self.scale}"
            )
        steps = self.span / self.step if self.step >= 0.001 else 0
        if steps < 1 or abs(steps - round(steps)) > 1e-6:
            raise InputError(t"`step` {self.step:g} does not divide the scale {self.scale}")
        lower_bounds = [score for _, score in self.levels]
        if not 2 <= len(dict(self.levels)) == len(lower_bounds) <= MAX_LEVELS:
            raise InputError(t"`levels` must list 2 to {MAX_LEVELS} levels with distinct names")
        if (
            lower_bounds[-1] != self.minimum
            or lower_bounds[0] > self.maximum
            or (np.diff(self.cutoffs) <= 0).any()
        ):
            raise InputError(
                t"`levels` must start at least a step apart within {self.scale}, and the lowest "
                t"at {self.minimum:g}, as in A=85,B=70,C=60,D=0"
            )

    @classmethod
    def parse(
        cls,
        scale: str | None = None,
        step: float | None = None,
        levels: str | None = None,
        base: Rubric | None = None,
    ) -> Rubric:
        """Parse a `scale` such as "0-100" and `levels` such as "A=85,B=70,C=60,D=0".

        On the scale of `base`, an omitted argument is inherited from it. On another scale, the
        levels default to the four quarters.
        """
        base = base or DEFAULT_RUBRIC
        minimum, maximum = parse_scale(scale or base.scale)
        span = maximum - minimum
        same_scale = (minimum, maximum) == (base.minimum, base.maximum)
        if step is None and same_scale:
            step = base.step
        if step is None:
            divisors = (s for s in DEFAULT_STEPS if round(span / s, 6).is_integer())
            step = next(
                (s for s in divisors if span / s >= MIN_DEFAULT_STEP_COUNT), DEFAULT_STEPS[-1]
            )
        parsed_levels = [(name, minimum + span * (3 - n) / 4) for n, name in enumerate("ABCD")]
        parsed_levels = list(base.levels) if same_scale else parsed_levels
        if levels:
            matches = [
                _LEVEL.fullmatch(part.strip())
                for part in re.split("[,;]", _normalize_width(levels))
            ]
            if not all(matches):
                raise InputError(t"`levels` is '{levels}', not a list such as pass=60,fail=0")
            parsed_levels = sorted(
                ((m[1], float(m[2])) for m in matches if m), key=lambda level: -level[1]
            )
        return cls(maximum, float(step), tuple(parsed_levels), minimum)

    @property
    def span(self) -> float:
        return self.maximum - self.minimum

    @property
    def scale(self) -> str:
        return f"{self.minimum:g}-{self.maximum:g}"

    @cached_property
    def cutoffs(self) -> NDArray[np.float64]:
        """The lowest raw score that rounds into each level, from the lowest level up."""
        steps = [math.ceil((low - self.minimum) / self.step - _TOLERANCE) for _, low in self.levels]
        return self.minimum + self.step * (np.array(steps[::-1]) - 0.5).clip(min=0)

    def round_score(self, raw_score: float) -> float:
        """Round `raw_score` half up to the nearest step, within the scale."""
        steps = math.floor((raw_score - self.minimum) / self.step + 0.5 + _TOLERANCE)
        return round(min(self.minimum + max(steps, 0) * self.step, self.maximum), 9)

    def get_level(self, raw_score: float) -> str:
        """Return the level of the rounded score, since human marks lie exactly on the cut-offs."""
        rank = bisect.bisect_right(self.cutoffs, raw_score + _TOLERANCE * self.step, lo=1) - 1
        return self.levels[-1 - rank][0]

    def get_level_ranks(self, raw_scores: ArrayLike) -> NDArray[np.intp]:
        """Return the rank of each score's level, from 0 for the lowest."""
        return np.digitize(np.asarray(raw_scores) + _TOLERANCE * self.step, self.cutoffs[1:])

    def normalize_scores(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Map `scores` linearly from this scale to the range 0 to 1."""
        return (np.asarray(scores, float) - self.minimum) / self.span

    def denormalize_scores(self, normalized_scores: ArrayLike) -> NDArray[np.float64]:
        """Map `normalized_scores` linearly from the range 0 to 1 to this scale."""
        return self.minimum + np.asarray(normalized_scores, float) * self.span

    def convert_scores(self, raw_scores: ArrayLike, target: Rubric) -> NDArray[np.float64]:
        """Map `raw_scores` linearly to the scale of `target`. Levels have no effect."""
        if (self.minimum, self.maximum) == (target.minimum, target.maximum):
            return np.asarray(raw_scores, float)
        return target.denormalize_scores(self.normalize_scores(raw_scores))

    def convert_piecewise(self, raw_scores: ArrayLike, target: Rubric) -> NDArray[np.float64]:
        """Map `raw_scores` to the scale of `target`, as runs and models before format 4 require.

        The map is piecewise linear through the cut-offs, which preserves levels. It is linear if
        the two rubrics have different numbers of levels.
        """
        if len(self.levels) != len(target.levels):
            return self.convert_scores(raw_scores, target)
        source_knots, target_knots = (
            [*rubric.cutoffs, rubric.maximum] for rubric in (self, target)
        )
        return np.interp(np.asarray(raw_scores, float), source_knots, target_knots)


def parse_scale(scale: str) -> tuple[float, float]:
    if not (match := _SCALE.fullmatch(_normalize_width(scale))):
        raise InputError(t"`scale` is '{scale}', not a range such as 0-100 or 1-5")
    return float(match[1] or 0), float(match[2])


def _normalize_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


DEFAULT_RUBRIC = Rubric()
# A rubric, or a function that derives one from the rubric of a model or run.
RubricOverride = Rubric | Callable[[Rubric], Rubric] | None


def resolve_rubric(override: RubricOverride, base: Rubric = DEFAULT_RUBRIC) -> Rubric:
    """Return the rubric that `override` names or derives from `base`, or `base` if it is None."""
    return override(base) if callable(override) else override or base
