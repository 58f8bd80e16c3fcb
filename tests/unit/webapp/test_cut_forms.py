"""Moving a cut in the review app."""

import pandas as pd
import pytest

import interp_scorer
from interp_scorer.data.cuts import CutDoubt
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.review.random_sample import compute_random_order
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.cut_log import CutLog
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.store import open_store
from interp_scorer.webapp.cut_moves import MoveRequest, move_cut
from interp_scorer.webapp.service import ReviewService
from tests.fake_answer_finder import FakeAnswerFinder
from tests.fakes import load_fake_scorer
from tests.whole_exam import create_whole_exam, list_spans


@pytest.fixture(scope="module")
def original_exam(tmp_path_factory):
    exam = create_whole_exam(tmp_path_factory.mktemp("exam"))
    exam.score_whole(FakeAnswerFinder({"Q2": CutDoubt.ITEM}), review_share=0.5)
    return exam


@pytest.fixture
def exam(original_exam, tmp_path):
    return original_exam.copy_to(tmp_path / "exam")


@pytest.fixture
def run_directory(exam):
    return exam.out


def get_version(exam, row_index):
    with open_reader(exam.out) as reader:
        return reader.get_records()[row_index].version


def post_cut(client, exam, row_index, start, end, change_count=0, version=None):
    data = {"start": start, "end": end, "seen": change_count}
    data |= {"candidate": "001", "item": f"Q{row_index + 1}", "file": "001.wav"}
    return client.post(f"/response/{version or get_version(exam, row_index)}/cut", data=data)


def load_scores(exam):
    with open_reader(exam.out) as reader:
        return RunSnapshot(reader).scores


def test_move_is_rescored_logged_and_kept_by_later_runs(client, exam, services):
    response = post_cut(client, exam, 1, "0:26", "２７。５")
    assert client.get(response.location).status_code == 200
    services.close()
    scores = load_scores(exam)
    assert (scores["score"][1], scores["flags"][1]) == (0, "no_speech")
    assert pd.read_csv(exam.out / "scores.csv")["score"][1] == 0
    with open_reader(exam.out) as reader:
        [move] = CutLog(reader.database).get_moves()
    assert (move.examiner, move.earlier_span, move.span) == ("Wu", (14, 28), (26, 27.5))

    exam.score()
    assert exam.task_count == 0
    exam.write_item_sheet(["Q1", "Q2", "Q3"])
    exam.score_whole(FakeAnswerFinder(delay_seconds=0.5))
    assert list_spans(exam)["001", "Q2"] == (26, 27.5)
    exam.write_item_sheet(["Q1", "Q2", "Q3"], spans={"Q2": (26.5, 28)})
    exam.score_whole(FakeAnswerFinder())
    assert list_spans(exam)["001", "Q2"] == (26.5, 28)


def test_move_follows_renamed_candidate(client, exam, services):
    post_cut(client, exam, 1, "26", "27")
    services.close()
    (exam.audio / "001.wav").rename(exam.audio / "007.wav")
    exam.score(same_exam=True)
    assert list_spans(exam)["007", "Q2"] == (26, 27)
    with open_reader(exam.out) as reader:
        assert len(CutLog(reader.database).get_moves("007")) == 1


def test_confirming_clears_doubt_without_model_or_reload(exam, services):
    service = services.enter_context(ReviewService(exam.out, scorer_loader=pytest.fail))
    with service.open_listing() as (listing, _):
        snapshot = listing.snapshot
    move_cut(service, snapshot, MoveRequest(snapshot.final_scores[1], (14, 28), "Wu", 0))
    with service.open_listing() as (listing, _):
        assert listing.snapshot is snapshot
    assert "uncertain_cut" not in snapshot.scores["flags"][1]
    pd.testing.assert_frame_equal(snapshot.scores, load_scores(exam))


