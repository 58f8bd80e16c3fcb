import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.indicators.network import NetworkOutput
from interp_scorer.scoring.explanation import explain_response
from interp_scorer.text.normalization import split_verbatim_words
from interp_scorer.text.word_diff import align_words
from tests.fake_features import (
    FACTORY_ITEM,
    FACTORY_REFERENCE,
    PASSAGE_ITEM,
    PASSAGE_SENTENCES,
    extract_fake_features,
)

WORD = st.sampled_from("abc")


def create_output(network_input, member_credits):
    """Return the output of two members with uniform attention and constant credits."""
    token_count = len(network_input["response"].embeddings)
    row_count = len(network_input["expected"].embeddings) if "expected" in network_input else 0
    return NetworkOutput(
        normalized_score=np.array([0.4, 0.6]),
        attention=np.full((2, token_count), 1 / token_count),
        credits=np.outer(member_credits, np.ones(row_count)),
    )


def explain_transcript(transcript, member_credits=(0.8, 1.0), item=FACTORY_ITEM):
    features = extract_fake_features(transcript, item)
    outputs = {
        name: [
            create_output(segment.network_inputs[name], member_credits)
            for segment in features.segments
        ]
        for name in ("keywords", "content", "grammar")
    }
    return explain_response(item, split_verbatim_words(transcript), features, outputs, 2.0, {})


def test_credits_are_averaged_over_members():
    explanation = explain_transcript(FACTORY_REFERENCE)
    assert [key_point.credit for key_point in explanation.key_points] == [0.9] * 4
    assert explanation.ensemble_std == 0.1
    assert explanation.segments[0].reference == FACTORY_REFERENCE


@pytest.mark.parametrize(
    ("credit", "expected_verdicts", "expected_texts"),
    [
        (0.9, "found wrong paraphrased found", ["factory", "last", "dismiss", "500 workers"]),
        (0.1, "missing wrong wrong missing", ["", "last", "dismiss", ""]),
    ],
)
def test_verdict_depends_on_match_type_and_credit(credit, expected_verdicts, expected_texts):
    transcript = "The factory will dismiss 500 workers last year."
    key_points = explain_transcript(transcript, (credit, credit)).key_points
    assert [key_point.verdict for key_point in key_points] == expected_verdicts.split()
    assert [key_point.matched_text for key_point in key_points] == expected_texts


def test_verbatim_words_have_normalization_actions():
    words = explain_transcript("Um, the the factory's boss").words
    assert [(word.text, word.action, word.tag) for word in words] == [
        ("um", "filler", ""),
        ("the", "removed", ""),
        ("the", "kept", "DT"),
        ("factory's", "kept", "NN+POS"),
        ("boss", "kept", "NN"),
    ]
    assert [word.grammar_attention for word in words] == [None, None, 0.25, 0.5, 0.25]


def test_key_points_of_unanswered_segments_have_no_credit():
    explanation = explain_transcript(" ".join(PASSAGE_SENTENCES[:2]), item=PASSAGE_ITEM)
    first, *_, last = explanation.key_points
    assert (first.verdict, last.verdict, last.credit) == ("found", "missing", None)
    assert sum(word.content_attention for word in explanation.words) == pytest.approx(1, abs=0.02)


@given(st.lists(WORD, min_size=1, max_size=8), st.lists(WORD, max_size=8))
def test_alignment_contains_every_target_index_in_order(source, target):
    aligned_indices = [index for indices in align_words(source, target) for index in indices]
    assert aligned_indices == list(range(len(target)))


def test_passage_segments_quote_reference_as_written():
    segments = explain_transcript(" ".join(PASSAGE_SENTENCES), item=PASSAGE_ITEM).segments
    assert len(segments) > 1
    assert " ".join(segment.reference for segment in segments) == PASSAGE_ITEM.references[0]
