import random

import pytest

from interp_scorer.asr.answer_finding.phrases import Interval
from interp_scorer.data.cuts import NO_ANSWER_DOUBTS, Cut, CutDoubt
from interp_scorer.data.items import Item
from tests.unit.asr.answer_finding.fake_exam import (
    ACCENTED,
    ENGLISH,
    EXAMINER,
    ITEMS,
    MANDARIN,
    NEIGHBOR,
    UNRELATED_ENGLISH,
    UNRELATED_MANDARIN,
    FakeExam,
)


def assert_found(exam, expected_spans, items=ITEMS):
    """`expected_spans` has each item's utterances. Only a skipped item may have a doubt."""
    cuts = exam.find_cuts(items)
    assert [exam.list_contents(cut) for cut in cuts] == expected_spans
    skip_doubt = CutDoubt.SKIPPED if any(expected_spans) else CutDoubt.NOT_FOUND
    assert [cut.doubt for cut in cuts] == [None if s else skip_doubt for s in expected_spans]


@pytest.mark.parametrize("skipped_indices", [[], [0], [4], [1, 2], [0, 1, 3, 4], range(5)])
@pytest.mark.parametrize(
    ("has_prompt", "beep_count"), [(False, 0), (True, 0), (False, 1), (True, 2)]
)
def test_skipped_items_get_silent_spans(skipped_indices, has_prompt, beep_count):
    exam, expected = FakeExam(), []
    for index, item in enumerate(ITEMS):
        if has_prompt:
            exam.add_prompt(item.source)
        if beep_count:
            exam.add_beep()
        if index in skipped_indices:
            exam.seconds += 8
        expected.append([] if index in skipped_indices else [exam.add_answer(item)])
        if beep_count == 2:
            exam.add_beep()
    assert_found(exam, expected)


@pytest.mark.parametrize("cue", ["unrelated_prompt", "faint_prompt", "beep"])
def test_cues_place_answers_whose_words_match_nothing(cue):
    exam, expected = FakeExam(), []
    for index in range(len(ITEMS)):
        if cue == "beep":
            exam.add_beep()
        else:
            exam.add_prompt(UNRELATED_MANDARIN, level_db=-45 if cue == "faint_prompt" else -20)
        exam.seconds += 8 * (index == 1)
        expected.append([] if index == 1 else [exam.add_speech(UNRELATED_ENGLISH)])
    assert_found(exam, expected)


def test_words_join_a_pause_that_is_longer_than_those_between_answers():
    exam = FakeExam()
    expected = [[exam.add_answer(item, pause=2)] for item in ITEMS[:2]]
    first_half = exam.add_speech("Customers may request a", pause=7)
    expected.append([first_half, exam.add_speech("full refund within seven days", pause=2)])
    expected += [[exam.add_answer(item, pause=2)] for item in ITEMS[3:]]
    assert_found(exam, expected)


def test_restarted_answer_is_one_cut():
    exam = FakeExam()
    expected = [[exam.add_speech("The new library", pause=2), exam.add_answer(ITEMS[0])]]
    assert_found(exam, [*expected, *([exam.add_answer(item)] for item in ITEMS[1:])])


def test_instructions_and_the_candidate_s_name_are_left_out():
    exam, expected = FakeExam(), []
    exam.add_speech("This is the interpreting test", voice=EXAMINER)
    exam.add_speech("My name is Li Hua and my number is 12")
    for number, item in enumerate(ITEMS, 1):
        exam.add_speech(f"Question {number}", pause=2, voice=EXAMINER)
        expected.append([exam.add_answer(item)])
    exam.add_speech("Please leave the room quietly", voice=EXAMINER)
    assert_found(exam, expected)


def test_answer_that_sounds_like_mandarin_is_found_by_its_voice():
    exam, expected = FakeExam(), []
    for index, item in enumerate(ITEMS):
        exam.add_prompt(UNRELATED_MANDARIN)
        if index == 2:
            expected.append([exam.add_speech(UNRELATED_MANDARIN, log_odds=ACCENTED)])
        else:
            expected.append([exam.add_answer(item)])
    assert_found(exam, expected)


def test_unmatched_answers_beside_a_skip_are_doubted_despite_regular_timing():
    exam = FakeExam()
    for index, item in enumerate(ITEMS):
        exam.seconds = 1 + 16 * index
        if index != 3:
            exam.add_speech(item.references[0] if index in (0, 4) else UNRELATED_ENGLISH)
    doubts = [cut.doubt for cut in exam.find_cuts()]
    assert doubts == [None, CutDoubt.ITEM, CutDoubt.ITEM, CutDoubt.NOT_FOUND, None]


def test_neighbor_s_answer_does_not_fill_a_skipped_item():
    exam, expected = FakeExam(), []
    for index, item in enumerate(ITEMS):
        exam.add_answer(item, pause=1, voice=NEIGHBOR, level_db=-42)
        expected.append([] if index == 3 else [exam.add_answer(item)])
        exam.seconds += 3
    cuts = exam.find_cuts()
    assert [cut.doubt for cut in cuts] == [None, None, None, CutDoubt.SKIPPED, None]
    assert all(exam.list_contents(cuts[index]) == expected[index] for index in (0, 1, 2, 4))


