"""`evaluation.json`, and the self-contained page `evaluation.html`."""

import json
from collections.abc import Mapping
from pathlib import Path

from interp_scorer.catalogs import DEFAULT_LANGUAGE, load_translations
from interp_scorer.evaluation.bootstrap import Estimate
from interp_scorer.evaluation.metrics import Metrics
from interp_scorer.evaluation.study import Evaluation
from interp_scorer.evaluation.verdict import MAX_GROUP_DIFFERENCE, MIN_AGREEMENT, MIN_RESPONSE_COUNT
from interp_scorer.export.pages import render_template
from interp_scorer.export.plots import plot_intervals, plot_level_distribution, plot_scores
from interp_scorer.io.atomic import stage_path
from interp_scorer.io.files import open_output_directory
from interp_scorer.io.serialization import serialize_rubric

JSON_FILE, HTML_FILE = "evaluation.json", "evaluation.html"
FORMAT_VERSION = 1
MAX_PLOTTED_ITEMS = 30


def write_evaluation(
    evaluation: Evaluation,
    signature: Mapping[str, object],
    directory: Path,
    language: str = DEFAULT_LANGUAGE,
) -> None:
    """Write both files, the page in `language` and the JSON in English.

    `signature` is the serialized signature of the run that was evaluated.
    """
    serialized = _serialize_evaluation(evaluation, signature)
    json_text = json.dumps(serialized, ensure_ascii=False, indent=1, allow_nan=False)
    html_text = _render_evaluation(evaluation, signature, language)
    # Both are written before either is renamed, so a full disk leaves the earlier pair.
    with (
        open_output_directory(directory),
        stage_path(directory / JSON_FILE) as json_path,
        stage_path(directory / HTML_FILE) as html_path,
    ):
        json_path.write_bytes(json_text.encode())
        html_path.write_bytes(html_text.encode())


def _serialize_evaluation(
    evaluation: Evaluation, signature: Mapping[str, object]
) -> dict[str, object]:
    return {
        "format_version": FORMAT_VERSION,
        "verdict": evaluation.verdict,
        "reason": evaluation.reason,
        "notices": [
            {"kind": notice.kind, "text": notice.text, "invalidates": notice.invalidates}
            for notice in evaluation.notices
        ],
        "checks": [
            {
                "name": check.name,
                "estimate": _serialize_estimate(check.estimate),
                "required": check.required,
                "met": check.met,
                "certain": check.certain,
            }
            for check in evaluation.checks
        ],
        "overall": _serialize_metrics(evaluation.overall),
        "first_examiner": _serialize_metrics(evaluation.first_examiner),
        "examiners": _serialize_metrics(evaluation.examiners) if evaluation.examiners else None,
        "confusion": evaluation.confusion,
        "indicators": _serialize_breakdown(evaluation.indicators),
        "items": _serialize_breakdown(evaluation.items),
        "groups": {
            column: _serialize_breakdown(groups) for column, groups in evaluation.groups.items()
        },
        "rubric": serialize_rubric(evaluation.rubric),
        "signature": signature,
    }


def _serialize_breakdown(metrics_by_label: Mapping[str, Metrics]) -> dict[str, object]:
    return {label: _serialize_metrics(metrics) for label, metrics in metrics_by_label.items()}


def _serialize_metrics(metrics: Metrics) -> dict[str, object]:
    estimates = {name: _serialize_estimate(value) for name, value in metrics.measures.items()}
    return {"responses": metrics.responses, **estimates}


def _serialize_estimate(estimate: Estimate) -> dict[str, float | None]:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _render_evaluation(
    evaluation: Evaluation, signature: Mapping[str, object], language: str
) -> str:
    gettext = load_translations(language).gettext
    pairs, rubric = evaluation.pairs, evaluation.rubric
    item_correlations = [
        (label, metrics["r"])
        for label, metrics in evaluation.items.items()
        if metrics["r"].value is not None
    ]
    item_correlations.sort(key=lambda pair: pair[1].value or 0)
    plotted_correlations = dict(item_correlations[:MAX_PLOTTED_ITEMS])
    # The threshold is for one examiner, and the items' figures are for the mark.
    item_range = None if evaluation.has_combined_marks else (MIN_AGREEMENT, 1)
    return render_template(
        "evaluation.html",
        language,
        evaluation=evaluation,
        signature=signature,
        min_group_size=MIN_RESPONSE_COUNT,
        score_plot=plot_scores(pairs["score"], pairs["mark"], rubric, language),
        level_plot=plot_level_distribution(evaluation.confusion, rubric, language),
        item_plot=plot_intervals(plotted_correlations, item_range, gettext("Correlation (r)")),
        is_item_plot_truncated=len(item_correlations) > MAX_PLOTTED_ITEMS,
        group_plots={
            column: plot_intervals(
                {label: metrics["dsm"] for label, metrics in groups.items()},
                (-MAX_GROUP_DIFFERENCE, MAX_GROUP_DIFFERENCE),
                gettext("Machine stricter  ←  DSM  →  machine kinder"),
            )
            for column, groups in evaluation.groups.items()
        },
    )
