"""The results page: what holds the results up, finalising, downloads and importing marks."""

from flask import abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.errors import InputError
from interp_scorer.office.pages import create_exam_blueprint, is_blind, render_page
from interp_scorer.office.tasks import is_export_current
from interp_scorer.office.uploads import MAX_UPLOAD_MEGABYTES, archive_upload
from interp_scorer.office.views.jobs import send_result_file, start_job
from interp_scorer.office.views.review import get_review_url
from interp_scorer.webapp.session import set_preference_cookie

blueprint = create_exam_blueprint("results")

DOWNLOADABLE_FILES = ("scores.xlsx", "report.html", "queue.csv")
MAX_LISTED_CANDIDATES = 10


@blueprint.get("/results")
def show_results(problems: tuple[str, ...] = ()) -> str:
    return render_page(
        "results.html",
        problems,
        is_blind=is_blind(),
        run_directory=g.exam.get_run_directory(),
        max_upload_megabytes=MAX_UPLOAD_MEGABYTES,
    )


@blueprint.get("/results/summary")
def show_summary() -> str:
    """The page loads this afterwards, as the first call reads the whole run. It shows no mark."""
    try:
        service = g.office.reviews.open_review(g.exam).service
        with service.open_listing() as (listing, _):
            snapshot = listing.snapshot
            statuses = snapshot.candidates["status"]
            provisional = snapshot.candidates[statuses == "provisional"].head(MAX_LISTED_CANDIDATES)
            keys = [] if is_blind() else provisional[["candidate", "form"]].to_numpy().tolist()
            return render_page(
                "results_summary.html",
                status_counts=statuses.value_counts().to_dict(),
                queue_count=listing.count_rows("queue"),
                blockers=[(*key, snapshot.totals[tuple(key)].describe_blockers()) for key in keys],
                candidate_names=snapshot.totals.names,
                has_pass_rule=bool(snapshot.pass_rule),
                export_error=service.exporter.error_message,
                review_url=get_review_url(),
            )
    except InputError as error:
        return render_page("problems.html", error.problems)


@blueprint.post("/results/download")
def download_file() -> ResponseReturnValue:
    """Send a result file if it has every mark. Otherwise export it first."""
    name, run_directory = request.form.get("name", ""), g.exam.get_run_directory()
    if is_blind() or name not in DOWNLOADABLE_FILES:
        abort(404)
    if is_export_current(run_directory, name):
        return send_result_file(run_directory / name)
    return start_job("export", show_results, name=name)


@blueprint.post("/results/feedback")
def write_feedback() -> ResponseReturnValue:
    return start_job("feedback", show_results, together="together" in request.form)


@blueprint.post("/results/finalise")
def finalize_run() -> ResponseReturnValue:
    return start_job("finalise", show_results, undo="undo" in request.form)


@blueprint.post("/results/marks")
def import_marks() -> ResponseReturnValue:
    try:
        if not (examiner := request.form.get("examiner", "").strip()):
            raise InputError(t"Fill in `examiner`")
        path = archive_upload(g.exam.directory)
    except InputError as error:
        return show_results(error.problems), 400
    is_independent = "independent" in request.form
    return start_job(
        "settle", show_results, marks=path, examiner=examiner, independent=is_independent
    )


@blueprint.post("/results/end-blind-marking")
def end_blind_marking() -> ResponseReturnValue:
    response = redirect(
        url_for("validation.show_validation" if "validation" in request.form else ".show_results"),
        303,
    )
    set_preference_cookie(response, "blind", "0")
    return response
