"""The routes by which an examiner gives their name, and asks to see colleagues' marks."""

from flask import Blueprint, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from interp_scorer.data.ratings import HumanRating, normalize_examiner
from interp_scorer.messages import Message
from interp_scorer.webapp.navigation import redirect_locally
from interp_scorer.webapp.page_views import create_viewer, record_view, require_examiner
from interp_scorer.webapp.session import set_examiner_cookies
from interp_scorer.webapp.views import (
    MAX_FIELD_CHARACTERS,
    build_url,
    get_row_index_or_404,
    render_page,
)

blueprint = Blueprint("examiners", __name__)

MAX_LISTED_EXAMINERS = 40


@blueprint.get("/examiner")
def show_sign_in(error_message: str = "") -> str:
    with g.service.open_listing() as (listing, reader):
        return render_page(
            "sign_in.html",
            listing,
            reader,
            names=sorted(listing.ratings.examiner_names.values())[:MAX_LISTED_EXAMINERS],
            max_characters=MAX_FIELD_CHARACTERS["examiner"],
            return_url=_get_return_url(),
            error_message=error_message,
        )


@blueprint.post("/examiner")
def save_examiner() -> ResponseReturnValue:
    """A name that is already in the run keeps its spelling."""
    words = request.form.get("examiner", "").replace(";", " ").replace("；", " ").split()
    name = " ".join(words)[: MAX_FIELD_CHARACTERS["examiner"]]
    if not name:
        return show_sign_in(Message(t"Give your name.")), 400
    with g.service.open_listing() as (listing, _):
        name = listing.ratings.examiner_names.get(normalize_examiner(name), name)
    response = redirect_locally(_get_return_url())
    set_examiner_cookies(response, request, name, shows_colleagues=False)
    return response


@blueprint.get("/colleagues")
def show_consent() -> str:
    require_examiner()
    with g.service.open_listing() as (listing, reader):
        return render_page("consent.html", listing, reader, return_url=_get_return_url())


@blueprint.post("/colleagues")
def save_consent() -> Response:
    """Show or hide colleagues' marks in the lists and results, until the examiner changes."""
    response = redirect_locally(_get_return_url())
    set_examiner_cookies(response, request, require_examiner(), request.form.get("show") == "1")
    return response


@blueprint.post("/response/<version>/reveal")
def reveal_ratings(version: str) -> Response:
    """Let the examiner see the colleagues' ratings of one response."""
    with g.service.open_listing() as (listing, reader):
        final_score = listing.snapshot.final_scores[get_row_index_or_404(listing, version)]
        viewer = create_viewer(g.user.is_blind)
        ratings = [
            change
            for change in reader.review_log.get_changes(final_score.record.key)
            if isinstance(change, HumanRating) and not change.is_by(viewer.examiner)
        ]
        record_view(viewer, [final_score], ratings)
    return redirect_locally(build_url("views.show_response", version=version))


def _get_return_url() -> str:
    return request.values.get("return_url") or url_for("views.list_responses")
