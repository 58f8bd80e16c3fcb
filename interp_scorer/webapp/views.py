"""The GET routes. `g.service` is the `ReviewService`, and `g.user` the `UserSession`."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from flask import Blueprint, abort, current_app, g, request, send_file, url_for
from werkzeug import Response

from interp_scorer.catalogs import load_translations
from interp_scorer.data.flags import SCORE_REVEALING_FLAGS
from interp_scorer.data.ratings import HumanRating
from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import RecordingError
from interp_scorer.export.feedback import iter_candidate_feedback, render_feedback
from interp_scorer.export.pages import get_environment
from interp_scorer.export.report import MAX_LISTED_RESPONSES, render_report
from interp_scorer.io.responses import MAX_TRANSCRIPT_CHARACTERS
from interp_scorer.messages import Message
from interp_scorer.review.details import load_response_details, read_scored_audio
from interp_scorer.review.final_score import EMPTY_PANEL, FinalScore
from interp_scorer.review.panel import get_tolerance
from interp_scorer.review.queue import select_pending_rows
from interp_scorer.review.timing import compare_with_cohort
from interp_scorer.storage.reader import RunReader
from interp_scorer.webapp.blindness import Viewer
from interp_scorer.webapp.listing import VIEWS, ListQuery, ResponseListing
from interp_scorer.webapp.mark_form import MarkForm
from interp_scorer.webapp.page_views import create_viewer, record_view, require_all_ratings_visible
from interp_scorer.webapp.playback import CONTEXT_SECONDS, build_timeline, encode_for_playback
from interp_scorer.webapp.transcripts import (
    build_transcript_view,
    get_editable_transcript,
    get_visible_transcript,
)

blueprint = Blueprint("views", __name__)

ROWS_PER_PAGE = 50
MAX_ITEM_FILTER_OPTIONS = 500
MAX_FIELD_CHARACTERS = {
    "examiner": 100,
    "reason": 2000,
    "transcript": MAX_TRANSCRIPT_CHARACTERS,
    "mark": 20,
}


@blueprint.get("/")
def list_responses() -> str:
    query = get_list_query()
    with g.service.open_listing() as (listing, reader):
        snapshot = listing.snapshot
        is_blind = g.user.is_blind or not (query.asks_for_scores or g.service.is_finalized)
        viewer = create_viewer(is_blind, g.user.shows_colleagues)
        row_indices = listing.select_rows(query, viewer)
        page, page_count, page_slice = select_page(len(row_indices))
        page_indices = row_indices[page_slice]
        final_scores = [snapshot.final_scores[index] for index in page_indices]
        score_rows = snapshot.scores.iloc[page_indices].to_dict("records")
        record_view(viewer, final_scores)
        return render_page(
            "response_list.html",
            listing,
            reader,
            is_blind=is_blind,
            rows=[
                _build_list_row(row, final_score, snapshot.rubric, viewer)
                for row, final_score in zip(score_rows, final_scores, strict=True)
            ],
            match_count=len(row_indices),
            first_markable_version=listing.find_markable_version(row_indices, query, viewer),
            page=page,
            page_count=page_count,
            item_ids=listing.item_ids[:MAX_ITEM_FILTER_OPTIONS],
        )


@blueprint.get("/response/<version>")
def show_response(version: str, error_message: str = "", error_field: str = "") -> str:
    """`error_message` says why a submitted form was not saved, and `error_field` is its cause."""
    with g.service.open_listing() as (listing, reader):
        snapshot, row_index = listing.snapshot, get_row_index_or_404(listing, version)
        viewer = create_viewer(is_response_page_blind())
        details = load_response_details(snapshot, reader, row_index)
        final_score = details.final_score
        shown_ratings = [
            change
            for change in details.changes
            if isinstance(change, HumanRating) and viewer.can_see_rating(change, final_score)
        ]
        record_view(
            viewer, [final_score], [r for r in shown_ratings if not r.is_by(viewer.examiner)]
        )
        row = viewer.mask_score_row(details.score_row, final_score, snapshot.rubric)
        return render_page(
            "response.html",
            listing,
            reader,
            is_blind=viewer.is_blind,
            version=version,
            details=replace(details, score_row=row),
            mark_form=MarkForm.create(snapshot, final_score, viewer),
            shown_rating_numbers={rating.sequence_number for rating in shown_ratings},
            tolerance=get_tolerance(snapshot.options.mark_tolerance, snapshot.rubric),
            transcript_view=build_transcript_view(final_score.machine_score, viewer.is_blind),
            editable_transcript=get_editable_transcript(details, viewer.is_blind),
            cohort_comparisons=compare_with_cohort(snapshot.timings, row_index),
            timeline=build_timeline(details),
            error_message=_format_error(error_message),
            error_field=error_field,
            form=request.form,
            max_field_characters=MAX_FIELD_CHARACTERS,
            **_build_navigation(listing, row_index, viewer),
        )


@blueprint.get("/audio/<version>")
def send_audio(version: str) -> Response:
    with g.service.open_listing() as (listing, _):
        snapshot = listing.snapshot
        record = snapshot.final_scores[get_row_index_or_404(listing, version)].record
    if not record.file:
        abort(404)
    context_seconds = CONTEXT_SECONDS if "around" in request.args else 0
    try:
        audio = read_scored_audio(snapshot, record, context_seconds)
    except RecordingError as error:
        message = Message(t"{snapshot.get_audio_path(record)}: {error}")
        return Response(_format_error(message), 404, mimetype="text/plain")
    return send_file(io.BytesIO(encode_for_playback(audio)), "audio/wav")


@blueprint.get("/report")
def show_report() -> str:
    _abort_if_blind()
    with g.service.open_listing() as (listing, reader):
        pending = select_pending_rows(listing.snapshot.final_scores, listing.snapshot.scores)
        listed_indices = pending[:MAX_LISTED_RESPONSES]
        require_all_ratings_visible(listing.snapshot.final_scores[i] for i in listed_indices)
        g.user.record_page_view(listing.versions[index] for index in listed_indices)
        return render_report(listing.snapshot, reader, g.user.language, listing.key_point_counter)


@blueprint.get("/feedback/<version>")
def show_feedback(version: str) -> str:
    """Show the feedback sheet of the candidate who gave the response."""
    _abort_if_blind()
    with g.service.open_listing() as (listing, reader):
        snapshot = listing.snapshot
        record = snapshot.final_scores[get_row_index_or_404(listing, version)].record
        row_indices = snapshot.rows_by_candidate[record.key.candidate]
        g.user.record_page_view(listing.versions[index] for index in row_indices)
        records = list(iter_candidate_feedback(snapshot, reader, [record.key.candidate]))
        return render_feedback(snapshot, records, g.user.language)


def select_page(row_count: int) -> tuple[int, int, slice]:
    """Return the requested page number within its range, the page count, and the page's rows."""
    page_count = max(math.ceil(row_count / ROWS_PER_PAGE), 1)
    page = min(max(request.args.get("page", 1, type=int), 1), page_count)
    return page, page_count, slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)


