"""The blind marks of a run's random sample, as the input of `evaluate`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from interp_scorer.data.ratings import normalize_examiner
from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError
from interp_scorer.evaluation.study import Evaluation
from interp_scorer.evaluation.validity import Notice
from interp_scorer.evaluation.verdict import MIN_RESPONSE_COUNT, decide_verdict
from interp_scorer.io.marked_table import MarkedResponse, MarkedTable
from interp_scorer.io.tables import TableRow
from interp_scorer.messages import Message
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.random_sample import RandomSample, select_random_sample
from interp_scorer.storage.cut_log import CutMove


def load_random_sample(
    final_scores: Sequence[FinalScore], moves: Sequence[CutMove]
) -> RandomSample:
    """Raises `InputError` if the sample has no blind mark."""
    sample = select_random_sample(final_scores, moves, MIN_RESPONSE_COUNT)
    if not sample.responses:
        raise InputError(
            t"The random sample has no blind marks yet. Open Random sample in the review app, and "
            t"mark at least {MIN_RESPONSE_COUNT} responses from the top. A mark is not blind if "
            t"its examiner had seen another mark for that response. Or give a table with `marks`"
        )
    return sample


def build_marked_table(sample: RandomSample, run_rubric: Rubric, rubric: Rubric) -> MarkedTable:
    """Return the marks on the scale of `rubric`. Examiners with more marks are listed first."""
    mark_counts = Counter(
        normalize_examiner(rating.examiner)
        for response in sample.responses
        for rating in response.ratings
    )
    ranks = {name: rank for rank, (name, _) in enumerate(mark_counts.most_common())}
    marked_responses = []
    for response in sample.responses:
        final_score, record = response.final_score, response.final_score.record
        ratings = sorted(
            response.ratings, key=lambda rating: ranks[normalize_examiner(rating.examiner)]
        )
        run_marks = [final_score.convert_mark(rating, run_rubric) for rating in ratings]
        marks = run_rubric.convert_scores(run_marks, rubric).tolist()
        cells = record.key._asdict() | {"file": record.file, "blind": "yes", "sample": "random"}
        row = TableRow(record.file, cells)
        marked_responses.append(MarkedResponse(row, fmean(marks), tuple(marks), {}))
    return MarkedTable(marked_responses, [])


def add_sample_notices(evaluation: Evaluation, sample: RandomSample) -> Evaluation:
    """Return `evaluation` with notices about the gaps in `sample`, and the resulting verdict."""
    notices = [*_describe_gaps(sample), *evaluation.notices]
    notices.sort(key=lambda notice: not notice.invalidates)
    verdict, reason = decide_verdict(len(evaluation.pairs), evaluation.checks, notices)
    return replace(evaluation, notices=notices, verdict=verdict, reason=reason)


def _describe_gaps(sample: RandomSample) -> Iterator[Notice]:
    if sample.skipped_count:
        text = Message(
            t"Of the first {sample.drawn_count:,} responses in the random sample, "
            t"{sample.skipped_count:,} have no blind mark. An examiner who has not seen their "
            t"marks should mark them."
        )
        kind = "sample_gaps" if sample.is_valid else "not_random"
        yield Notice(kind, text, invalidates=not sample.is_valid)
    if sample.excluded_count:
        text = Message(
            t"{sample.excluded_count:,} marked response(s) are left out, because too many above "
            t"them in the random sample have no blind mark."
        )
        yield Notice("sample_gaps", text)