def test_overlap_flags_both_answers_until_it_is_removed(client, exam, services):
    post_cut(client, exam, 1, "0", "14")
    assert load_scores(exam)["note"].str.contains("overlaps").all()
    assert all(get_version(exam, row) in client.get("/").text for row in (0, 1))
    post_cut(client, exam, 0, "14", "28")
    assert not load_scores(exam)["flags"].str.contains("uncertain_cut").any()
    services.close()
    expected = load_scores(exam)
    pd.testing.assert_series_equal(exam.score().scores["flags"], expected["flags"])


def test_earlier_mark_is_outdated_and_stale_forms_are_refused(client, exam):
    old_version = get_version(exam, 1)
    assert client.post_form(1, mark="0.5", reason="unclear").status_code == 303
    assert post_cut(client, exam, 1, "14.5", "28").status_code == 409
    assert post_cut(client, exam, 1, "14.5", "28", change_count=1).status_code == 303
    assert "changed_since_review" in load_scores(exam)["flags"][1]
    assert post_cut(client, exam, 1, "15", "28", 1, old_version).status_code == 409
    assert list_spans(exam)["001", "Q2"] == (14.5, 28)


def test_invalid_span_or_finalized_run_saves_nothing(client, exam):
    for start, end in [("x", "5"), ("9", "5"), ("-1", "5"), ("nan", "5"), ("20", "29"), ("5", "")]:
        assert post_cut(client, exam, 1, start, end).status_code == 400
    with open_store(exam.out) as store:
        store.set_finalized_at("2027-01-04T00:00:00+00:00")
    assert post_cut(client, exam, 1, "14", "28").status_code == 400
    assert list_spans(exam)["001", "Q2"] == (14, 28)


def test_move_while_score_loads_models_is_not_lost(start_app, exam, services):
    client = start_app(input_directory=exam.audio)
    exam.edit_item_sheet("2,000", "200")
    spans = [("14.5", "28")]

    def load_scorer(*arguments):
        while spans:
            assert post_cut(client, exam, 1, *spans.pop()).status_code == 303
        return load_fake_scorer(*arguments)

    interp_scorer.score(exam.audio, out=exam.out, executor=LocalExecutor(1, None, load_scorer))
    assert list_spans(exam)["001", "Q2"] == (14.5, 28)


def test_editor_serves_whole_file_when_blind(start_app, exam):
    client = start_app(blind=True)
    url = f"/response/{get_version(exam, 1)}/cut"
    assert 'data-item="Q1" data-start="0" data-end="14.0"' in client.get(url).text
    assert len(client.get(f"{url}/peaks").data) == 28 * 25
    assert len(client.get(f"{url}/audio?start=1&end=2").data) == 44 + 2 * 16_000
    assert client.get(f"{url}/audio?start=nan&end=2").status_code == 400
    assert client.get(f"{url}/audio?start=40&end=50").status_code == 404


def test_move_keeps_the_random_order(client, exam):
    def compute_order():
        with open_reader(exam.out) as reader:
            snapshot = RunSnapshot(reader)
        versions = [final_score.record.version for final_score in snapshot.final_scores]
        # Both rows are compared with a spread of keys, so that any change of key is seen.
        others = [f"v{number:03x}" for number in range(4096)]
        moves = snapshot.initial_cut_moves
        return list(compute_random_order(snapshot.final_scores, [*versions, *others], moves))

    expected_order = compute_order()
    for start in ("26", "25"):
        assert post_cut(client, exam, 1, start, "27").status_code == 303
    assert compute_order() == expected_order


def test_outdated_mark_is_hidden_from_a_colleague_and_follows_a_renaming(start_app, exam, services):
    first, second = start_app(), start_app(examiner="Li")
    first.submit_mark(1, 0.25, reason="Wrong figure")
    post_cut(first, exam, 1, "14.5", "28", change_count=1)
    assert second.get("/report").location.startswith("/colleagues?")
    services.close()
    (exam.audio / "001.wav").rename(exam.audio / "007.wav")
    run = exam.score(same_exam=True, examiners=2)
    assert "changed_since_review" in run.scores["flags"][1]
    assert "gave 0.25" in run.scores["note"][1]
    assert not run.queue["note"].str.contains("gave 0.25").any()