def get_list_query() -> ListQuery:
    return ListQuery.parse(request.args, g.user.is_blind)


def is_response_page_blind() -> bool:
    query = get_list_query()
    return g.user.is_blind or (query.view == "random" and not query.asks_for_scores)


def get_row_index_or_404(listing: ResponseListing, version: str) -> int:
    if version not in listing.row_indices:
        abort(404)
    return listing.row_indices[version]


def build_url(endpoint: str, **overrides: Any) -> str:
    """Return the URL of `endpoint` with the request's list query, updated by `overrides`."""
    parameters: dict[str, Any] = get_list_query().url_parameters | overrides
    return url_for(endpoint, **{name: value for name, value in parameters.items() if value})


def render_app_template(name: str, language: str, /, **context: object) -> str:
    """Render one of this package's templates, which extend those of `export`."""
    return get_environment(language, "interp_scorer.webapp").get_template(name).render(context)


def render_page(
    template_name: str, listing: ResponseListing, reader: RunReader, **context: object
) -> str:
    """Render a template that extends layout.html. `context` may override `is_blind`."""
    snapshot, user = listing.snapshot, g.user
    is_blind = context.pop("is_blind", user.is_blind)
    saved_index = listing.row_indices.get(request.args.get("saved", ""))
    saved_panel = EMPTY_PANEL if saved_index is None else snapshot.final_scores[saved_index].panel
    return render_app_template(
        template_name,
        user.language,
        snapshot=snapshot,
        listing=listing,
        view_labels=_get_view_labels(user.language),
        view_counts=_count_view_rows(listing),
        query=get_list_query(),
        user=user,
        is_blind=is_blind,
        hidden_flags=SCORE_REVEALING_FLAGS if is_blind else (),
        is_finalized=bool(reader.get_metadata().finalized_at),
        export_error=_format_error(g.service.exporter.error_message),
        saved_rating=saved_panel.get_latest_rating(user.examiner),
        build_url=build_url,
        url_for=url_for,
        **context,
    )


def _count_view_rows(listing: ResponseListing) -> dict[str, int]:
    """Omit the empty lists of double marking, unless the run requires it."""
    counts = {view: listing.count_rows(view) for view in VIEWS}
    optional_views = () if (listing.snapshot.options.examiners or 1) > 1 else ("second", "third")
    return {view: count for view, count in counts.items() if count or view not in optional_views}


def _build_list_row(
    score_row: dict[Any, Any], final_score: FinalScore, rubric: Rubric, viewer: Viewer
) -> dict[str, object]:
    return viewer.mask_score_row(score_row, final_score, rubric) | {
        "version": final_score.record.version,
        "transcript": get_visible_transcript(final_score.current_score, viewer.is_blind),
        "own_rating": final_score.panel.get_latest_rating(viewer.examiner),
    }


def _build_navigation(
    listing: ResponseListing, row_index: int, viewer: Viewer
) -> dict[str, object]:
    """Locate a row in the request's list. `position` counts from 1, and is 0 if it is not there."""
    query = get_list_query()
    list_viewer = replace(
        viewer,
        is_blind=viewer.is_blind or not query.asks_for_scores,
        shows_colleagues=viewer.shows_colleagues or g.user.shows_colleagues,
    )
    row_indices = listing.select_rows(query, list_viewer)
    matches = np.flatnonzero(row_indices == row_index)
    position = int(matches[0]) + 1 if len(matches) else 0
    later_indices = row_indices[position:]
    return {
        "position": position,
        "match_count": len(row_indices),
        "list_page": max(math.ceil(position / ROWS_PER_PAGE), 1),
        "previous_version": listing.versions[row_indices[position - 2]] if position > 1 else "",
        "next_version": listing.versions[later_indices[0]] if len(later_indices) else "",
        "next_markable_version": listing.find_next_markable_version(
            row_indices, position, query, viewer
        ),
    }


def _get_view_labels(language: str) -> dict[str, str]:
    pgettext = load_translations(language).pgettext
    return {
        "queue": pgettext("view", "Queue"),
        "second": pgettext("view", "Second mark"),
        "third": pgettext("view", "Third mark"),
        "all": pgettext("view", "All"),
        "marked": pgettext("view", "Marked"),
        "random": pgettext("view", "Random sample"),
    }


def _format_error(message: str) -> str:
    return current_app.config["FORMAT_ERROR"](message)


def _abort_if_blind() -> None:
    if g.user.is_blind:
        abort(404)
