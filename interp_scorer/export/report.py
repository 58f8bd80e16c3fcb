"""`report.html`: a self-contained summary of a run."""

from collections import Counter, defaultdict

from markupsafe import Markup

from interp_scorer.catalogs import DEFAULT_LANGUAGE, LANGUAGES
from interp_scorer.data.flags import Flag
from interp_scorer.export.item_statistics import compute_item_statistics, find_item_faults
from interp_scorer.export.key_point_statistics import KeyPointCounter
from interp_scorer.export.pages import render_template
from interp_scorer.review.candidate_total import PROVISIONAL
from interp_scorer.review.queue import select_pending_rows
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import RunReader

MAX_LISTED_CANDIDATES = 500
MAX_LISTED_FAULTS = 100
MAX_LISTED_ITEMS = 1000
MAX_LISTED_KEY_POINTS = 20
MAX_LISTED_RESPONSES = 100
MAX_LISTED_RULES = 20


def render_report(
    snapshot: RunSnapshot,
    reader: RunReader,
    language: str = DEFAULT_LANGUAGE,
    key_point_counter: KeyPointCounter | None = None,
) -> str:
    """Return a page that holds the report in every language, and opens in `language`.

    A caller that renders `snapshot` repeatedly passes the same `key_point_counter` each time.
    """
    context = _build_context(snapshot, reader, key_point_counter or KeyPointCounter(snapshot))
    bodies = {
        code: Markup(render_template("report_body.html", code, **context)) for code in LANGUAGES
    }
    return render_template("report.html", language, snapshot=snapshot, bodies=bodies)


def _build_context(
    snapshot: RunSnapshot, reader: RunReader, key_point_counter: KeyPointCounter
) -> dict[str, object]:
    scores, candidates, final_scores = snapshot.scores, snapshot.candidates, snapshot.final_scores
    pending = select_pending_rows(final_scores, scores)
    flag_counts = Counter(flag for flags in scores["flags"][pending] for flag in flags.split(";"))
    keyed_scores = scores.assign(**snapshot.key_columns, flags=scores["flags"].astype("category"))
    statistics_table = compute_item_statistics(keyed_scores, snapshot.rubric)
    faults = find_item_faults(keyed_scores, statistics_table, snapshot.items, snapshot.rubric)
    provisional_totals = [total for total in snapshot.totals if total.status == PROVISIONAL]
    listed = scores.loc[pending[:MAX_LISTED_RESPONSES]]
    listed = listed.assign(final_score=[final_scores[index] for index in listed.index])
    statistics = statistics_table.to_dict("index")
    item_rows = [
        (item, statistics[key]) for key, item in snapshot.items.items() if key in statistics
    ]
    is_matched = keyed_scores["candidate"] != ""
    return {
        "snapshot": snapshot,
        "signature": reader.get_serialized_signature(),
        "response_count": sum(
            count
            for flags, count in keyed_scores["flags"][is_matched].value_counts().items()
            if Flag.NO_RESPONSE not in str(flags)
        ),
        "rated_count": (is_matched & ~scores["examiner"].isin([""])).sum(),
        "passed_count": (candidates["passed"] == "yes").sum(),
        "candidate_status_counts": candidates["status"].value_counts().to_dict(),
        "candidate_level_counts": candidates["level"].value_counts().to_dict(),
        "response_level_counts": scores["level"].value_counts().to_dict(),
        "rules": _group_forms_by_rule(snapshot)[:MAX_LISTED_RULES],
        "provisional_totals": provisional_totals[:MAX_LISTED_CANDIDATES],
        "faults": faults,
        "listed_faults": list(faults.items())[:MAX_LISTED_FAULTS],
        "item_rows": item_rows[:MAX_LISTED_ITEMS],
        "item_count": len(item_rows),
        "missed_key_points": key_point_counter.rank_key_points(reader)[:MAX_LISTED_KEY_POINTS],
        "flag_counts": flag_counts.most_common(),
        "pending_rows": listed.to_dict("records"),
        "pending_count": len(pending),
    }


def _group_forms_by_rule(snapshot: RunSnapshot) -> list[tuple[str, list[str]]]:
    """Return each wording of the pass rule, with the forms that it applies to."""
    forms_by_rule = defaultdict(list)
    for form in snapshot.candidates["form"].unique():
        if rule := snapshot.totals.describe_rule(form):
            forms_by_rule[rule].append(form)
    return list(forms_by_rule.items())
