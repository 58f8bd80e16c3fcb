import io
import re

import pytest

from interp_scorer.office.labels import format_message
from interp_scorer.office.uploads import MAX_UPLOAD_MEGABYTES
from tests.helpers import SAMPLE_AUDIO

PAGES = """
    recordings items roster matching matching/preview rules scoring results results/summary
    validation validation/mark-count
""".split()


def test_every_route_needs_the_token_and_the_origin(client, new_exam):
    anonymous_client = client.application.test_client()
    for rule in client.application.url_map.iter_rules():
        path = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule).replace("<exam_id>", new_exam.id)
        path, method = re.sub("<.*?>", "x", path), max(rule.methods)
        for response in (
            anonymous_client.open(path, method=method),
            client.open(path, method=method, headers={"Origin": "http://localhost:9"}),
        ):
            assert response.status_code == 403, path
            assert "script-src 'self'" in response.headers["Content-Security-Policy"]
    assert client.get("/", headers={"Host": "exam.invalid"}).status_code == 400
    assert not client.office.quit_requested.is_set()


@pytest.mark.parametrize("exam_fixture", ["new_exam", "scored_exam"])
def test_pages_are_in_chinese(client, exam_fixture, request, tmp_path):
    request.getfixturevalue(exam_fixture)
    for path in PAGES:
        assert client.get(path).status_code == 200, path
        assert not re.search(r"[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}|`", client.read_text(path)), path


def test_language_switch_returns_only_to_a_local_page(client, new_exam):
    for url, expected in [(f"{client.exam_url}/rules", f"{client.exam_url}/rules"), ("//x", "/")]:
        response = client.post("/language", data={"language": "en", "return_url": url})
        assert response.location == expected
    assert "Who passes" in client.read_text("rules")


def test_each_url_changes_only_its_own_exam(client, new_exam):
    first_url, second_exam = client.exam_url, client.select_exam("/exams", name="补考")
    client.post(f"{first_url}/recordings", data={"path": str(SAMPLE_AUDIO)})
    assert new_exam.get_recordings_path() == SAMPLE_AUDIO
    assert second_exam.get_recordings_path() is None


def test_exam_name_cannot_leave_the_workspace_or_replace_an_exam(client, new_exam):
    assert client.select_exam("/exams", name="../a:b").directory.parent == new_exam.directory.parent
    assert "已存在" in client.post("/exams", data={"name": new_exam.name}).text


def test_oversized_upload_is_refused_with_the_limit(client, new_exam):
    response = client.post(
        "items/import",
        input_stream=io.BytesIO(),
        content_type="multipart/form-data; boundary=x",
        environ_overrides={"CONTENT_LENGTH": str(MAX_UPLOAD_MEGABYTES * 2**20 + 1)},
    )
    assert response.status_code == 413
    assert f"{MAX_UPLOAD_MEGABYTES} MB" in response.text


def test_directory_without_recordings_needs_confirmation(client, new_exam, tmp_path):
    assert "没有找到录音" in client.post("recordings", data={"path": str(tmp_path)}).text
    assert "找不到" in client.post("recordings", data={"path": "audio"}).text
    assert new_exam.get_recordings_path() is None
    client.post("recordings", data={"path": f"\u202a“{tmp_path}” ", "confirm": "1"})
    assert new_exam.get_recordings_path() == tmp_path


def test_code_spans_become_labels():
    message = 'Add `same_exam=True`, or run `finalise("a", undo=True)`. Run the same command again'
    assert format_message(message, "en") == (
        "Add “It is the same exam: continue”, or run “Undo finalising”. Try again"
    )


def test_preview_shows_a_proposal_and_an_invalid_pattern_is_not_saved(client):
    exam = client.select_exam("/exams", name="示例", sample="1")
    assert "001_Q1.mp3" in client.read_text("matching/preview")
    assert 'value="{item}"' in client.post("matching", data={"pattern": "{item}"}).text
    assert exam.get_options().get("pattern") is None
    client.post("matching", data={"pattern": "x-{candidate}-{item}", "channel": "2"})
    assert "使用此格式" in client.read_text("matching/preview")
    assert exam.get_options()["channel"] == 2


@pytest.mark.parametrize("text", ["{考号}_{题号}", "｛考号｝_｛题号｝", "{candidate}_{item}"])
def test_pattern_is_typed_and_shown_in_chinese_and_stored_in_english(client, text):
    exam = client.select_exam("/exams", name="示例", sample="1")
    client.post("matching", data={"pattern": text})
    assert exam.get_options()["pattern"] == "{candidate}_{item}"
    page = client.get("matching").text
    assert 'value="{考号}_{题号}"' in page
    assert "{candidate}" not in page


@pytest.mark.parametrize(("stray_name", "is_offered"), [("试音", False), ("李四补录", True)])
def test_pattern_is_offered_only_if_an_unmatched_file_may_be_an_answer(
    client, new_exam, tmp_path, stray_name, is_offered
):
    (directory := tmp_path / "lab").mkdir()
    for name in ("001_张三", "003_王五", stray_name):
        (directory / f"{name}.mp3").write_bytes(b"audio")
    new_exam.update_options(recordings=directory)
    client.save_rows(
        "items", [{"item": item, "source": "好", "reference": "Good"} for item in "AB"]
    )
    client.save_rows(
        "roster",
        [
            {"candidate": "001", "name": "张三"},
            {"candidate": "002", "name": "李四"},
            {"candidate": "003", "name": "王五"},
        ],
    )
    page = client.get("matching/preview").text
    assert "使用此格式" in page
    assert ('class="primary"' in page) == is_offered
