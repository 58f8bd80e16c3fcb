from dataclasses import replace

from interp_scorer.export.key_point_statistics import KeyPointCounter
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import open_reader


def test_counts_after_a_changed_row_equal_new_counts(fake_scored_run):
    def count_verdicts(counter):
        points = counter.rank_key_points(reader)
        return {(point.item.id, point.wordings): point.verdict_counts for point in points}

    with open_reader(fake_scored_run) as reader:
        snapshot = RunSnapshot(reader)
        counter = KeyPointCounter(snapshot)
        old_counts = count_verdicts(counter)
        first, *others = (snapshot.final_scores[row] for row in snapshot.select_rows(item="Q2"))
        for final_score in others:
            final_score.record = replace(final_score.record, fingerprint=first.record.fingerprint)
        assert old_counts != count_verdicts(counter) == count_verdicts(KeyPointCounter(snapshot))
