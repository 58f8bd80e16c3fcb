import io
import re
import shutil

import pytest
import soundfile

from tests.helpers import DATA_DIRECTORY
from tests.unit.export.aligned_run import add_alignment


@pytest.mark.parametrize(("query", "expected_seconds"), [("", 12), ("?around", 32)])
def test_audio_is_the_time_span_of_the_response(client, versions, query, expected_seconds):
    wav_file = io.BytesIO(client.get(f"/audio/{versions[1]}{query}").data)
    assert soundfile.info(wav_file).duration == pytest.approx(expected_seconds, abs=0.01)


def test_audio_is_served_only_for_a_version_with_a_recording(client, versions):
    for name in ("001_Q1.mp3", "..%2f001_Q1.mp3", versions[2]):
        assert client.get(f"/audio/{name}").status_code == 404


def test_moved_audio_must_match_its_checksum(start_app, versions, fake_scored_run, tmp_path):
    shutil.copyfile(fake_scored_run.parent / "long.wma", tmp_path / "long.wma")
    shutil.copyfile(DATA_DIRECTORY / "mandarin.mp3", tmp_path / "002_Q2.mp3")
    client = start_app(input_directory=tmp_path)
    assert client.get(f"/audio/{versions[1]}").status_code == 200
    assert "changed since it was scored" in client.get(f"/audio/{versions[0]}").text


@pytest.mark.parametrize(("language", "expected_text"), [("en", "<html"), ("zh", "考")])
def test_every_page_renders_and_escapes_user_text(client, versions, language, expected_text):
    client.post("/settings", data={"language": language})
    paths = [f"/{page}/{version}" for page in ("response", "feedback") for version in versions]
    for path in ("/?view=all", "/?view=all&search=<script>", "/report", *paths):
        response = client.get(path)
        assert response.status_code == 200
        assert "<script>" not in response.text
        assert expected_text in response.text


@pytest.mark.parametrize("blind", [False, True])
def test_response_page_shows_meaning_units_unless_blind(run_directory, start_app, blind):
    add_alignment(run_directory)
    page = start_app(blind=blind).get_response_page(0)
    for text in ("In &lt;b&gt;spring", "Reversed", "farmers protested"):
        assert (text in page) != blind


def test_list_is_searched_filtered_and_sorted(client):
    assert client.list_rows()[0] == 3
    assert client.list_rows("view=all&search=WEATHER") == [0, 2]
    assert client.list_rows("view=all&search==1%2B1&item=Q2") == [5]
    assert client.list_rows("view=all&flag=no_speech") == [3]
    assert client.list_rows("view=all&sort=-score&item=Q1&page=9")[::2] == [1, 3]


@pytest.mark.parametrize(
    ("row_index", "query", "expected_links"),
    [
        (0, "view=all", {"j": 1}),
        (2, "view=all", {"k": 1, "j": 3}),
        (5, "view=all", {"k": 4}),
        (1, "view=queue", {"j": 3}),  # a response that is not in the list links to its start
    ],
)
def test_response_page_links_to_adjacent_rows(client, versions, row_index, query, expected_links):
    page = client.get_response_page(row_index, query)
    links = re.findall(r'data-key="([jk])" href="/response/(\w+)', page)
    assert {key: versions.index(version) for key, version in links} == expected_links


def test_enforced_blind_marking_hides_machine_scores(start_app, client, versions):
    score_pattern = re.compile(r'class="level|misheard|tag wrong|>\d\.\d\d</td|Confirm|may be')
    blind_client = start_app(blind=True)
    blind_client.post("/settings", data={"blind": "0"})
    for path in ("/?view=all", f"/response/{versions[0]}"):
        assert score_pattern.search(client.get(path).text.partition("</head>")[2])
        assert not score_pattern.search(blind_client.get(path).text.partition("</head>")[2])
    assert blind_client.list_rows("view=all&level=A&sort=score") == list(range(6))
    for path in ("/report", f"/feedback/{versions[0]}"):
        assert blind_client.get(path).status_code == 404
