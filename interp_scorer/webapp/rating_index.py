"""Boolean arrays of who has rated each row, so that lists are filtered without a Python loop."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from interp_scorer.data.flags import Flag
from interp_scorer.data.ratings import normalize_examiner
from interp_scorer.review.final_score import FinalScore
from interp_scorer.webapp.blindness import Viewer

type Mask = NDArray[np.bool_]


class RatingIndex:
    """Call `update_rows` whenever an element of `final_scores` changes."""

    def __init__(self, final_scores: Sequence[FinalScore]) -> None:
        self._final_scores = final_scores
        self.examiner_names: dict[str, str] = {}  # as first written, by normalized name
        self.is_rated, self.needs_second, self.needs_third = self._create_masks(3)
        self._is_closed, self._is_reopened, self._has_two_blind_marks = self._create_masks(3)
        self._masks_by_examiner: dict[str, Mask] = {}
        self._rows_by_rating_number: dict[int, int] = {}
        self.update_rows(
            row
            for row, final_score in enumerate(final_scores)
            if final_score.panel.history or final_score.dismissal
        )

    def update_rows(self, rows: Iterable[int]) -> None:
        for row in rows:
            final_score = self._final_scores[row]
            panel, flags = final_score.panel, final_score.flags
            self.is_rated[row] = bool(panel.history)
            self.needs_second[row] = Flag.SECOND_MARK_NEEDED in flags
            self.needs_third[row] = Flag.EXAMINERS_DISAGREE in flags
            self._is_closed[row] = panel.is_closed or bool(final_score.dismissal)
            self._is_reopened[row] = Flag.TRANSCRIPT_CORRECTED in flags
            blind_names = {normalize_examiner(r.examiner) for r in panel.history if r.blind}
            self._has_two_blind_marks[row] = len(blind_names) > 1
            for mask in self._masks_by_examiner.values():
                mask[row] = False
            for rating in panel.history:
                name = normalize_examiner(rating.examiner)
                if name not in self.examiner_names:
                    self.examiner_names[name] = rating.examiner
                    [self._masks_by_examiner[name]] = self._create_masks(1)
                self._masks_by_examiner[name][row] = True
                self._rows_by_rating_number[rating.sequence_number] = row

    def get_hidden_mask(self, viewer: Viewer) -> Mask:
        """Return the rows whose standing mark `viewer` may not see."""
        return self.is_rated & ~(self._get_known_mask(viewer) | viewer.shows_colleagues)

    def get_markable_mask(self, viewer: Viewer, is_random_sample: bool) -> Mask:
        """Return the rows where a new mark by `viewer` is of use."""
        if is_random_sample:
            return ~self._get_known_mask(viewer) & ~self._has_two_blind_marks
        return (~self._get_known_mask(viewer) & ~self._is_closed) | self._is_reopened

    def _get_known_mask(self, viewer: Viewer) -> Mask:
        """Return the rows that `viewer` has rated, or whose ratings they have seen."""
        [mask] = self._create_masks(1)
        mask |= self._masks_by_examiner.get(normalize_examiner(viewer.examiner), False)
        numbers = viewer.exposures.rating_numbers & self._rows_by_rating_number.keys()
        mask[list(map(self._rows_by_rating_number.__getitem__, numbers))] = True
        return mask

    def _create_masks(self, count: int) -> list[Mask]:
        return [np.zeros(len(self._final_scores), bool) for _ in range(count)]
