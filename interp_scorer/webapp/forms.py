"""The POST routes: a mark, a corrected transcript, a dismissal and the user's settings."""

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from string.templatelib import Template

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from interp_scorer.data.ratings import (
    FileDismissal,
    HumanRating,
    RatingRole,
    TranscriptCorrection,
    normalize_examiner,
)
from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError, InterpScoreError
from interp_scorer.messages import Message, get_error_message
from interp_scorer.review.details import load_response_details
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.webapp import examiner_forms
from interp_scorer.webapp.blindness import Viewer
from interp_scorer.webapp.listing import QUEUE_VIEWS
from interp_scorer.webapp.mark_form import MarkForm
from interp_scorer.webapp.navigation import redirect_locally
from interp_scorer.webapp.page_views import create_viewer
from interp_scorer.webapp.service import ConcurrentModificationError
from interp_scorer.webapp.session import set_preference_cookie
from interp_scorer.webapp.transcripts import get_editable_transcript
from interp_scorer.webapp.views import (
    MAX_FIELD_CHARACTERS,
    build_url,
    get_list_query,
    get_row_index_or_404,
    is_response_page_blind,
    show_response,
)

blueprint = Blueprint("forms", __name__)
blueprint.register_blueprint(examiner_forms.blueprint)

MAX_SAVE_ATTEMPTS = 5  # another examiner's mark may be committed between validation and saving

type Change = HumanRating | TranscriptCorrection


class FieldError(InputError):
    """The form field `field_name` is invalid."""

    def __init__(self, field_name: str, message: Template) -> None:
        super().__init__(message)
        self.field_name = field_name


@blueprint.post("/response/<version>/mark")
def save_mark(version: str) -> ResponseReturnValue:
    return _handle_submission(version, _submit_mark)


@blueprint.post("/response/<version>/transcript")
def save_transcript(version: str) -> ResponseReturnValue:
    return _handle_submission(version, _submit_transcript)


@blueprint.post("/response/<version>/dismissal")
def save_dismissal(version: str) -> ResponseReturnValue:
    return _handle_submission(version, _submit_dismissal)


@blueprint.post("/settings")
def save_settings() -> Response:
    """Set the language or blind marking, and return to the same page."""
    if version := request.form.get("version"):
        url = build_url("views.show_response", version=version)
    else:
        url = build_url("views.list_responses", page=request.args.get("page"))
    response = redirect_locally(request.form.get("return_url") or url)
    for name in {"language", "blind"} & request.form.keys():
        set_preference_cookie(response, name, request.form[name])
    return response


def _handle_submission(version: str, submit: Callable[[str], str]) -> ResponseReturnValue:
    """Redirect to the URL that `submit` returns. If it fails, show the form as it was filled in."""
    try:
        _select_examiner()
        return redirect(submit(version), 303)
    except ConcurrentModificationError:
        message = Message(
            t"Not saved: this response changed after you opened it. Check this page, and save "
            t"again if yours should stand."
        )
        return show_response(version, message), 409
    except InterpScoreError as error:
        field_name = error.field_name if isinstance(error, FieldError) else ""
        return show_response(version, get_error_message(error), field_name), 400


def _select_examiner() -> None:
    """Attribute the request to the examiner whose name the submitted page showed."""
    if not (examiner := _read_field("examiner")):
        raise InputError(t"Give your name.")
    if g.user.is_signed_in and normalize_examiner(examiner) != normalize_examiner(g.user.examiner):
        raise InputError(
            t"Not saved: that page was opened for {examiner}, and the examiner is now "
            t"{g.user.examiner}. Change the examiner, or save again under this name."
        )
    g.user = replace(g.user, examiner=examiner)


def _submit_mark(version: str) -> str:
    for _ in range(MAX_SAVE_ATTEMPTS):
        with g.service.open_listing() as (listing, reader):
            snapshot = listing.snapshot
            final_score = snapshot.final_scores[get_row_index_or_404(listing, version)]
            if not final_score.record.key.candidate:
                abort(404)
            reader.check_not_finalized()
            changes = reader.review_log.get_changes(final_score.record.key)
            listing.refresh(reader)  # so that `final_score` is no older than `changes`
            viewer = create_viewer(is_response_page_blind())
            rating = _create_rating(snapshot, final_score, viewer, changes)
        with suppress(ConcurrentModificationError):
            g.service.add_rating(rating, len(changes))
            return _build_next_url(version)
    raise ConcurrentModificationError


