"""Word alignment of a scored run, exported for Praat."""

from praatio import textgrid

import interp_scorer
from interp_scorer.export.dictionary import load_data_dictionary


def test_times_are_relative_to_the_original_recording(scored_run, tmp_path):
    word_times = interp_scorer.textgrids(scored_run, tmp_path)
    assert set(word_times) == set(load_data_dictionary().query("table == 'word_times'")["column"])

    grid = textgrid.openTextgrid(str(tmp_path / "007_Q1.TextGrid"), False)
    assert list(map(tuple, grid.getTier("item").entries)) == [(28, 40, "Q1")]
    intervals = grid.getTier("words").entries
    assert intervals[2].label == "library"
    assert 30 < intervals[0].start < 31
    assert 34 < intervals[-1].end < 37

    [pause] = interp_scorer.tables(scored_run, item="Q2").pauses.itertuples()
    times = word_times.query("item == 'Q2'").set_index("word")
    assert times["end"]["dry,"] <= pause.start < pause.end <= times["start"]["this"]
