"""The page that evaluates the scores against examiners' marks, and calibrates a model on them."""

from flask import abort, g, redirect, request
from flask.typing import ResponseReturnValue

from interp_scorer.errors import InputError
from interp_scorer.evaluation.verdict import MIN_RESPONSE_COUNT
from interp_scorer.office.pages import create_exam_blueprint, is_blind, render_page
from interp_scorer.office.tasks import CALIBRATION_METHOD, MIN_CALIBRATION_MARKS
from interp_scorer.office.uploads import MAX_UPLOAD_MEGABYTES, archive_upload
from interp_scorer.office.views.jobs import start_job
from interp_scorer.office.views.review import get_review_url
from interp_scorer.office.views.scoring import list_calibrations
from interp_scorer.training.methods import MIN_MARK_COUNTS
from interp_scorer.webapp.session import set_preference_cookie

blueprint = create_exam_blueprint("validation")

EVALUATION_FILE = "evaluation.html"


@blueprint.get("/validation")
def show_validation(problems: tuple[str, ...] = ()) -> str:
    return render_page(
        "validation.html",
        problems,
        is_blind=is_blind(),
        has_evaluation=(g.exam.get_run_directory() / EVALUATION_FILE).is_file(),
        calibrations=list_calibrations(g.exam),
        min_evaluation_marks=MIN_RESPONSE_COUNT,
        min_calibration_marks=MIN_CALIBRATION_MARKS,
        min_fusion_marks=MIN_MARK_COUNTS[CALIBRATION_METHOD],
        max_upload_megabytes=MAX_UPLOAD_MEGABYTES,
    )


@blueprint.get("/validation/mark-count")
def show_mark_count() -> str:
    try:
        with g.office.reviews.open_review(g.exam).service.open_listing() as (listing, _):
            scores = listing.snapshot.scores  # calibration needs a machine score for each mark
            mark_count = int(((scores["examiner"] != "") & scores["raw_score"].notna()).sum())
    except InputError as error:
        return render_page("problems.html", error.problems)
    missing_count = max(MIN_CALIBRATION_MARKS - mark_count, 0)
    return render_page("mark_count.html", mark_count=mark_count, missing_count=missing_count)


@blueprint.post("/validation/sample")
def start_blind_sample() -> ResponseReturnValue:
    response = redirect(get_review_url("?view=random"), 303)
    set_preference_cookie(response, "blind", "1")
    return response


@blueprint.post("/validation/evaluate")
def evaluate_run() -> ResponseReturnValue:
    try:
        marks = archive_upload(g.exam.directory) if "upload" in request.form else None
    except InputError as error:
        return show_validation(error.problems), 400
    return start_job("evaluate", show_validation, marks=marks)


@blueprint.get("/validation/report")
def show_evaluation() -> ResponseReturnValue:
    path = g.exam.get_run_directory() / EVALUATION_FILE
    if is_blind() or not path.is_file():
        abort(404)
    return path.read_bytes()


@blueprint.post("/validation/calibrate")
def calibrate_model() -> ResponseReturnValue:
    return start_job("train", show_validation)
