"""Decide what an imported mark does to the ratings that its response already has."""

import math
from dataclasses import dataclass, replace

from interp_scorer.data.flags import Flag, Status
from interp_scorer.data.ratings import HumanRating, RatingRole
from interp_scorer.errors import InputError
from interp_scorer.review.final_score import FinalScore

_MARK_TOLERANCE = 1e-6  # a mark that was converted from another scale is rounded in a table


@dataclass(frozen=True)
class ImportPolicy:
    """With both set, a mark may replace only its own examiner's."""

    overrule: bool = False  # a mark replaces those of other examiners
    independent: bool = False  # a mark is combined with those of other examiners


def assign_role(
    rating: HumanRating, final_score: FinalScore, policy: ImportPolicy
) -> HumanRating | None:
    """Return `rating` with its role, or None if it would change nothing.

    Raises `InputError` if it contradicts a rating that `policy` does not let it replace.
    """
    panel = final_score.panel
    if not panel.history:
        return replace(rating, is_reason_printed=not policy.independent)
    is_reopened = Flag.TRANSCRIPT_CORRECTED in final_score.flags
    equals_standing = _has_mark(rating, final_score.get_mark(rating.rubric))
    is_sole_examiner = all(counted.is_by(rating.examiner) for counted in panel.counted)
    may_overrule = policy.overrule and not policy.independent
    if (may_overrule and not is_sole_examiner) or (panel.is_overruled and is_sole_examiner):
        if equals_standing and final_score.status == Status.SCORED:
            return None
        if panel.counted[0].sample and not (policy.overrule or equals_standing):
            raise _create_conflict_error(rating, panel.counted[0])
        return replace(rating, role=RatingRole.OVERRULING)
    own_rating = panel.get_standing_rating(rating.examiner)
    if own_rating and (policy.independent or not panel.is_overruled):
        is_same = _has_mark(rating, final_score.convert_mark(own_rating, rating.rubric))
        if is_same and not is_reopened:
            return None
        if not (is_same or policy.overrule):
            _check_correction(rating, own_rating, policy.independent and is_sole_examiner)
        is_double_marked = policy.independent or Flag.SECOND_MARK_NEEDED in final_score.flags
        is_printed = is_sole_examiner and not is_double_marked
        return replace(rating, role=RatingRole.CORRECTION, is_reason_printed=is_printed)
    if policy.independent:
        return replace(rating, role=panel.select_role(rating.examiner), is_reason_printed=False)
    if not equals_standing:
        raise _create_conflict_error(rating, panel.deciding[-1])
    return replace(rating, role=RatingRole.OVERRULING) if is_reopened else None


def _has_mark(rating: HumanRating, mark: float | None) -> bool:
    return mark is not None and math.isclose(rating.mark, mark, abs_tol=_MARK_TOLERANCE)


def _check_correction(new: HumanRating, old: HumanRating, expects_second_mark: bool) -> None:
    """An examiner may revise their table, but not a rating from the app, which may be newer."""
    if expects_second_mark:  # it may be the second examiner's table, under the first one's name
        raise InputError(
            t"Candidate {new.key.candidate}, item {new.key.item}: {old.examiner} gave "
            t"{old.mark:g}, and the table has {new.mark:g} under the same name. A second mark "
            t"needs its own examiner's name. To correct the first, add `overrule=True`"
        )
    if old.sample:
        raise _create_conflict_error(new, old)


def _create_conflict_error(new: HumanRating, old: HumanRating) -> InputError:
    if old.is_by(new.examiner):
        return InputError(
            t"Candidate {new.key.candidate}, item {new.key.item}: {old.examiner} gave {old.mark:g} "
            t"at {old.time}, and the table has {new.mark:g}. Empty that cell, or add "
            t"`overrule=True`"
        )
    return InputError(
        t"Candidate {new.key.candidate}, item {new.key.item}: {old.examiner} gave {old.mark:g} at "
        t"{old.time}, and the table has {new.mark:g}. Empty that cell, or add `independent=True` "
        t"to keep both marks, or `overrule=True` to replace theirs"
    )
