import pytest

from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.scores import MachineScore
from interp_scorer.export.transcripts import revert_edits, split_first_pass, split_transcript

EDITS = (
    TranscriptEdit(0, 6, "Mother", "A murder", 0.9, True),
    TranscriptEdit(11, 16, "fifty", "fifteen", 0.3, False),
)
RESCORING = RescoringResult("Mother got fifty", EDITS)


def join_spans(spans):
    return "".join(f"[{text}]" if edit else text for text, edit in spans)


def test_first_pass_spans_contain_the_original_words():
    spans = split_first_pass(RESCORING)
    assert join_spans(spans) == "[Mother] got [fifty]"
    assert tuple(edit for _, edit in spans if edit) == EDITS


@pytest.mark.parametrize(
    ("transcript", "expected_spans", "expected_reverted"),
    [
        ("A murder got fifty", "[A murder] got [fifty]", "Mother got fifty"),
        (
            "嗯 A murder got fifty (年)",
            "嗯 [A murder] got [fifty] (年)",
            "嗯 Mother got fifty (年)",
        ),
        ("A murder 判了 got fifty", "A murder 判了 got fifty", "Mother got fifty"),
    ],
)
def test_edits_are_located_and_reverted(transcript, expected_spans, expected_reverted):
    score = MachineScore(transcript=transcript, rescoring=RESCORING)
    assert join_spans(split_transcript(score)) == expected_spans
    assert revert_edits(score) == expected_reverted


@pytest.mark.parametrize("rescoring", [None, RescoringResult("Mother got fifty", EDITS[1:])])
def test_transcript_without_applied_edits_is_unchanged(rescoring):
    score = MachineScore(transcript="Mother 判了 got fifty", rescoring=rescoring)
    assert revert_edits(score) == join_spans(split_transcript(score)) == score.transcript
