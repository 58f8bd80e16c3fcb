from interp_scorer.catalogs import DEFAULT_LANGUAGE
from interp_scorer.data.explanation import Verdict
from interp_scorer.data.flags import Flag, Status
from interp_scorer.export.translation import describe_flag, get_labels
from interp_scorer.review.timing import RATE_COLUMNS


def test_every_code_has_a_label():
    labels = get_labels(DEFAULT_LANGUAGE)
    assert set(labels.flags) == set(labels.flag_descriptions) == set(Flag)
    assert set(labels.statuses) >= set(Status)
    assert set(labels.key_point_verdicts) == set(Verdict)
    assert set(labels.timings) == set(RATE_COLUMNS)


def test_context_distinguishes_labels_with_the_same_english_text():
    labels = get_labels("zh")
    assert (labels.statuses["missing"], labels.key_point_verdicts["missing"]) == ("缺答", "漏译")


def test_describe_flag_defaults_to_english():
    assert describe_flag("no_signal") == "The microphone recorded nothing at all."
    assert describe_flag(Flag.NO_SIGNAL, "zh") == "麦克风完全没有录到声音。"
