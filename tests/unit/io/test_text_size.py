from interp_scorer.io.text_size import CHUNK_BYTES, measure_delimited_text


def test_quoted_line_breaks_and_empty_rows_are_not_filled_rows():
    rows = b'1,"a\r\nb"\r\n,\r\n\r\n'
    repeat_count = 2 * CHUNK_BYTES // len(rows)
    size = measure_delimited_text(b"id,essay\r\n" + rows * repeat_count)
    assert size == (4 * repeat_count + 1, 2 * repeat_count + 1, repeat_count)
