import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.errors import InputError
from interp_scorer.io.tables import TableRow
from interp_scorer.io.time_spans import read_time_span


@given(st.integers(0, 5000), st.integers(1, 600))
def test_clock_times_are_converted_to_seconds(start, duration):
    cells = {
        "start": f"{start // 60}:{start % 60:02}",
        "end": str(datetime.timedelta(seconds=start + duration)),
    }
    assert read_time_span(TableRow("", cells)) == (start, start + duration)


@pytest.mark.parametrize("text", ["90", "90s", "1分30秒", "1 min 30 s", "1'30\"", "1:30,0"])
def test_time_notations_are_equivalent(text):
    assert read_time_span(TableRow("", {"start": text})) == (90, None)


def test_minutes_that_excel_saved_as_hours_are_rejected():
    with pytest.raises(InputError, match="type 0:01:30"):
        read_time_span(TableRow("", {"start": "01:00:00", "end": "01:30:00"}))


def test_seconds_that_excel_saved_as_minutes_are_rejected_for_a_sentence():
    row = TableRow("", {"start": "00:10:00", "end": "00:18:00"})
    with pytest.raises(InputError, match="such as 18 "):
        read_time_span(row, ["It opens at nine."])
    assert read_time_span(row, ["It opens at nine. " * 20]) == (600, 1080)
    assert read_time_span(row.replace_cells(end="00:11:00"), ["It opens."]) == (600, 660)