def _create_rating(
    snapshot: RunSnapshot, final_score: FinalScore, viewer: Viewer, changes: Sequence[Change]
) -> HumanRating:
    rubric, overrule = snapshot.rubric, "overrule" in request.form
    form = MarkForm.create(snapshot, final_score, viewer, overrule)
    if (
        not form
        or overrule != (form.role == RatingRole.OVERRULING)
        or request.form.get("scale", rubric.scale) != rubric.scale
        or _has_conflict(changes, form, viewer.examiner)
    ):
        raise ConcurrentModificationError
    mark, reason = _parse_mark(_read_field("mark"), rubric), _read_field("reason")
    if form.needs_reason and mark != form.current_mark and not reason:
        raise FieldError("reason", t"Give a reason for changing the mark.")
    # A hidden field precedes the checkbox, which sends nothing unless it is checked.
    print_values = request.form.getlist("print_reason")
    return HumanRating(
        key=final_score.record.key,
        version=final_score.record.version,
        mark=mark,
        rubric=rubric,
        examiner=viewer.examiner,
        reason=reason,
        machine_score=final_score.round_machine_score(rubric),
        blind=form.is_blind,
        sample=(form.own_rating and form.own_rating.sample) or get_list_query().sample,
        role=form.role,
        is_reason_printed="1" in print_values if print_values else form.is_reason_printed,
    )


def _has_conflict(changes: Sequence[Change], form: MarkForm, examiner: str) -> bool:
    """Return whether a change since the page was rendered bears on the submitted mark.

    A colleague's rating does not, unless the mark overrules it.
    """
    seen_count = request.form.get("seen", -1, type=int)
    if not 0 <= seen_count <= len(changes):
        return True
    new_changes = changes[seen_count:]
    if form.role == RatingRole.OVERRULING:
        return bool(new_changes)
    new_ratings = [change for change in new_changes if isinstance(change, HumanRating)]
    if any(rating.is_by(examiner) for rating in new_ratings):
        return True
    # The mark would confirm a corrected transcript that its examiner has not read.
    return bool(new_changes) and isinstance(new_changes[-1], TranscriptCorrection)


def _build_next_url(saved_version: str) -> str:
    """Continue with the response that the page named, unless a colleague has settled it since."""
    query, next_version = get_list_query(), request.form.get("following", "")
    with g.service.open_listing() as (listing, _):
        if next_version and query.view in QUEUE_VIEWS:
            viewer = create_viewer(g.user.is_blind or not query.asks_for_scores)
            row_indices = listing.select_rows(query, viewer)
            if listing.row_indices.get(next_version, -1) not in row_indices:
                next_version = listing.find_markable_version(row_indices, query, viewer)
        if next_version in listing.row_indices and next_version != saved_version:
            return build_url("views.show_response", version=next_version, saved=saved_version)
    return build_url("views.list_responses", saved=saved_version)


def _submit_transcript(version: str) -> str:
    with g.service.open_listing() as (listing, reader):
        snapshot = listing.snapshot
        details = load_response_details(snapshot, reader, get_row_index_or_404(listing, version))
    record, transcript = details.final_score.record, _read_field("transcript")
    machine_score = details.final_score.round_machine_score(snapshot.rubric)
    if machine_score is None:
        abort(404)
    if not record.response_hash:
        raise InputError(t"This run is from an earlier release. Score it again first.")
    if transcript.split() != get_editable_transcript(details, is_response_page_blind()).split():
        correction = TranscriptCorrection(
            record.key, record.response_hash, transcript, g.user.examiner, machine_score
        )
        seen_count = request.form.get("seen", -1, type=int)
        g.service.add_correction(snapshot, record, correction, seen_count)
    return build_url("views.show_response", version=version)


def _submit_dismissal(version: str) -> str:
    with g.service.open_listing() as (listing, _):
        record = listing.snapshot.final_scores[get_row_index_or_404(listing, version)].record
    if record.key.candidate:
        abort(404)
    is_withdrawn, reason = "withdraw" in request.form, _read_field("reason")
    g.service.add_dismissal(
        FileDismissal(record.file, record.checksum, g.user.examiner, reason, is_withdrawn)
    )
    if is_withdrawn:
        return build_url("views.show_response", version=version)
    return _build_next_url(version)


def _read_field(name: str) -> str:
    """Return a form field with its whitespace collapsed. Raises `FieldError` if it is too long."""
    text = request.form.get(name, "").strip()
    if len(text) > (max_characters := MAX_FIELD_CHARACTERS[name]):
        raise FieldError(name, t"That is over the limit of {max_characters} characters.")
    return " ".join(text.split())


def _parse_mark(text: str, rubric: Rubric) -> float:
    """Parse a mark typed on an English or a Chinese keyboard. It must be a step of `rubric`."""
    try:
        mark = float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("。", "."))
        is_valid = rubric.minimum <= mark <= rubric.maximum and rubric.round_score(mark) == mark
    except ValueError:
        is_valid = False
    if not is_valid:
        raise FieldError(
            "mark", t"A mark is on the scale {rubric.scale}, in steps of {rubric.step:g}."
        )
    return mark + 0.0  # turns -0.0 into 0.0
