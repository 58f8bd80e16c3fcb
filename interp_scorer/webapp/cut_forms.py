"""The routes that show and move a cut in a recording of a whole exam."""

import io
import math

from flask import Blueprint, abort, current_app, g, redirect, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug import Response

from interp_scorer.data.cuts import MAX_OVERLAP_SECONDS
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS
from interp_scorer.errors import InputError, InterpScoreError, RecordingError
from interp_scorer.io.audio import read_audio
from interp_scorer.io.audio_overview import PEAKS_PER_SECOND
from interp_scorer.io.time_spans import format_seconds, parse_seconds
from interp_scorer.messages import Message, get_error_message, translate_message
from interp_scorer.review.details import get_scored_file, read_scored_overview
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.cut_log import CutLog
from interp_scorer.storage.records import ResponseRecord
from interp_scorer.webapp.cut_moves import MoveRequest, is_in_same_audio, move_cut
from interp_scorer.webapp.listing import ResponseListing
from interp_scorer.webapp.playback import encode_for_playback, encode_peaks
from interp_scorer.webapp.service import ConcurrentModificationError
from interp_scorer.webapp.views import build_url, get_row_index_or_404, render_page

blueprint = Blueprint("cuts", __name__)

MIN_SPAN_SECONDS = 0.2
ROUNDING_SECONDS = 0.0051  # the form shows hundredths
CONFLICT_MESSAGE = Message(
    t"Not saved: someone changed this response after you opened it, or it is being scored again. "
    t"Check the cut, and save again if yours should stand."
)


@blueprint.get("/response/<version>/cut")
def show_editor(version: str, error_message: str = "") -> str:
    """`error_message` says why a submitted form was not saved. The page shows no marks."""
    with g.service.open_listing() as (listing, reader):
        g.user.record_page_view([])
        snapshot, record = listing.snapshot, _get_final_score_or_404(listing, version).record
        rows = snapshot.rows_by_candidate[record.key.candidate]
        records = [snapshot.final_scores[row].record for row in rows]
        moves = CutLog(reader.database).get_moves(record.key.candidate)
        return render_page(
            "cut_editor.html",
            listing,
            reader,
            version=version,
            record=record,
            item=snapshot.get_item(record),
            file_records=[other for other in records if is_in_same_audio(other, record)],
            moves=[move for move in moves if move.key == record.key],
            change_count=len(reader.review_log.get_changes(record.key)),
            limits={
                "peaksPerSecond": PEAKS_PER_SECOND,
                "maxOverlapSeconds": MAX_OVERLAP_SECONDS,
                "maxSeconds": MAX_RESPONSE_SECONDS,
            },
            format_seconds=format_seconds,
            error_message=error_message and current_app.config["FORMAT_ERROR"](error_message),
            form=request.form,
        )


@blueprint.post("/response/<version>/cut")
def save_cut(version: str) -> ResponseReturnValue:
    with g.service.open_listing() as (listing, _):
        current_version = _find_current_version(listing, version)
        snapshot, final_score = listing.snapshot, _get_final_score_or_404(listing, current_version)
    try:
        if current_version != version:
            raise ConcurrentModificationError
        if not g.user.examiner:
            raise InputError(t"Give your name.")
        span = _parse_span(snapshot, final_score.record)
        change_count = request.form.get("seen", -1, type=int)
        move_request = MoveRequest(final_score, span, g.user.examiner, change_count)
        record = move_cut(g.service, snapshot, move_request)
    except ConcurrentModificationError:
        with g.service.open_listing() as (listing, _):
            current_version = _find_current_version(listing, version)
        return show_editor(current_version, CONFLICT_MESSAGE), 409
    except RecordingError as error:
        return show_editor(version, _describe_error(snapshot, final_score.record, error)), 400
    except InterpScoreError as error:
        return show_editor(version, get_error_message(error)), 400
    return redirect(build_url("views.show_response", version=record.version), 303)


@blueprint.get("/response/<version>/cut/peaks")
def send_peaks(version: str) -> Response:
    """Send a byte for each peak of the whole file."""
    snapshot, record = _get_record_or_404(version)
    try:
        overview = read_scored_overview(snapshot, record)
    except RecordingError as error:
        return _create_error_response(_describe_error(snapshot, record, error))
    response = Response(encode_peaks(overview.peaks), mimetype="application/octet-stream")
    response.headers["X-Duration-Seconds"] = str(overview.duration_seconds)
    return response


@blueprint.get("/response/<version>/cut/audio")
def send_span(version: str) -> Response:
    """Send any part of the file, from the `start` to the `end` parameter in seconds."""
    snapshot, record = _get_record_or_404(version)
    start, end = (request.args.get(name, math.nan, type=float) for name in ("start", "end"))
    if not 0 <= start < end < math.inf:
        abort(400)
    try:
        audio = read_audio(get_scored_file(snapshot, record), start, end, record.channel)
    except RecordingError as error:
        return _create_error_response(_describe_error(snapshot, record, error))
    return send_file(io.BytesIO(encode_for_playback(audio)), "audio/wav")


def _get_final_score_or_404(listing: ResponseListing, version: str) -> FinalScore:
    final_score = listing.snapshot.final_scores[get_row_index_or_404(listing, version)]
    record = final_score.record
    if not (record.key.candidate and record.checksum and (record.start or record.end)):
        abort(404)
    return final_score


def _get_record_or_404(version: str) -> tuple[RunSnapshot, ResponseRecord]:
    with g.service.open_listing() as (listing, _):
        return listing.snapshot, _get_final_score_or_404(listing, version).record


def _find_current_version(listing: ResponseListing, version: str) -> str:
    """Return the version of the submitted form's response, which another move may have changed."""
    if version in listing.row_indices:
        return version
    for row in listing.snapshot.rows_by_candidate.get(request.form.get("candidate", ""), ()):
        record = listing.snapshot.final_scores[row].record
        if (record.key.item, record.file) == (request.form.get("item"), request.form.get("file")):
            return record.version
    return version


def _parse_span(snapshot: RunSnapshot, record: ResponseRecord) -> tuple[float, float]:
    start, end = _parse_time("start", record.start), _parse_time("end", record.end)
    if (start, end) == (record.start, record.end):
        return start, end
    duration = read_scored_overview(snapshot, record).duration_seconds
    if start >= duration or (end != record.end and end > duration + ROUNDING_SECONDS):
        raise InputError(t"The recording ends at {format_seconds(duration)}.")
    if not MIN_SPAN_SECONDS <= round(end - start, 3) <= MAX_RESPONSE_SECONDS:
        raise InputError(
            t"The end must be from {MIN_SPAN_SECONDS} seconds to {MAX_RESPONSE_SECONDS // 60} "
            t"minutes after the start."
        )
    return start, end


def _parse_time(name: str, current_seconds: float | None) -> float:
    """Return `current_seconds` if the field has it, rounded, so that the cut stays as it is."""
    text = request.form.get(name, "").strip().replace("。", ".")
    if (seconds := parse_seconds(text)) is None:
        raise InputError(t"'{text[:20]}' is not a time. Type it as 1:30.5, or in seconds.")
    if current_seconds is not None and abs(seconds - current_seconds) <= ROUNDING_SECONDS:
        return current_seconds
    return round(seconds, 3)


def _describe_error(snapshot: RunSnapshot, record: ResponseRecord, error: RecordingError) -> str:
    return Message(t"{snapshot.get_audio_path(record)}: {error}")


def _create_error_response(message: str) -> Response:
    return Response(translate_message(message, g.user.language), 404, mimetype="text/plain")
