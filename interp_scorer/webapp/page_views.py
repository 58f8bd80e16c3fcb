"""Admit and record a page view. Call these within `g.service.open_listing()`, before rendering."""

from collections.abc import Iterable, Sequence
from typing import NoReturn

from flask import abort, g, redirect, url_for

from interp_scorer.data.ratings import HumanRating
from interp_scorer.review.final_score import FinalScore
from interp_scorer.webapp.blindness import Viewer
from interp_scorer.webapp.navigation import get_return_url


def require_examiner() -> str:
    """Return the examiner's name. If there is none, abort with a redirect that asks for it."""
    if not g.user.examiner:
        redirect_with_return("forms.examiners.show_sign_in")
    return g.user.examiner


def create_viewer(is_blind: bool, shows_colleagues: bool = False) -> Viewer:
    examiner = require_examiner()
    exposures = g.service.exposure_log.load_exposures(examiner)
    return Viewer(examiner, exposures, is_blind, shows_colleagues or g.service.is_finalized)


def record_view(
    viewer: Viewer, final_scores: Sequence[FinalScore], other_ratings: Iterable[HumanRating] = ()
) -> None:
    """Record that a page shows `other_ratings`, and what `viewer` may see of `final_scores`."""
    if not viewer.is_blind:
        g.service.exposure_log.add_exposures(
            viewer.examiner,
            [score.record for score in final_scores if score.machine_score.raw_score is not None],
            [*viewer.list_shown_ratings(final_scores), *other_ratings],
        )


def record_result_view(versions: Iterable[str]) -> None:
    """Record that a page shows the standing marks of `versions`, or totals of them.

    If the examiner may not see one yet, abort with a redirect that asks whether to show them.
    """
    viewer, listing = create_viewer(g.user.is_blind, g.user.shows_colleagues), g.service.listing
    final_scores = [listing.snapshot.final_scores[listing.row_indices[key]] for key in versions]
    if not viewer.is_blind and not all(map(viewer.may_see_panel, final_scores)):
        redirect_with_return("forms.examiners.show_consent")
    record_view(viewer, final_scores)


def require_all_ratings_visible(outdated_scores: Iterable[FinalScore] = ()) -> None:
    """Admit a page whose statistics include every mark, and so can reveal one.

    It may also quote the outdated ratings of `outdated_scores`, which are recorded. If the examiner
    may not see all of these yet, abort with a redirect that asks whether to show them.
    """
    viewer = create_viewer(False, g.user.shows_colleagues)
    ratings = [
        (rating, final_score)
        for final_score in outdated_scores
        if (rating := final_score.outdated_rating) and not rating.is_by(viewer.examiner)
    ]
    has_hidden_rating = g.service.listing.ratings.get_hidden_mask(viewer).any()
    if has_hidden_rating or not all(viewer.can_see_rating(*pair) for pair in ratings):
        redirect_with_return("forms.examiners.show_consent")
    record_view(viewer, [], [rating for rating, _ in ratings])


def redirect_with_return(endpoint: str) -> NoReturn:
    abort(redirect(url_for(endpoint, return_url=get_return_url()), 303))
