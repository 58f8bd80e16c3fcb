import pandas as pd

from interp_scorer.evaluation.training_overlap import compute_training_hashes, find_training_overlap

LONG_ANSWER = "the new library opens in September for all readers"


def test_hashes_are_stable_across_releases():
    assert compute_training_hashes("你好。", "007", "Hello, World") == (
        29008980276611459,
        6822685853940498,
        71619826926520948,
        45942365029766833,
    )


def test_hashes_ignore_capitalization_punctuation_and_leading_zeros():
    expected = compute_training_hashes("你好。", "007", "Hello, World")
    assert compute_training_hashes("你好", "7", "hello world.") == expected


def test_response_matches_by_candidate_and_transcript_or_by_distinctive_transcript():
    training_hashes = frozenset(
        [
            *compute_training_hashes("甲", "1", "yes"),
            *compute_training_hashes("甲", "2", LONG_ANSWER),
        ]
    )
    run = pd.DataFrame(
        [
            ("甲", "1", "yes"),
            ("甲", "9", LONG_ANSWER),
            ("甲", "8", "yes"),
            ("甲", "2", "no"),
            ("乙", "1", "yes"),
        ],
        columns=["source", "candidate", "transcript"],
    )
    assert find_training_overlap(run, training_hashes).to_dict("list") == {
        "item": [True, True, True, True, False],
        "candidate": [True, False, False, True, False],
        "response": [True, True, False, False, False],
    }