def test_items_may_be_answered_in_either_language():
    reversed_items = [Item(item.id, item.references[0], (item.source,)) for item in ITEMS[3:]]
    exam, expected = FakeExam(), []
    for item in ITEMS[:3]:
        exam.add_prompt(item.source)
        expected.append([exam.add_answer(item)])
    for item in reversed_items:
        exam.add_speech(item.source, pause=1, voice=EXAMINER, log_odds=ENGLISH)
        expected.append([exam.add_answer(item, log_odds=MANDARIN)])
    assert_found(exam, expected, [*ITEMS[:3], *reversed_items])


def test_item_without_references_takes_the_speech_between_its_neighbors():
    exam = FakeExam()
    spans = [exam.add_answer(ITEMS[0], 8), exam.add_speech(UNRELATED_ENGLISH, 8)]
    spans.append(exam.add_answer(ITEMS[1]))
    cuts = exam.find_cuts([ITEMS[0], Item("talk", "请介绍你的家乡", ()), ITEMS[1]])
    assert [exam.list_contents(cut) for cut in cuts] == [[span] for span in spans]


def test_exam_of_one_item():
    exam = FakeExam()
    exam.add_prompt(ITEMS[0].source)
    assert_found(exam, [[exam.add_answer(ITEMS[0])]], ITEMS[:1])


def test_recording_that_ends_long_before_the_last_item():
    items = [*ITEMS, *(Item(f"X{index}", "其他", ("zzz qqq",)) for index in range(150))]
    exam = FakeExam()
    assert_found(exam, [[exam.add_answer(item)] for item in ITEMS] + [[]] * 150, items)


def test_answers_out_of_order_are_doubted():
    exam = FakeExam()
    for index in [0, 3, 2, 1, 4]:
        exam.add_beep()
        exam.add_answer(ITEMS[index])
    cuts = exam.find_cuts()
    assert cuts[1].doubt
    assert cuts[3].doubt


def test_unmatched_answers_are_doubted_if_one_was_skipped():
    exam = FakeExam()
    for _ in ITEMS[1:]:
        exam.add_speech(UNRELATED_ENGLISH)
    assert all(cut.doubt for cut in exam.find_cuts())


def test_given_span_is_kept_and_anchors_the_other_items():
    exam = FakeExam()
    exam.seconds = 20
    spans = [exam.add_speech(UNRELATED_ENGLISH, pause=8) for _ in range(2)]
    cuts = exam.find_cuts(anchors={2: Interval(10, 15)})
    assert cuts[2] == Cut(10, 15)
    assert [exam.list_contents(cut) for cut in cuts] == [[], [], [], spans[:1], spans[1:]]


def test_given_spans_may_contradict_the_order_of_the_items():
    exam = FakeExam()
    exam.seconds = 30
    span = exam.add_answer(ITEMS[4])
    cuts = exam.find_cuts(anchors={0: Interval(10, 15), 2: Interval(1, 6)})
    assert (cuts[0], cuts[2]) == (Cut(10, 15), Cut(1, 6))
    assert exam.list_contents(cuts[4]) == [span]


@pytest.mark.parametrize(("pause", "is_included"), [(0.5, True), (2.0, False)])
def test_only_a_near_end_beep_is_inside_the_cut(pause, is_included):
    exam = FakeExam()
    exam.add_answer(ITEMS[0], pause)
    beep = exam.add_beep()
    [cut] = exam.find_cuts(ITEMS[:1])
    assert cut.end >= beep.end if is_included else cut.end <= beep.start


@pytest.mark.parametrize("seed", range(25))
def test_cuts_of_random_events_are_valid(seed):
    generator, exam = random.Random(seed), FakeExam()
    exam.seconds = generator.choice([0, 3])
    for _ in range(generator.randint(1, 12)):
        pause, item = generator.choice([0, 0.01, 0.3, 2, 700]), generator.choice(ITEMS)
        match generator.randrange(3):
            case 0:
                exam.add_beep(pause)
            case 1:
                exam.add_prompt(item.source, pause)
            case 2:
                exam.add_answer(item, pause)
    cuts = exam.find_cuts()
    assert len(cuts) == len(ITEMS)
    for cut in cuts:
        assert 0 <= cut.start < cut.end <= exam.seconds + 0.001
        assert cut.doubt not in NO_ANSWER_DOUBTS or cut.end - cut.start < 600
        if cut.doubt in NO_ANSWER_DOUBTS and cut.end - cut.start > 0.051:
            assert not exam.list_contents(Cut(cut.start + 0.001, cut.end - 0.001))


def test_one_quiet_answer_is_found_and_doubted():
    exam = FakeExam()
    spans = [exam.add_answer(item) for item in ITEMS[:4]]
    spans.append(exam.add_answer(ITEMS[4], voice=NEIGHBOR, level_db=-38))
    cuts = exam.find_cuts()
    assert [exam.list_contents(cut) for cut in cuts] == [[span] for span in spans]
    assert cuts[4].doubt == CutDoubt.ITEM


def test_continuous_babble_is_dropped_although_it_resembles_the_candidate():
    exam, expected = FakeExam(), []
    for item in ITEMS:
        for _ in range(2):
            exam.add_speech(UNRELATED_ENGLISH, pause=0.2, level_db=-45)
        expected.append([exam.add_answer(item, pause=0.8)])
    cuts = exam.find_cuts()
    assert [cut.doubt for cut in cuts] == [None] * len(ITEMS)
    for cut, [span] in zip(cuts, expected, strict=True):
        assert (cut.start, cut.end) == pytest.approx(span, abs=0.6)
