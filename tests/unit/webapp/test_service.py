from concurrent.futures import ThreadPoolExecutor

import interp_scorer
from interp_scorer.errors import ModelError
from tests.fakes import load_fake_scorer
from tests.helpers import read_csv


def test_concurrent_independent_marks_are_both_kept(start_app, run_directory, services):
    clients = [start_app(examiner="Wu"), start_app(examiner="Li")]
    with ThreadPoolExecutor(2) as pool:
        responses = pool.map(
            lambda c, mark: c.post_form(0, mark=mark, reason="x"), clients, [1, 1.5]
        )
    assert [response.status_code for response in responses] == [303, 303]
    services.close()
    assert set(read_csv(run_directory / "reviews.csv")["role"]) == {"independent"}
    assert read_csv(run_directory / "scores.csv")["score"][0] == "1.25"


def test_stale_page_conflicts_with_own_mark_or_unread_transcript(start_app):
    client, colleague = start_app(), start_app(examiner="Li")
    client.post_form(0, mark=1)
    assert client.post_form(0, mark=2, reason="another tab").status_code == 409
    colleague.post_form(1, "transcript", transcript="Apples.")
    assert client.post_form(1, mark=2).status_code == 409


def test_correction_is_queued_until_it_is_marked(client):
    client.post_form(1, mark=2)
    client.post_form(1, "transcript", change_count=1, transcript="")
    assert 1 in client.list_rows("flag=transcript_corrected")
    assert "For the corrected transcript it gives 0" in client.get_response_page(1)
    client.post_form(1, change_count=2, mark=0, reason="A neighbour's")
    assert 1 not in client.list_rows()


def test_instructions_in_a_corrected_transcript_are_not_scored(client, run_directory):
    raw_scores, scored_words = [], []
    for index, prefix in enumerate(["", "Question one. Please translate the following sentence. "]):
        transcript = prefix + "The weather is dry."
        response = client.post_form(2, "transcript", change_count=index, transcript=transcript)
        assert response.status_code == 303
        tables = interp_scorer.tables(run_directory)
        raw_scores.append(tables.measures["raw_score"][2])
        scored_words.append(list(tables.words.query("response == 3 and fate == 'kept'")["word"]))
    assert raw_scores[0] == raw_scores[1]
    assert scored_words[0] == scored_words[1] == ["the", "weather", "is", "dry"]


def test_scorer_is_loaded_once_on_the_first_correction(start_app):
    configs = []

    def load_scorer(config, needs_recognizer):
        configs.append(config)
        return load_fake_scorer(config)

    client = start_app(scorer_loader=load_scorer)
    client.post_form(3, mark=0)
    assert not configs
    for row_index in (0, 1):
        assert client.post_form(row_index, "transcript", transcript="Apples.").status_code == 303
    assert len(configs) == 1


def test_model_error_redisplays_the_correction_without_saving_it(start_app):
    def fail_to_load(config, needs_recognizer):
        raise ModelError("Could not load <model>. Try `download_models()`")

    client = start_app(scorer_loader=fail_to_load)
    response = client.post_form(0, "transcript", transcript="Apples.")
    assert response.status_code == 400
    assert "&lt;model&gt;. Try <code>download_models()</code>" in response.text
    assert "Apples.</textarea>" in response.text
    assert not client.list_rows("flag=transcript_corrected")
