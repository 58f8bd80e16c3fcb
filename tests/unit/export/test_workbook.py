import openpyxl

from tests.helpers import SCRIPT_TAG, read_csv


def test_ids_and_transcripts_are_stored_as_text(fake_scored_run):
    header, *rows = openpyxl.load_workbook(fake_scored_run / "scores.xlsx")["Scores 成绩"].rows
    cells = {title.value: [row[index] for row in rows] for index, title in enumerate(header)}
    assert [cell.value for cell in cells["candidate"][::2]] == ["007", SCRIPT_TAG, "=1+1"]
    assert cells["transcript"][-1].value.startswith("<r>Um, the")
    assert {cell.data_type for cell in cells["candidate"] + cells["transcript"][-2:]} == {"s"}
    expected_scores = read_csv(fake_scored_run / "scores.csv")["score"].astype(float)
    assert [cell.value for cell in cells["score"]] == list(expected_scores)
